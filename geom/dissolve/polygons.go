package dissolve

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
)

// edge is a stretch of a ring, which runs with its polygon on the left.
type edge struct {
	geom.Segment
	owner int32 // the polygon's place in its cluster
}

// bytesPerShare is the WKB whose edges, with their table, fit a core's own cache.
const bytesPerShare = 128 << 10

// cluster is one cluster's polygons, in shares that are each a task.
type cluster struct {
	polygons []geom.WKB
	ends     []int // of the shares
	outputs  []output
	edges    []edge
	cover    cover
}

// output is the edges that one task leaves.
type output struct {
	edges []edge
	twins twins
}

// load reports whether all rings are closed, without which their edges bound nothing.
func (c *cluster) load(polygons []geom.WKB) (closed bool) {
	c.polygons, c.ends, closed = polygons, c.ends[:0], true
	size := 0
	for i, g := range polygons {
		g.EachRun(func(ring []float64, stride int) {
			closed = closed && ring[0] == ring[len(ring)-stride] && ring[1] == ring[len(ring)-stride+1]
		})
		if size += len(g); size >= bytesPerShare || i == len(polygons)-1 {
			c.ends, size = append(c.ends, i+1), 0
		}
	}
	return closed
}

// edgesOf lists the edges of a share of c, until its next call.
func (s *scratch) edgesOf(c *cluster, share int) []edge {
	own := span(c.polygons, c.ends, share)
	s.edges = s.edges[:0]
	for i, g := range own {
		for j, ring := range s.shape.Load(g).Parts[0].Paths {
			s.edges = appendEdges(s.edges, ring.XY, j > 0, int32(c.ends[share]-len(own)+i))
		}
	}
	return s.edges
}

func appendEdges(dst []edge, ring []geom.Point, isHole bool, owner int32) []edge {
	dst = slices.Grow(dst, len(ring))
	at, step := 0, 1
	if relate.IsAnticlockwise(ring) == isHole {
		at, step = len(ring)-1, -1
	}
	for range len(ring) - 1 {
		if a, b := ring[at], ring[at+step]; a != b {
			dst = append(dst, edge{geom.Segment{A: a, B: b}, owner})
		}
		at += step
	}
	return dst
}

// unitePolygons unites polygons that are in Hilbert order.
func (s *scratch) unitePolygons(polygons []geom.WKB) (geom.WKB, error) {
	const splits, mostUnsplit = 4, 16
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
	unions := make([]geom.WKB, splits)
	err = s.forEach(splits, func(s *scratch, i int) (err error) {
		unions[i], err = s.unitePolygons(polygons[i*len(polygons)/splits : (i+1)*len(polygons)/splits])
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.withGEOS(unions)
}

// uniteInGo gives a flat union that lasts until its next call; NULL if there is doubt.
func (s *scratch) uniteInGo(polygons []geom.WKB) (geom.WKB, error) {
	const edgesPerTask = 2048
	c := &s.cluster
	if !c.load(polygons) {
		return nil, nil
	}
	if !s.isWorthCancelling() {
		return s.traceUncovered(len(c.ends), func(s *scratch, share int) []edge { return s.edgesOf(c, share) })
	}
	edges, found, err := s.unsharedEdges()
	if err != nil {
		return nil, err
	}
	// Cancelling edges changes no point's winding number, which counts the polygons
	// that hold it. Around valid polygons, that number is 1 inside and 0 outside.
	if found == opposed {
		if union := s.tracer.polygons(s.worker, edges); !union.IsNull() {
			return union, nil
		}
	}
	return s.traceUncovered((len(edges)+edgesPerTask-1)/edgesPerTask, func(_ *scratch, i int) []edge {
		return edges[i*edgesPerTask : min(len(edges), (i+1)*edgesPerTask)]
	})
}

// joinEdges runs tasks, and joins the edges that they give in their workers' own memory.
// The result replaces any earlier one, but only once all tasks are done.
func (s *scratch) joinEdges(tasks int, task func(s *scratch, i int) ([]edge, twins)) (edges []edge, found twins, err error) {
	c := &s.cluster
	c.outputs = resize(c.outputs, tasks)
	err = s.forEach(tasks, func(s *scratch, i int) error {
		edges, found := task(s, i)
		c.outputs[i] = output{append(c.outputs[i].edges[:0], edges...), found}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	count := 0
	for _, out := range c.outputs {
		count, found = count+len(out.edges), found|out.twins
	}
	c.edges = slices.Grow(c.edges[:0], count)
	for _, out := range c.outputs {
		c.edges = append(c.edges, out.edges...)
	}
	return c.edges, found, nil
}
