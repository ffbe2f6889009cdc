package dissolve

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// inOneLayout gives the shapes, each with every ordinate that any of them has.
func inOneLayout(shapes []geom.WKB) []geom.WKB {
	some, all := geom.XY, geom.XYZM
	for _, g := range shapes {
		if !g.IsNull() {
			some, all = some|g.Layout(), all&g.Layout()
		}
	}
	if some&^all == 0 {
		return shapes
	}
	shapes, some = slices.DeleteFunc(slices.Clone(shapes), geom.WKB.IsEmpty), geom.XY
	for _, g := range shapes {
		some |= g.Layout()
	}
	var donors []geom.WKB
	for i, g := range shapes {
		if g.Layout() != geom.XY {
			shapes[i] = geom.AppendInLayout(nil, g, some)
			donors = append(donors, shapes[i])
		}
	}
	restore := geom.LayoutRestorer(collect(some, donors))
	for i, g := range shapes {
		if g.Layout() != some {
			shapes[i] = restore(slices.Clone(g), 0)
		}
	}
	return shapes
}

// restoreLayout gives a union, which it may change, the Z and M of its inputs.
func restoreLayout(union geom.WKB, inputs []geom.WKB) geom.WKB {
	if layout := inputs[0].Layout(); layout != geom.XY {
		return geom.RestoreLayout(union, 0, collect(layout, inputs))
	}
	return union
}

func collect(layout geom.Layout, members []geom.WKB) geom.WKB {
	all := geom.AppendHeader(nil, geom.TypeCollection, layout, len(members))
	for _, member := range members {
		all = append(all, member...)
	}
	return all
}
