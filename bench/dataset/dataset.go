// Package dataset generates the benchmark's input files.
//
// The country is a 100 km square in EPSG:25833 with two thirds of everything
// in 60 towns. [New] lays it out and [Country.Write] writes one of its files.
// The same seed and scale give the same bytes, whichever files are written and
// in whatever order. Rows come in no spatial order. The package shares no code
// with the engine, so that a fault there cannot shape the engine's own input.
package dataset

import (
	"bufio"
	"errors"
	"hash/fnv"
	"io"
	"math"
	"math/rand/v2"

	"github.com/paulmach/orb"
)

// Country is where the features of all files lie.
type Country struct {
	seed   uint64
	scale  float64
	extent orb.Bound
	towns  []town
}

type town struct {
	centre orb.Point
	spread float64 // standard deviation of its features' places, in metres
}

// New lays out a country. Scale multiplies the area, the towns and the rows of
// every file alike, so features lie equally close at any scale.
func New(seed uint64, scale float64) *Country {
	side := math.Round(100_000 * math.Sqrt(scale))
	corner := orb.Point{450_000, 6_600_000}
	c := &Country{seed: seed, scale: scale, extent: orb.Bound{Min: corner, Max: orb.Point{corner[0] + side, corner[1] + side}}}
	r := c.random("towns")
	for range c.count(60) {
		c.towns = append(c.towns, town{centre: c.anywhere(r), spread: between(r, 800, 2500)})
	}
	return c
}

// Write writes the file of that name to w.
func (c *Country) Write(w io.Writer, name string) error {
	buffered := bufio.NewWriterSize(w, 1<<20)
	return errors.Join(c.write(buffered, name), buffered.Flush())
}

func (c *Country) write(w io.Writer, name string) error {
	switch name {
	case "trips.parquet":
		return writeParquet(w, "Point", c.trips(4_000_000))
	case "trips_10x.parquet":
		return writeParquet(w, "Point", c.trips(40_000_000))
	case "stops.parquet":
		return writeParquet(w, "Point", c.stops())
	case "buildings.parquet":
		return writeParquet(w, "Polygon", c.buildings())
	case "zones.parquet":
		return writeParquet(w, "Polygon", c.zones())
	case "parcels.parquet":
		return writeParquet(w, "Polygon", c.parcels())
	case "misaligned.parquet":
		return writeParquet(w, "Polygon", c.misaligned())
	case "forests.parquet":
		return writeParquet(w, "Polygon", c.patches("forests", 30_000, 100))
	case "reserves.parquet":
		return writeParquet(w, "Polygon", c.patches("reserves", 10_000, 150))
	case "ponds.parquet", "marshes.parquet":
		return writeParquet(w, "Polygon", c.ponds(name))
	case "roads.parquet":
		return writeParquet(w, "LineString", c.roads())
	case "lit.parquet":
		return writeParquet(w, "LineString", c.litStretches())
	case "roads.geojson":
		return writeGeoJSON(w, c.roads())
	case "orders.csv":
		return writeCSV(w, c.orders())
	case "customers.csv":
		return writeCSV(w, c.customers())
	}
	return c.writeAwkward(w, name)
}

// random gives each purpose its own stream, so that no file depends on another.
func (c *Country) random(purpose string) *rand.Rand {
	h := fnv.New64a()
	_, _ = h.Write([]byte(purpose)) // a hash's Write cannot fail
	return rand.New(rand.NewPCG(c.seed, h.Sum64()))
}

// count scales a number of things, keeping at least two.
func (c *Country) count(atFullSize int) int {
	return max(2, int(math.Round(float64(atFullSize)*c.scale)))
}

func (c *Country) anywhere(r *rand.Rand) orb.Point {
	return orb.Point{between(r, c.extent.Min[0], c.extent.Max[0]), between(r, c.extent.Min[1], c.extent.Max[1])}
}

// place picks a point, two times in three in a town.
func (c *Country) place(r *rand.Rand) orb.Point {
	if r.IntN(3) == 0 {
		return c.anywhere(r)
	}
	t := pick(r, c.towns)
	for {
		p := orb.Point{t.centre[0] + t.spread*r.NormFloat64(), t.centre[1] + t.spread*r.NormFloat64()}
		if c.extent.Contains(p) {
			return p
		}
	}
}

func (c *Country) places(r *rand.Rand, n int) []orb.Point {
	points := make([]orb.Point, n)
	for i := range points {
		points[i] = c.place(r)
	}
	return points
}

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func cents(amount float64) float64 { return math.Round(100*amount) / 100 }

// step is the point at a distance from p, heading in radians from east.
func step(p orb.Point, heading, distance float64) orb.Point {
	sin, cos := math.Sincos(heading)
	return orb.Point{p[0] + distance*cos, p[1] + distance*sin}
}

// along is the point at a fraction of the way from a to b.
func along(a, b orb.Point, fraction float64) orb.Point {
	return orb.Point{a[0] + fraction*(b[0]-a[0]), a[1] + fraction*(b[1]-a[1])}
}

var (
	nameStarts = []string{"Ask", "Bjørk", "Dal", "Eik", "Fjell", "Gran", "Hauge", "Kirke", "Lind", "Mølle", "Nord", "Rogn", "Sol", "Strand", "Vest", "Ås"}
	nameEnds   = []string{"bakken", "berg", "by", "dalen", "enga", "holt", "lia", "moen", "nes", "rud", "stad", "vik"}
)

func placeName(r *rand.Rand) string { return pick(r, nameStarts) + pick(r, nameEnds) }
