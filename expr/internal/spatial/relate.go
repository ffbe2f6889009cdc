package spatial

import (
	"errors"
	"math"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
)

func relateFuncs() []fn.Func {
	predicate := func(name string, p relate.Predicate, doc, a, b, result string) fn.Func {
		return fn.Func{Name: name, Params: "a, b", Doc: doc, Example: example(result, "%s(%s, %s)", name, a, b),
			Impl: fn.Rowwise(func(r *fn.Row) (bool, error) { return holds(r, p) }, fn.Geometry)}
	}
	return []fn.Func{
		predicate("ST_Intersects", relate.Intersects, "Whether they share a point.", aPoint, aSquare, "true"),
		predicate("ST_Contains", relate.Contains, "Whether a covers b, and their interiors meet.", aSquare, aPoint, "false"),
		predicate("ST_Within", relate.Within, "Whether b contains a.", "ST_Point(1, 1)", aSquare, "true"),
		predicate("ST_Covers", relate.Covers, "Whether every point of b is in a.", aSquare, aPoint, "true"),
		predicate("ST_CoveredBy", relate.CoveredBy, "Whether b covers a.", aLine, aSquare, "true"),
		predicate("ST_Touches", relate.Touches, "Whether they meet, but not their interiors.", aLine, aSquare, "true"),
		predicate("ST_Crosses", relate.Crosses, "Whether they pass through each other.", aLine, "ST_MakeEnvelope(1, -1, 2, 1)", "true"),
		predicate("ST_Overlaps", relate.Overlaps, "Whether they share some, but not all, of each, in their own dimension.", aFrame, aSquare, "true"),
		predicate("ST_Equals", relate.Equals, "Whether they are the same set of points.", aLine, "ST_Reverse("+aLine+")", "true"),
		{
			Name: "ST_Disjoint", Params: "a, b", Doc: "Whether they share no point.", Example: example("true", "ST_Disjoint(%s, %s)", aPoint, aLine),
			Impl: fn.Rowwise(func(r *fn.Row) (bool, error) {
				meet, err := holds(r, relate.Intersects)
				return !meet, err
			}, fn.Geometry),
		}, {
			Name: "ST_Distance", Params: "a, b", Doc: "The least distance between them; NULL if either is empty.",
			Example: example("5.0", "ST_Distance(%s, ST_Point(7, 8))", aSquare),
			Impl:    fn.Rowwise(func(r *fn.Row) (float64, error) { return distance(r, math.Inf(1)) }, fn.Geometry),
		}, {
			Name: "ST_DWithin", Params: "a, b, distance", Doc: "Whether they are at most that far apart.",
			Example: example("true", "ST_DWithin(%s, ST_Point(7, 8), 5)", aSquare),
			Impl:    fn.Rowwise(isWithin, fn.Geometry, fn.Geometry, fn.Double),
		},
	}
}

// pairing treats a constant argument as a layer of one feature, so that it is indexed once.
type pairing struct {
	layer *relate.Layer // nil unless an argument is constant
	query relate.Query
}

// pair also gives the argument that is not in the layer, and whether that is the second.
func pair(r *fn.Row) (p *pairing, row geom.WKB, swapped bool, err error) {
	p = fn.Scratch[pairing](r)
	for constant := range 2 {
		if column, _ := r.At(constant); column.Len == 1 {
			if p.layer == nil {
				p.layer, err = relate.NewLayer(r.Worker, []geom.WKB{r.Geometry(constant)})
			}
			return p, r.Geometry(1 - constant), constant == 0, err
		}
	}
	return p, r.Geometry(0), false, nil
}

func holds(r *fn.Row, predicate relate.Predicate) (bool, error) {
	if predicate == relate.Equals && r.Geometry(0).IsEmpty() {
		return r.Geometry(1).IsEmpty(), nil
	}
	p, row, swapped, err := pair(r)
	switch {
	case err != nil:
		return false, err
	case p.layer == nil:
		return p.query.Holds(r.Worker, row, predicate, r.Geometry(1))
	case swapped:
		predicate = predicate.Converse()
	}
	matches, err := p.query.First(r.Worker, p.layer, row, relate.Condition{Predicate: predicate})
	return len(matches) > 0, err
}

// distance is NULL beyond the limit.
func distance(r *fn.Row, limit float64) (float64, error) {
	p, row, _, err := pair(r)
	if err != nil {
		return 0, err
	}
	if p.layer == nil {
		if d, found := p.query.Distance(row, r.Geometry(1), limit); found {
			return d, nil
		}
	} else if nearest := p.query.Nearest(p.layer, row, 1, limit, nil); len(nearest) > 0 {
		return nearest[0].Distance, nil
	}
	return 0, fn.ErrNull
}

func isWithin(r *fn.Row) (bool, error) {
	d, err := distance(r, r.Float(2))
	if errors.Is(err, fn.ErrNull) {
		return false, nil
	}
	return d <= r.Float(2), err
}
