package spatial

import (
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

func crsFuncs() []fn.Func {
	return []fn.Func{{
		Name: "ST_Transform", Params: "geometry, source, target[, always_xy]", Impl: transform,
		Doc: "Reprojected between two CRS codes. With always_xy, x is east in both; without, each has its official axis order. " +
			"It must be spelt out when either CRS has north first.",
		Example: example("500000.0", "round(ST_X(ST_Transform(ST_Point(3, 50), 'EPSG:4326', 'EPSG:32631', always_xy := true)))"),
	}, {
		Name: "to_mgrs", Params: "lon, lat", Impl: gridReference(crs.AppendMGRS),
		Doc: "The MGRS reference at 1 m.", Example: example("31NEA0000000000", "to_mgrs(3, 0)"),
	}, {
		Name: "to_geohash", Params: "lon, lat", Impl: gridReference(crs.AppendGeohash),
		Doc: "The geohash of 12 characters.", Example: example("s00000000000", "to_geohash(0, 0)"),
	}}
}

func gridReference(spell func(dst []byte, lon, lat float64) ([]byte, bool)) fn.Impl {
	return fn.Writing(fn.Text, func(dst []byte, r *fn.Row) ([]byte, error) {
		if dst, ok := spell(dst, r.Float(0), r.Float(1)); ok {
			return dst, nil
		}
		return dst, fn.ErrNull
	}, fn.Double)
}

func transform(c *fn.Call) (*fn.Expr, error) {
	if err := c.Want(fn.Geometry, fn.Text, fn.Text, fn.Boolean); err != nil {
		return nil, err
	}
	from, flipsIn, err := crsArgument(c, 1)
	if err != nil {
		return nil, err
	}
	to, flipsOut, err := crsArgument(c, 2)
	if err != nil {
		return nil, err
	}
	transformer, err := c.Catalog.Transformer(from, to)
	if err != nil {
		return nil, err
	}
	return c.Apply(fn.Geometry.Type(), func(_ *work.Worker, _ int, args []*table.Column) (*table.Column, error) {
		moved, err := shapes.Reproject(flipped(args[0], flipsIn), transformer)
		if err != nil {
			return nil, err
		}
		return flipped(moved, flipsOut), nil
	}), nil
}

// crsArgument also reports whether coordinates in that CRS have north first.
func crsArgument(c *fn.Call, arg int) (system *crs.CRS, northFirst bool, err error) {
	const alwaysXY = 3
	code, err := c.FixedText(arg)
	if err != nil {
		return nil, false, err
	}
	if system, err = c.Catalog.Lookup(code); err != nil {
		return nil, false, c.Args[arg].Errorf("%v", err)
	}
	if !system.NorthFirst() {
		return system, false, nil
	}
	if len(c.Args) <= alwaysXY {
		return nil, false, c.Errorf("%s has its north axis first, so %s needs always_xy", system, c.Name).
			Hintf("add always_xy := true to have x east, as everywhere else in gander")
	}
	flag, err := c.Fixed(alwaysXY)
	return system, err == nil && !table.Values[bool](flag)[0], err
}

func flipped(in *table.Column, swap bool) *table.Column {
	if !swap {
		return in
	}
	out := table.NewColumn(in.Type, in.Len)
	out.AppendRows(in, 0, in.Len)
	for row := range out.Len {
		moveInPlace(out.Geometry(row), flip)
	}
	return out
}
