package lines

import (
	"math"

	"github.com/gander-geo/gander/geom"
)

// crowd is the number of runs near a run above which its segments search one by one.
const crowd = 128

// search pairs the segments of a line with those of an index that are near them.
type search struct {
	*Index
	// The margin is a distance, and a number of steps between coordinates on top.
	margin, spacings float64

	skip  int32 // a path to leave out
	visit func(own, other *edge)
	// visitFan, if set, may be called instead with many segments, those of skip too. All
	// have one end at hub, an end of own, and the other beyond the margin of own's line.
	visitFan func(own *edge, hub geom.Point, others []edge)

	own    [runLength]edge
	boxes  [runLength]geom.Box // around own, with the margin
	count  int
	grown  float64  // the whole margin
	bounds geom.Box // around boxes
	other  edge
	hits   []int32
}

// along visits each segment of line that has length, with every segment that comes
// within the margin of it, and with some that do not.
func (s *search) along(line []geom.Point) {
	for first := int32(0); int(first) < len(line)-1; first += runLength {
		points := runFrom(line, first)
		s.load(points, first)
		s.hits = s.hits[:0]
		isSparse := s.tree.Visit(s.bounds, func(id int32) bool {
			s.hits = append(s.hits, id)
			return len(s.hits) <= crowd
		})
		if isSparse {
			for _, id := range s.hits {
				s.pair(id)
			}
			continue
		}
		sheaves := s.sheaves()
		for i := range len(points) - 1 {
			switch s.load(points[i:i+2], first+int32(i)); {
			case s.count == 0:
			case sheaves != nil:
				s.descend(sheaves, 0)
			default:
				s.tree.VisitWhere(s.mayMeet, s.pair)
			}
		}
	}
}

func (s *search) load(points []geom.Point, first int32) {
	bounds := geom.BoundsOf(points)
	s.grown = s.margin + s.spacings*geom.Spacing(bounds)
	s.count, s.bounds = 0, bounds.Grow(s.grown)
	for i := range len(points) - 1 {
		if segment := (geom.Segment{A: points[i], B: points[i+1]}); segment.A != segment.B {
			s.own[s.count], s.boxes[s.count] = edge{segment, run{s.skip, first + int32(i)}}, boxOf(segment).Grow(s.grown)
			s.count++
		}
	}
}

// mayMeet is false only for a box that is beyond the margin of the one segment loaded.
func (s *search) mayMeet(box geom.Box) bool { return box.Intersects(s.bounds) && s.side(box) == 0 }

// side is 1 or -1 for a box on that side of the line of the one segment loaded, and
// beyond the margin. Else it is 0.
func (s *search) side(box geom.Box) int {
	own := &s.own[0]
	dx, dy := own.B.X-own.A.X, own.B.Y-own.A.Y
	margin := s.grown + roundingIn(box.Union(s.bounds))
	aside := dx*((box.MinY+box.MaxY)/2-own.A.Y) - dy*((box.MinX+box.MaxX)/2-own.A.X)
	reach := math.Abs(dx)*((box.MaxY-box.MinY)/2+margin) + math.Abs(dy)*((box.MaxX-box.MinX)/2+margin)
	return signBeyond(aside, aside, reach)
}

// pair visits the segments loaded with those of a run.
func (s *search) pair(id int32) {
	r := s.runs[id]
	if r.path == s.skip {
		return
	}
	points := runFrom(s.paths[r.path].points, r.vertex)
	for i := range max(len(points)-1, 1) {
		segment := segmentOf(points, i)
		box := boxOf(segment)
		if !geom.BoxesMeet(&box, &s.bounds) {
			continue
		}
		for k := range s.boxes[:s.count] {
			if geom.BoxesMeet(&box, &s.boxes[k]) {
				s.other = edge{segment, run{r.path, r.vertex + int32(i)}}
				s.visit(&s.own[k], &s.other)
			}
		}
	}
}

// segmentOf has no length if there is only one point.
func segmentOf(points []geom.Point, i int) geom.Segment {
	return geom.Segment{A: points[i], B: points[min(i+1, len(points)-1)]}
}

// boxOf does without branches, which winding lines would mispredict.
func boxOf(s geom.Segment) geom.Box {
	return geom.Box{MinX: min(s.A.X, s.B.X), MinY: min(s.A.Y, s.B.Y), MaxX: max(s.A.X, s.B.X), MaxY: max(s.A.Y, s.B.Y)}
}

// roundingIn bounds how far apart two computations of one point in box can be.
func roundingIn(box geom.Box) float64 { return 32 * geom.Spacing(box) }
