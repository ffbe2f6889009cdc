package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gander-geo/gander/engine"
)

const (
	calls, rowsPerCall = 1000, 100
	base, joined       = "trips", "zone_name"
)

// timePrepared calls point_join with other trips each time, Arrow in and out.
// The first call loads and indexes the zones.
func timePrepared(ctx context.Context, pipeline *engine.Pipeline) (median time.Duration, err error) {
	const rows = calls * rowsPerCall
	trips, _, err := pipeline.Preview(ctx, engine.Options{}, engine.PreviewOptions{Point: engine.Point{Source: base}, Sample: rows})
	if err != nil {
		return 0, err
	}
	cache := engine.NewCache(1 << 30)
	defer cache.Close()
	var times []time.Duration
	for _, record := range trips.Records() {
		for from := int64(0); from+rowsPerCall <= record.NumRows(); from += rowsPerCall {
			start := time.Now()
			if err := call(ctx, pipeline, cache, record.NewSlice(from, from+rowsPerCall)); err != nil {
				return 0, err
			}
			times = append(times, time.Since(start))
		}
	}
	if len(times) < 2 {
		return 0, errors.New("there are too few trips")
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}

func call(ctx context.Context, pipeline *engine.Pipeline, cache *engine.Cache, trips arrow.RecordBatch) error {
	reader, err := array.NewRecordReader(trips.Schema(), []arrow.RecordBatch{trips})
	if err != nil {
		return err
	}
	defer reader.Release()
	options, matched := engine.Options{Cache: cache, Inputs: map[string]engine.Input{base: engine.FromArrow(reader)}}, 0
	_, err = pipeline.Stream(ctx, options, func(_ string, rows arrow.RecordBatch) error {
		zones := rows.Column(rows.Schema().FieldIndices(joined)[0])
		matched += zones.Len() - zones.NullN()
		return nil
	})
	if err == nil && matched == 0 {
		return errors.New("no trip got a zone")
	}
	return err
}
