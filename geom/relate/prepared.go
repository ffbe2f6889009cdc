package relate

import (
	"sync"
	"sync/atomic"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

const (
	// mostUnindexed is the most vertices that are quicker scanned than indexed.
	mostUnindexed = 48
	// scansBeforeIndex is about how many scans of a shape cost as much as its index.
	scansBeforeIndex = 6
)

// Prepared is a geometry ready for many questions. Apart from Load, its methods
// may be called from any number of goroutines.
type Prepared struct {
	geom.Shape
	Box      geom.Box
	Vertices int

	paths     int
	dimension int
	multi     geom.Type // 0 for NULL
	edges     lazy[edgeIndex]
	areas     lazy[grid]
	windings  lazy[[][]bool]

	layer *Layer // if it is a big feature of one
	id    int32
}

// Prepare views g, which must not change while the result is in use.
func Prepare(g geom.WKB) *Prepared { return new(Prepared).Load(g) }

// Load makes p a view of g, reusing its memory, and returns p.
func (p *Prepared) Load(g geom.WKB) *Prepared {
	p.Shape.Load(g)
	p.Box, p.Vertices, p.paths, p.dimension = geom.EmptyBox(), 0, 0, p.Dimension()
	if p.multi = 0; !g.IsNull() {
		p.multi = g.Type().Multi()
	}
	p.edges, p.areas, p.windings = lazy[edgeIndex]{}, lazy[grid]{}, lazy[[][]bool]{}
	for i := range p.Parts {
		for _, path := range p.Parts[i].Paths {
			p.Box = p.Box.Union(geom.BoundsOf(path.XY))
			p.Vertices += len(path.XY)
			p.paths++
		}
	}
	return p
}

// sharedGrid is the grid of p's layer, if one has been built. It answers most
// questions about small places, so that p seldom needs indexes of its own.
func (p *Prepared) sharedGrid() *grid {
	if p.layer == nil {
		return nil
	}
	return p.layer.grid.Load()
}

// Is is [geom.Shape.Is], without a wait for bytes that are seldom in the cache.
func (p *Prepared) Is(single geom.Type) bool { return p.multi == single.Multi() }

// IsOnePath reports whether p is a single point, line or ring.
func (p *Prepared) IsOnePath() bool { return p.paths == 1 }

func (p *Prepared) isSmall() bool { return p.Vertices <= mostUnindexed }

func (p *Prepared) isCollection() bool { return p.Is(geom.TypeCollection) }

// Locate says, exactly, where a point lies with respect to the polygons of p.
// Its lines and points do not count. Where the polygons of a collection meet,
// a point inside none of them is on the boundary.
func (p *Prepared) Locate(at geom.Point) geom.Location {
	if p.dimension < 2 || !p.Box.Covers(at.Box()) {
		return geom.Outside
	}
	if shared := p.sharedGrid(); shared != nil {
		if location, ok := shared.locateIn(p.id, at); ok {
			return location
		}
	}
	location := geom.Outside
	if !p.isSmall() && p.areas.isDue() {
		areas := p.areas.get(func() *grid {
			return newGrid(p.Box, 1, func(int, *Prepared) *Prepared { return p }, 1, index.Alone)
		})
		var room [2]hit
		for _, h := range areas.locate(room[:0], at, areas.find(at)) {
			location = h.location
		}
		return location
	}
	for i := range p.Parts {
		if part := &p.Parts[i]; part.Type == geom.TypePolygon {
			location = max(location, locateInPolygon(at, part.Paths))
		}
	}
	return location
}

func locateInPolygon(at geom.Point, rings []geom.Path) geom.Location {
	location := geom.Outside
	for i := range rings {
		inRing := geom.LocateInRing(at, rings[i].XY)
		if inRing == geom.Boundary {
			return geom.Boundary
		}
		location ^= inRing
	}
	return location
}

// lazy is an index that is built once it has been missed often enough.
type lazy[T any] struct {
	asked atomic.Int32
	once  sync.Once
	value *T
}

// isDue counts a question, and reports whether the index should answer it.
func (l *lazy[T]) isDue() bool {
	return l.asked.Load() >= scansBeforeIndex || l.asked.Add(1) > scansBeforeIndex
}

func (l *lazy[T]) get(build func() *T) *T {
	l.once.Do(func() { l.value = build() })
	return l.value
}
