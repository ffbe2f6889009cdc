package lines

import (
	"math"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

// sheaves is a tree of segments for where boxes pile up, as those of long slanting
// segments do that run side by side or fan out from a point. It groups segments
// by both of their ends, so its bounds are as narrow at any angle.
type sheaves struct {
	nodes []sheaf // a node's first child comes next
	edges []edge
}

// sheaf is some segments that all run from one box to another.
type sheaf struct {
	starts, ends geom.Box
	from, to     int32 // in edges
	second       int32 // child, or 0 for a leaf
}

// isCrowded judges by a sample whether each run of a tree meets very many others.
func (x *Index) isCrowded(tree *index.Tree) bool {
	stride := int(math.Sqrt(float64(len(x.runs)))) + 1
	budget := crowd * stride / 2
	for i := 0; i < len(x.runs) && budget > 0; i += stride {
		tree.Visit(x.boxOfRun(x.runs[i]), func(int32) bool {
			budget--
			return budget > 0
		})
	}
	return budget <= 0
}

// newSheaves takes the segments of the runs in a tree, or gives nil if that serves well enough.
func (x *Index) newSheaves(tree *index.Tree) *sheaves {
	if !x.isCrowded(tree) {
		return nil
	}
	t := new(sheaves)
	tree.Visit(tree.Bounds(), func(id int32) bool {
		r := x.runs[id]
		points := runFrom(x.paths[r.path].points, r.vertex)
		for i := range max(len(points)-1, 1) {
			t.edges = append(t.edges, edge{segmentOf(points, i), run{r.path, r.vertex + int32(i)}})
		}
		return true
	})
	t.add(0, len(t.edges))
	return t
}

// add makes a node, and halves it in whichever ordinate of either end varies most.
func (t *sheaves) add(from, to int) {
	const leafSize = 8
	n := sheaf{starts: geom.EmptyBox(), ends: geom.EmptyBox(), from: int32(from), to: int32(to)}
	for i := from; i < to; i++ {
		s := t.edges[i].Sorted()
		n.starts, n.ends = n.starts.Extend(s.A.X, s.A.Y), n.ends.Extend(s.B.X, s.B.Y)
	}
	at := len(t.nodes)
	if t.nodes = append(t.nodes, n); to-from <= leafSize {
		return
	}
	least, most := [...]float64{n.starts.MinX, n.starts.MinY, n.ends.MinX, n.ends.MinY}, [...]float64{n.starts.MaxX, n.starts.MaxY, n.ends.MaxX, n.ends.MaxY}
	widest := 0
	for i := range least {
		if most[i]-least[i] > most[widest]-least[widest] {
			widest = i
		}
	}
	middle, half := least[widest]/2+most[widest]/2, from
	for i := from; i < to; i++ {
		if s := t.edges[i].Sorted(); [...]float64{s.A.X, s.A.Y, s.B.X, s.B.Y}[widest] < middle {
			t.edges[i], t.edges[half] = t.edges[half], t.edges[i]
			half++
		}
	}
	if from < half && half < to {
		t.add(from, half)
		t.nodes[at].second = int32(len(t.nodes))
		t.add(half, to)
	}
}

// side is 1 or -1 if p is on that side of the line of every segment that the sheaf
// could have, by more than slack: a distance times the segment's length. Else it is 0.
func (n *sheaf) side(p geom.Point, slack float64) int {
	product := func(a0, a1, b0, b1 float64) (least, most float64) {
		return min(a0*b0, a0*b1, a1*b0, a1*b1), max(a0*b0, a0*b1, a1*b0, a1*b1)
	}
	leastLeft, mostLeft := product(n.starts.MinX-p.X, n.starts.MaxX-p.X, n.ends.MinY-p.Y, n.ends.MaxY-p.Y)
	leastRight, mostRight := product(n.starts.MinY-p.Y, n.starts.MaxY-p.Y, n.ends.MinX-p.X, n.ends.MaxX-p.X)
	return signBeyond(leastLeft-mostRight, mostLeft-leastRight, slack)
}

// signBeyond is the sign of a range that is farther than slack from 0, and else 0.
func signBeyond(least, most, slack float64) int {
	switch {
	case least > slack:
		return 1
	case most < -slack:
		return -1
	}
	return 0
}

// descend visits the one segment loaded with those under a node.
func (s *search) descend(t *sheaves, node int32) {
	n, own := &t.nodes[node], &s.own[0]
	box := n.starts.Union(n.ends)
	if !box.Intersects(s.bounds) {
		return
	}
	startSide, endSide := s.side(n.starts), s.side(n.ends)
	if startSide*endSide > 0 {
		return
	}
	hub := n.starts
	if startSide != 0 {
		hub = n.ends
	}
	if startSide+endSide != 0 && s.visitFan != nil && (hub == own.A.Box() || hub == own.B.Box()) {
		s.visitFan(own, geom.Point{X: hub.MinX, Y: hub.MinY}, t.edges[n.from:n.to])
		return
	}
	all := box.Union(s.bounds)
	slack := s.grown*(box.MaxX-box.MinX+box.MaxY-box.MinY) + roundingIn(all)*(all.MaxX-all.MinX+all.MaxY-all.MinY)
	switch side := n.side(own.A, slack); {
	case side != 0 && side == n.side(own.B, slack):
	case n.second != 0:
		s.descend(t, node+1)
		s.descend(t, n.second)
	default:
		for i := n.from; i < n.to; i++ {
			if other := &t.edges[i]; other.path != s.skip && boxOf(other.Segment).Intersects(s.bounds) {
				s.visit(own, other)
			}
		}
	}
}
