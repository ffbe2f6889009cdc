package main

import (
	"bytes"
	"context"
	"errors"
)

// memoryCheck is the argument that asks for [growth].
const memoryCheck = "memory"

// growthTarget is the most that ten times the streamed rows may multiply the peak by.
const growthTarget = 1.25

// growth is how gander did at point_join, and at that with ten times the trips.
type growth struct {
	Normal  attempt `json:"normal"`
	Tenfold attempt `json:"tenfold"`
}

func (s *settings) growthJobs() (normal, tenfold job, err error) {
	text, err := embedded.ReadFile("pipelines/point_join.yaml")
	if err != nil {
		return job{}, job{}, err
	}
	normal, errNormal := s.writeJob("point_join", text)
	tenfold, err = s.writeJob("point_join_10x", bytes.ReplaceAll(text, []byte("trips.parquet"), []byte("trips_10x.parquet")))
	return normal, tenfold, errors.Join(errNormal, err)
}

func (s *settings) measureGrowth(ctx context.Context) *growth {
	normal, tenfold, err := s.growthJobs()
	if err != nil {
		return &growth{Normal: attempt{Program: gander, Problem: err.Error()}}
	}
	return &growth{s.attempt(ctx, gander, normal), s.attempt(ctx, gander, tenfold)}
}
