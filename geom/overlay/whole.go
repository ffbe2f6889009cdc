package overlay

import (
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/relate"
)

// Intersection appends all that lies in both a and b, of any dimension. It is
// checked as [Union] is, and releases c.
func Intersection(c *geos.Context, dst []byte, a, b geom.WKB) ([]byte, error) {
	return withGEOS(c, dst, relate.Prepare(a), intersection, relate.Prepare(b))
}

// Difference is as [Intersection], for what lies in a but not in b.
func Difference(c *geos.Context, dst []byte, a, b geom.WKB) ([]byte, error) {
	return withGEOS(c, dst, relate.Prepare(a), difference, relate.Prepare(b))
}
