package dataset

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
)

// coverage gives a ring around each site, with about that many vertices in all.
// The rings fill extent without gap or overlap, and neighbours have the same
// vertices along their winding border.
func coverage(r *rand.Rand, sites []orb.Point, extent orb.Bound, vertices int) []orb.Ring {
	cells := voronoi(sites, extent)
	// Long borders get more vertices, and short ones closer vertices.
	weight := func(a, b orb.Point) float64 { return math.Sqrt(planar.Distance(a, b)) }
	var total float64
	for _, cell := range cells {
		for from, to := range sides(cell) {
			if from.beyond >= 0 {
				total += weight(from.at, to)
			}
		}
	}
	perWeight := float64(vertices-len(sites)) / total

	rings := make([]orb.Ring, len(sites))
	reversed := map[[2]int][]orb.Point{} // borders that wait for their second cell
	for i, cell := range cells {
		for from, to := range sides(cell) {
			rings[i] = append(rings[i], from.at)
			if from.beyond < i { // a wall has no entry, and stays straight
				rings[i] = append(rings[i], reversed[[2]int{from.beyond, i}]...)
				continue
			}
			border := wind(r, from.at, to, sites[i], int(math.Round(perWeight*weight(from.at, to))))
			rings[i] = append(rings[i], border...)
			slices.Reverse(border)
			reversed[[2]int{i, from.beyond}] = border
		}
		rings[i] = append(rings[i], rings[i][0])
	}
	return rings
}

func sides(cell []corner) iter.Seq2[corner, orb.Point] {
	return func(yield func(corner, orb.Point) bool) {
		for i, from := range cell {
			if !yield(from, cell[(i+1)%len(cell)].at) {
				return
			}
		}
	}
}

// wind gives the inner vertices of a random border of that many segments from a
// to b. It stays strictly inside the kite spanned by a, b, site and the site's
// mirror image. Kites do not overlap, so no two borders can cross.
func wind(r *rand.Rand, a, b, site orb.Point, segments int) []orb.Point {
	if segments < 2 {
		return nil
	}
	walk := make([]float64, segments+1)
	for i := range segments {
		walk[i+1] = walk[i] + r.NormFloat64()
	}
	const roughness = 0.2
	slopeA, slopeB := freeSlope(a, b, site), freeSlope(b, a, site)
	inner := make([]orb.Point, segments-1)
	for i := range inner {
		t := float64(i+1) / float64(segments)
		bridge := roughness * (walk[i+1] - t*walk[segments]) / math.Sqrt(float64(segments))
		room := min(t*slopeA, (1-t)*slopeB)
		aside := room * bridge / math.Hypot(room, bridge)
		p := along(a, b, t)
		inner[i] = orb.Point{p[0] - aside*(b[1]-a[1]), p[1] + aside*(b[0]-a[0])}
	}
	return inner
}

// freeSlope is how steeply a border may leave from, on its way to to.
func freeSlope(from, to, site orb.Point) float64 {
	ux, uy, vx, vy := to[0]-from[0], to[1]-from[1], site[0]-from[0], site[1]-from[1]
	angle := math.Atan2(math.Abs(ux*vy-uy*vx), ux*vx+uy*vy)
	return math.Tan(0.8 * min(angle, math.Pi/3))
}
