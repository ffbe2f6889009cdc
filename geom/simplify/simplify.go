// Package simplify removes vertices from one geometry at a time, by the
// Douglas-Peucker method, without letting its lines and rings cross or collapse.
//
// [Simplifier.Append] gives what GEOS gives. Only malformed shapes, and those with
// empty members, go to GEOS.
package simplify

import (
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

const (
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
	obstacles obstacles
	strand    *strand     // the one being simplified
	parts     []geom.Part // yet to do
	strands   []strand
	tolerance float64
	// kept are the positions in it of the result so far.
	kept    []int
	pending []stretch // the next one last
	finder  farthestFinder
}

// stretch ends at a vertex, and starts where the one before it ends. Depth counts
// the splits that made it, each of which adds a vertex.
type stretch struct{ to, depth int }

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
	if slices.ContainsFunc(parts, isMalformed) || hasEmptyMember(g) {
		return c.Apply(dst, g, func(g geos.Geom) geos.Geom { return g.SimplifyPreserveTopology(tolerance) })
	}
	s.tolerance, s.parts = tolerance, parts
	s.obstacles.load(parts)
	s.strands = s.obstacles.strands
	return s.appendWhole(dst, g), nil
}

// appendWhole takes the next parts, which are those of g. A multi-geometry of one part becomes that part.
func (s *Simplifier) appendWhole(dst []byte, g geom.WKB) []byte {
	if g.Type().IsSingle() {
		part := &s.parts[0]
		s.parts = s.parts[1:]
		return s.appendPart(dst, part)
	}
	count := 0
	for range g.Members {
		count++
	}
	if count > 1 || g.Type() == geom.TypeCollection {
		dst = geom.AppendHeader(dst, g.Type(), s.shape.Layout, count)
	}
	for member := range g.Members {
		dst = s.appendWhole(dst, member)
	}
	return dst
}

func hasEmptyMember(g geom.WKB) bool {
	for member := range g.Members {
		if hasEmptyMember(member) {
			return true
		}
	}
	return g.IsNull() || !g.Type().IsSingle() && g.IsEmpty()
}

func (s *Simplifier) appendPart(dst []byte, part *geom.Part) []byte {
	if part.Type == geom.TypePoint {
		return append(dst, part.WKB...)
	}
	if part.Type == geom.TypePolygon {
		dst = geom.AppendHeader(dst, part.Type, s.shape.Layout, len(part.Paths))
	}
	for _, path := range part.Paths {
		s.strand, s.strands = &s.strands[0], s.strands[1:]
		s.reduce()
		if part.Type == geom.TypePolygon {
			s.cutStart()
			dst = geom.AppendCount(dst, len(s.kept))
		} else {
			dst = geom.AppendHeader(dst, part.Type, s.shape.Layout, len(s.kept))
		}
		for _, i := range s.kept {
			dst = geom.AppendOrdinates(dst, path.Vertices(i, i+1)...)
		}
		s.strand.marker = path.XY[s.kept[0]]
	}
	return dst
}

func isMalformed(part geom.Part) bool {
	for _, p := range part.Paths {
		path := p.XY
		if part.Type == geom.TypePolygon && (len(path) < ringVertices || path[0] != path[len(path)-1]) || part.Type == geom.TypeLineString && len(path) < 2 {
			return true
		}
		if slices.ContainsFunc(path, func(p geom.Point) bool { return !(math.Abs(p.X)+math.Abs(p.Y) < maxCoordinate) }) {
			return true
		}
	}
	return len(part.Paths) == 0
}

// reduce simplifies the strand, one stretch after another.
func (s *Simplifier) reduce() {
	path := s.strand.points
	s.finder.load(path)
	s.kept, s.pending = append(s.kept[:0], 0), append(s.pending[:0], stretch{len(path) - 1, 1})
	for from := 0; len(s.pending) > 0; {
		next := &s.pending[len(s.pending)-1]
		if to := next.to; to > from+1 {
			farthest, most := s.finder.find(from, to)
			mayCollapse := max(len(s.kept), next.depth+1) < ringVertices && path[0] == path[len(path)-1]
			if mayCollapse || most > s.tolerance || s.obstacles.block(s.strand, geom.Segment{A: path[from], B: path[to]}, from, to, path[from:to+1]) {
				next.depth++
				s.pending = append(s.pending, stretch{farthest, next.depth})
				continue
			}
			s.strand.cutShort(from, to)
		}
		from, s.kept, s.pending = next.to, append(s.kept, next.to), s.pending[:len(s.pending)-1]
	}
}

// cutStart removes the vertex where a ring starts and ends, if that may go too.
func (s *Simplifier) cutStart() {
	if len(s.kept) <= ringVertices {
		return
	}
	ring, last := s.strand, len(s.kept)-1
	before, after := s.kept[last-1], s.kept[1]
	corner := [...]geom.Point{ring.points[before], ring.points[0], ring.points[after]}
	shortcut := geom.Segment{A: corner[0], B: corner[2]}
	if distance(shortcut, corner[1]) > s.tolerance ||
		geom.Orient(shortcut.A, shortcut.B, corner[1]) != 0 && s.obstacles.block(ring, shortcut, 0, 0, corner[:]) {
		return
	}
	// In GEOS, a segment of the input that this replaces stays in the way of other strands.
	for _, from := range [...]int{before, 0} {
		if int(ring.ends[from]) > from+1 {
			ring.ends[from] = gone
		}
	}
	ring.closing, ring.isClosed = shortcut, true
	s.kept[0], s.kept = before, s.kept[:last]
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
