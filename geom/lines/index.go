package lines

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

const (
	// runLength is the most consecutive segments that are indexed as one item.
	runLength = 12
	// crowd is the number of runs near a run above which its segments search one by one.
	crowd = 128
	// noPath stands for a line that is not in the index.
	noPath = -1
)

// Index finds the segments of many features. A point is a segment of no length.
type Index struct {
	paths []path
	runs  []run
	tree  *index.Tree
}

// path is a point, line or ring of a feature.
type path struct {
	points  []geom.Point
	feature int32
}

// run is where some consecutive segments start.
type run struct{ path, vertex int32 }

// edge is a segment, with the path that it is in and the vertex that it starts at.
type edge struct {
	geom.Segment
	run
}

// NewIndex indexes the points, lines and rings of shapes, which must not change.
func NewIndex(w *work.Worker, shapes []geom.WKB) (*Index, error) {
	paths, err := pathsOf(w, shapes, func(*geom.Shape) bool { return true })
	if err != nil {
		return nil, err
	}
	return indexPaths(w, paths)
}

// pathsOf lists, in order, the paths of the shapes that are wanted.
func pathsOf(w *work.Worker, shapes []geom.WKB, wanted func(*geom.Shape) bool) ([]path, error) {
	const span = 4096
	found := make([][]path, (len(shapes)+span-1)/span)
	err := w.ForSpans(len(shapes), span, func(_ *work.Worker, from, to int) error {
		paths, shape := make([]path, 0, to-from), new(geom.Shape)
		for feature := from; feature < to; feature++ {
			if !wanted(shape.Load(shapes[feature])) {
				continue
			}
			for i := range shape.Parts {
				for _, p := range shape.Parts[i].Paths {
					if shape.Layout != geom.XY {
						p.XY = slices.Clone(p.XY) // the next Load overwrites it
					}
					paths = append(paths, path{p.XY, int32(feature)})
				}
			}
		}
		found[from/span] = paths
		return nil
	})
	return slices.Concat(found...), err
}

func indexPaths(w *work.Worker, paths []path) (*Index, error) {
	x := &Index{paths: paths, runs: make([]run, 0, len(paths))}
	for id, p := range paths {
		for vertex := 0; vertex == 0 || vertex < len(p.points)-1; vertex += runLength {
			x.runs = append(x.runs, run{int32(id), int32(vertex)})
		}
	}
	boxes := make([]geom.Box, len(x.runs))
	err := w.ForSpans(len(boxes), 4096, func(_ *work.Worker, from, to int) error {
		for i, r := range x.runs[from:to] {
			boxes[from+i] = geom.BoundsOf(runFrom(paths[r.path].points, r.vertex))
		}
		return nil
	})
	x.tree = index.Build(boxes)
	return x, err
}

func runFrom(points []geom.Point, vertex int32) []geom.Point {
	return points[vertex:min(len(points), int(vertex)+runLength+1)]
}

// mapOrder lists the paths so that neighbours in the list are neighbours on the
// map, and find the same memory in the cache.
func (x *Index) mapOrder() []int32 {
	order := make([]int32, 0, len(x.paths))
	x.tree.Visit(x.tree.Bounds(), func(id int32) bool {
		if r := x.runs[id]; r.vertex == 0 {
			order = append(order, r.path)
		}
		return true
	})
	return order
}

// search pairs the segments of a line with those of an index that are near them.
type search struct {
	*Index
	// The margin is a distance, and a number of steps between coordinates on top.
	margin, spacings float64

	skip  int32 // a path to leave out
	visit func(own, other *edge)

	own    [runLength]edge
	boxes  [runLength]geom.Box // around own, with the margin
	count  int
	grown  float64  // the whole margin
	bounds geom.Box // around boxes
	other  edge
	hits   []int32
}

// along visits each segment of line that has length, with every segment that comes
// within the margin of it, and with some that do not.
func (s *search) along(line []geom.Point) {
	for first := int32(0); int(first) < len(line)-1; first += runLength {
		points := runFrom(line, first)
		s.load(points, first)
		s.hits = s.hits[:0]
		isSparse := s.tree.Visit(s.bounds, func(id int32) bool {
			s.hits = append(s.hits, id)
			return len(s.hits) <= crowd
		})
		if isSparse {
			for _, id := range s.hits {
				s.pair(id)
			}
			continue
		}
		for i := range len(points) - 1 {
			if s.load(points[i:i+2], first+int32(i)); s.count > 0 {
				s.tree.VisitWhere(s.mayMeet, s.pair)
			}
		}
	}
}

func (s *search) load(points []geom.Point, first int32) {
	bounds := geom.BoundsOf(points)
	s.grown = s.margin + s.spacings*geom.Spacing(bounds)
	s.count, s.bounds = 0, bounds.Grow(s.grown)
	for i := range len(points) - 1 {
		if segment := (geom.Segment{A: points[i], B: points[i+1]}); segment.A != segment.B {
			s.own[s.count], s.boxes[s.count] = edge{segment, run{s.skip, first + int32(i)}}, boxOf(segment).Grow(s.grown)
			s.count++
		}
	}
}

// mayMeet is false only for a box that is beyond the margin of the one segment loaded.
func (s *search) mayMeet(box geom.Box) bool {
	if !box.Intersects(s.bounds) {
		return false
	}
	own := &s.own[0]
	dx, dy := own.B.X-own.A.X, own.B.Y-own.A.Y
	margin := s.grown + roundingIn(box.Union(s.bounds))
	aside := dx*((box.MinY+box.MaxY)/2-own.A.Y) - dy*((box.MinX+box.MaxX)/2-own.A.X)
	reach := math.Abs(dx)*((box.MaxY-box.MinY)/2+margin) + math.Abs(dy)*((box.MaxX-box.MinX)/2+margin)
	return !(math.Abs(aside) > reach)
}

// pair visits the segments loaded with those of a run.
func (s *search) pair(id int32) {
	r := s.runs[id]
	if r.path == s.skip {
		return
	}
	points := runFrom(s.paths[r.path].points, r.vertex)
	for i := range max(len(points)-1, 1) {
		segment := geom.Segment{A: points[i], B: points[min(i+1, len(points)-1)]}
		box := boxOf(segment)
		if !geom.BoxesMeet(&box, &s.bounds) {
			continue
		}
		for k := range s.boxes[:s.count] {
			if geom.BoxesMeet(&box, &s.boxes[k]) {
				s.other = edge{segment, run{r.path, r.vertex + int32(i)}}
				s.visit(&s.own[k], &s.other)
			}
		}
	}
}

// boxOf does without branches, which winding lines would mispredict.
func boxOf(s geom.Segment) geom.Box {
	return geom.Box{MinX: min(s.A.X, s.B.X), MinY: min(s.A.Y, s.B.Y), MaxX: max(s.A.X, s.B.X), MaxY: max(s.A.Y, s.B.Y)}
}

// roundingIn bounds how far apart two computations of one point in box can be.
func roundingIn(box geom.Box) float64 { return 32 * geom.Spacing(box) }
