package lines

import (
	"slices"
	"sync"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

const (
	// runLength is the most consecutive segments that are indexed as one item.
	runLength = 12
	// noPath stands for a line that is not in the index.
	noPath = -1
)

// Index finds the segments of many features. A point is a segment of no length.
type Index struct {
	paths []path
	runs  []run
	tree  *index.Tree
	// sheaves is made when first needed, and is nil unless the tree is crowded.
	sheaves func() *sheaves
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
// It may leave out a shape that repeats an earlier one, and so cuts nothing new.
func NewIndex(w *work.Worker, shapes []geom.WKB) (*Index, error) {
	x, err := indexShapes(w, shapes)
	if err != nil || !x.isCrowded(x.tree) {
		return x, err
	}
	distinct, _ := planar.DropCopies(shapes, 1)
	return indexShapes(w, distinct)
}

func indexShapes(w *work.Worker, shapes []geom.WKB) (*Index, error) {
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
	return x, x.buildTree(w, nil)
}

// buildTree leaves out the paths that are copies.
func (x *Index) buildTree(w *work.Worker, copies map[int32]int32) error {
	boxes := make([]geom.Box, len(x.runs))
	err := w.ForSpans(len(boxes), 4096, func(_ *work.Worker, from, to int) error {
		for i, r := range x.runs[from:to] {
			if _, isCopy := copies[r.path]; isCopy {
				boxes[from+i] = geom.EmptyBox()
			} else {
				boxes[from+i] = x.boxOfRun(r)
			}
		}
		return nil
	})
	tree := index.Build(boxes)
	x.tree, x.sheaves = tree, sync.OnceValue(func() *sheaves { return x.newSheaves(tree) })
	return err
}

func (x *Index) boxOfRun(r run) geom.Box {
	return geom.BoundsOf(runFrom(x.paths[r.path].points, r.vertex))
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

// copies maps each path that repeats two others to the second of them. Two are
// enough to cut each other as all would. Order must be the map order, in which
// paths that start alike come together.
func (x *Index) copies(order []int32) map[int32]int32 {
	copies := map[int32]int32{}
	start := func(i int) geom.Box { return geom.BoundsOf(runFrom(x.paths[order[i]].points, 0)) }
	const leastPile = 16 // smaller ones cost little, and most paths need not be looked at
	for from := 0; from+leastPile <= len(order); from += leastPile / 2 {
		box, to := start(from), from+leastPile/2
		if start(to) != box {
			continue
		}
		for to < len(order) && start(to) == box {
			to++
		}
		seen := map[string][]int32{}
		for _, id := range order[from:to] {
			key := string(geom.AppendOrdinates(nil, geom.Ordinates(x.paths[id].points)...))
			if earlier := seen[key]; len(earlier) == 2 {
				copies[id] = earlier[1]
			} else {
				seen[key] = append(earlier, id)
			}
		}
		from = to - leastPile/2
	}
	return copies
}
