package mvt

import (
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/clip"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
)

// maxTiles is about the most tiles of one zoom level that a geometry may cover.
const maxTiles = 100_000_000

// Cutter cuts geometries into tiles. Its zero value is ready, and serves one
// goroutine at a time.
type Cutter struct {
	shape  geom.Shape
	points []orb.Point
	paths  []path
	pen    pen

	worker           *work.Worker
	minZoom, maxZoom int
	emit             func(Tile, []byte) error
	shown            bool // whether a tile of maxZoom has got some of the figure
}

// figure is the parts of one dimension of a geometry, on a map whose side is 1.
type figure struct {
	dimension int
	paths     []path
	bounds    orb.Bound
}

// path is a point, a line or a closed ring. Holes follow their shell.
type path struct {
	points []orb.Point
	hole   bool
}

// Cut calls emit with the shape of g in each tile that it shows in: clipped,
// simplified and valid on the tile's grid. The shape lasts until emit returns. A
// collection gives one for each dimension. A line or polygon that is too small
// for the grid is left out, except at maxZoom, where it is one unit large.
func (c *Cutter) Cut(w *work.Worker, g geom.WKB, minZoom, maxZoom int, emit func(t Tile, shape []byte) error) error {
	return c.cut(w, g, Tile{}, minZoom, maxZoom, emit)
}

// cut is Cut for root and the tiles within it.
func (c *Cutter) cut(w *work.Worker, g geom.WKB, root Tile, minZoom, maxZoom int, emit func(Tile, []byte) error) error {
	c.worker, c.minZoom, c.maxZoom, c.emit = w, minZoom, maxZoom, emit
	c.shape.Load(g)
	for dimension := range 3 {
		f, err := c.load(dimension)
		if err == nil && len(f.paths) > 0 {
			err = c.cutFigure(root, f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Cutter) load(dimension int) (figure, error) {
	c.points, c.paths = c.points[:0], c.paths[:0]
	for i := range c.shape.Parts {
		part := &c.shape.Parts[i]
		if part.Dimension() != dimension {
			continue
		}
		for ring, vertices := range part.Paths {
			start := len(c.points)
			for _, p := range vertices.XY {
				if !(math.Abs(p.X) <= 540 && math.Abs(p.Y) <= 91) {
					return figure{}, diag.Errorf("%v %v is not a longitude and latitude", p.X, p.Y)
				}
				c.points = append(c.points, project(p))
			}
			c.paths = append(c.paths, path{c.points[start:], ring > 0})
		}
	}
	return newFigure(dimension, c.paths), nil
}

func newFigure(dimension int, paths []path) figure {
	low, high := orb.Point{math.Inf(1), math.Inf(1)}, orb.Point{math.Inf(-1), math.Inf(-1)}
	for _, path := range paths {
		for _, p := range path.points {
			low, high = orb.Point{min(low[0], p[0]), min(low[1], p[1])}, orb.Point{max(high[0], p[0]), max(high[1], p[1])}
		}
	}
	return figure{dimension, paths, orb.Bound{Min: low, Max: high}}
}

func (c *Cutter) cutFigure(root Tile, f figure) error {
	if root.Zoom < c.maxZoom && f.covers(c.maxZoom) > maxTiles {
		return diag.Errorf("the geometry covers more than %d tiles at zoom %d", maxTiles, c.maxZoom).Hintf("lower the layer's `max_zoom`")
	}
	c.shown = false
	err := c.visit(root, f)
	// What reaches past the antimeridian comes in from the other side.
	if err == nil && f.bounds.Max[0] > 1 {
		err = c.visit(root, f.shifted(-1))
	}
	if err == nil && f.bounds.Min[0] < 0 {
		err = c.visit(root, f.shifted(1))
	}
	if err != nil || c.shown {
		return err
	}
	return c.mark(root, f)
}

// mark stands in for a figure that vanished on the finest grid.
func (c *Cutter) mark(root Tile, f figure) error {
	units, at := float64(int(extent)<<c.maxZoom), f.paths[0].points[0]
	x, y := int((at[0]-math.Floor(at[0]))*units), int(min(at[1]*units, units-1))
	x = min(x, int(units)-1)
	t, depth := Tile{c.maxZoom, x / extent, y / extent}, c.maxZoom-root.Zoom
	if t.X>>depth != root.X || t.Y>>depth != root.Y {
		return nil
	}
	return c.emit(t, c.pen.unit(f.dimension, float64(x%extent), float64(y%extent)))
}

// visit hands each of a tile's quarters only what the tile itself kept, so that
// the work shrinks with the tiles.
func (c *Cutter) visit(t Tile, f figure) error {
	window := t.window()
	if !window.Intersects(f.bounds) {
		return nil
	}
	if !window.Contains(f.bounds.Min) || !window.Contains(f.bounds.Max) {
		if f = f.clipped(window); len(f.paths) == 0 {
			return c.worker.Context().Err()
		}
	}
	if t.Zoom >= c.minZoom {
		shape, err := c.pen.draw(c.worker, t, f, t.Zoom == c.maxZoom)
		if err == nil && shape != nil {
			c.shown = c.shown || t.Zoom == c.maxZoom
			err = c.emit(t, shape)
		}
		if err != nil {
			return err
		}
	}
	if t.Zoom == c.maxZoom {
		return nil
	}
	// Only quarters whose windows reach the figure are worth a call.
	const margin = float64(buffer) / extent
	tiles := float64(int(2) << t.Zoom)
	x, y := 2*t.X, 2*t.Y
	for qy := max(y, int(f.bounds.Min[1]*tiles-margin)); qy <= min(y+1, int(f.bounds.Max[1]*tiles+margin)); qy++ {
		for qx := max(x, int(f.bounds.Min[0]*tiles-margin)); qx <= min(x+1, int(f.bounds.Max[0]*tiles+margin)); qx++ {
			if err := c.visit(Tile{t.Zoom + 1, qx, qy}, f); err != nil {
				return err
			}
		}
	}
	return nil
}

// covers estimates how many tiles of a zoom level f lies in.
func (f figure) covers(zoom int) float64 {
	tiles := float64(int(1) << zoom)
	area, length := 0.0, 0.0
	for _, path := range f.paths {
		twice := 0.0
		for i, b := range path.points[1:] {
			a := path.points[i]
			twice += (a[0] - b[0]) * (a[1] + b[1])
			length += math.Abs(b[0]-a[0]) + math.Abs(b[1]-a[1])
		}
		if f.dimension == 2 && !path.hole {
			area += math.Abs(twice) / 2
		}
	}
	return (area*tiles + length) * tiles
}

func (f figure) shifted(by float64) figure {
	paths := slices.Clone(f.paths)
	for i := range paths {
		paths[i].points = slices.Clone(paths[i].points)
		for j := range paths[i].points {
			paths[i].points[j][0] += by
		}
	}
	return newFigure(f.dimension, paths)
}

// clipped is what lies in a window. A ring that leaves it and comes back runs along its edge.
func (f figure) clipped(window orb.Bound) figure {
	var paths []path
	shellKept := false
	for _, p := range f.paths {
		switch {
		case f.dimension == 0:
			if window.Contains(p.points[0]) {
				paths = append(paths, p)
			}
		case f.dimension == 1:
			for _, line := range clip.LineString(window, p.points) {
				paths = append(paths, path{points: line})
			}
		case shellKept || !p.hole:
			ring := clipRing(window, p.points)
			if len(ring) >= 4 {
				paths = append(paths, path{ring, p.hole})
			}
			shellKept = p.hole || len(ring) >= 4
		}
	}
	return newFigure(f.dimension, paths)
}

func clipRing(window orb.Bound, ring orb.Ring) orb.Ring {
	switch bounds := ring.Bound(); {
	case !window.Intersects(bounds):
		return nil
	case window.Contains(bounds.Min) && window.Contains(bounds.Max):
		return ring
	}
	ring = clip.Ring(window, slices.Clone(ring))
	// A ring that only runs around the window leaves a path along its edge, with no area.
	for i := 1; i < len(ring); i++ {
		if a, b := ring[i-1], ring[i]; !onOneSide(window, a, b) {
			return ring
		}
	}
	twice := 0.0
	for i := 1; i < len(ring); i++ {
		twice += (ring[i-1][0] - ring[i][0]) * (ring[i-1][1] + ring[i][1] - 2*window.Min[1])
	}
	if side := window.Max[0] - window.Min[0]; math.Abs(twice) < side*side {
		return nil
	}
	return window.ToRing()
}

func onOneSide(window orb.Bound, a, b orb.Point) bool {
	return a[0] == b[0] && (a[0] == window.Min[0] || a[0] == window.Max[0]) ||
		a[1] == b[1] && (a[1] == window.Min[1] || a[1] == window.Max[1])
}
