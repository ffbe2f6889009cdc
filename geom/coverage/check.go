package coverage

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/valid"
	"github.com/gander-geo/gander/geom/work"
)

// Check compares polygons, which must be valid, with each other. Each gets the
// first of these problems that it has:
//
//   - overlap: it shares area with another.
//   - edge_mismatch: it shares a stretch of border on which only one of the two
//     has a vertex. The place is the least such vertex.
//   - gap: it has an edge on a gap that [Clean] would fill.
func Check(w *work.Worker, shapes []geom.WKB, maxGapWidth float64) ([]valid.Problem, error) {
	polygons, err := polygonsOf(w, shapes)
	if err != nil {
		return nil, err
	}
	polygons, originals := planar.DropCopies(polygons, sparedCopies)
	layer, err := relate.NewLayer(w, polygons)
	if err != nil {
		return nil, err
	}
	m, err := newMosaic(w, polygons, layer, 0, maxGapWidth)
	if err != nil {
		return nil, err
	}
	problems := make([]valid.Problem, len(shapes))
	report := func(rows []int32, name string, at geom.Point) {
		for _, row := range rows {
			if problems[row].Name == "" {
				problems[row] = valid.Problem{Name: name, At: at}
			}
		}
	}
	for i := range m.faces {
		if f := &m.faces[i]; len(f.rows) > 1 {
			report(f.rows, "overlap", f.inside)
		}
	}
	err = w.ForSpans(len(shapes), span, func(_ *work.Worker, from, to int) error {
		c := comparer{layer: layer, disturbed: m.lines.disturbed}
		for row := from; row < to; row++ {
			if problems[row].Name == "" && !polygons[row].IsNull() {
				problems[row] = c.compare(int32(row))
			}
		}
		return nil
	})
	for i := range m.faces {
		if f := &m.faces[i]; f.narrow {
			f.Each(func(h int32) {
				if other := m.right[h^1]; other != none {
					report(m.faces[other].rows, "gap", f.inside)
				}
			})
		}
	}
	for row, original := range originals {
		problems[row] = problems[original]
	}
	return problems, err
}

// comparer finds, exactly, the problems that have no face in a mosaic: unmatched
// vertices, and overlaps as thin as a rounding. Making the mosaic must have
// disturbed one of the two polygons.
type comparer struct {
	layer      *relate.Layer
	disturbed  []bool
	own, other relate.Prepared
	hits       []int32
	borders    borderFinder
}

func (c *comparer) compare(row int32) (problem valid.Problem) {
	own := c.layer.Prepared(row, &c.own)
	c.hits = c.layer.Tree().Search(c.hits[:0], own.Box)
	slices.Sort(c.hits)
	for _, hit := range c.hits {
		if hit == row || !c.disturbed[row] && !c.disturbed[hit] {
			continue
		}
		other := c.layer.Prepared(hit, &c.other)
		if at, found := c.overlap(own, other); found {
			return valid.Problem{Name: "overlap", At: at}
		}
		c.borders.each(own, other, geom.Overlap, func(a, b geom.Segment) {
			shared := a.SharedStretch(b)
			for _, p := range [...]geom.Point{shared.A, shared.B} {
				if (p == a.A || p == a.B) != (p == b.A || p == b.B) && (problem.Name == "" || p.Before(problem.At)) {
					problem = valid.Problem{Name: "edge_mismatch", At: p}
				}
			}
		})
	}
	return problem
}

// overlap finds a vertex of one polygon inside the other, or a crossing of their edges.
func (c *comparer) overlap(a, b *relate.Prepared) (at geom.Point, found bool) {
	for _, pair := range [...][2]*relate.Prepared{{a, b}, {b, a}} {
		c.borders.own = pair[0].Edges(c.borders.own[:0], pair[1].Box)
		for _, e := range c.borders.own {
			if pair[1].Locate(e.A) == geom.Inside {
				return e.A, true
			}
		}
	}
	c.borders.each(a, b, geom.Cross, func(a, b geom.Segment) { at, found = a.Crossing(b), true })
	return at, found
}
