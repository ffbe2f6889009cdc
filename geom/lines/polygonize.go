package lines

import (
	"errors"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
)

// mostRounds is how often lines are noded before GEOS is asked to. A new vertex is
// rounded, which bends its segment a little, and that may make it meet another.
const mostRounds = 8

var (
	errNotFinite = errors.New("a coordinate is NaN or infinite; filter such rows out first")
	errNotNoded  = errors.New("some lines run too close together to be told apart; put snap_to_grid before this step")
)

// Polygonize cuts the lines and rings of shapes wherever they meet, and gives the
// faces that they enclose as valid polygons without Z and M, in box order. A ring
// inside a face is both a hole in it and a face of its own.
func Polygonize(w *work.Worker, shapes []geom.WKB) ([]geom.WKB, error) {
	x, err := node(w, shapes)
	if errors.Is(err, errNotNoded) {
		x, err = nodeWithGEOS(w, shapes)
	}
	if err != nil {
		return nil, err
	}
	faces := newGraph(x).faces()
	geom.SortByBox(faces)
	return faces, nil
}

// nodeWithGEOS has GEOS node the lines, which moves vertices if it must.
func nodeWithGEOS(w *work.Worker, shapes []geom.WKB) (*Index, error) {
	paths, err := linework(w, shapes)
	if err != nil {
		return nil, err
	}
	all := geom.AppendHeader(nil, geom.TypeMultiLineString, geom.XY, len(paths))
	for _, p := range paths {
		all = geom.AppendLine(all, geom.XY, geom.Ordinates(p.points))
	}
	noded := w.GEOS().Read(all).UnaryUnion().AppendWKB(nil)
	if err := w.GEOS().Release(); err != nil {
		return nil, err
	}
	return node(w, []geom.WKB{noded})
}

func linework(w *work.Worker, shapes []geom.WKB) ([]path, error) {
	paths, err := pathsOf(w, shapes, func(s *geom.Shape) bool { return s.Dimension() > 0 })
	for _, p := range paths {
		if slices.ContainsFunc(p.points, func(v geom.Point) bool { return !v.IsFinite() }) {
			return nil, errNotFinite
		}
	}
	return slices.DeleteFunc(paths, func(p path) bool { return len(p.points) < 2 }), err
}

// node indexes the lines and rings of shapes with vertices added, so that any two
// segments are apart, meet only at an end of both, or are the same.
func node(w *work.Worker, shapes []geom.WKB) (*Index, error) {
	paths, err := linework(w, shapes)
	if err != nil {
		return nil, err
	}
	for range mostRounds {
		x, err := indexPaths(w, paths)
		if err != nil {
			return nil, err
		}
		all, err := cutAll(w, x, func(n *noder, id int32, same *twins) []cut { return n.find(x, id, same) })
		if err != nil || !slices.ContainsFunc(all, func(cuts []cut) bool { return len(cuts) > 0 }) {
			return x, err
		}
		for id, cuts := range all {
			paths[id].points = withVertices(paths[id].points, cuts)
		}
	}
	return nil, errNotNoded
}

// noder finds where a path needs more vertices.
type noder struct {
	search
	cuts []cut
}

func (n *noder) find(x *Index, id int32, same *twins) []cut {
	if n.visit == nil {
		n.visit = n.meet
	}
	n.Index, n.skip, n.cuts = x, noPath, n.cuts[:0]
	n.along(x.paths[id].points)
	if len(n.cuts) > 1 {
		sortCuts(n.cuts)
		n.cuts = slices.Compact(n.cuts)
		same.note(n.cuts, roundingIn(geom.BoundsOf(x.paths[id].points)))
	}
	return n.cuts
}

func (n *noder) meet(own, other *edge) {
	if other.A == other.B || own.Segment == other.Segment {
		return
	}
	switch own.Meet(other.Segment) {
	case geom.Apart:
	case geom.Cross:
		n.add(own, crossing(own.Segment, other.Segment))
	case geom.Touch:
		n.add(own, spot{own.TouchPoint(other.Segment), true})
	case geom.Overlap:
		shared := own.SharedStretch(other.Segment)
		n.add(own, spot{shared.A, true})
		n.add(own, spot{shared.B, true})
	}
}

func (n *noder) add(own *edge, at spot) {
	if at.Point != own.A && at.Point != own.B {
		n.cuts = append(n.cuts, cut{geom.Position{Vertex: own.vertex, Share: own.Offset(at.Point) / own.Offset(own.B), At: at.Point}, at.exact})
	}
}

// withVertices is a path with a vertex at each of some cuts, which are in order.
func withVertices(points []geom.Point, cuts []cut) []geom.Point {
	if len(cuts) == 0 {
		return points
	}
	out, next := make([]geom.Point, 0, len(points)+len(cuts)), int32(0)
	for _, c := range cuts {
		out, next = append(append(out, points[next:c.Vertex+1]...), c.At), c.Vertex+1
	}
	return slices.Compact(append(out, points[next:]...))
}
