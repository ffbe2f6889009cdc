package relate

import "github.com/gander-geo/gander/geom/geos"

// judge asks GEOS what Go has left undecided. It keeps big shapes prepared, and
// so serves one context.
type judge struct {
	kept     map[*Prepared]geos.Prepared
	vertices int
}

// mostKeptVertices bounds what one worker holds in GEOS, at some 100 MB.
const mostKeptVertices = 1 << 20

func (j *judge) holds(c *geos.Context, a *Prepared, predicate Predicate, b *Prepared) (bool, error) {
	if a.Vertices < b.Vertices {
		a, predicate, b = b, predicate.Converse(), a
	}
	var holds bool
	switch other := c.Read(b.WKB); {
	case predicate == Equals:
		holds = c.Read(a.WKB).Equals(other)
	case a.isSmall() || a.isCollection() || b.isCollection():
		// GEOS's prepared shortcuts do not all treat a collection as a union.
		holds = ask(c.Read(a.WKB), predicate, other)
	default:
		holds = ask(j.prepare(c, a), predicate, other)
	}
	return holds, c.Release()
}

// subject is a geometry in GEOS, prepared or not.
type subject interface {
	Contains(geos.Geom) bool
	Within(geos.Geom) bool
	Touches(geos.Geom) bool
	Crosses(geos.Geom) bool
	Overlaps(geos.Geom) bool
	Covers(geos.Geom) bool
	CoveredBy(geos.Geom) bool
}

func ask[S subject](a S, predicate Predicate, b geos.Geom) bool {
	switch predicate {
	case Contains:
		return a.Contains(b)
	case Within:
		return a.Within(b)
	case Touches:
		return a.Touches(b)
	case Crosses:
		return a.Crosses(b)
	case Overlaps:
		return a.Overlaps(b)
	case Covers:
		return a.Covers(b)
	default:
		return a.CoveredBy(b)
	}
}

func (j *judge) prepare(c *geos.Context, p *Prepared) geos.Prepared {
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
