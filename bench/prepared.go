package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// preparedCheck is the argument that asks for [latency].
const preparedCheck = "prepared"

// latencyTarget is the most seconds that the median call may take.
const latencyTarget = 0.001

// latency is the median time of point_join, called through the library with
// 100 trips once the zones are indexed.
type latency attempt

// libraryProgram is the path of the program in cmd/internal/library.
func (s *settings) libraryProgram() string { return filepath.Join(s.data, "library") }

// prepareLibrary builds that program and, if asked, the inputs of the prepared call.
func (s *settings) prepareLibrary(ctx context.Context, prepared bool) error {
	_, err := command{args: []string{"go", "build", "-o", s.libraryProgram(), "github.com/gander-geo/gander/cmd/internal/library"}}.run(ctx)
	if err != nil || !prepared {
		return err
	}
	j, err := s.preparedJob(ctx)
	if err != nil {
		return err
	}
	return s.provideInputs(ctx, j, gander)
}

func (s *settings) preparedJob(ctx context.Context) (job, error) {
	return s.jobOf(ctx, workload{name: "point_join"})
}

func (s *settings) measureLatency(ctx context.Context) *latency {
	l, done := &latency{Program: gander}, finished{}
	j, err := s.preparedJob(ctx)
	if err == nil {
		done, err = command{dir: j.dir, args: []string{s.libraryProgram(), preparedCheck, j.pipeline}}.run(ctx)
	}
	if err == nil {
		l.Seconds, err = strconv.ParseFloat(strings.TrimSpace(done.stdout), 64)
	}
	if l.PeakBytes = done.peakBytes; err != nil {
		l.Problem = err.Error()
	}
	return l
}

func (l *latency) row() string {
	median, target := "**failed**", fmt.Sprintf("under %g ms", latencyTarget*1000)
	if l.Problem == "" {
		median, target = fmt.Sprintf("%.2f ms", l.Seconds*1000), target+verdict(l.Seconds < latencyTarget)
	}
	return row("point_join, 100 trips", median, target)
}
