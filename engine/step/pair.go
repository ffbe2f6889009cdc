package step

import (
	"sync/atomic"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// lotBatches is the size of a lot of pairs, in batches.
const lotBatches = 8

// Pair calls add for each row of a batch of the given length, on any cores that
// are idle, and hands the pairs to emit in row order. They come in lots of bounded
// size, so add may be called again for a row whose pairs found no room. Scratch is
// the worker's own, and outlives the call.
func Pair[S any](t *Task, rows int, scratch *work.Local[S], add func(w *Worker, scratch *S, row int, out *Pairs) error, emit func(*Pairs) error) error {
	for at, span := (place{}), rows; at.row < rows; {
		l := &lot{start: at, room: lotBatches * t.Limits().Bytes}
		span = min(span, rows-at.row)
		parts, err := work.Gather(t.Worker, span, l.newPart, func(w *Worker, out *Pairs, from, to int) error {
			own := scratch.Get(w)
			out.leads = out.leads || from == 0
			for row := l.start.row + from; row < l.start.row+to && out.begin(row); row++ {
				if err := add(w, own, row, out); err != nil {
					return &diag.RowError{Row: row, Err: err}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		all := joinPairs(parts)
		if at = all.next; all.full {
			span = max(at.row-l.start.row, 1)
		} else {
			span *= 2
		}
		// A row that spans lots has a pair in the first of them.
		all.before, all.after = l.start.row+min(l.start.item, 1), rows-at.row-min(at.item, 1)
		if err := emit(all); err != nil {
			return err
		}
	}
	return nil
}

// place is how far pairing has come: to a row, and to one of its [Pairs.Items].
type place struct{ row, item int }

// lot is the pairs that are in memory together. Each core fills parts of it.
type lot struct {
	start place
	room  int
	used  atomic.Int64
}

// filling is the state of a part of a lot.
type filling struct {
	lot   *lot
	rows  int // that the part is for
	next  place
	told  int  // bytes that the lot knows of
	leads bool // whether it has the lot's first row
	full  bool
}

func (l *lot) newPart(rows int) *Pairs {
	return &Pairs{
		Rows: make([]int32, 0, rows), Matches: make([]int32, 0, rows), Shapes: table.NewColumn(table.Geometry.Type(), 0),
		filling: filling{lot: l, rows: rows},
	}
}

func (p *Pairs) size() int { return 8*(len(p.Rows)+len(p.Distances)) + len(p.Shapes.Data) }

// begin reports whether there is room for a row. The leading part does not
// yield to the others, so that every lot makes headway.
func (p *Pairs) begin(row int) bool {
	const tellEvery = 32 << 10
	if p.full {
		return false
	}
	size := p.size()
	if size-p.told >= tellEvery {
		p.lot.used.Add(int64(size - p.told))
		p.told = size
	}
	if p.full = size >= p.lot.room || !p.leads && int(p.lot.used.Load()) >= p.lot.room; p.full {
		p.next = place{row: row}
	} else {
		p.next = place{row: row + 1}
	}
	return !p.full
}

// Items counts from 0 to n-1, for a row whose pairs may be too large to hold
// together. It breaks off when the lot is full, and goes on from there when add
// is next called for the row. Add may use it once, and adds nothing after it.
func (p *Pairs) Items(n int) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		at := place{row: p.next.row - 1}
		if at.row == p.lot.start.row {
			at = p.lot.start
		}
		for ; at.item < n; at.item++ {
			if p.size() >= p.lot.room {
				p.next, p.full = at, true
				return
			}
			if !yield(at.item) {
				return
			}
		}
	}
}

// joinPairs joins parts, up to the first that is full. The rest must be made again.
func joinPairs(parts []*Pairs) *Pairs {
	all, shapes := parts[0], []*table.Column{parts[0].Shapes}
	for _, part := range parts[1:] {
		if all.full {
			break
		}
		all.Rows, all.Matches = append(all.Rows, part.Rows...), append(all.Matches, part.Matches...)
		all.Distances, shapes = append(all.Distances, part.Distances...), append(shapes, part.Shapes)
		all.filling = part.filling
	}
	all.Shapes = table.ConcatColumns(shapes)
	return all
}
