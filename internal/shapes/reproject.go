package shapes

import (
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Reproject moves every vertex to another CRS. A nil transformer changes nothing.
func Reproject(in *table.Column, t *crs.Transformer) (*table.Column, error) {
	if t == nil {
		return in, nil
	}
	out := newLike(in)
	out.AppendRows(in, 0, in.Len)
	if row, err := t.Geometries(out.Len, out.Geometry); err != nil {
		return nil, &diag.RowError{Row: row, Err: err}
	}
	return out, nil
}
