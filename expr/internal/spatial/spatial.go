// Package spatial holds the SQL functions of geometries, a file for each family.
// Everything is planar, in the units of the coordinates.
package spatial

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/internal/table"
)

// Functions lists the functions, in the order of the reference.
func Functions() []fn.Func {
	return slices.Concat(
		fn.InGroup("Measuring and inspecting geometries", inspectFuncs()),
		fn.InGroup("Relating geometries", relateFuncs()),
		fn.InGroup("Building geometries", buildFuncs()),
		fn.InGroup("Building geometries", convertFuncs()),
		fn.InGroup("Deriving geometries", partFuncs()),
		fn.InGroup("Deriving geometries", deriveFuncs()),
		fn.InGroup("Coordinate systems", crsFuncs()),
		fn.InGroup("Aggregates", aggregateFuncs()),
	)
}

// Shapes for the examples.
const (
	aPoint  = "ST_Point(3, 4)"
	aLine   = "ST_GeomFromText('LINESTRING (0 0, 4 0, 4 3)')"
	aSquare = "ST_MakeEnvelope(0, 0, 4, 4)"
	aFrame  = "ST_GeomFromText('POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 8 1, 8 4, 5 1))')"
	aClimb  = "ST_GeomFromText('LINESTRING ZM (0 0 5 1, 4 0 9 2)')"
)

// example is a call of name with the given arguments.
func example(result, format string, args ...any) fn.Example {
	return fn.Example{SQL: fmt.Sprintf(format, args...), Result: result}
}

// withGeometry is the kinds of a function's parameters, of which the first is a geometry.
func withGeometry(rest []table.Kind) []table.Kind {
	return append([]table.Kind{fn.Geometry}, rest...)
}

func shapeOf(r *fn.Row) *geom.Shape { return fn.Scratch[geom.Shape](r).Load(r.Geometry(0)) }

// ofShape is a function of one geometry's parts.
func ofShape[R fn.Value](f func(*geom.Shape) R) fn.Impl {
	return fn.Rowwise(func(r *fn.Row) (R, error) { return f(shapeOf(r)), nil }, fn.Geometry)
}

// making is a function that appends a geometry, or nothing for NULL.
func making(write func(dst []byte, r *fn.Row) ([]byte, error), params ...table.Kind) fn.Impl {
	return fn.Writing(fn.Geometry, func(dst []byte, r *fn.Row) ([]byte, error) {
		out, err := write(dst, r)
		if err == nil && len(out) == len(dst) {
			err = fn.ErrNull
		}
		return out, err
	}, params...)
}

// reshaping is a function that makes a geometry from the parts of its first argument.
func reshaping(write func(dst []byte, s *geom.Shape, r *fn.Row) []byte, rest ...table.Kind) fn.Impl {
	return making(func(dst []byte, r *fn.Row) ([]byte, error) { return write(dst, shapeOf(r), r), nil }, withGeometry(rest)...)
}

// byGEOS is a function that has GEOS change its first argument.
func byGEOS(change func(geos.Geom) geos.Geom) fn.Impl {
	return making(func(dst []byte, r *fn.Row) ([]byte, error) {
		return r.Worker.GEOS().Apply(dst, r.Geometry(0), change)
	}, fn.Geometry)
}

// byGEOSWith is byGEOS for a change that takes a distance.
func byGEOSWith(change func(geos.Geom, float64) geos.Geom) fn.Impl {
	return withDistance(func(dst []byte, r *fn.Row, distance float64) ([]byte, error) {
		return r.Worker.GEOS().Apply(dst, r.Geometry(0), func(g geos.Geom) geos.Geom { return change(g, distance) })
	})
}

// withDistance is a function that makes a geometry from another and a distance, by default 0.
func withDistance(write func(dst []byte, r *fn.Row, distance float64) ([]byte, error)) fn.Impl {
	return making(func(dst []byte, r *fn.Row) ([]byte, error) {
		amount := 0.0
		if r.Len() > 1 {
			amount = r.Float(1)
		}
		if !(amount >= 0) || math.IsInf(amount, 0) {
			return dst, fmt.Errorf("%v is not a distance", amount)
		}
		return write(dst, r, amount)
	}, fn.Geometry, fn.Double)
}

// askGEOS is a function that asks GEOS a question of one geometry.
func askGEOS(question func(geos.Geom) bool) fn.Impl {
	return fn.Rowwise(func(r *fn.Row) (bool, error) {
		c := r.Worker.GEOS()
		answer := question(c.Read(r.Geometry(0)))
		return answer, c.Release()
	}, fn.Geometry)
}

// need refuses an argument that is not of the given type.
func need(t geom.Type, g geom.WKB) error {
	if g.Type() != t {
		return fmt.Errorf("it needs a %s, not a %s", t, g.Type())
	}
	return nil
}

var errNotFinite = errors.New("a coordinate is not a finite number")

func isFinite(ordinates ...float64) bool {
	return !slices.ContainsFunc(ordinates, func(v float64) bool { return !geom.IsFinite(v) })
}
