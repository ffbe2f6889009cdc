package spatial

import (
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/dissolve"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

func aggregateFuncs() []fn.Func {
	return []fn.Func{{
		Name: "ST_Union_Agg", Params: "geometry", Doc: "The union of the geometries.",
		Reduce:  func(c *fn.Call) (fn.Reducer, error) { return combining(new(dissolve.Uniter).Append)(c) },
		Example: example("4.0", "ST_Area(ST_Union_Agg(ST_MakeEnvelope(0, 0, n, n)))"),
	}, {
		Name: "ST_Extent_Agg", Params: "geometry", Doc: "The upright rectangle around the geometries; NULL if none has a vertex.",
		Reduce:  combining(appendExtent),
		Example: example("3.0", "ST_Area(ST_Extent_Agg(ST_Point(n, n * n)))"),
	}}
}

// combining is an aggregate of the geometries that are not NULL.
func combining(combine func(w *work.Worker, dst []byte, all []geom.WKB) ([]byte, error)) func(*fn.Call) (fn.Reducer, error) {
	return func(c *fn.Call) (fn.Reducer, error) {
		return fn.Buffered(fn.Geometry.Type(), func(w *work.Worker, args []*table.Column, rows []int32, out *table.Column) (err error) {
			var all []geom.WKB
			for _, row := range rows {
				if g := args[0].Geometry(int(row)); !g.IsNull() {
					all = append(all, g)
				}
			}
			if out.Data, err = combine(w, out.Data, all); err == nil {
				out.EndGeometry()
			}
			return err
		}), c.Want(fn.Geometry)
	}
}

func appendExtent(_ *work.Worker, dst []byte, all []geom.WKB) ([]byte, error) {
	box := geom.EmptyBox()
	for _, g := range all {
		box = box.Union(g.Bounds())
	}
	if box.IsEmpty() {
		return dst, nil
	}
	return appendRectangle(dst, box)
}
