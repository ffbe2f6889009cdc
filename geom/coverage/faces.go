package coverage

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

// mosaic is the faces into which the rings of some polygons cut the plane.
type mosaic struct {
	*planar.Graph
	lines *linework
	faces []face
	// right is the face beside each half-edge; none for the outside, and for an
	// edge with the same face on both sides.
	right []int32
}

type face struct {
	planar.Outline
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
	m := &mosaic{Graph: planar.NewGraph(lines.points, lines.path), lines: lines}
	outlines, right := m.Faces()
	m.faces, m.right = make([]face, len(outlines)), right
	return m, w.ForSpans(len(m.faces), span, func(_ *work.Worker, from, to int) error {
		s := surveyor{layer: layer}
		for i := from; i < to; i++ {
			m.faces[i].Outline = outlines[i]
			s.survey(m.Graph, &m.faces[i], maxGapWidth)
		}
		return nil
	})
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
func (s *surveyor) survey(g *planar.Graph, f *face, maxGapWidth float64) {
	s.points = g.AppendRing(s.points[:0], f.Shell)
	s.rings = append(s.rings[:0], s.points)
	for _, hole := range f.Holes {
		start := len(s.points)
		s.points = g.AppendRing(s.points, hole)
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
		s.xs = planar.AppendCrossings(s.xs, ring, y)
	}
	if x, found := planar.MiddleOfWidest(s.xs); found {
		return geom.Point{X: x, Y: y}
	}
	return s.points[0]
}
