package simplify

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gander-geo/gander/geom"
)

const (
	// hullRun is how many consecutive vertices are under a leaf of a hull tree.
	hullRun = 64
	// scansPerVertex is how often a path is scanned before hulls are worth their making.
	scansPerVertex = 64
)

// farthestFinder finds the first vertex of a stretch that is farthest from its shortcut.
// On a spiral that is always near one end, and scanning for it would take quadratic time.
type farthestFinder struct {
	path   []geom.Point
	budget int // of vertices to scan
	// hulls is a binary tree of convex hulls, in which node i has 2i and 2i+1.
	hulls [][]geom.Point
	slack float64 // far above the rounding of a distance

	shortcut geom.Segment
	from, to int
	farthest int
	most     float64
}

func (f *farthestFinder) load(path []geom.Point) {
	f.path, f.budget, f.hulls = path, scansPerVertex*len(path), nil
}

func (f *farthestFinder) find(from, to int) (farthest int, most float64) {
	f.shortcut, f.from, f.to, f.farthest, f.most = geom.Segment{A: f.path[from], B: f.path[to]}, from+1, to, from, -1
	if f.budget -= to - from; f.budget >= 0 || to-from < 4*hullRun {
		f.scan(f.from, f.to)
		return f.farthest, f.most
	}
	if f.hulls == nil {
		f.makeHulls()
	}
	f.search(1, 0, len(f.hulls)/2*hullRun)
	return f.farthest, f.most
}

func (f *farthestFinder) scan(from, to int) {
	shortcut, farthest, most := f.shortcut, from, -1.0
	for i := from; i < to; i++ {
		if d := distance(shortcut, f.path[i]); d > most {
			farthest, most = i, d
		}
	}
	if most > f.most || most == f.most && farthest < f.farthest {
		f.farthest, f.most = farthest, most
	}
}

// search looks under a node that has size vertices, starting at first.
func (f *farthestFinder) search(node, first, size int) {
	if size == hullRun {
		f.scan(max(first, f.from), min(first+size, f.to))
		return
	}
	size /= 2
	bounds, better := [...]float64{f.bound(2*node, first, size), f.bound(2*node+1, first+size, size)}, 0
	if bounds[1] > bounds[0] {
		better = 1
	}
	for _, half := range [...]int{better, 1 - better} {
		if bounds[half] >= f.most {
			f.search(2*node+half, first+half*size, size)
		}
	}
}

// bound is a distance that no vertex of the stretch under a node exceeds.
func (f *farthestFinder) bound(node, first, size int) (most float64) {
	switch {
	case first >= f.to || first+size <= f.from:
		return math.Inf(-1)
	case first < f.from || first+size > f.to:
		return math.Inf(1)
	}
	for _, p := range f.hulls[node] {
		most = max(most, distance(f.shortcut, p))
	}
	return most + f.slack
}

func (f *farthestFinder) makeHulls() {
	box, leaves := geom.BoundsOf(f.path), 1<<bits.Len(uint(len(f.path)-1)/hullRun)
	f.hulls, f.slack = make([][]geom.Point, 2*leaves), 1e-13*(box.MaxX-box.MinX+box.MaxY-box.MinY)
	for first := 0; first < len(f.path); first += hullRun {
		f.hulls[leaves+first/hullRun] = hull(slices.Clone(f.path[first:min(first+hullRun, len(f.path))]))
	}
	for node := leaves - 1; node > 1; node-- {
		f.hulls[node] = hull(slices.Concat(f.hulls[2*node], f.hulls[2*node+1]))
	}
}

// hull gives the corners of the convex hull of points, which it reorders.
func hull(points []geom.Point) (corners []geom.Point) {
	slices.SortFunc(points, geom.Point.Compare)
	for range 2 { // the lower side, then the upper
		start := len(corners)
		for _, p := range points {
			for n := len(corners); n >= start+2 && geom.Orient(corners[n-2], corners[n-1], p) <= 0; n-- {
				corners = corners[:n-1]
			}
			corners = append(corners, p)
		}
		slices.Reverse(points)
	}
	return corners
}
