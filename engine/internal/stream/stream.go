// Package stream moves batches through fused stages on every core.
//
// A [Stream] is a recipe: sources, each with the stages that its rows will pass.
// [Drain] runs it. Each worker takes the source's next chunk and carries it
// through every stage, from decoding to encoding, while the rows are in its
// cache. Where order matters, a stage waits for its turn by chunk number, so
// results do not depend on the number of workers or the size of the batches.
package stream

import (
	"slices"
	"sync/atomic"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Stream is rows in a fixed order that have not been read yet. It is drained once.
type Stream struct{ segments []segment }

type segment struct {
	open   Opener
	stages []*Stage
	more   func() bool // nil to read to the end
}

// Opener starts a scan whose batches aim for the given limits.
type Opener func(w *work.Worker, limits table.Limits) (format.Scanner, error)

// Process handles one batch, which is never empty. It runs on many workers at once.
type Process func(t *Task, b *table.Batch) error

// Stage is one row-wise operation.
type Stage struct {
	Process Process
	// End, if set, is called once after the last batch.
	End func(w *work.Worker) error
	// Explain, if set, adds context to an error from Process or End.
	Explain func(err error, b *table.Batch) error
	// Rejects is where rejected rows go. Without it they are dropped.
	Rejects []*Stage
	// Counts, if set, is added to.
	Counts *Counts
}

// Counts is what a step has done so far.
type Counts struct {
	In, Out, Rejected, Dropped atomic.Int64
	Added, Merged              atomic.Int64
	Busy                       atomic.Int32 // calls of Process under way
	Nanoseconds                atomic.Int64 // summed over workers
}

// Scan is the rows of a source.
func Scan(open Opener) Stream { return Stream{[]segment{{open: open}}} }

// Of is the rows of batches in memory.
func Of(batches ...*table.Batch) Stream {
	return Scan(func(_ *work.Worker, limits table.Limits) (format.Scanner, error) {
		return format.ScanBatches(batches, limits), nil
	})
}

// Through is the rows that the stages make of s.
func (s Stream) Through(stages ...*Stage) Stream {
	segments := slices.Clone(s.segments)
	for i := range segments {
		segments[i].stages = slices.Concat(segments[i].stages, stages)
	}
	return Stream{segments}
}

// Counted is s, with its rows added to a count as they go by, and any ends
// called once all have.
func (s Stream) Counted(rows *atomic.Int64, ends ...func()) Stream {
	return s.Through(&Stage{
		Process: func(t *Task, b *table.Batch) error {
			rows.Add(int64(b.Len))
			return t.Emit(b)
		},
		End: func(*work.Worker) error {
			for _, end := range ends {
				end()
			}
			return nil
		},
	})
}

// Finally is s, with a call to end once all its rows have gone by.
func (s Stream) Finally(end func()) Stream { return s.Counted(new(atomic.Int64), end) }

// While is s, except that no further chunk is started once more reports false.
func (s Stream) While(more func() bool) Stream {
	segments := slices.Clone(s.segments)
	for i := range segments {
		segments[i].more = more
	}
	return Stream{segments}
}

// Inlet is a stream with no source, on which to build an outlet.
func Inlet() Stream { return Scan(nil) }

// Stages is the outlet that was built on an [Inlet].
func (s Stream) Stages() []*Stage { return s.segments[0].stages }

// Then is the rows of s, followed by those of next.
func (s Stream) Then(next Stream) Stream { return Stream{slices.Concat(s.segments, next.segments)} }

// Drain runs s to its end, and gives every batch to each of the outlets.
func Drain(w *work.Worker, limits table.Limits, s Stream, outlets ...[]*Stage) error {
	var stages []*Stage
	for _, segment := range s.segments {
		if err := drainSegment(w, limits, segment, outlets); err != nil {
			return err
		}
		stages = appendStages(stages, segment.stages)
	}
	for _, outlet := range outlets {
		stages = appendStages(stages, outlet)
	}
	for _, stage := range stages {
		if stage.End != nil {
			if err := stage.End(w); err != nil {
				return stage.Explained(err, nil)
			}
		}
	}
	return nil
}

// Batches drains s into memory.
func Batches(w *work.Worker, limits table.Limits, s Stream) ([]*table.Batch, error) {
	var batches []*table.Batch
	err := Drain(w, limits, s, Each(func(b *table.Batch) error {
		batches = append(batches, b)
		return nil
	}))
	return batches, err
}

// Each is the outlet that hands the batches to take, in order.
func Each(take func(*table.Batch) error) []*Stage {
	return []*Stage{{Process: func(t *Task, b *table.Batch) error {
		return t.Later(func() error { return take(b) })
	}}}
}

// appendStages adds those of chain, and of its rejects, that all lacks.
func appendStages(all, chain []*Stage) []*Stage {
	for _, stage := range chain {
		if !slices.Contains(all, stage) {
			all = appendStages(append(all, stage), stage.Rejects)
		}
	}
	return all
}

// Explained is err as the stage explains it.
func (s *Stage) Explained(err error, b *table.Batch) error {
	if s.Explain == nil {
		return err
	}
	return s.Explain(err, b)
}
