package steps

import (
	"slices"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/dissolve"
	"github.com/gander-geo/gander/index"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

// runInPieces dissolves groups whose shapes do not fit in memory. It sorts each
// group's shapes by place, and adds them to its union a piece at a time.
func (d dissolving) runInPieces(r step.Run, rows step.Stream) (step.Stream, error) {
	u := &piecewiseUnion{run: r, keys: d.keySchema, extent: geom.EmptyBox(), out: table.NewColumn(table.Geometry.Type(), 0)}
	u.piece = max(r.Spare()/(4*unionWeight), 1)
	if err := u.reserve(2 * u.piece); err != nil { // before the sort takes all there is
		return rows, err
	}
	spool := r.Spool(step.Schema{Fields: []step.Field{{Name: "group", Type: table.Int32.Type()}, table.GeometryField()}})
	result, rest, err := d.fold(r, rows, d.in, func(b *step.Batch, groups []int32) error {
		u.survey(b.Columns[d.geometry], groups)
		return spool.Add(table.NewBatch(b.Len, table.FromValues(table.Int32.Type(), slices.Clone(groups), nil), b.Columns[d.geometry]))
	})
	if err != nil {
		return rows, err
	}
	u.groups = result
	if err := u.uniteAll(spool); err != nil {
		return rows, err
	}
	return d.followByRest(r, result.Append(u.out), rest)
}

// piecewiseUnion unites rows of a group number and a shape.
type piecewiseUnion struct {
	run    step.Run
	keys   step.Schema
	groups *step.Batch
	extent geom.Box
	sizes  []int // of each group's shapes
	piece  int   // the bytes of shapes to unite at a time

	uniter dissolve.Uniter
	out    *table.Column
	// pending is the current group's union so far, and the shapes since.
	pending            []geom.WKB
	united, added, had int // bytes of each of those, and the most that is reserved for
}

func (u *piecewiseUnion) survey(geometries *table.Column, groups []int32) {
	u.extent = u.extent.Union(shapes.Bounds(geometries))
	for row, group := range groups {
		if int(group) == len(u.sizes) {
			u.sizes = append(u.sizes, 0)
		}
		u.sizes[group] += len(geometries.Geometry(row))
	}
}

// order leaves the shapes of a group that is one piece in row order, as they are in memory.
func (u *piecewiseUnion) order(_ *step.Worker, b *step.Batch) ([]table.SortKey, error) {
	places := make([]int64, b.Len)
	for row, group := range table.Values[int32](b.Columns[0]) {
		if u.sizes[group] > u.piece {
			places[row] = int64(index.Hilbert(u.extent, b.Columns[1].Geometry(row).Bounds()))
		}
	}
	return []table.SortKey{{Column: b.Columns[0]}, {Column: table.FromValues(table.Int64.Type(), places, nil)}}, nil
}

func (u *piecewiseUnion) uniteAll(spool step.Spool) error {
	members, err := spool.Done()
	if err != nil {
		return err
	}
	sorted, err := operate(u.run, members, func(r step.Run, rows step.Stream) (step.Stream, error) { return r.Sort(rows, u.order) })
	if err != nil {
		return err
	}
	err = u.run.Drain(sorted, func(t *step.Task, b *step.Batch) error {
		return t.InOrder(func() error { return u.add(t.Worker, b) })
	})
	if err != nil {
		return err
	}
	return u.endGroup(u.run.Worker())
}

func (u *piecewiseUnion) add(w *step.Worker, b *step.Batch) (err error) {
	for row, group := range table.Values[int32](b.Columns[0]) {
		if int(group) > u.out.Len {
			err = u.endGroup(w)
		} else if u.added > max(u.piece, u.united/2) { // so that a growing union is not gone over too often
			err = u.unite(w)
		}
		if err != nil {
			return err
		}
		if shape := b.Columns[1].Geometry(row); !shape.IsNull() {
			u.pending, u.added = append(u.pending, shape), u.added+len(shape)
		}
	}
	return nil
}

func (u *piecewiseUnion) unite(w *step.Worker) error {
	if err := u.reserve(u.united + u.added); err != nil {
		return inGroup(u.keys, u.groups, u.out.Len, err)
	}
	union, err := u.uniter.Append(w, nil, u.pending)
	if err != nil {
		return inGroup(u.keys, u.groups, u.out.Len, err)
	}
	u.pending, u.united, u.added = []geom.WKB{union}, len(union), 0
	return nil
}

func (u *piecewiseUnion) endGroup(w *step.Worker) error {
	if err := u.unite(w); err != nil {
		return err
	}
	u.out.Data = append(u.out.Data, u.pending[0]...)
	u.out.EndGeometry()
	u.pending, u.united = nil, 0
	return nil
}

// reserve makes sure of the memory to unite so many bytes.
func (u *piecewiseUnion) reserve(bytes int) error {
	more := max(bytes-u.had, 0)
	u.had += more
	return u.run.Reserve(more * unionWeight)
}
