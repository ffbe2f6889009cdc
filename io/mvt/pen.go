package mvt

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/simplify"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/geom/work"
)

// The commands of a shape.
const (
	moveTo    = 1
	lineTo    = 2
	closePath = 7
)

// pen draws figures on a tile's grid.
type pen struct {
	scale     float64
	origin    orb.Point
	tolerance float64 // in grid units

	at              geom.Point
	commands, shape []byte

	line     orb.LineString
	points   []geom.Point
	polygons []byte
	repaired []byte
	parts    geom.Shape
	checker  valid.Checker
}

// draw gives a feature's type and geometry fields; nil if nothing is left of f.
// Maps enlarge the finest tiles, so those keep more detail.
func (p *pen) draw(w *work.Worker, t Tile, f figure, finest bool) (_ []byte, err error) {
	p.scale, p.origin = float64(int(extent)<<t.Zoom), orb.Point{float64(t.X * extent), float64(t.Y * extent)}
	p.at, p.commands, p.tolerance = geom.Point{}, p.commands[:0], 1
	if finest {
		p.tolerance = 0.25
	}
	low, high := snap(p.onGrid(f.bounds.Min)), snap(p.onGrid(f.bounds.Max))
	switch {
	case f.dimension == 0:
		p.command(moveTo, len(f.paths))
		for _, path := range f.paths {
			p.step(snap(p.onGrid(path.points[0])))
		}
	case f.dimension == 1 && low != high:
		for _, path := range f.paths {
			if line := p.trace(path.points); len(line) > 1 {
				p.stroke(line)
			}
		}
	case f.dimension == 2 && low.X != high.X && low.Y != high.Y:
		err = p.fill(w, f.paths)
	}
	return p.finish(f.dimension), err
}

// unit gives the smallest shape of a dimension, in the grid's cell at x and y.
func (p *pen) unit(dimension int, x, y float64) []byte {
	p.at, p.commands = geom.Point{}, p.commands[:0]
	square := []geom.Point{{X: x, Y: y}, {X: x + 1, Y: y}, {X: x + 1, Y: y + 1}, {X: x, Y: y + 1}, {X: x, Y: y}}
	if dimension == 2 {
		p.ring(square, false)
	} else {
		p.stroke(square[:2])
	}
	return p.finish(dimension)
}

func (p *pen) finish(dimension int) []byte {
	if len(p.commands) == 0 {
		return nil
	}
	p.shape = appendField(append(p.shape[:0], featureType, byte(dimension+1)), featureGeometry, p.commands)
	return p.shape
}

func (p *pen) onGrid(q orb.Point) orb.Point {
	return orb.Point{q[0]*p.scale - p.origin[0], q[1]*p.scale - p.origin[1]}
}

func snap(q orb.Point) geom.Point {
	return geom.Point{X: math.Floor(q[0] + 0.5), Y: math.Floor(q[1] + 0.5)}
}

// trace simplifies a path and snaps it to the grid, where no vertex repeats.
func (p *pen) trace(path []orb.Point) []geom.Point {
	line := p.line[:0]
	for i, q := range path {
		// Vertices in one cell would only slow the simplifier down.
		if q = p.onGrid(q); i == 0 || snap(q) != snap(line[len(line)-1]) {
			line = append(line, q)
		}
	}
	if p.line = line; len(line) > 5 {
		line = simplify.DouglasPeucker(p.tolerance).LineString(line)
	}
	p.points = p.points[:0]
	for _, q := range line {
		p.points = append(p.points, snap(q))
	}
	return slices.Compact(p.points)
}

// fill draws polygons. Clipping, simplifying and snapping can each make rings
// meet, which tiles do not allow: those few are rebuilt by GEOS.
func (p *pen) fill(w *work.Worker, paths []path) (err error) {
	polygons := p.tracePolygons(paths)
	if polygons == nil {
		return nil
	}
	if !p.checker.Plainly(polygons) {
		// A buffer goes by winding, so edges that run there and back cancel out.
		p.repaired, err = w.GEOS().Apply(p.repaired[:0], polygons, func(g geos.Geom) geos.Geom {
			return g.Buffer(0, geos.DefaultBuffer()).SetPrecision(1)
		})
		if polygons = p.repaired; err != nil {
			return err
		}
	}
	for _, part := range p.parts.Load(polygons).Parts {
		for i, ring := range part.Paths {
			p.points = append(p.points[:0], ring.XY...)
			p.ring(p.points, i > 0)
		}
	}
	return nil
}

// tracePolygons gives the rings that keep some area, as a multipolygon; NULL if none does.
func (p *pen) tracePolygons(paths []path) geom.WKB {
	out := geom.AppendHeader(p.polygons[:0], geom.TypeMultiPolygon, geom.XY, 0)
	polygons, rings, header := 0, 0, 0
	for _, path := range paths {
		if !path.hole {
			rings = 0
		} else if rings == 0 {
			continue
		}
		ring := withoutSpikes(p.trace(path.points))
		if len(ring) < 4 || geom.RingArea(ring) == 0 {
			continue
		}
		if rings++; rings == 1 {
			polygons, header = polygons+1, len(out)
			out = geom.AppendHeader(out, geom.TypePolygon, geom.XY, 0)
		}
		out = geom.AppendRing(out, geom.XY, geom.Ordinates(ring))
		geom.SetCount(out[header:], rings)
	}
	if p.polygons = out; polygons == 0 {
		return nil
	}
	geom.SetCount(out, polygons)
	return out
}

// withoutSpikes closes a ring, and drops the vertices at which it runs straight
// on or turns right back. Grid units are small enough for the products to be exact.
func withoutSpikes(ring []geom.Point) []geom.Point {
	inLine := func(a, b, c geom.Point) bool { return (b.X-a.X)*(c.Y-a.Y) == (b.Y-a.Y)*(c.X-a.X) }
	out := ring[:0]
	for _, q := range ring {
		for len(out) >= 2 && inLine(out[len(out)-2], out[len(out)-1], q) {
			out = out[:len(out)-1]
		}
		out = append(out, q)
	}
	for len(out) >= 3 {
		switch last := len(out) - 1; {
		case inLine(out[last-1], out[last], out[0]):
			out = out[:last]
		case inLine(out[last], out[0], out[1]):
			out = out[1:]
		default:
			return append(out, out[0])
		}
	}
	return nil
}

// ring draws a closed ring, which it turns so that a shell's area is positive and a hole's negative.
func (p *pen) ring(ring []geom.Point, hole bool) {
	if geom.RingArea(ring) < 0 != hole {
		slices.Reverse(ring)
	}
	p.stroke(ring[:len(ring)-1])
	p.command(closePath, 1)
}

func (p *pen) stroke(line []geom.Point) {
	p.command(moveTo, 1)
	p.step(line[0])
	p.command(lineTo, len(line)-1)
	for _, q := range line[1:] {
		p.step(q)
	}
}

func (p *pen) command(id, count int) {
	p.commands = binary.AppendUvarint(p.commands, uint64(count<<3|id))
}

func (p *pen) step(to geom.Point) {
	p.commands = binary.AppendVarint(binary.AppendVarint(p.commands, int64(to.X-p.at.X)), int64(to.Y-p.at.Y))
	p.at = to
}
