package overlay

import (
	"cmp"
	"errors"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/relate"
)

// operation is a way to combine two sets of polygons.
type operation uint8

const (
	intersection operation = iota
	difference
	union
)

// holds reports whether the result has a point, given which operands have it.
func (op operation) holds(inA, inB bool) bool {
	switch op {
	case intersection:
		return inA && inB
	case difference:
		return inA && !inB
	default:
		return inA || inB
	}
}

var errUnreliable = errors.New("the overlay gave no sound result, even on a fine grid; repair the shapes, or put snap_to_grid before this step")

// Union appends the union of shapes, of any types, as GEOS makes it. The result
// is checked, and made again on a fine grid if it is wrong. It releases c.
func Union(c *geos.Context, dst []byte, shapes []geom.WKB) ([]byte, error) {
	var shape geom.Shape
	var inside []geom.Point
	box, areas := geom.EmptyBox(), 0.0
	for _, g := range shapes {
		box, areas = box.Union(g.Bounds()), areas+shape.Load(g).Area()
	}
	margin := marginFor(box)
	for _, g := range shapes {
		inside = appendInteriorPoints(inside, shape.Load(g), margin)
	}
	return robustly(c, dst, box, func(grid float64) geos.Geom {
		if grid == 0 {
			return c.ReadCollection(shapes).UnaryUnion()
		}
		return c.ReadCollection(shapes).UnaryUnionOnGrid(grid)
	}, func(result *relate.Prepared) bool {
		for _, p := range inside {
			if result.Locate(p) == geom.Outside && !isNearEdge(result, p, margin) {
				return false
			}
		}
		return result.Area() <= areas+margin*result.Perimeter()
	})
}

// withGEOS appends what GEOS makes of two polygon sets, lines and points included.
func withGEOS(c *geos.Context, dst []byte, a *relate.Prepared, op operation, b *relate.Prepared) ([]byte, error) {
	box := a.Box.Union(b.Box)
	margin := marginFor(box)
	probes := appendInteriorPoints(appendInteriorPoints(nil, &a.Shape, margin), &b.Shape, margin)
	exact := [...]func(a, b geos.Geom) geos.Geom{geos.Geom.Intersection, geos.Geom.Difference, geos.Geom.Union}[op]
	onGrid := [...]func(a, b geos.Geom, grid float64) geos.Geom{geos.Geom.IntersectionOnGrid, geos.Geom.DifferenceOnGrid, geos.Geom.UnionOnGrid}[op]
	return robustly(c, dst, box, func(grid float64) geos.Geom {
		if grid == 0 {
			return exact(c.Read(a.WKB), c.Read(b.WKB))
		}
		return onGrid(c.Read(a.WKB), c.Read(b.WKB), grid)
	}, func(result *relate.Prepared) bool {
		for _, p := range appendInteriorPoints(probes, &result.Shape, margin) {
			want := op.holds(a.Locate(p) != geom.Outside, b.Locate(p) != geom.Outside)
			if want != (result.Locate(p) != geom.Outside) && !isNearEdge(a, p, margin) && !isNearEdge(b, p, margin) {
				return false
			}
		}
		return true
	})
}

// robustly appends the first attempt that is sound: in full precision, which is
// grid 0, and then on two fine grids. Where edges all but coincide, GEOS can
// return the wrong side of a cut with no error.
func robustly(c *geos.Context, dst []byte, box geom.Box, attempt func(grid float64) geos.Geom, isSound func(*relate.Prepared) bool) ([]byte, error) {
	var first error
	finest := finestGrid(box)
	for _, grid := range [...]float64{0, finest, 10 * finest} {
		out := attempt(grid).AppendWKB(dst)
		err := c.Release()
		if err == nil && isSound(relate.Prepare(out[len(dst):])) {
			return out, nil
		}
		first = cmp.Or(first, err)
	}
	return dst, cmp.Or(first, errUnreliable)
}

// finestGrid is 10⁻⁹, or the least power of ten that coordinates in box can hold.
func finestGrid(box geom.Box) float64 {
	grid := 1e-9
	for !box.IsEmpty() && grid < geom.Spacing(box) {
		grid *= 10
	}
	return grid
}

// marginFor is how far a sound result's edges may be from the true ones. The
// grids move them, and so does GEOS when it snaps, by up to 10⁻¹² of a coordinate
// at first and ten times as much at each further try.
func marginFor(box geom.Box) float64 { return max(20*finestGrid(box), 1e6*geom.Spacing(box)) }

func isNearEdge(shape *relate.Prepared, p geom.Point, margin float64) bool {
	return !shape.VisitEdges(p.Box().Grow(margin), func(e relate.Edge) bool { return e.DistanceToPoint(p) > margin })
}
