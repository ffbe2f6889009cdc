package parquet

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/parquet/internal/frame"
)

// wander is a path of steps up to a size, from somewhere in a country.
func wander(random *rand.Rand, vertices int, size float64) []geom.Point {
	path := []geom.Point{{X: 2e5 + 1e5*random.Float64(), Y: 66e5 + 1e5*random.Float64()}}
	for len(path) < vertices {
		last := path[len(path)-1]
		path = append(path, geom.Point{X: last.X + size*random.NormFloat64(), Y: last.Y + size*random.NormFloat64()})
	}
	return path
}

func line(path []geom.Point) []byte { return geom.AppendLine(nil, geom.XY, geom.Ordinates(path)) }

func mixedShapes(random *rand.Rand, count int) (shapes [][]byte) {
	for len(shapes) < count {
		path := wander(random, 3+random.IntN(1<<random.IntN(11)), math.Pow(10, float64(random.IntN(16)-10)))
		switch random.IntN(8) {
		case 0:
			shapes = append(shapes, point(path[0].X, path[0].Y), geom.AppendEmpty(nil, geom.TypePolygon, geom.XY))
		case 1:
			shapes = append(shapes, geom.AppendLine(nil, geom.XYZ, geom.Ordinates(path)[:len(path)/2*3]))
		case 2:
			shapes = append(shapes, slices.Repeat([][]byte{line(path)}, random.IntN(40))...)
		case 3:
			shapes = append(shapes, line(path))
			shapes = append(shapes, shapes[random.IntN(len(shapes))])
		case 4:
			path = append(path, path[0])
			shapes = append(shapes, geom.AppendPolygon(nil, path, path[1:]))
		default:
			shapes = append(shapes, line(path))
			slices.Reverse(path)
			shapes = append(shapes, line(path[random.IntN(len(path)-1):]))
		}
	}
	return shapes
}

func TestOwnFramesDecodeToTheirPages(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	long, pastWindow := line(wander(random, 30_000, 10)), line(wander(random, frame.Window/xySize, 10))
	pages := [][][]byte{
		{long, long, long},
		{long, pastWindow, long},
		{line(wander(random, 20_000, 1e9)), long},
		{line(wander(random, 40_000, 0))},
		slices.Repeat([][]byte{point(1, 2)}, 20_000),
	}
	for range 150 {
		pages = append(pages, mixedShapes(random, 1+random.IntN(300)))
	}
	matcher, reader := new(shapeMatcher), testkit.Must(zstd.NewReader(nil))
	defer reader.Close()
	for i, shapes := range pages {
		_, b := shapeRows(shapes...)
		page := appendPlain(make([]byte, random.IntN(9)), b.Columns[0])
		if got, err := reader.DecodeAll(matcher.appendFrame(nil, page, b.Columns[0]), nil); err != nil || !bytes.Equal(got, page) {
			t.Fatalf("page %d: %d bytes came back as %d, %v", i, len(page), len(got), err)
		}
	}
}

func TestPagesOfShapesAreNoLargerThanTheLibraryMakesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	for _, scale := range []float64{1, 100, 1000, 1 << 14, 1e9} {
		var shapes [][]byte
		for range 3000 {
			path := wander(random, 12, 20)
			for i, p := range path {
				path[i] = geom.Point{X: math.Round(p.X*scale) / scale, Y: math.Round(p.Y*scale) / scale}
			}
			shapes = append(shapes, line(path))
		}
		layer, b := shapeRows(shapes...)
		var c compressor
		page := appendPlain(nil, b.Columns[0])
		own, general := len(testkit.Must(c.compressShapes(nil, page, b.Columns[0]))), len(testkit.Must(c.compress(nil, page)))
		if own > general || scale == 1e9 && own == general {
			t.Errorf("rounded to 1/%g, a page has %d bytes, and the library's %d", scale, own, general)
		}
		got := arrowRead(t, testkit.Must(write(t, layer, b))).Select([]int{0})
		got.Columns[0].Type = table.Geometry.Type()
		checkSame(t, got, b)
	}
}

func TestPagesOfSidesDecodeToThemselves(t *testing.T) {
	random, reader := rand.New(rand.NewPCG(19, 20)), testkit.Must(zstd.NewReader(nil))
	defer reader.Close()
	var c compressor
	for range 200 {
		var sides []float32
		longest, spread := 1<<random.IntN(18), math.Pow(100, float64(random.IntN(4)))
		for count := 1 << (9 + random.IntN(8)); len(sides) < count; {
			sides = append(sides, slices.Repeat([]float32{float32(1e4 + spread*random.NormFloat64())}, 1+random.IntN(longest))...)
		}
		page := append(make([]byte, random.IntN(9)), table.View[byte](sides)...)
		packed := testkit.Must(c.compressSides(nil, page, len(sides)))
		if got, err := reader.DecodeAll(packed, nil); err != nil || !bytes.Equal(got, page) || longest > 4 && len(packed) > len(page)/2 {
			t.Fatalf("%d bytes were stored as %d, and came back as %d, %v", len(page), len(packed), len(got), err)
		}
	}
}

// BenchmarkShapePages compresses a page of small polygons.
func BenchmarkShapePages(b *testing.B) {
	random, shapes := rand.New(rand.NewPCG(17, 18)), make([][]byte, 8000)
	for i := range shapes {
		ring := wander(random, 6, 10)
		shapes[i] = geom.AppendPolygon(nil, append(ring, ring[0]))
	}
	_, batch := shapeRows(shapes...)
	page, matcher, packed := appendPlain(nil, batch.Columns[0]), new(shapeMatcher), []byte(nil)
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		packed = matcher.appendFrame(packed[:0], page, batch.Columns[0])
	}
}
