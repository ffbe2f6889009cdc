package overlay

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/geom/work"
)

// Cutter cuts one row after another by features of a layer. It is one worker's
// memory, and its zero value is ready. Its methods may release the worker's
// GEOS context.
//
// A cut keeps the dimension of each part of the row, and the direction of lines.
// A polygon's edge belongs to it. Z and M come only from the row, and a row that
// stays whole is unchanged. Where nothing is left, nothing is appended.
type Cutter struct {
	// Query may be used for other searches, whose results can be cut by.
	Query relate.Query

	worker  *work.Worker
	layer   *relate.Layer
	row     relate.Prepared
	restore func(dst []byte, start int) []byte // gives the row's Z and M; made on first use
	members *members                           // of a row that is a collection; made on first use
	// isHeld is whether each of the row's candidates is known to hold all of it.
	isHeld bool

	ids, chosen []int32
	masks       []*relate.Prepared
	near        []*relate.Prepared // the masks that meet the polygons at hand
	checker     valid.Checker
	fetched     byte // keeps the compiler from dropping loads
	scratch     scratch
	lines       lineCutter
	clipper     clipper
	groups      grouper
	// exploded has the parts of the layer's big collections, by their first byte.
	exploded map[*byte]*relate.Layer
}

// Load sets the row, and the layer whose features the other methods name.
func (c *Cutter) Load(w *work.Worker, layer *relate.Layer, row geom.WKB) {
	c.worker, c.layer, c.restore, c.members, c.isHeld = w, layer, nil, nil, false
	c.row.Load(row)
}

// Candidates lists, in order, the features that the row has a relation to. It may
// add some that lie apart from the row, since those change no cut.
func (c *Cutter) Candidates(predicate relate.Predicate) ([]int32, error) {
	_, c.isHeld = c.row.WKB.AsPoint()
	if c.isHeld || predicate != relate.Intersects {
		return c.Query.All(c.worker, c.layer, c.row.WKB, relate.Condition{Predicate: predicate})
	}
	if ids, settled := c.Query.Holding(c.layer, c.row.Box); settled {
		c.isHeld = true
		return ids, nil
	}
	c.ids = c.layer.Tree().Search(c.ids[:0], c.row.Box)
	slices.Sort(c.ids)
	return c.ids, nil
}

// Inside appends what lies of the row in the union of some of its candidates.
func (c *Cutter) Inside(dst []byte, features ...int32) ([]byte, error) {
	return c.appendCut(dst, intersection, features)
}

// Outside appends what is left of the row without some of its candidates.
func (c *Cutter) Outside(dst []byte, features ...int32) ([]byte, error) {
	return c.appendCut(dst, difference, features)
}

// Shared measures what the row has in common with a feature. It counts length
// only if one of the two is made of lines.
func (c *Cutter) Shared(feature int32) (area, length float64, err error) {
	c.scratch.reset()
	subject, mask := &c.row, c.layer.Prepared(feature, c.scratch.next())
	if mask.Dimension() == 1 && !subject.Is(geom.TypeLineString) {
		if subject, mask = mask, subject; subject.Is(geom.TypeCollection) {
			joined, err := c.membersOf(subject)
			if err != nil {
				return 0, 0, err
			}
			subject = &joined[1]
		}
	}
	c.masks = c.masks[:0]
	if err := c.addMask(mask, subject.Box); err != nil {
		return 0, 0, err
	}
	piece, err := c.cut(subject, intersection)
	shared := c.scratch.load(piece)
	if subject.Dimension() == 1 || mask.Dimension() == 1 {
		length = shared.Length()
	}
	return shared.Area(), length, err
}

func (c *Cutter) appendCut(dst []byte, op operation, features []int32) ([]byte, error) {
	if c.row.Vertices == 0 {
		return dst, nil
	}
	if c.isHeld || len(features) == 0 {
		return append(dst, wholeIf(op.holds(true, len(features) > 0), &c.row)...), nil
	}
	c.scratch.reset()
	c.masks = c.masks[:0]
	// Features lie anywhere in memory. In a short loop, the waits for them overlap.
	for _, id := range features[1:] {
		g := c.layer.Shape(id)
		c.fetched += g[0] + g[len(g)/2] + g[len(g)-1]
	}
	for _, id := range features {
		if err := c.addMask(c.layer.Prepared(id, c.scratch.next()), c.row.Box); err != nil {
			return dst, err
		}
	}
	piece, err := c.cut(&c.row, op)
	return c.appendWithLayout(dst, piece), err
}

// appendWithLayout appends a piece of the row, and gives it back any Z and M.
func (c *Cutter) appendWithLayout(dst []byte, piece geom.WKB) []byte {
	if piece.IsNull() || piece.Layout() == c.row.Layout {
		return append(dst, piece...)
	}
	if c.restore == nil {
		c.restore = geom.LayoutRestorer(c.row.WKB)
	}
	return c.restore(append(dst, piece...), len(dst))
}

// cut is the row's intersection with c.masks, or difference from them: NULL if
// that is empty, and the row's own bytes if it is whole. Cut polygons are flat.
func (c *Cutter) cut(row *relate.Prepared, op operation) (geom.WKB, error) {
	switch {
	case row.Vertices == 0:
		return nil, nil
	case row.Is(geom.TypePolygon):
		return c.cutPolygons(row, op)
	case row.Is(geom.TypeLineString):
		return c.lines.cut(&c.scratch, row, op, c.masks), nil
	case row.Is(geom.TypePoint):
		return c.cutPoints(row, op), nil
	}
	return c.cutCollection(op)
}

func (c *Cutter) cutPoints(row *relate.Prepared, op operation) geom.WKB {
	covered := c.chosen[:0]
	for _, mask := range c.masks {
		row.VisitStarts(mask.Box, func(part, _ int32, p geom.Point) bool {
			if mask.Locate(p) != geom.Outside || !mask.VisitEdges(p.Box(), func(e relate.Edge) bool { return !e.Covers(p) }) {
				covered = append(covered, part)
			}
			return true
		})
	}
	slices.Sort(covered)
	c.chosen = slices.Compact(covered)
	if covered = c.chosen; len(covered) == 0 || len(covered) == row.Vertices {
		return wholeIf(op.holds(true, len(covered) > 0), row)
	}
	out := c.scratch.start(geom.TypeMultiPoint, row.Layout)
	if op == intersection {
		for _, part := range covered {
			out.add(row.Parts[part].WKB)
		}
		return out.finish()
	}
	for i := range row.Parts {
		if _, isCovered := slices.BinarySearch(covered, int32(i)); !isCovered && len(row.Parts[i].Paths) > 0 {
			out.add(row.Parts[i].WKB)
		}
	}
	return out.finish()
}

func wholeIf(kept bool, row *relate.Prepared) geom.WKB {
	if kept {
		return row.WKB
	}
	return nil
}
