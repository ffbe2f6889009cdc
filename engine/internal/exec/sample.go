package exec

import (
	"sync/atomic"

	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/internal/table"
)

// Sample has a preview read only the start of its base source.
type Sample struct {
	// Rows is the most to read; 0 for no limit.
	Rows int
	// Enough may be set while the plan runs, to stop reading.
	Enough atomic.Bool
	// Distorts says, after the run, whether a step that needs all rows got only some.
	Distorts bool

	cut atomic.Bool
}

// UseSample limits the previewed pipeline to a sample.
func (e *Execution) UseSample(s *Sample) { e.sample = s }

// IsCut reports whether rows were left unread. The nil Sample leaves none.
func (s *Sample) IsCut() bool { return s != nil && s.cut.Load() }

func (s *Sample) take(rows stream.Stream) stream.Stream {
	var taken atomic.Int64
	more := func() bool {
		if s.Enough.Load() || s.Rows > 0 && int(taken.Load()) >= s.Rows {
			s.cut.Store(true)
			return false
		}
		return true
	}
	if s.Rows == 0 {
		return rows.While(more)
	}
	return rows.While(more).Through(&stream.Stage{Process: func(t *stream.Task, b *table.Batch) error {
		keep := 0
		err := t.InOrder(func() error {
			keep = min(b.Len, s.Rows-int(taken.Load()))
			taken.Add(int64(keep))
			return nil
		})
		if err != nil {
			return err
		}
		if keep < b.Len {
			s.cut.Store(true)
		}
		return t.Emit(b.Slice(0, keep))
	}})
}
