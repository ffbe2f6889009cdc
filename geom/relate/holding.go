package relate

import "github.com/gander-geo/gander/geom"

// Holding lists, in order, the features of l that have all of a box inside them,
// if it is quick to show that no edge in l meets the box. That settles most small
// rows among big polygons, without a look at any of those.
func (q *Query) Holding(l *Layer, box geom.Box) (ids []int32, settled bool) {
	if !l.deservesGrid() || box.IsEmpty() {
		return nil, false
	}
	areas, corner := l.areas(), geom.Point{X: box.MinX, Y: box.MinY}
	if !areas.isClear(box) || !q.matchPoint(areas, corner, Intersects) {
		return nil, false
	}
	return q.ids, true
}

// deservesGrid counts a question, and reports whether there have been enough to pay for the grid.
func (l *Layer) deservesGrid() bool {
	const verticesPerQuestion = 256
	if !l.onlyPolygons || l.vertices <= mostUnindexed*len(l.shapes) {
		return false
	}
	due := int64(l.vertices / verticesPerQuestion)
	return l.asked.Load() >= due || l.asked.Add(1) >= due
}

// isClear reports whether it is quick to show that no run comes near a box.
func (g *grid) isClear(of geom.Box) bool {
	box := g.boxOf(of)
	return g.visitGroups(box, func(polygon group, _, _ int32) bool {
		for _, number := range polygon.runs {
			if g.runs[number].box.meets(&box) {
				return false
			}
		}
		return true
	})
}
