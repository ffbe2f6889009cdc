package dissolve

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/index"
)

// freePoints keeps the first of the group's points at each place that no other part covers.
func (s *scratch) freePoints(g *group) []geom.WKB {
	seen, kept := &s.tracer.starts, g.points[:0]
	seen.Reset(len(g.points))
	for _, point := range g.points {
		p, _ := point.AsPoint()
		if _, isNew := seen.Add(p); isNew {
			kept = append(kept, point)
		}
	}
	if len(g.others) == 0 {
		return kept
	}
	// The parts decide, and not their union, whose rounded edges may miss a point.
	tree, prepared := index.Build(g.boxes), make([]*relate.Prepared, len(g.others))
	return slices.DeleteFunc(kept, func(point geom.WKB) bool {
		p, _ := point.AsPoint()
		return !tree.Visit(p.Box(), func(id int32) bool {
			if prepared[id] == nil {
				prepared[id] = relate.Prepare(g.others[id])
			}
			return !covers(prepared[id], p)
		})
	})
}

func covers(part *relate.Prepared, p geom.Point) bool {
	if part.Is(geom.TypePolygon) {
		return part.Locate(p) != geom.Outside
	}
	return !part.VisitEdges(p.Box(), func(e relate.Edge) bool { return !e.Covers(p) })
}
