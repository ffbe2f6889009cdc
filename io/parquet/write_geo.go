package parquet

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// geoKey is the key of GeoParquet's metadata in the footer.
const geoKey = "geo"

// geoMetadata is the JSON under geoKey.
type geoMetadata struct {
	Version       string               `json:"version"`
	PrimaryColumn string               `json:"primary_column"`
	Columns       map[string]geoColumn `json:"columns"`
}

type geoColumn struct {
	Encoding      string          `json:"encoding"`
	GeometryTypes any             `json:"geometry_types"`
	CRS           json.RawMessage `json:"crs"`
	BBox          any             `json:"bbox,omitempty"`
	Covering      struct {
		BBox map[string][]string `json:"bbox"`
	} `json:"covering,omitzero"`
}

// boxSides are the members of a covering column.
func boxSides() [4]string { return [4]string{"xmin", "ymin", "xmax", "ymax"} }

// geoWriter describes the geometry column of a file.
type geoWriter struct {
	column   int
	name     string
	covering string // the name of the column of boxes
	crs      json.RawMessage
	extent   extent
}

// extent says where some geometries lie, and of what sorts they are.
type extent struct {
	box   geom.Box
	types [geom.XYZM + 1]uint8 // by layout, a bit for each type
}

func (e *extent) add(o extent) {
	e.box = e.box.Union(o.box)
	for layout, types := range o.types {
		e.types[layout] |= types
	}
}

// newGeoWriter is nil for a layer without geometry.
func newGeoWriter(l format.Layer) *geoWriter {
	column := l.Schema.Geometry()
	if column < 0 {
		return nil
	}
	g := &geoWriter{column: column, name: l.Schema.Fields[column].Name, covering: l.Schema.FreeName("bbox")}
	g.extent.box = geom.EmptyBox()
	if l.CRS != nil {
		g.crs = json.RawMessage(l.CRS.PROJJSON())
	}
	return g
}

func (g *geoWriter) coveringField() table.Field {
	var sides []table.Field
	for _, name := range boxSides() {
		sides = append(sides, table.Field{Name: name, Type: table.Float32.Type()})
	}
	return table.Field{Name: g.covering, Type: table.StructOf(sides...)}
}

// cover adds the covering column to a batch. An empty geometry's box is NaN.
func (g *geoWriter) cover(b *table.Batch) (*table.Batch, extent) {
	column, n := b.Columns[g.column], b.Len
	sides := make([]float32, 4*n)
	out := boxes{sides[:n], sides[n : 2*n], sides[2*n : 3*n], sides[3*n:]}
	var found extent
	if points := shapes.PlainPoints(column); points != nil {
		found = out.ofPoints(points)
	} else {
		found = out.ofShapes(column)
	}
	covering := &table.Column{Type: g.coveringField().Type, Len: n, Nulls: column.Nulls}
	for side := range slices.Chunk(sides, n) {
		covering.Children = append(covering.Children, table.FromValues(table.Float32.Type(), side, nil))
	}
	return b.Append(covering), found
}

// boxes are the sides of a covering column.
type boxes struct{ minX, minY, maxX, maxY []float32 }

func (b *boxes) ofPoints(points []byte) (found extent) {
	all, n := geom.EmptyBox(), len(b.minX)
	minX, minY, maxX, maxY := b.minX, b.minY[:n], b.maxX[:n], b.maxY[:n]
	for row := range minX {
		xy := (*[xySize]byte)(points[row*pointSize+pointHeader:])[:]
		x, y := math.Float64frombits(word(xy, 0)), math.Float64frombits(word(xy, 8))
		minX[row], minY[row], maxX[row], maxY[row] = -roundUp(-x), -roundUp(-y), roundUp(x), roundUp(y)
		all = all.Extend(x, y)
	}
	found.box, found.types[geom.XY] = all, 1<<geom.TypePoint
	return found
}

func (b *boxes) ofShapes(column *table.Column) extent {
	found := extent{box: geom.EmptyBox()}
	var last geom.WKB
	var minX, minY, maxX, maxY float32
	for row := range column.Len {
		shape := column.Geometry(row)
		if shape.IsNull() {
			continue
		}
		if !bytes.Equal(shape, last) { // a join repeats shapes
			box := shape.Bounds()
			if box.IsEmpty() {
				box = geom.Point{X: math.NaN(), Y: math.NaN()}.Box()
			}
			found.types[shape.Layout()] |= 1 << shape.Type()
			found.box, last = found.box.Union(box), shape
			minX, minY, maxX, maxY = -roundUp(-box.MinX), -roundUp(-box.MinY), roundUp(box.MaxX), roundUp(box.MaxY)
		}
		b.minX[row], b.minY[row], b.maxX[row], b.maxY[row] = minX, minY, maxX, maxY
	}
	return found
}

// roundUp is the least float32 that is not below x. It steps without a branch,
// since the processor could not predict one.
func roundUp(x float64) float32 {
	near := float32(x)
	bits := math.Float32bits(near)
	step := uint32(int32(bits)>>31 | 1)
	if !(float64(near) < x) {
		step = 0
	}
	return math.Float32frombits(bits + step)
}

func (g *geoWriter) metadata() ([]byte, error) {
	column := geoColumn{Encoding: "WKB", GeometryTypes: g.extent.typeNames(), CRS: g.crs}
	// JSON has no infinity.
	if box := g.extent.box; !box.IsEmpty() && box.MaxX-box.MinX+box.MaxY-box.MinY <= math.MaxFloat64 {
		column.BBox = []float64{box.MinX, box.MinY, box.MaxX, box.MaxY}
	}
	column.Covering.BBox = map[string][]string{}
	for _, side := range boxSides() {
		column.Covering.BBox[side] = []string{g.covering, side}
	}
	return json.Marshal(geoMetadata{Version: "1.1.0", PrimaryColumn: g.name, Columns: map[string]geoColumn{g.name: column}})
}

// typeNames lists the types found. GeoParquet 1.1 has no names for types with
// M, so with any of those it is the empty list, which means "not known".
func (e *extent) typeNames() []string {
	names := []string{}
	if e.types[geom.XYM]|e.types[geom.XYZM] != 0 {
		return names
	}
	for layout, suffix := range []string{geom.XY: "", geom.XYZ: " Z"} {
		for i, name := range []string{"Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection"} {
			if e.types[layout]&(1<<(i+1)) != 0 {
				names = append(names, name+suffix)
			}
		}
	}
	return names
}
