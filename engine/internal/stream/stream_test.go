package stream

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

func numbers(n int) Stream {
	return Of(table.NewBatch(n, table.FromValues(table.Int32.Type(), table.Sequence(n), nil)))
}

func values(b *table.Batch) []int32 { return table.Values[int32](b.Columns[0]) }

func into(all *[]int32) []*Stage {
	return Each(func(b *table.Batch) error {
		*all = append(*all, values(b)...)
		return nil
	})
}

// jitter shuffles the order in which workers reach the next stage.
func jitter(b *table.Batch) {
	for range rand.New(rand.NewPCG(1, uint64(values(b)[0]))).IntN(20) {
		runtime.Gosched()
	}
}

func inEveryMode(t *testing.T, test func(drain func(Stream, ...[]*Stage) error)) {
	for _, threads := range []int{1, 2, 8} {
		for _, rows := range []int{1, 7, 1000} {
			t.Logf("%d threads, batches of %d", threads, rows)
			test(func(s Stream, outlets ...[]*Stage) error {
				return work.Run(t.Context(), threads, func(w *work.Worker) error {
					return Drain(w, table.Limits{Rows: rows, Bytes: 1 << 20}, s, outlets...)
				})
			})
		}
	}
}

func TestOrderSurvivesFanOutAndRejects(t *testing.T) {
	const n, copies = 300, 40
	var wantKept, wantRejected []int32
	for range 2 {
		for i := range int32(n) {
			if i%3 == 0 {
				wantRejected = append(wantRejected, i)
			} else {
				wantKept = append(wantKept, slices.Repeat([]int32{i}, copies)...)
			}
		}
	}
	inEveryMode(t, func(drain func(Stream, ...[]*Stage) error) {
		var kept, again, rejected []int32
		var counts Counts
		filter := &Stage{Counts: &counts, Rejects: into(&rejected), Process: func(t *Task, b *table.Batch) error {
			jitter(b)
			return t.Keep(b, slices.DeleteFunc(table.Sequence(b.Len), func(row int32) bool { return values(b)[row]%3 == 0 }))
		}}
		multiply := &Stage{Process: func(t *Task, b *table.Batch) (err error) {
			for i := 0; i < b.Len*copies && err == nil; i++ {
				err = t.Emit(b.Slice(i/copies, i/copies+1))
			}
			return err
		}}
		err := drain(numbers(n).Then(numbers(n)).Through(filter, multiply), into(&kept), into(&again))
		if err != nil || !slices.Equal(kept, wantKept) || !slices.Equal(again, wantKept) || !slices.Equal(rejected, wantRejected) {
			t.Fatalf("error %v, or rows out of order", err)
		}
		if got := counts.Rejected.Load(); got != 2*n/3 {
			t.Fatalf("counted %d rejects", got)
		}
	})
}

func TestInOrderWaitsForEarlierBatches(t *testing.T) {
	inEveryMode(t, func(drain func(Stream, ...[]*Stage) error) {
		next := int32(0)
		err := drain(numbers(500).Through(&Stage{Process: func(t *Task, b *table.Batch) error {
			jitter(b)
			first := int32(-1)
			err := t.InOrder(func() error {
				first, next = next, next+int32(b.Len)
				return nil
			})
			if err == nil && first != values(b)[0] {
				return fmt.Errorf("batch %d had turn %d", values(b)[0], first)
			}
			return err
		}}))
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestTheFirstErrorInRowOrderIsReported(t *testing.T) {
	inEveryMode(t, func(drain func(Stream, ...[]*Stage) error) {
		var all []int32
		err := drain(numbers(500).Through(&Stage{Process: func(t *Task, b *table.Batch) error {
			jitter(b)
			if at := slices.IndexFunc(values(b), func(v int32) bool { return v >= 100 }); at >= 0 {
				return fmt.Errorf("row %d", values(b)[at])
			}
			return t.Emit(b)
		}}), into(&all))
		if err == nil || err.Error() != "row 100" {
			t.Fatalf("got %v", err)
		}
	})
}

func TestPanicBecomesAnError(t *testing.T) {
	inEveryMode(t, func(drain func(Stream, ...[]*Stage) error) {
		err := drain(numbers(50), Each(func(*table.Batch) error { panic("boom") }))
		if _, ok := errors.AsType[*work.Bug](err); !ok {
			t.Fatalf("got %v", err)
		}
	})
}

func TestReadingStaysCloseToWriting(t *testing.T) {
	const threads = 4
	var read atomic.Int64
	written := int64(0)
	err := work.Run(t.Context(), threads, func(w *work.Worker) error {
		return Drain(w, table.Limits{Rows: 1, Bytes: 1 << 20}, numbers(2000).Counted(&read), Each(func(b *table.Batch) error {
			jitter(b)
			if written++; read.Load()-written > chunksPerThread*threads {
				return fmt.Errorf("%d read, but %d written", read.Load(), written)
			}
			return nil
		}))
	})
	if err != nil || written != 2000 {
		t.Fatal(written, err)
	}
}

func TestCancellationStopsTheScan(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var read atomic.Int64
	err := work.Run(ctx, 4, func(w *work.Worker) error {
		return Drain(w, table.Limits{Rows: 1, Bytes: 1 << 20}, numbers(2000).Counted(&read), Each(func(*table.Batch) error {
			cancel()
			return nil
		}))
	})
	if !errors.Is(err, context.Canceled) || read.Load() > 100 {
		t.Fatalf("read %d rows, and got %v", read.Load(), err)
	}
}
