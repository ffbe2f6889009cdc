package work

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
)

func TestNestedLoopsVisitEverythingOnce(t *testing.T) {
	for _, threads := range []int{1, 3, 8} {
		var visits [40][50]atomic.Int32
		err := Run(t.Context(), threads, func(w *Worker) error {
			return w.ForEach(len(visits), func(w *Worker, i int) error {
				return w.ForSpans(len(visits[i]), 7, func(_ *Worker, from, to int) error {
					for j := from; j < to; j++ {
						visits[i][j].Add(1)
					}
					return nil
				})
			})
		})
		for i := range visits {
			for j := range visits[i] {
				if n := visits[i][j].Load(); n != 1 || err != nil {
					t.Fatalf("%d threads: item %d,%d visited %d times; error %v", threads, i, j, n, err)
				}
			}
		}
	}
}

func TestTheEarliestErrorWins(t *testing.T) {
	err := Run(t.Context(), 8, func(w *Worker) error {
		return w.ForEach(1000, func(_ *Worker, i int) error {
			if i >= 10 {
				return fmt.Errorf("task %d", i)
			}
			return nil
		})
	})
	if err == nil || err.Error() != "task 10" {
		t.Fatalf("got %v", err)
	}
}

func TestGatherKeepsOrder(t *testing.T) {
	for _, threads := range []int{1, 8} {
		for _, n := range []int{0, 1, 2, 63, 64, 1000} {
			var got, want []int
			err := Run(t.Context(), threads, func(w *Worker) error {
				parts, err := Gather(w, n, func(int) *[]int { return new([]int) }, func(_ *Worker, part *[]int, from, to int) error {
					for i := from; i < to; i++ {
						*part = append(*part, i)
					}
					return nil
				})
				for _, part := range parts {
					got = append(got, *part...)
				}
				return err
			})
			for i := range n {
				want = append(want, i)
			}
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%d threads, %d items: %v, %v", threads, n, got, err)
			}
		}
	}
}
