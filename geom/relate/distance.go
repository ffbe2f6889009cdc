package relate

import (
	"math"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

// generous widens a distance that prunes a search, so that rounding loses nothing.
const generous = 1 + 0x1p-40

// ruler measures distances between shapes. It is for one goroutine.
type ruler struct {
	queue index.Queue
}

// distance is the least distance between two shapes that are not empty; 0 if
// they intersect. If it is over limit, the result is any number over limit. The
// search may stop early at a distance that is enough or less.
func (r *ruler) distance(a, b *Prepared, enough, limit float64) float64 {
	if a.Intersects(b) {
		return 0
	}
	if a.Vertices > b.Vertices {
		a, b = b, a
	}
	least := math.Inf(1)
	a.VisitEdges(b.Box.Grow(limit*generous), func(e Edge) bool {
		least = min(least, r.distanceToEdges(e.Segment, b, min(least, limit)))
		return least > enough
	})
	// The shapes are known to be apart, even if the gap is lost in rounding.
	return max(least, math.SmallestNonzeroFloat64)
}

// distanceToPoint is distance, for a shape that is a single point.
func (r *ruler) distanceToPoint(at geom.Point, p *Prepared, limit float64) float64 {
	point := geom.Segment{A: at, B: at}
	if p.Box.Covers(at.Box()) && (p.Locate(at) != geom.Outside || !p.VisitEdges(at.Box(), func(e Edge) bool { return !e.Covers(at) })) {
		return 0
	}
	return max(r.distanceToEdges(point, p, limit), math.SmallestNonzeroFloat64)
}

// distanceToEdges is the distance from s to the edges of p, which it does not meet.
func (r *ruler) distanceToEdges(s geom.Segment, p *Prepared, limit float64) float64 {
	least := math.Inf(1)
	if edges := p.edgeIndex(); edges != nil {
		var room [1]index.Neighbor
		for _, nearest := range r.queue.Nearest(room[:0], edges.tree, s.Box(), 1, limit, func(id int32, _ *geom.Box, worst float64) float64 {
			return distanceToPath(s, p.pointsOf(edges.runs[id]), worst)
		}) {
			least = nearest.Distance
		}
		return least
	}
	p.eachPath(func(_ run, points []geom.Point) bool {
		least = min(least, distanceToPath(s, points, min(least, limit)))
		return true
	})
	return least
}

// distanceFromOutside is distance without loading the shape, if that is one short path and the point is outside its box.
func distanceFromOutside(at geom.Point, shape geom.WKB, box *geom.Box) (distance float64, ok bool) {
	path := shape.AsPath()
	if path == nil || len(path) > mostUnindexed || box.Covers(at.Box()) {
		return 0, false
	}
	return max(at.DistanceToPath(path), math.SmallestNonzeroFloat64), true
}

func distanceToPath(s geom.Segment, points []geom.Point, limit float64) float64 {
	if s.A == s.B {
		return s.A.DistanceToPath(points)
	}
	least, box := math.Inf(1), s.Box()
	reach := box.Grow(limit * generous)
	for i := range segmentCount(points) {
		o := segmentAt(points, i)
		if !reach.Intersects(o.Box()) {
			continue
		}
		distance := min(o.DistanceToPoint(s.A), o.DistanceToPoint(s.B), s.DistanceToPoint(o.A), s.DistanceToPoint(o.B))
		if distance < least {
			least, reach = distance, box.Grow(min(distance, limit)*generous)
		}
	}
	return least
}
