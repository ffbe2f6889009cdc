package geos_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/geos"
)

// sweepInputs are the awkward geometries, and others that GEOS finds hard.
func sweepInputs(t *testing.T) []geom.WKB {
	emptyHole := geom.AppendPolygon(nil, []geom.Point{{}, {X: 4}, {X: 4, Y: 4}, {}}, nil)
	inputs := []geom.WKB{emptyHole}
	for _, text := range append(geomtest.Awkward(),
		"GEOMETRYCOLLECTION (POLYGON EMPTY, POLYGON ((0 0, 4 0, 4 4, 0 0)), POLYGON ((0 0, 4 4, 0 4, 0 0)))",
		"GEOMETRYCOLLECTION (MULTIPOINT (EMPTY, (1 1)), MULTILINESTRING (EMPTY, (0 0, 1 0)), POINT EMPTY)",
		"MULTIPOLYGON (EMPTY)", "MULTILINESTRING (EMPTY)", "MULTIPOINT (EMPTY)",
		"POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))", "POLYGON ((1 1, 1 1, 1 1))", "LINESTRING (1 1, 1 1)",
		"POINT (inf 1)", "LINESTRING (0 0, nan 1, 2 2)", "POLYGON ((0 0, inf 0, 4 4, 0 0))",
	) {
		inputs = append(inputs, geomtest.WKT(t, text))
	}
	generator := geomtest.NewGenerator(t, 0)
	generator.EmptyRate = 0.3
	for range 20 {
		inputs = append(inputs, generator.Any())
	}
	return inputs
}

// TestEveryMethodTakesEveryGeometry holds each method to the package's
// contract: no crash, nil in gives nil out, and a result is well-formed.
func TestEveryMethodTakesEveryGeometry(t *testing.T) {
	inputs := sweepInputs(t)
	for _, receiver := range []func(geos.Geom) any{
		func(g geos.Geom) any { return g },
		func(g geos.Geom) any { return g.Prepare() },
	} {
		for method := range reflect.TypeOf(receiver(geos.Geom{})).Methods() {
			t.Run(method.Type.In(0).Name()+"."+method.Name, func(t *testing.T) {
				c := geos.NewContext()
				defer c.Close()
				others, numbers := inputs[:1], []float64{0.5, 0, -1, 2, math.NaN(), math.Inf(1)}
				if method.Type.NumIn() > 1 && method.Type.In(1) == reflect.TypeFor[geos.Geom]() {
					others, numbers = inputs, numbers[:1]
				}
				for _, input := range inputs {
					for _, other := range others {
						for _, number := range numbers {
							results := call(method, receiver(c.Read(input)), c.Read(other), number)
							checkResults(t, c, input, results)
						}
					}
				}
			})
		}
	}
}

func call(method reflect.Method, receiver any, other geos.Geom, number float64) []reflect.Value {
	samples := []any{number, 1, true, "T*****FF*", []byte(nil), geos.DefaultBuffer(),
		geom.Point{X: 1, Y: 1}, geom.Box{MinX: 1, MinY: 1, MaxX: 3, MaxY: 3}, other}
	args := []reflect.Value{reflect.ValueOf(receiver)}
	for i := 1; i < method.Type.NumIn(); i++ {
		for _, sample := range samples {
			if reflect.TypeOf(sample) == method.Type.In(i) {
				args = append(args, reflect.ValueOf(sample))
			}
		}
	}
	return method.Func.Call(args)
}

func checkResults(t *testing.T, c *geos.Context, input geom.WKB, results []reflect.Value) {
	for _, result := range results {
		g, isGeom := result.Interface().(geos.Geom)
		if !isGeom {
			continue
		}
		out := geom.WKB(g.AppendWKB(nil))
		if input.IsNull() && !out.IsNull() {
			t.Errorf("NULL gave %s", g.WKT())
		}
		for _, part := range new(geom.Shape).Load(out).Parts {
			if part.WKB.Layout() != out.Layout() {
				t.Errorf("mixed layouts in %s", g.WKT())
			}
		}
	}
	if err := c.Release(); input.IsNull() && err != nil {
		t.Errorf("NULL failed: %v", err)
	}
}
