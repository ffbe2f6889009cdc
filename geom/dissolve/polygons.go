package dissolve

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// edge is a stretch of a ring, which runs with its polygon on the left.
type edge struct {
	geom.Segment
	owner int32 // the polygon's place in its cluster
}

// cluster is the memory for uniting one cluster's polygons.
type cluster struct {
	ends   []int
	shares []share
	edges  []edge
	cover  cover
}

// share is the edges that one task leaves.
type share struct {
	edges []edge
	twins twins
}

// unitePolygons unites polygons that are in Hilbert order.
func (s *scratch) unitePolygons(polygons []geom.WKB) (geom.WKB, error) {
	const shares, mostUnsplit = 4, 16
	if len(polygons) == 1 {
		return polygons[0], nil
	}
	union, err := s.uniteInGo(polygons)
	switch {
	case err != nil:
		return nil, err
	case !union.IsNull():
		return restoreLayout(slices.Clone(union), polygons), nil
	case len(polygons) <= mostUnsplit:
		return s.withGEOS(polygons)
	}
	unions := make([]geom.WKB, shares)
	err = s.forEach(shares, func(s *scratch, i int) (err error) {
		unions[i], err = s.unitePolygons(polygons[i*len(polygons)/shares : (i+1)*len(polygons)/shares])
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.withGEOS(unions)
}

// uniteInGo gives a flat union that lasts until its next call; NULL if there is doubt.
func (s *scratch) uniteInGo(polygons []geom.WKB) (geom.WKB, error) {
	edges, found, err := s.unsharedEdges(polygons)
	if err != nil || found&unclosed != 0 {
		return nil, err
	}
	// Cancelling edges changes no point's winding number, which counts the polygons
	// that hold it. Around valid polygons, that number is 1 inside and 0 outside.
	if found == opposed {
		if union := s.tracer.polygons(s.worker, edges); !union.IsNull() {
			return union, nil
		}
	}
	if edges, err = s.uncovered(polygons, edges); err != nil {
		return nil, err
	}
	return s.tracer.polygons(s.worker, edges), nil
}

// inShares runs a task for each of c.ends, and joins the edges that they leave.
// The result replaces any earlier one, but only once all tasks are done.
func (s *scratch) inShares(task func(s *scratch, i int, out *share)) (edges []edge, found twins, err error) {
	c := &s.cluster
	c.shares = slices.Grow(c.shares[:cap(c.shares)], max(0, len(c.ends)-cap(c.shares)))[:len(c.ends)]
	err = s.forEach(len(c.shares), func(s *scratch, i int) error {
		out := &c.shares[i]
		*out = share{edges: out.edges[:0]}
		task(s, i, out)
		return nil
	})
	count := 0
	for _, share := range c.shares {
		count, found = count+len(share.edges), found|share.twins
	}
	c.edges = slices.Grow(c.edges[:0], count)
	for _, share := range c.shares {
		c.edges = append(c.edges, share.edges...)
	}
	return c.edges, found, err
}
