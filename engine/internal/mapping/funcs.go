package mapping

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// Func is a value of the key `func`.
type Func struct {
	Name string
	Doc  string
	Kind table.Kind
	plan planFunc
}

// planFunc gives the operator that appends a func's column.
type planFunc func(p step.Planner, in step.Schema, item *Item) step.Operator

// Funcs lists the funcs, in the order of the manual.
func Funcs() []Func {
	return []Func{
		{"uuid", "A random UUID (version 4), new for every row and run.", table.Text, plain(appending(uuids))},
		{"seq", "1, 2, 3, … in the order of the rows.", table.Int64, plain(numbering)},
		{"now", "When the run started.", table.TimestampTZ, fromClock(func(now time.Time) *table.Column {
			return table.FromValues(table.TimestampTZ.Type(), []int64{now.UnixMicro()}, nil)
		})},
		{"today", "The local date on which the run started.", table.Date, fromClock(func(now time.Time) *table.Column {
			return table.FromValues(table.Date.Type(), []int32{cast.DayOf(cast.ToLocal(now.UnixMicro()))}, nil)
		})},
		{"lon", "The centroid's longitude in EPSG:4326, to 7 decimals.", table.Float64, coordinate(lonLat, east)},
		{"lat", "The centroid's latitude in EPSG:4326, to 7 decimals.", table.Float64, coordinate(lonLat, north)},
		{"x", "The centroid's x in the working CRS, to 3 decimals, or 7 in degrees.", table.Float64, coordinate(working, east)},
		{"y", "The centroid's y in the working CRS, to 3 decimals, or 7 in degrees.", table.Float64, coordinate(working, north)},
		{"mgrs", "The centroid's MGRS reference at 1 m, without spaces.", table.Text, gridReference(crs.AppendMGRS)},
		{"geohash", "The centroid's geohash, of 12 characters.", table.Text, gridReference(crs.AppendGeohash)},
		{"wkb", "The geometry in EPSG:4326, as ISO WKB in hexadecimal.", table.Text, spelling(lonLat, geom.AppendHex)},
		{"wkt", "The geometry in EPSG:4326, as WKT.", table.Text, spelling(lonLat, geom.AppendWKT)},
		{"geom_type", "The geometry's type, such as MULTIPOLYGON, with no Z.", table.Text,
			spelling(working, func(dst []byte, g geom.WKB) []byte { return append(dst, g.Type().String()...) })},
		{"area", "The area, in the units of the working CRS, which must be projected. 0 for points and lines.", table.Float64,
			measure(projected, (*geom.Shape).Area)},
		{"length", "The length of lines plus the perimeter of polygons, in the units of the working CRS, which must be projected.", table.Float64,
			measure(projected, func(s *geom.Shape) float64 { return s.Length() + s.Perimeter() })},
		{"geodesic_area", "The area in m² on the WGS 84 ellipsoid, in any working CRS.", table.Float64, measure(lonLat, crs.GeodesicArea)},
		{"geodesic_length", "As `length`, in metres on the WGS 84 ellipsoid, in any working CRS.", table.Float64, measure(lonLat, crs.GeodesicLength)},
	}
}

func (item *Item) planFunc(p step.Planner, in step.Schema) (table.Type, step.Operator) {
	var names []string
	for _, f := range Funcs() {
		if f.Name == item.Func {
			return f.Kind.Type(), f.plan(p, in, item)
		}
		names = append(names, f.Name)
	}
	p.Errorf(&item.Func, "unknown func %q", item.Func).
		Hintf("the funcs are %s; SQL functions go in `expr`", strings.Join(names, ", ")).Suggest(item.Func, names)
	return table.Type{}, nil
}

func plain(operator step.Operator) planFunc {
	return func(step.Planner, step.Schema, *Item) step.Operator { return operator }
}

func fromClock(value func(now time.Time) *table.Column) planFunc {
	return plain(func(r step.Run, in step.Stream) (step.Stream, error) { return repeating(value(r.Started()))(r, in) })
}

func numbering(r step.Run, in step.Stream) (step.Stream, error) {
	count := int64(r.Preceding())
	return appending(func(t *step.Task, b *step.Batch) (*table.Column, error) {
		numbers := make([]int64, b.Len)
		err := t.InOrder(func() error {
			for row := range numbers {
				count++
				numbers[row] = count
			}
			return nil
		})
		return table.FromValues(table.Int64.Type(), numbers, nil), err
	})(r, in)
}

func uuids(_ *step.Task, b *step.Batch) (*table.Column, error) {
	const size, spelt = 16, 36
	random := make([]byte, size*b.Len)
	if _, err := rand.Read(random); err != nil {
		return nil, err
	}
	out := table.NewColumn(table.Text.Type(), b.Len).Reserve(spelt * b.Len)
	for id := range slices.Chunk(random, size) {
		id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // the version and variant
		out.Data = cast.AppendUUID(out.Data, id)
		out.EndBytes()
	}
	return out, nil
}
