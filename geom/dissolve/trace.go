package dissolve

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/overlay"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/work"
)

// tracer links edges into rings. Nodes are the points where edges start.
type tracer struct {
	starts planar.PointSet
	nodeOf []int32 // for each edge, where it starts
	// The edges that leave node n are leaving[first[n]:first[n+1]], by angle.
	first, leaving []int32
	walked         []bool
	path           []int32 // the nodes of the ring being traced
	place          []int32 // for each node, its place in path counted from 1; or 0
	rings          overlay.Rings
}

// polygons gives the valid polygons that edges bound, or NULL if they bound none.
// The result lasts until the next call.
func (t *tracer) polygons(w *work.Worker, edges []edge) geom.WKB {
	t.link(edges)
	t.rings.Reset(len(edges))
	for i := range edges {
		if !t.walked[i] && !t.trace(edges, int32(i)) {
			return nil
		}
	}
	if result, ok := t.rings.Polygons(w); ok {
		return result
	}
	return nil
}

func (t *tracer) link(edges []edge) {
	t.starts.Reset(len(edges))
	t.nodeOf, t.leaving, t.walked = resize(t.nodeOf, len(edges)), resize(t.leaving, len(edges)), resize(t.walked, len(edges))
	for i := range edges {
		t.nodeOf[i], _ = t.starts.Add(edges[i].A)
	}
	nodes := len(t.starts.Points)
	t.first, t.place = resize(t.first, nodes+2), resize(t.place, nodes)
	clear(t.first)
	clear(t.place)
	clear(t.walked)
	for _, node := range t.nodeOf {
		t.first[node+2]++
	}
	for node := range nodes {
		t.first[node+2] += t.first[node+1]
	}
	for i, node := range t.nodeOf {
		t.leaving[t.first[node+1]] = int32(i)
		t.first[node+1]++
	}
	for node, at := range t.starts.Points {
		if fan := t.leaving[t.first[node]:t.first[node+1]]; len(fan) > 1 {
			slices.SortFunc(fan, func(i, j int32) int { return geom.CompareAngles(at, edges[i].B, edges[j].B) })
		}
	}
}

// following is the edge after edge i, or -1 at a dead end. Where there is a choice
// it turns furthest left, and so keeps to one corner of the area.
func (t *tracer) following(edges []edge, i int32) int32 {
	e := &edges[i]
	var node int32
	if int(i+1) < len(edges) && edges[i+1].A == e.B {
		node = t.nodeOf[i+1]
	} else if node = t.starts.Find(e.B); node < 0 {
		return -1
	}
	fan := t.leaving[t.first[node]:t.first[node+1]]
	if len(fan) == 1 {
		return fan[0]
	}
	after, _ := slices.BinarySearchFunc(fan, e.A, func(j int32, back geom.Point) int { return geom.CompareAngles(e.B, edges[j].B, back) })
	return fan[(after+len(fan)-1)%len(fan)]
}

// trace walks from an edge until it is back. A walk that comes to a node twice,
// as where a hole touches its shell, makes a ring of each loop.
func (t *tracer) trace(edges []edge, start int32) bool {
	t.path = t.path[:0]
	for i := start; ; {
		node := t.nodeOf[i]
		if t.place[node] > 0 && !t.closeLoop(t.place[node]-1) {
			return false
		}
		if t.walked[i] {
			return i == start
		}
		t.path, t.walked[i] = append(t.path, node), true
		t.place[node] = int32(len(t.path))
		if i = t.following(edges, i); i < 0 {
			return false
		}
	}
}

// closeLoop moves the path from a place onwards into a ring.
func (t *tracer) closeLoop(from int32) bool {
	for _, node := range t.path[from:] {
		t.rings.Add(t.starts.Points[node])
		t.place[node] = 0
	}
	t.path = t.path[:from]
	return t.rings.Close()
}
