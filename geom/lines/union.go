package lines

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
)

// Union cuts single lines, none empty, wherever they meet each other or themselves,
// and at every vertex of a stretch that they share. Only the first line keeps such
// a stretch. It gives the pieces in order, as multilines, of which some may be empty.
func Union(w *work.Worker, lines []geom.WKB) ([]geom.WKB, error) {
	const span = 1024
	x, err := indexShapes(w, lines)
	if err != nil {
		return nil, err
	}
	cuts, same, err := cutAll(w, x, func(u *uniter, id int32, same *twins) []cut { return u.find(x, id, same) })
	if err != nil {
		return nil, err
	}
	same.apply(x, cuts)
	wanted, multis := wantedPieces(x, cuts), make([]geom.WKB, (len(lines)+span-1)/span)
	return multis, w.ForSpans(len(lines), span, func(_ *work.Worker, from, to int) error {
		var c Cutter
		out, count := geom.AppendHeader(nil, geom.TypeMultiLineString, lines[from].Layout(), 0), 0
		for id := from; id < to; id++ {
			for i, piece := range c.cut(lines[id], func(line *geom.Path) { c.addPieces(line, cuts[id]) }) {
				if wanted[id][i] {
					out, count = piece.Append(out), count+1
				}
			}
		}
		geom.SetCount(out, count)
		multis[from/span] = out
		return nil
	})
}

// uniter finds where one line meets any, itself included.
type uniter struct {
	search
	id   int32
	cuts []cut
}

func (u *uniter) find(x *Index, id int32, same *twins) []cut {
	if u.visit == nil {
		u.visit, u.visitFan = u.meet, u.meetFan
	}
	u.Index, u.skip, u.id, u.cuts = x, noPath, id, u.cuts[:0]
	u.along(x.paths[id].points)
	sortCuts(u.cuts)
	u.cuts = slices.Compact(u.cuts)
	same.note(u.cuts, roundingIn(geom.BoundsOf(x.paths[id].points)))
	return u.cuts
}

func (u *uniter) meet(own, other *edge) {
	if other.run == (run{u.id, own.vertex}) || other.A == other.B {
		return
	}
	switch own.Meet(other.Segment) {
	case geom.Apart:
	case geom.Cross:
		at := crossing(own.Segment, other.Segment)
		u.cuts = append(u.cuts, cut{own.place(at.Point), at.exact})
	case geom.Touch:
		if other.path != u.id || !u.areConsecutive(own.vertex, other.vertex) {
			u.cuts = append(u.cuts, cut{own.place(own.TouchPoint(other.Segment)), true})
		}
	case geom.Overlap:
		shared := own.SharedStretch(other.Segment)
		u.cuts = append(u.cuts, cut{own.place(shared.A), true}, cut{own.place(shared.B), true})
	}
}

// meetFan stops at the first cut, since all are the same.
func (u *uniter) meetFan(own *edge, _ geom.Point, others []edge) {
	for i, before := 0, len(u.cuts); i < len(others) && len(u.cuts) == before; i++ {
		u.meet(own, &others[i])
	}
}

// areConsecutive reports whether nothing of any length lies between two segments of the line.
func (u *uniter) areConsecutive(a, b int32) bool {
	between := u.paths[u.id].points[min(a, b)+1 : max(a, b)+1]
	return !slices.ContainsFunc(between, func(p geom.Point) bool { return p != between[0] })
}

// wantedPieces tells, for each piece of each line, whether it has length and repeats
// no earlier one. A shared stretch is cut at every vertex, so only straight pieces can repeat.
func wantedPieces(x *Index, cuts [][]cut) [][]bool {
	var c Cutter
	var all []bool
	wanted, seen := make([][]bool, len(cuts)), map[geom.Segment]struct{}{}
	for id := range cuts {
		c.pieces = c.pieces[:0]
		c.addPieces(&geom.Path{XY: x.paths[id].points}, cuts[id])
		for i := range c.pieces {
			ends, isStraight := c.pieces[i].straight()
			before := len(seen)
			if isStraight && ends.A != ends.B {
				seen[ends.Sorted()] = struct{}{}
			}
			all = append(all, !isStraight || len(seen) > before)
		}
		wanted[id] = all[len(all)-len(c.pieces):]
	}
	return wanted
}

// straight gives the ends of p, and reports whether it has no other vertex.
func (p *Piece) straight() (geom.Segment, bool) {
	ends := geom.Segment{A: p.from.At, B: p.to.At}
	between := p.path.XY[p.from.Vertex+1 : p.to.Vertex+1]
	return ends, !slices.ContainsFunc(between, func(v geom.Point) bool { return v != ends.A && v != ends.B })
}
