package relate

import (
	"bytes"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

// judge asks GEOS what Go has left undecided. It keeps big shapes prepared, and
// so serves one context.
type judge struct {
	kept     map[*Prepared]geos.Prepared
	vertices int
}

// mostKeptVertices bounds what one worker holds in GEOS, at some 100 MB.
const mostKeptVertices = 1 << 20

// holds reports whether a predicate holds between shapes that intersect.
func (j *judge) holds(c *geos.Context, a *Prepared, predicate Predicate, b *Prepared) (bool, error) {
	// GEOS 3.14 takes overlapping polygons as their union only in the first shape.
	if overlapA, overlapB := a.mayOverlapItself(), b.mayOverlapItself(); overlapB && !overlapA || overlapA == overlapB && a.goesAfter(b) {
		a, predicate, b = b, predicate.Converse(), a
	}
	second := c.Read(b.WKB)
	if b.mayOverlapItself() {
		second = second.UnaryUnion()
	}
	holds := j.prepare(c, a).RelatePattern(second, predicate.pattern(a.dimension, b.dimension))
	return holds, c.Release()
}

// goesAfter puts the bigger shape first, and is the same whichever is the row.
func (p *Prepared) goesAfter(o *Prepared) bool {
	return p.Vertices < o.Vertices || p.Vertices == o.Vertices && bytes.Compare(p.WKB, o.WKB) < 0
}

// mayOverlapItself reports whether p is a collection with several polygons.
func (p *Prepared) mayOverlapItself() bool {
	polygons := 0
	for i := 0; p.isCollection() && i < len(p.Parts) && polygons < 2; i++ {
		polygons += int(bit(p.Parts[i].Type == geom.TypePolygon))
	}
	return polygons == 2
}

// pattern is the DE-9IM pattern of p, for shapes of these dimensions that
// intersect and that [mayHold] has passed.
func (p Predicate) pattern(a, b int) string {
	switch {
	case p == Crosses && a < b:
		return "T*T******"
	case p == Crosses && a > b:
		return "T*****T**"
	case p == Overlaps && a == 1:
		return "1*T***T**"
	}
	return [...]string{
		Intersects: "*********",
		Contains:   "T*****FF*",
		Within:     "T*F**F***",
		Touches:    "F********",
		Crosses:    "0********",
		Overlaps:   "T*T***T**",
		Covers:     "******FF*",
		CoveredBy:  "**F**F***",
		Equals:     "T*F**FFF*",
	}[p]
}

func (j *judge) prepare(c *geos.Context, p *Prepared) geos.Prepared {
	if p.isSmall() {
		return c.Read(p.WKB).Prepare()
	}
	if prepared, ok := j.kept[p]; ok {
		return prepared
	}
	// A few shapes stay whatever their size, so that huge ones do not take turns.
	const leastKept = 16
	for old := range j.kept {
		if j.vertices <= mostKeptVertices || len(j.kept) <= leastKept {
			break
		}
		j.forget(old)
	}
	prepared := c.Read(p.WKB).Prepare().Keep()
	if !prepared.IsNil() {
		if j.kept == nil {
			j.kept = map[*Prepared]geos.Prepared{}
		}
		j.kept[p], j.vertices = prepared, j.vertices+p.Vertices
	}
	return prepared
}

// forget must be called before p is loaded again.
func (j *judge) forget(p *Prepared) {
	if p.isSmall() {
		return
	}
	if prepared, ok := j.kept[p]; ok {
		prepared.Destroy()
		delete(j.kept, p)
		j.vertices -= p.Vertices
	}
}
