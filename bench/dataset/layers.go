package dataset

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkb"
	"github.com/paulmach/orb/planar"
)

// The row types' tags ask for what common writers produce: nullable columns,
// plain or dictionary encoded. A zero value would be written as NULL.

type trip struct {
	ID         int64   `parquet:"trip_id,optional,plain"`
	Fare       float64 `parquet:"fare,optional,plain"`
	Passengers int32   `parquet:"passengers,optional,dict"`
	Payment    string  `parquet:"payment,optional,dict"`
	Geometry   []byte  `parquet:"geometry,optional,plain"`
}

func (c *Country) trips(atFullSize int) iter.Seq[trip] {
	payments := []string{"card", "card", "app", "cash", "invoice"}
	return rows(c.random("trips"), c.count(atFullSize), func(r *rand.Rand, id int64) trip {
		return trip{id, cents(4 + 18*r.ExpFloat64()), 1 + r.Int32N(4), pick(r, payments), wkb.MustMarshal(c.place(r))}
	})
}

type stop struct {
	ID       int64  `parquet:"stop_id,optional,plain"`
	Name     string `parquet:"stop_name,optional,plain"`
	Mode     string `parquet:"mode,optional,dict"`
	Geometry []byte `parquet:"geometry,optional,plain"`
}

func (c *Country) stops() iter.Seq[stop] {
	modes := []string{"bus", "bus", "bus", "tram", "rail"}
	return rows(c.random("stops"), c.count(100_000), func(r *rand.Rand, id int64) stop {
		return stop{id, fmt.Sprint(placeName(r), " ", 1+r.IntN(200)), pick(r, modes), wkb.MustMarshal(c.place(r))}
	})
}

type building struct {
	ID       int64   `parquet:"building_id,optional,plain"`
	Kind     string  `parquet:"kind,optional,dict"`
	Height   float64 `parquet:"height,optional,plain"`
	Built    int32   `parquet:"built,optional,dict"`
	Geometry []byte  `parquet:"geometry,optional,plain"`
}

func (c *Country) buildings() iter.Seq[building] {
	kinds := []string{"house", "house", "house", "flats", "garage", "shop", "barn", "school"}
	return rows(c.random("buildings"), c.count(500_000), func(r *rand.Rand, id int64) building {
		return building{id, pick(r, kinds), cents(3 + 5*r.ExpFloat64()), 1880 + r.Int32N(145), polygon(footprint(r, c.place(r)))}
	})
}

// footprint is an L, turned at random.
func footprint(r *rand.Rand, at orb.Point) orb.Ring {
	heading := between(r, 0, 2*math.Pi)
	width, depth := between(r, 8, 30), between(r, 8, 22)
	x, y := width*between(r, 0.4, 0.8), depth*between(r, 0.4, 0.8)
	ring := orb.Ring{{0, 0}, {width, 0}, {width, y}, {x, y}, {x, depth}, {0, depth}, {0, 0}}
	for i, p := range ring {
		ring[i] = step(step(at, heading, p[0]), heading+math.Pi/2, p[1])
	}
	return ring
}

type zone struct {
	ID         int64  `parquet:"zone_id,optional,plain"`
	Name       string `parquet:"zone_name,optional,plain"`
	Population int32  `parquet:"population,optional,plain"`
	Geometry   []byte `parquet:"geometry,optional,plain"`
}

func (c *Country) zones() iter.Seq[zone] {
	r := c.random("zones")
	rings := coverage(r, c.places(r, c.count(3_000)), c.extent, c.count(1_700_000))
	return rows(r, len(rings), func(r *rand.Rand, id int64) zone {
		return zone{id, fmt.Sprint(placeName(r), " ", id), 50 + r.Int32N(3000), polygon(rings[id-1])}
	})
}

type parcel struct {
	ID       int64   `parquet:"parcel_id,optional,plain"`
	Ward     int32   `parquet:"ward,optional,dict"`
	LandUse  string  `parquet:"land_use,optional,dict"`
	Value    float64 `parquet:"value,optional,plain"`
	Geometry []byte  `parquet:"geometry,optional,plain"`
}

var landUses = []string{"housing", "housing", "farmland", "forest", "industry", "park"}

func (c *Country) parcels() iter.Seq[parcel] {
	r := c.random("parcels")
	sites := c.places(r, c.count(60_000))
	rings := coverage(r, sites, c.extent, c.count(1_700_000))
	seats := sites[:c.count(100)] // a parcel belongs to the ward with the nearest seat
	return rows(r, len(rings), func(r *rand.Rand, id int64) parcel {
		value := cents(1e5 + 1e6*r.ExpFloat64())
		return parcel{id, 1 + nearest(seats, sites[id-1]), pick(r, landUses), value, polygon(rings[id-1])}
	})
}

func nearest(among []orb.Point, to orb.Point) int32 {
	var best int32
	for i := range int32(len(among)) {
		if planar.DistanceSquared(among[i], to) < planar.DistanceSquared(among[best], to) {
			best = i
		}
	}
	return best
}

type plot struct {
	ID       int64  `parquet:"plot_id,optional,plain"`
	LandUse  string `parquet:"land_use,optional,dict"`
	Geometry []byte `parquet:"geometry,optional,plain"`
}

// misaligned is a coverage whose polygons are each shifted by up to 0.4 m.
func (c *Country) misaligned() iter.Seq[plot] {
	r := c.random("misaligned")
	rings := coverage(r, c.places(r, c.count(10_000)), c.extent, c.count(490_000))
	return rows(r, len(rings), func(r *rand.Rand, id int64) plot {
		ring, heading, shift := rings[id-1], between(r, 0, 2*math.Pi), between(r, 0, 0.4)
		for i, p := range ring {
			ring[i] = step(p, heading, shift)
		}
		return plot{id, pick(r, landUses), polygon(ring)}
	})
}

type patch struct {
	ID       int64  `parquet:"id,optional,plain"`
	Name     string `parquet:"name,optional,dict"`
	Geometry []byte `parquet:"geometry,optional,plain"`
}

// patches are ragged discs of 40 vertices, which may overlap.
func (c *Country) patches(purpose string, atFullSize int, radius float64) iter.Seq[patch] {
	return rows(c.random(purpose), c.count(atFullSize), func(r *rand.Rand, id int64) patch {
		centre, size := c.place(r), radius*between(r, 0.4, 1.6)
		ring := make(orb.Ring, 39, 40)
		for i := range ring {
			ring[i] = step(centre, 2*math.Pi*float64(i)/float64(len(ring)), size*between(r, 0.85, 1.15))
		}
		return patch{id, placeName(r), polygon(append(ring, ring[0]))}
	})
}

type road struct {
	ID       int64  `parquet:"road_id,optional,plain" json:"road_id"`
	Name     string `parquet:"road_name,optional,dict" json:"road_name"`
	Class    string `parquet:"class,optional,dict" json:"class"`
	Surface  string `parquet:"surface,optional,dict" json:"surface"`
	Speed    int32  `parquet:"speed_limit,optional,dict" json:"speed_limit"`
	Geometry []byte `parquet:"geometry,optional,plain" json:"-"`
	line     orb.LineString
}

func (c *Country) roads() iter.Seq[road] {
	classes := []string{"residential", "residential", "service", "secondary", "primary", "track"}
	surfaces := []string{"asphalt", "asphalt", "gravel", "cobblestone"}
	return rows(c.random("roads"), c.count(100_000), func(r *rand.Rand, id int64) road {
		line, heading := orb.LineString{c.place(r)}, between(r, 0, 2*math.Pi)
		var turn float64 // under a right angle, so that no road crosses itself
		for i := range 11 {
			turn = min(1.5, max(-1.5, turn+0.3*r.NormFloat64()))
			line = append(line, step(line[i], heading+turn, between(r, 15, 55)))
		}
		return road{id, placeName(r) + "veien", pick(r, classes), pick(r, surfaces), 30 + 10*r.Int32N(6), wkb.MustMarshal(line), line}
	})
}

type litStretch struct {
	ID       int64  `parquet:"lit_id,optional,plain"`
	Lamp     string `parquet:"lamp,optional,dict"`
	Geometry []byte `parquet:"geometry,optional,plain"`
}

// litStretches run along a third of the roads, and end between their vertices.
func (c *Country) litStretches() iter.Seq[litStretch] {
	r, roads := c.random("lit"), slices.Collect(c.roads())
	order := r.Perm(len(roads))
	return rows(r, c.count(33_000), func(r *rand.Rand, id int64) litStretch {
		first, last := r.IntN(4), 6+r.IntN(5)
		line := roads[order[id-1]].line[first : last+2]
		end := len(line) - 1
		line[0] = along(line[0], line[1], between(r, 0.1, 0.9))
		line[end] = along(line[end-1], line[end], between(r, 0.1, 0.9))
		return litStretch{id, pick(r, []string{"led", "sodium", "halogen"}), wkb.MustMarshal(line)}
	})
}

// rows makes n rows, with ids from 1. It draws on r, so it can be read once.
func rows[T any](r *rand.Rand, n int, row func(r *rand.Rand, id int64) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for id := range int64(n) {
			if !yield(row(r, id+1)) {
				return
			}
		}
	}
}

func polygon(ring orb.Ring) []byte { return wkb.MustMarshal(orb.Polygon{ring}) }
