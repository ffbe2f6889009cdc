package lines

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
)

// Network is a list of geometries whose lines cut each other.
type Network struct {
	shapes []geom.WKB
	first  []int32 // for each shape, its first line in cuts
	cuts   [][]cut
}

// NewNetwork finds where each line of shapes, which it keeps, is cut by the others
// under the rules of [Cutter.Split]. However many lines meet at a point, all get
// the same coordinates for it. Polygons, points and collections cut nothing.
func NewNetwork(w *work.Worker, shapes []geom.WKB, tolerance float64) (*Network, error) {
	paths, err := pathsOf(w, shapes, isLinear)
	if err != nil {
		return nil, err
	}
	n := &Network{shapes: shapes, first: make([]int32, len(shapes))}
	for id, p := range slices.Backward(paths) {
		n.first[p.feature] = int32(id)
	}
	least := cmp.Or(tolerance, DefaultTolerance)
	x, err := indexPaths(w, paths)
	if err != nil {
		return nil, err
	}
	all, same, err := cutAll(w, x, func(s *splitter, id int32, same *twins) []cut {
		candidates := s.find(paths[id].points, x, id, tolerance)
		same.note(candidates, min(twinReach(s.rounding), least))
		return s.thin(candidates, least)
	})
	same.apply(x, all)
	n.cuts = all
	return n, err
}

// Node cuts the geometry at a place in the list of n.
func (c *Cutter) Node(n *Network, feature int) []Piece {
	cuts := n.cuts[n.first[feature]:]
	return c.cut(n.shapes[feature], func(line *geom.Path) {
		c.addPieces(line, cuts[0])
		cuts = cuts[1:]
	})
}

// cutAll has find give the cuts of each path, on every core and with scratch memory
// of its own. It also gives all the twins that find has noted.
func cutAll[S any](w *work.Worker, x *Index, find func(scratch *S, id int32, same *twins) []cut) ([][]cut, twins, error) {
	var scratch work.Local[S]
	order, all := x.mapOrder(), make([][]cut, len(x.paths))
	copies := x.copies(order)
	if len(copies) > 0 {
		defer func(whole Index) { *x = whole }(*x)
		if err := x.buildTree(w, copies); err != nil {
			return nil, nil, err
		}
		order = x.mapOrder()
	}
	span := min(256, len(order)/64+1)
	noted := make([]twins, (len(order)+span-1)/span)
	err := w.ForSpans(len(order), span, func(w *work.Worker, from, to int) error {
		s := scratch.Get(w)
		var room []cut
		for _, id := range order[from:to] {
			cuts := find(s, id, &noted[from/span])
			if len(cuts) > cap(room)-len(room) {
				room = make([]cut, 0, max(len(cuts), span))
			}
			room = append(room, cuts...)
			all[id], room = slices.Clip(room), room[len(room):]
		}
		return nil
	})
	for id, original := range copies {
		all[id] = slices.Clone(all[original])
	}
	var same twins
	for _, some := range noted {
		for from, to := range some {
			same.join(from, to)
		}
	}
	return all, same, err
}
