// Package simplify removes vertices from one geometry at a time, by the
// Douglas-Peucker method, without letting its lines and rings cross or collapse.
//
// [Simplifier.Append] gives what GEOS gives. A lone line or ring of modest size
// has only itself to avoid, and is done in Go.
package simplify

import (
	"math"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

const (
	// maxVertices bounds the work of comparing each shortcut with all the path.
	maxVertices = 2048
	// maxCoordinate keeps squares of distances finite.
	maxCoordinate = 1e100
	// ringVertices is the fewest that a closed path may be left with.
	ringVertices = 4
)

// Simplifier holds memory that calls reuse. Its zero value is ready, and serves
// one goroutine at a time.
type Simplifier struct {
	flat      []byte
	shape     geom.Shape
	path      []geom.Point
	tolerance float64
	// kept are the positions in path of the result so far, and done their points.
	kept []int
	done []geom.Point
}

// Append appends g without the vertices that lie within tolerance of what is
// left, and without M. It may release c.
func (s *Simplifier) Append(c *geos.Context, dst []byte, g geom.WKB, tolerance float64) ([]byte, error) {
	if !g.IsNull() && g.Layout().HasM() {
		s.flat = geom.AppendFlat(s.flat[:0], g, geom.XYZ)
		g = s.flat
	}
	parts := s.shape.Load(g).Parts
	if s.shape.Is(geom.TypePoint) {
		return append(dst, g...), nil
	}
	if len(parts) != 1 || g.Type() == geom.TypeCollection || !isPlain(&parts[0]) {
		return c.Apply(dst, g, func(g geos.Geom) geos.Geom { return g.SimplifyPreserveTopology(tolerance) })
	}
	part, path := &parts[0], parts[0].Paths[0]
	s.path, s.tolerance = path.XY, tolerance
	s.kept, s.done = append(s.kept[:0], 0), append(s.done[:0], s.path[0])
	s.reduce(0, len(s.path)-1, 1)
	if part.Type == geom.TypePolygon {
		s.cutStart()
		dst = geom.AppendCount(geom.AppendHeader(dst, part.Type, s.shape.Layout, 1), len(s.kept))
	} else {
		dst = geom.AppendHeader(dst, part.Type, s.shape.Layout, len(s.kept))
	}
	for _, i := range s.kept {
		dst = geom.AppendOrdinates(dst, path.Vertices(i, i+1)...)
	}
	return dst, nil
}

// isPlain reports whether a part is one short, well-formed line or ring.
func isPlain(part *geom.Part) bool {
	if len(part.Paths) != 1 {
		return false
	}
	path := part.Paths[0].XY
	if closed := path[0] == path[len(path)-1]; len(path) > maxVertices || closed && len(path) < ringVertices || !closed && part.Type == geom.TypePolygon {
		return false
	}
	for _, p := range path {
		if !(math.Abs(p.X)+math.Abs(p.Y) < maxCoordinate) {
			return false
		}
	}
	return true
}

// reduce extends the result, which ends at from, up to to. Depth counts the
// splits above, each of which adds a vertex.
func (s *Simplifier) reduce(from, to, depth int) {
	if to > from+1 {
		shortcut := geom.Segment{A: s.path[from], B: s.path[to]}
		farthest, most := from, -1.0
		for i := from + 1; i < to; i++ {
			if d := distance(shortcut, s.path[i]); d > most {
				farthest, most = i, d
			}
		}
		mayCollapse := max(len(s.kept), depth+1) < ringVertices && s.path[0] == s.path[len(s.path)-1]
		if mayCollapse || most > s.tolerance || collides(shortcut, s.done) || collides(shortcut, s.path[to:]) {
			s.reduce(from, farthest, depth+1)
			s.reduce(farthest, to, depth+1)
			return
		}
	}
	s.kept, s.done = append(s.kept, to), append(s.done, s.path[to])
}

// cutStart removes the vertex where a ring starts and ends, if that may go too.
func (s *Simplifier) cutStart() {
	last := len(s.done) - 1
	if len(s.done) <= ringVertices {
		return
	}
	shortcut := geom.Segment{A: s.done[last-1], B: s.done[1]}
	if distance(shortcut, s.done[0]) <= s.tolerance && (geom.Orient(shortcut.A, shortcut.B, s.done[0]) == 0 || !collides(shortcut, s.done)) {
		s.kept[0], s.kept = s.kept[last-1], s.kept[:last]
	}
}

// collides reports whether a shortcut meets a path other than end to end.
func collides(shortcut geom.Segment, path []geom.Point) bool {
	box := shortcut.Box()
	for i := 1; i < len(path); i++ {
		a, b := path[i-1], path[i]
		if a.X < box.MinX && b.X < box.MinX || a.X > box.MaxX && b.X > box.MaxX || a.Y < box.MinY && b.Y < box.MinY || a.Y > box.MaxY && b.Y > box.MaxY {
			continue
		}
		other := geom.Segment{A: a, B: b}
		meeting := shortcut.Meet(other)
		endToEnd := meeting == geom.Touch && (a == shortcut.A || a == shortcut.B || b == shortcut.A || b == shortcut.B)
		if meeting != geom.Apart && (!endToEnd || other == shortcut) {
			return true
		}
	}
	return false
}

// distance is that from s to p, rounded as in GEOS so that ties fall the same way.
func distance(s geom.Segment, p geom.Point) float64 {
	dx, dy := s.B.X-s.A.X, s.B.Y-s.A.Y
	squared := float64(dx*dx) + float64(dy*dy)
	switch along := (float64((p.X-s.A.X)*dx) + float64((p.Y-s.A.Y)*dy)) / squared; {
	case !(along > 0):
		return p.Distance(s.A)
	case along >= 1:
		return p.Distance(s.B)
	}
	return math.Abs((float64((s.A.Y-p.Y)*dx)-float64((s.A.X-p.X)*dy))/squared) * math.Sqrt(squared)
}
