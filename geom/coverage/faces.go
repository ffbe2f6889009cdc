package coverage

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

// mosaic is the faces into which the rings of some polygons cut the plane.
type mosaic struct {
	*graph
	lines *linework
	faces []face
	// right is the face beside each half-edge; none for the outside, and for an
	// edge with the same face on both sides.
	right []int32
}

type face struct {
	outline
	inside geom.Point
	// rows are the polygons that cover it, in order. A gap has none.
	rows   []int32
	narrow bool // it is a gap, and under the width asked for
}

// newMosaic snaps the layer's polygons by tolerance, and finds their faces.
func newMosaic(w *work.Worker, polygons []geom.WKB, layer *relate.Layer, tolerance, maxGapWidth float64) (*mosaic, error) {
	lines, err := newLinework(w, polygons, layer.Tree().Bounds(), tolerance)
	if err != nil {
		return nil, err
	}
	m := &mosaic{graph: newGraph(lines), lines: lines}
	// By Euler's formula, this is all the faces but those of islands.
	m.faces = make([]face, 0, max(0, len(m.origin)/2-len(m.points))+len(lines.rows))
	var islands [][]loop
	m.trace(make([]bool, len(m.origin)), func(o outline) {
		if o.shell == nil {
			islands = append(islands, o.holes)
		} else {
			m.faces = append(m.faces, face{outline: o})
		}
	})
	m.placeIslands(islands)
	m.right = nones(len(m.origin))
	return m, w.ForSpans(len(m.faces), span, func(_ *work.Worker, from, to int) error {
		s := surveyor{layer: layer}
		for i := from; i < to; i++ {
			m.faces[i].each(func(h int32) { m.right[h] = int32(i) })
			s.survey(m.graph, &m.faces[i], maxGapWidth)
		}
		return nil
	})
}

// each visits the half-edges of all the rings.
func (o *outline) each(visit func(h int32)) {
	for _, h := range o.shell {
		visit(h)
	}
	for _, hole := range o.holes {
		for _, h := range hole {
			visit(h)
		}
	}
}

// placeIslands makes the outside of each connected part of the graph a hole in
// the smallest face whose shell is around it, if there is one.
func (m *mosaic) placeIslands(islands [][]loop) {
	if len(islands) < 2 {
		return
	}
	boxes := make([]geom.Box, len(islands))
	for i, loops := range islands {
		boxes[i] = m.segment(loops[0][0]).A.Box()
	}
	tree, hosts, areas := index.Build(boxes), nones(len(islands)), make([]float64, len(islands))
	var shell relate.Prepared
	var ring []geom.Point
	var wkb []byte
	var hits []int32
	for f := range m.faces {
		ring = m.appendPoints(ring[:0], m.faces[f].shell)
		if hits = tree.Search(hits[:0], geom.BoundsOf(ring)); len(hits) == 0 {
			continue
		}
		wkb = geom.AppendPolygon(wkb[:0], ring)
		area := shell.Load(wkb).Area()
		for _, i := range hits {
			if (hosts[i] == none || area < areas[i]) && shell.Locate(geom.Point{X: boxes[i].MinX, Y: boxes[i].MinY}) == geom.Inside {
				hosts[i], areas[i] = int32(f), area
			}
		}
	}
	for i, host := range hosts {
		if host != none {
			m.faces[host].holes = append(m.faces[host].holes, islands[i]...)
		}
	}
}

// surveyor is one worker's memory for finding out what faces are.
type surveyor struct {
	layer      *relate.Layer
	scratch    relate.Prepared
	points     []geom.Point
	rings      [][]geom.Point
	xs         []float64
	hits, rows []int32
	gauge      gauge
}

// survey judges a face by one point in it. Snapping has moved its edges, so
// they would not agree on which polygons it is in.
func (s *surveyor) survey(g *graph, f *face, maxGapWidth float64) {
	s.points = g.appendPoints(s.points[:0], f.shell)
	s.rings = append(s.rings[:0], s.points)
	for _, hole := range f.holes {
		start := len(s.points)
		s.points = g.appendPoints(s.points, hole)
		s.rings = append(s.rings, s.points[start:])
	}
	f.inside = s.interiorPoint()
	s.hits = s.layer.Tree().Search(s.hits[:0], f.inside.Box())
	start := len(s.rows)
	for _, row := range s.hits {
		if s.layer.Prepared(row, &s.scratch).Locate(f.inside) != geom.Outside {
			s.rows = append(s.rows, row)
		}
	}
	f.rows = s.rows[start:]
	slices.Sort(f.rows)
	f.narrow = len(f.rows) == 0 && maxGapWidth > 0 && s.gauge.isNarrow(s.rings, maxGapWidth)
}

// interiorPoint is the point that GEOS would choose: the middle of the widest
// stretch of a level line that passes between vertices near half height.
func (s *surveyor) interiorPoint() geom.Point {
	box := geom.BoundsOf(s.rings[0])
	below, middle, above := box.MinY, (box.MinY+box.MaxY)/2, box.MaxY
	for _, p := range s.points {
		if p.Y <= middle {
			below = math.Max(below, p.Y)
		} else {
			above = math.Min(above, p.Y)
		}
	}
	y := (below + above) / 2
	s.xs = s.xs[:0]
	for _, ring := range s.rings {
		for i, b := range ring[1:] {
			if a := ring[i]; (a.Y > y) != (b.Y > y) {
				s.xs = append(s.xs, a.X+(y-a.Y)/((b.Y-a.Y)/(b.X-a.X)))
			}
		}
	}
	slices.Sort(s.xs)
	best, widest := s.points[0], 0.0
	for i := 1; i < len(s.xs); i += 2 {
		if width := s.xs[i] - s.xs[i-1]; width > widest {
			best, widest = geom.Point{X: (s.xs[i-1] + s.xs[i]) / 2, Y: y}, width
		}
	}
	return best
}
