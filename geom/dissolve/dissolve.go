package dissolve

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/lines"
	"github.com/gander-geo/gander/geom/overlay"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

// Uniter holds the memory that unions reuse. Its zero value is ready, and all
// the workers of a run may share it.
type Uniter struct {
	local work.Local[scratch]
}

// scratch is one worker's memory. A worker that shares out a loop also takes
// tasks from it, so each level of the work has fields of its own.
type scratch struct {
	uniter *Uniter
	worker *work.Worker

	group   group
	cluster cluster
	shape   geom.Shape
	edges   []edge
	twins   twinFinder
	trimmer trimmer
	tracer  tracer
}

func (u *Uniter) scratchOf(w *work.Worker) *scratch {
	s := u.local.Get(w)
	s.uniter, s.worker = u, w
	return s
}

// forEach is [work.Worker.ForEach] with each worker's scratch.
func (s *scratch) forEach(n int, task func(s *scratch, i int) error) error {
	if n == 1 {
		return task(s, 0)
	}
	return s.worker.ForEach(n, func(w *work.Worker, i int) error {
		if w == s.worker {
			return task(s, i)
		}
		return task(s.uniter.scratchOf(w), i)
	})
}

// group is the parts of the shapes to unite, none of them empty.
type group struct {
	layout geom.Layout
	points []geom.WKB
	others []geom.WKB // lines and polygons
	boxes  []geom.Box // of the others
}

var errNotFinite = errors.New("a shape has a coordinate that is not a finite number")

// Append appends the union of shapes, which may be of any type, empty or NULL.
// It is a single part, a multi-geometry, or a collection if dimensions differ;
// an empty collection if nothing has a vertex. Lines are cut where they meet.
// Z and M are kept, and shapes without them take those of the nearest that has
// them. It may release w's GEOS context.
func (u *Uniter) Append(w *work.Worker, dst []byte, shapes []geom.WKB) ([]byte, error) {
	if len(shapes) == 1 && isOwnUnion(shapes[0]) {
		return append(dst, shapes[0]...), nil
	}
	dst, err := u.scratchOf(w).appendUnion(dst, shapes)
	if err != nil {
		err = fmt.Errorf("the shapes cannot be united; if they are not valid, read them with `make_valid: true`: %w", err)
	}
	return dst, err
}

func isOwnUnion(g geom.WKB) bool {
	return !g.IsNull() && (g.Type() == geom.TypePoint || g.Type() == geom.TypePolygon) && !g.IsEmpty()
}

func (s *scratch) appendUnion(dst []byte, shapes []geom.WKB) ([]byte, error) {
	g := &s.group
	if err := g.load(&s.shape, inOneLayout(shapes)); err != nil {
		return dst, err
	}
	unions, err := s.uniteClusters(g.others, g.boxes)
	if err != nil {
		return dst, err
	}
	if len(g.points) > 0 {
		unions = append(s.freePoints(g), unions...)
	}
	return appendParts(dst, &s.shape, g.layout, unions), nil
}

func (g *group) load(shape *geom.Shape, shapes []geom.WKB) error {
	*g = group{points: g.points[:0], others: g.others[:0], boxes: g.boxes[:0]}
	for row, whole := range shapes {
		for i := range shape.Load(whole).Parts {
			part := &shape.Parts[i]
			if len(part.Paths) == 0 {
				continue
			}
			box, finite := finiteBounds(part.Paths)
			if !finite {
				return errNotFinite
			}
			g.layout = shape.Layout
			g.add(part, box, len(shapes)-row)
		}
	}
	return nil
}

// add adds a part, and makes room for more.
func (g *group) add(part *geom.Part, box geom.Box, more int) {
	switch {
	case part.Type == geom.TypePoint:
		g.points = append(slices.Grow(g.points, more), part.WKB)
	case box == part.Paths[0].XY[0].Box(): // not valid, and no more than a point
		g.points = append(g.points, geom.AppendOrdinates(geom.AppendHeader(nil, geom.TypePoint, g.layout, 0), part.Paths[0].Vertices(0, 1)...))
	default:
		g.others, g.boxes = append(slices.Grow(g.others, more), part.WKB), append(slices.Grow(g.boxes, more), box)
	}
}

func finiteBounds(paths []geom.Path) (box geom.Box, finite bool) {
	box = geom.EmptyBox()
	zero := 0.0 // NaN after any coordinate that is not finite
	for _, path := range paths {
		for _, p := range path.XY {
			box, zero = box.Extend(p.X, p.Y), zero+(p.X*0+p.Y*0)
		}
	}
	return box, zero == 0
}

// uniteClusters gives the unions of the clusters of lines and polygons.
func (s *scratch) uniteClusters(parts []geom.WKB, boxes []geom.Box) ([]geom.WKB, error) {
	if !slices.ContainsFunc(parts, isPolygon) {
		return s.appendLines(nil, parts)
	}
	ids, ends := index.Build(boxes).Clusters()
	sorted := make([]geom.WKB, len(ids))
	for i, id := range ids {
		sorted[i] = parts[id]
	}
	unions := make([]geom.WKB, len(ends))
	var crowded []int
	var freeLines []geom.WKB
	for i := range ends {
		switch members := span(sorted, ends, i); {
		case !slices.ContainsFunc(members, isPolygon):
			freeLines = append(freeLines, members...)
		case len(members) == 1:
			unions[i] = members[0]
		default:
			crowded = append(crowded, i)
		}
	}
	// The largest start first, so that the small ones fill the other cores meanwhile.
	slices.SortStableFunc(crowded, func(a, b int) int { return len(span(sorted, ends, b)) - len(span(sorted, ends, a)) })
	err := s.forEach(len(crowded), func(s *scratch, i int) (err error) {
		unions[crowded[i]], err = s.uniteCluster(span(sorted, ends, crowded[i]))
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.appendLines(unions, freeLines)
}

func isPolygon(part geom.WKB) bool { return part.Type() == geom.TypePolygon }

func (s *scratch) appendLines(unions, parts []geom.WKB) ([]geom.WKB, error) {
	if len(parts) == 0 {
		return unions, nil
	}
	pieces, err := lines.Union(s.worker, parts)
	return append(unions, pieces...), err
}

// resize gives n items, whose values are arbitrary.
func resize[T any](items []T, n int) []T { return slices.Grow(items[:0], n)[:n] }

// span is the items from the end before ends[i] up to it.
func span[T any](items []T, ends []int, i int) []T {
	if i == 0 {
		return items[:ends[0]]
	}
	return items[ends[i-1]:ends[i]]
}

// uniteCluster unites polygons and any lines. It overwrites parts.
func (s *scratch) uniteCluster(parts []geom.WKB) (geom.WKB, error) {
	var others []geom.WKB
	polygons := parts[:0]
	for _, part := range parts {
		if isPolygon(part) {
			polygons = append(polygons, part)
		} else {
			others = append(others, part)
		}
	}
	area, err := s.unitePolygons(polygons)
	if err != nil || len(others) == 0 {
		return area, err
	}
	return s.withGEOS(append(others, area))
}

func (s *scratch) withGEOS(shapes []geom.WKB) (geom.WKB, error) {
	union, err := overlay.Union(s.worker.GEOS(), nil, shapes)
	if err != nil {
		return nil, err
	}
	return restoreLayout(union, shapes), nil
}

// appendParts appends the parts of shapes as one geometry of the simplest type.
func appendParts(dst []byte, shape *geom.Shape, layout geom.Layout, shapes []geom.WKB) []byte {
	var last geom.WKB
	kind, count, size := geom.TypeCollection, 0, 0
	eachPart(shape, shapes, func(part geom.WKB) {
		if count == 0 {
			kind = part.Type().Multi()
		} else if kind != part.Type().Multi() {
			kind = geom.TypeCollection
		}
		last, count, size = part, count+1, size+len(part)
	})
	if count == 1 {
		return append(dst, last...)
	}
	dst = slices.Grow(geom.AppendHeader(dst, kind, layout, count), size)
	eachPart(shape, shapes, func(part geom.WKB) { dst = append(dst, part...) })
	return dst
}

// eachPart visits the parts that are not empty.
func eachPart(shape *geom.Shape, shapes []geom.WKB, visit func(part geom.WKB)) {
	for _, g := range shapes {
		for i := range shape.Load(g).Parts {
			if part := &shape.Parts[i]; len(part.Paths) > 0 {
				visit(part.WKB)
			}
		}
	}
}
