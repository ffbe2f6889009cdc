package dataset

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/paulmach/orb"
)

type pond struct {
	ID       int64   `parquet:"pond_id,optional,plain"`
	Owner    int64   `parquet:"owner,optional,plain"`
	Depth    float64 `parquet:"depth,optional,plain"`
	Geometry []byte  `parquet:"geometry,optional,plain"`
}

// ponds are 2.5 GiB of rows at full size. They are small and evenly spread, so
// that each meets few of another such layer.
func (c *Country) ponds(purpose string) iter.Seq[pond] {
	const vertices, perOwner = 64, 20
	count := c.count(2_540_000)
	return rows(c.random(purpose), count, func(r *rand.Rand, id int64) pond {
		centre, size := c.anywhere(r), between(r, 5, 25)
		ring := make(orb.Ring, vertices-1, vertices)
		for i := range ring {
			ring[i] = step(centre, 2*math.Pi*float64(i)/float64(len(ring)), size*between(r, 0.95, 1.05))
		}
		return pond{id, r.Int64N(int64(count/perOwner + 1)), cents(r.ExpFloat64()), polygon(append(ring, ring[0]))}
	})
}
