package dataset

import (
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkb"
)

// shape is a row of the awkward layers, which are unlike the rest of the country.
type shape struct {
	ID       int64  `parquet:"id,optional,plain"`
	Geometry []byte `parquet:"geometry,optional,plain"`
}

type tagged struct {
	ID       int64    `parquet:"id,optional,plain"`
	Tags     []string `parquet:"tags,list"`
	Geometry []byte   `parquet:"geometry,optional,plain"`
}

func (c *Country) writeAwkward(w io.Writer, name string) error {
	r, centre, radius := c.random(name), c.extent.Center(), (c.extent.Max[0]-c.extent.Min[0])/2
	shapes := func(kind string, n int, draw func(id int64) orb.Geometry) error {
		return writeParquet(w, kind, rows(r, n, func(_ *rand.Rand, id int64) shape { return shape{id, wkb.MustMarshal(draw(id))} }),
			parquet.SkipPageStatistics("geometry"))
	}
	switch name {
	case "points.parquet":
		return shapes("Point", c.count(10_000_000), func(int64) orb.Geometry { return c.anywhere(r) })
	case "giant.parquet":
		return shapes("Polygon", 1, func(int64) orb.Geometry { return orb.Polygon{coast(centre, 0.7*radius, c.count(10_000_000))} })
	case "islands.parquet":
		return shapes("MultiPolygon", 1, func(int64) orb.Geometry {
			var parts orb.MultiPolygon
			for _, ring := range c.lakes() {
				parts = append(parts, orb.Polygon{ring})
			}
			return parts
		})
	case "holed.parquet":
		return shapes("Polygon", 1, func(int64) orb.Geometry { return append(c.extent.ToPolygon(), c.lakes()...) })
	case "rivers.parquet":
		return shapes("LineString", 10, func(int64) orb.Geometry { return meander(r, c.anywhere(r), c.count(500_000)) })
	case "spot_points.parquet":
		return shapes("Point", c.count(1_000_000), func(int64) orb.Geometry { return centre })
	case "spot_lines.parquet":
		line := meander(r, centre, 12)
		return shapes("LineString", c.count(50_000), func(int64) orb.Geometry { return line })
	case "spot_polygons.parquet":
		return shapes("Polygon", c.count(50_000), func(int64) orb.Geometry { return orb.Polygon{coast(centre, 50, 20)} })
	case "spokes.parquet":
		return shapes("LineString", c.count(50_000), func(int64) orb.Geometry {
			return orb.LineString{centre, step(centre, between(r, 0, 2*math.Pi), 500)}
		})
	case "star.parquet":
		return shapes("LineString", c.count(20_000), func(int64) orb.Geometry {
			heading := between(r, 0, math.Pi)
			return orb.LineString{step(centre, heading, -300), step(centre, heading, 500)}
		})
	case "spiral.parquet":
		return shapes("LineString", 1, func(int64) orb.Geometry {
			line := make(orb.LineString, c.count(1_000_000))
			for i := range line {
				line[i] = step(centre, math.Pi/2*float64(i), radius*float64(i+1)/float64(len(line)))
			}
			return line
		})
	case "tagged.parquet":
		return writeParquet(w, "Point", rows(r, c.count(4_000_000), func(r *rand.Rand, id int64) tagged {
			return tagged{id, []string{placeName(r), placeName(r), placeName(r)}[:r.IntN(4)], wkb.MustMarshal(c.place(r))}
		}))
	case "one_group.parquet":
		return writeParquet(w, "Point", c.trips(10_000_000), parquet.MaxRowsPerRowGroup(math.MaxInt64))
	case "wide.parquet":
		row, values := c.wide()
		return writeParquet(w, "Point", values, parquet.SchemaOf(row))
	}
	return fmt.Errorf("the data set has no file %q", name)
}

// coast is a ring of n vertices with bays at every scale. It cannot cross
// itself, because its heading from the centre only grows.
func coast(centre orb.Point, radius float64, n int) orb.Ring {
	ring := make(orb.Ring, n, n+1)
	for i := range ring {
		heading, reach := 2*math.Pi*float64(i)/float64(n), 1.0
		for waves := 5.0; waves < float64(n)/2; waves *= 3 {
			reach += math.Sin(waves*heading) / waves
		}
		ring[i] = step(centre, heading, radius*reach)
	}
	return append(ring, ring[0])
}

// lakes are thousands of rings, each in its own cell of a grid.
func (c *Country) lakes() (rings []orb.Ring) {
	across := int(math.Sqrt(float64(c.count(100_000))))
	cell := (c.extent.Max[0] - c.extent.Min[0]) / float64(across)
	for i := range across * across {
		centre := orb.Point{c.extent.Min[0] + cell*(float64(i%across)+0.5), c.extent.Min[1] + cell*(float64(i/across)+0.5)}
		rings = append(rings, coast(centre, 0.3*cell, 24))
	}
	return rings
}

// meander is a line that wanders, and may cross itself.
func meander(r *rand.Rand, from orb.Point, n int) orb.LineString {
	line, heading := orb.LineString{from}, between(r, 0, 2*math.Pi)
	for i := range n - 1 {
		heading += 0.2 * r.NormFloat64()
		line = append(line, step(line[i], heading, 5))
	}
	return line
}

// wide gives rows of 200 columns beside a point, and one such row as their model.
func (c *Country) wide() (model any, all iter.Seq[any]) {
	kinds := slices.Repeat([]any{int64(0), 0.0, "", int64(0)}, 50)
	fields := []reflect.StructField{{Name: "Geometry", Type: reflect.TypeFor[[]byte](), Tag: `parquet:"geometry,optional,plain"`}}
	for i, kind := range kinds {
		tag := fmt.Sprintf(`parquet:"c%d,optional,%s"`, i, []string{"plain", "plain", "dict", "dict"}[i%4])
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("C", i), Type: reflect.TypeOf(kind), Tag: reflect.StructTag(tag)})
	}
	rowType := reflect.StructOf(fields)
	return reflect.New(rowType).Interface(), rows(c.random("wide"), c.count(500_000), func(r *rand.Rand, _ int64) any {
		row := reflect.New(rowType)
		row.Elem().Field(0).SetBytes(wkb.MustMarshal(c.place(r)))
		for i := range kinds {
			switch field := row.Elem().Field(i + 1); field.Kind() {
			case reflect.String:
				field.SetString(placeName(r))
			case reflect.Float64:
				field.SetFloat(cents(100 * r.Float64()))
			default:
				field.SetInt(r.Int64N(1000))
			}
		}
		return row.Interface()
	})
}
