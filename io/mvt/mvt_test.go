package mvt_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/paulmach/orb"
	decoder "github.com/paulmach/orb/encoding/mvt"
	"github.com/paulmach/orb/encoding/wkt"
	"github.com/paulmach/orb/geojson"
	"github.com/paulmach/orb/maptile"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/mvt"
)

var onlyGeometry = table.Schema{Fields: []table.Field{table.GeometryField()}}

func onWorker(t *testing.T, task func(w *work.Worker) error) {
	t.Helper()
	if err := work.Run(t.Context(), 1, task); err != nil {
		t.Fatal(err)
	}
}

// decode reads a tile of at most one layer with orb.
func decode(t *testing.T, tile []byte) []*geojson.Feature {
	t.Helper()
	layers, err := decoder.Unmarshal(tile)
	if err != nil {
		t.Fatal(err)
	}
	if len(layers) == 0 {
		return nil
	}
	if l := layers[0]; l.Name != "l" || l.Version != 2 || l.Extent != 4096 {
		t.Errorf("layer %q of version %d and extent %d", l.Name, l.Version, l.Extent)
	}
	return layers[0].Features
}

func TestShapes(t *testing.T) {
	// At zoom 0, 45° of longitude are 512 units, and latitude 66.51326 is a quarter of the way down.
	for _, c := range []struct {
		tile        mvt.Tile
		shape, want string
	}{
		{mvt.Tile{}, "MULTIPOINT Z ((45 0 9), (-180 90 9))", "[MULTIPOINT((2560 2048),(0 0))]"},
		{mvt.Tile{}, "POINT (270 0)", "[POINT(1024 2048)]"},
		{mvt.Tile{}, "LINESTRING (0 0, 1 0, 2 0.001, 3 0, 4 0, 5 0, 45 0)", "[LINESTRING(2048 2048,2560 2048)]"},
		{mvt.Tile{}, "POLYGON ((0 0, 45 0, 45 66.51326, 0 0))", "[POLYGON((2048 2048,2560 1024,2560 2048,2048 2048))]"},
		{mvt.Tile{}, "GEOMETRYCOLLECTION (LINESTRING (0 0, 45 0), POINT EMPTY, POINT (0 0))", "[POINT(2048 2048) LINESTRING(2048 2048,2560 2048)]"},
		{mvt.Tile{}, "LINESTRING (0 0, 1e-9 0)", "[LINESTRING(2048 2048,2049 2048)]"},
		{mvt.Tile{}, "POLYGON ((0 0, 1e-9 0, 0 1e-9, 0 0))", "[POLYGON((2048 2048,2049 2048,2049 2049,2048 2049,2048 2048))]"},
		{mvt.Tile{Zoom: 1}, "LINESTRING (-90 0, 90 0)", "[LINESTRING(2048 4096,4160 4096)]"},
		{mvt.Tile{Zoom: 1}, "LINESTRING (90 0, 225 0)", "[LINESTRING(-64 4096,1024 4096)]"},
		{mvt.Tile{Zoom: 1}, "LINESTRING (90 0, 90 1e-9)", "[]"},
		{mvt.Tile{Zoom: 5, X: 16, Y: 15}, "POLYGON ((-80 -80, 80 -80, 80 80, -80 80, -80 -80), (-20 -20, 40 -20, 40 40, -20 40, -20 -20))", "[]"},
		{mvt.Tile{}, "NULL", "[]"},
	} {
		onWorker(t, func(w *work.Worker) error {
			rows := table.NewBatch(1, shapes.FromList([]geom.WKB{geomtest.WKT(t, c.shape)}))
			tile, err := layerOf(w, c.tile, onlyGeometry, rows)
			var got []string
			for _, f := range decode(t, tile) {
				got = append(got, wkt.MarshalString(f.Geometry))
			}
			if fmt.Sprint(got) != c.want {
				t.Errorf("%s in %v = %s, want %s", c.shape, c.tile, got, c.want)
			}
			return err
		})
	}
}

func TestTileBounds(t *testing.T) {
	got, want := mvt.Tile{Zoom: 6, X: 33, Y: 18}.Bounds(), maptile.New(33, 18, 6).Bound(64.0/4096)
	for i, side := range []float64{got.MinX - want.Min[0], got.MinY - want.Min[1], got.MaxX - want.Max[0], got.MaxY - want.Max[1]} {
		if math.Abs(side) > 1e-9 {
			t.Errorf("side %d of %v is not that of %v", i, got, want)
		}
	}
}

// layerOf is the rows that show in a tile, as a layer of it.
func layerOf(w *work.Worker, tile mvt.Tile, schema table.Schema, rows *table.Batch) ([]byte, error) {
	attributes, err := mvt.AttributesOf(schema, rows)
	var cutter mvt.Cutter
	var builder mvt.Builder
	builder.Start("l", schema)
	for row := 0; row < rows.Len && err == nil; row++ {
		err = cutter.Cut(w, rows.Columns[schema.Geometry()].Geometry(row), tile.Zoom, tile.Zoom, func(t mvt.Tile, shape []byte) error {
			if t == tile {
				builder.Add(shape, attributes.Append(nil, row))
			}
			return nil
		})
	}
	return builder.Append(nil), err
}

func TestAttributes(t *testing.T) {
	second := table.Mask{2}
	list := table.NewColumn(table.ListOf(table.Text.Type()), 2)
	list.Children[0].AppendText("x")
	list.EndNested()
	list.AppendNull()
	point := geom.AppendPoint(nil, geom.Point{})
	rows := table.NewBatch(2,
		table.TextColumn("Bø", "Bø"), table.FromValues(table.Int16.Type(), []int16{-3, 7}, nil),
		table.FromValues(table.Uint64.Type(), []uint64{1 << 63, 0}, second), table.FromValues(table.Float32.Type(), []float32{0.5, 0}, second),
		table.FromValues(table.Float64.Type(), []float64{0.1, 0}, second), table.FromValues(table.Bool.Type(), []bool{true, false}, nil),
		table.FromValues(table.Date.Type(), []int32{-1, 0}, second), list, shapes.FromList([]geom.WKB{point, point}))
	var schema table.Schema
	for i, column := range rows.Columns[:8] {
		schema = schema.Append(table.Field{Name: string(rune('a' + i)), Type: column.Type})
	}
	want := []geojson.Properties{ // orb gives every number as a float64
		{"a": "Bø", "b": -3.0, "c": float64(1 << 63), "d": 0.5, "e": 0.1, "f": true, "g": "1969-12-31", "h": `["x"]`},
		{"a": "Bø", "b": 7.0, "f": false},
	}
	onWorker(t, func(w *work.Worker) error {
		tile, err := layerOf(w, mvt.Tile{}, schema.Append(table.GeometryField()), rows)
		var got []geojson.Properties
		for _, f := range decode(t, tile) {
			got = append(got, f.Properties)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		return err
	})
}

// tangle is a valid polygon with many inlets and holes: what is left of a square
// once wandering lines are cut out. Its size is from a speck to many tiles.
func tangle(c *geos.Context, random *rand.Rand) geom.WKB {
	size := math.Pow(10, random.Float64()*3.5-2)
	x, y := random.Float64()*20-10-size/2, random.Float64()*40
	var walk []float64
	for range 12 {
		walk = append(walk, x+size*(random.Float64()*1.2-0.1), y+size*(random.Float64()*1.2-0.1))
	}
	cut := c.Read(geom.AppendLine(nil, geom.XY, walk)).Buffer(size*random.Float64()/20, geos.DefaultBuffer())
	if random.IntN(2) == 0 {
		return cut.AppendWKB(nil)
	}
	return c.Read(geom.AppendBox(nil, geom.Box{MinX: x, MinY: y, MaxX: x + size, MaxY: y + size})).Difference(cut).AppendWKB(nil)
}

// onGrid puts a geometry on a tile's grid by the textbook formula.
func onGrid(g geom.WKB, t mvt.Tile) geom.WKB {
	g = append(geom.WKB{}, g...)
	tiles := float64(int(1) << t.Zoom)
	g.EachRun(func(xy []float64, _ int) {
		for i := 0; i < len(xy); i += 2 {
			xy[i] = ((xy[i]+180)/360*tiles - float64(t.X)) * 4096
			xy[i+1] = ((1-math.Log(math.Tan(math.Pi/4+xy[i+1]*math.Pi/360))/math.Pi)/2*tiles - float64(t.Y)) * 4096
		}
	})
	return g
}

// Every tile holds a valid, rightly wound polygon, within two units of what GEOS clips.
func TestPolygonsAgainstGEOS(t *testing.T) {
	const maxZoom = 5
	random, window := rand.New(rand.NewPCG(1, 2)), geom.AppendBox(nil, geom.Box{MinX: -64, MinY: -64, MaxX: 4160, MaxY: 4160})
	onWorker(t, func(w *work.Worker) error {
		var cutter mvt.Cutter
		var builder mvt.Builder
		c := geos.NewContext()
		defer c.Close()
		for range 60 {
			g, drawn := tangle(c, random), map[mvt.Tile]orb.Geometry{}
			err := cutter.Cut(w, g, 0, maxZoom, func(tile mvt.Tile, shape []byte) error {
				builder.Start("l", onlyGeometry)
				builder.Add(shape, nil)
				drawn[tile] = decode(t, builder.Append(nil))[0].Geometry
				return nil
			})
			if err != nil {
				return err
			}
			finest := 0
			for tile := range tilesNear(g.Bounds(), maxZoom) {
				want, got := c.Read(onGrid(g, tile)).Intersection(c.Read(window)), c.ReadWKT("POLYGON EMPTY")
				if shape := drawn[tile]; shape != nil {
					got, finest = c.ReadWKT(wkt.MarshalString(shape)), finest+tile.Zoom/maxZoom
					if !got.IsValid() || firstRing(shape).Orientation() != orb.CCW {
						t.Errorf("tile %v has the invalid or reversed %s", tile, got.WKT())
					}
				}
				style := geos.DefaultBuffer()
				if !got.Difference(want.Buffer(2.5, style)).IsEmpty() || !want.Buffer(-2.5, style).Difference(got).IsEmpty() {
					t.Errorf("tile %v has an area of %v, want about %v", tile, got.Area(), want.Area())
				}
			}
			if finest == 0 {
				t.Errorf("%s is in no tile of the finest level", geomtest.Text(t, g))
			}
			if err := c.Release(); err != nil {
				return err
			}
		}
		return nil
	})
}

func tilesNear(box geom.Box, maxZoom int) func(func(mvt.Tile) bool) {
	return func(yield func(mvt.Tile) bool) {
		for zoom := range maxZoom + 1 {
			for i := range 1 << (2 * zoom) {
				if tile := (mvt.Tile{Zoom: zoom, X: i >> zoom, Y: i % (1 << zoom)}); tile.Bounds().Intersects(box) && !yield(tile) {
					return
				}
			}
		}
	}
}

func firstRing(g orb.Geometry) orb.Ring {
	if several, ok := g.(orb.MultiPolygon); ok {
		return several[0][0]
	}
	return g.(orb.Polygon)[0]
}

func TestRefusals(t *testing.T) {
	for _, shape := range []string{"POINT (500000 6600000)", "POLYGON ((0 0, 90 0, 90 60, 0 0))"} {
		onWorker(t, func(w *work.Worker) error {
			var cutter mvt.Cutter
			if cutter.Cut(w, geomtest.WKT(t, shape), 24, 24, nil) == nil {
				t.Errorf("%s was cut at zoom 24", shape)
			}
			return nil
		})
	}
}
