package coverage

import "github.com/gander-geo/gander/geom"

// contactFinder collects where segments cross, or pass near a vertex.
type contactFinder struct {
	path      []int32
	points    []geom.Point // of path
	tolerance float64

	cuts      []cut
	crossings []crossing
	touched   bool // a vertex lies exactly on a segment
}

type crossing struct {
	at   geom.Point
	a, b int32
}

func (f *contactFinder) compare(a, b chain) {
	s, o := geom.Segment{A: f.points[a.from], B: f.points[a.to]}, geom.Segment{A: f.points[b.from], B: f.points[b.to]}
	switch {
	case !s.Box().Grow(f.tolerance).Intersects(o.Box()):
	case a.to-a.from > max(1, b.to-b.from-1):
		middle := (a.from + a.to) / 2
		f.compare(chain{a.from, middle}, b)
		f.compare(chain{middle, a.to}, b)
	case b.to-b.from > 1:
		middle := (b.from + b.to) / 2
		f.compare(a, chain{b.from, middle})
		f.compare(a, chain{middle, b.to})
	default:
		if s.A != o.A && s.A != o.B && s.B != o.A && s.B != o.B && s.Meet(o) == geom.Cross {
			f.crossings = append(f.crossings, crossing{s.Crossing(o), a.from, b.from})
		}
		f.attract(s, a.from, b.from)
		f.attract(s, a.from, b.to)
		f.attract(o, b.from, a.from)
		f.attract(o, b.from, a.to)
	}
}

// attract cuts a segment at a vertex of the path, if that is near enough.
func (f *contactFinder) attract(s geom.Segment, segment, vertex int32) {
	p := f.points[vertex]
	if p == s.A || p == s.B || !s.Box().Grow(f.tolerance).Covers(p.Box()) || !(s.DistanceToPoint(p) < f.tolerance) {
		return
	}
	// A vertex near an end may lie beyond it, and would fold the segment back.
	if on := s.Covers(p); on || min(p.Distance(s.A), p.Distance(s.B)) >= f.tolerance {
		f.cuts, f.touched = append(f.cuts, cut{segment, f.path[vertex]}), f.touched || on
	}
}
