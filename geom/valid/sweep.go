package valid

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// maxCrossed bounds the cost of keeping the crossed chains in a plain slice.
// A shape that one upright line crosses more often is left to GEOS.
const maxCrossed = 1 << 14

// sweep proves that rings never meet, and that they nest as polygons must.
//
// Rings are split into chains that only advance in the order of
// [geom.Point.Before]. A line sweeps over them in that order, and stops only
// where two chains start or end. The first meeting, if there is one, is between
// chains that are then neighbours on the line; so it is enough to walk each pair
// once, when they cease to be neighbours. That takes O(n + k log k) for n
// vertices in k chains.
type sweep struct {
	points  []geom.Point // of all chains, each in ascending order
	chains  []chain
	corners []corner
	spare   []corner // for sorting
	crossed []int32  // the chains on the line, from the bottom up
}

// chain's cursors are places in points: the far end of a segment.
type chain struct {
	at      int32 // the segment that the line last crossed
	asFloor int32 // how far it is known to be clear of the chain above
	asRoof  int32 // and of the chain below
	polygon int32
}

// corner is where two chains start, or end.
type corner struct {
	at   geom.Point
	a, b int32
	kind cornerKind
}

type cornerKind uint8

const (
	chainsEnd cornerKind = iota
	chainsStart
	shellStarts
	holeStarts
)

func (s *sweep) reset() {
	s.points, s.chains, s.corners, s.crossed = s.points[:0], s.chains[:0], s.corners[:0], s.crossed[:0]
}

// addRing splits a closed ring into chains. It fails if all its vertices are one.
func (s *sweep) addRing(ring []geom.Point, polygon int, isHole bool) bool {
	least := 0
	for i, p := range ring {
		if p.Before(ring[least]) {
			least = i
		}
	}
	first, from := int32(len(s.chains)), len(s.points)
	last, rising := ring[least], true
	s.points = append(slices.Grow(s.points, 2*len(ring)), last) // a corner is there twice
	for _, half := range [...][]geom.Point{ring[least+1:], ring[1 : least+1]} {
		for _, p := range half {
			if p == last {
				continue
			}
			if last.Before(p) != rising {
				ended, kind := s.endChain(from, rising, polygon), chainsStart
				if rising {
					kind = chainsEnd
				}
				s.corners = append(s.corners, corner{last, ended, ended + 1, kind})
				from, rising, s.points = len(s.points), !rising, append(s.points, last)
			}
			s.points, last = append(s.points, p), p
		}
	}
	kind := shellStarts
	if isHole {
		kind = holeStarts
	}
	s.corners = append(s.corners, corner{last, first, s.endChain(from, rising, polygon), kind})
	return !rising
}

func (s *sweep) endChain(from int, rising bool, polygon int) int32 {
	if !rising {
		slices.Reverse(s.points[from:])
	}
	second := int32(from + 1)
	s.chains = append(s.chains, chain{second, second, second, int32(polygon)})
	return int32(len(s.chains) - 1)
}

func (s *sweep) run() bool {
	s.spare = slices.Grow(s.spare, len(s.corners)/2)
	sortCorners(s.corners, s.spare)
	for i := range s.corners {
		c := &s.corners[i]
		if i > 0 && c.at == s.corners[i-1].at {
			return false
		}
		if c.kind == chainsEnd && !s.end(c) || c.kind != chainsEnd && !s.start(c) {
			return false
		}
	}
	return true
}

// sortCorners is a merge sort, which the inlined comparison makes quicker
// than the library's. Spare has room for half of the corners.
func sortCorners(corners, spare []corner) {
	const few = 16
	if len(corners) <= few {
		for i, c := range corners {
			for ; i > 0 && c.at.Before(corners[i-1].at); i-- {
				corners[i] = corners[i-1]
			}
			corners[i] = c
		}
		return
	}
	half := len(corners) / 2
	sortCorners(corners[:half], spare)
	sortCorners(corners[half:], spare)
	first, second := spare[:half], corners[half:]
	copy(first, corners)
	for i := 0; len(first) > 0; i++ {
		if len(second) > 0 && second[0].at.Before(first[0].at) {
			corners[i], second = second[0], second[1:]
		} else {
			corners[i], first = first[0], first[1:]
		}
	}
}

// side is 1 if p is above the crossed chain at a place, -1 if below and 0 if on it.
func (s *sweep) side(place int, p geom.Point) int {
	at := s.advance(&s.chains[s.crossed[place]], p)
	switch a, b := s.points[at-1], s.points[at]; {
	case p.Y > a.Y && p.Y > b.Y:
		return 1
	case p.Y < a.Y && p.Y < b.Y:
		return -1
	default:
		return geom.Orient(a, b, p)
	}
}

// advance finds the segment of c that the line crosses at p.
func (s *sweep) advance(c *chain, p geom.Point) int32 {
	at := max(c.at, c.asFloor, c.asRoof)
	for s.points[at].Before(p) {
		at++
	}
	c.at = at
	return at
}

// place finds the lowest crossed chain that p is not above, and says if p is on it.
func (s *sweep) place(p geom.Point) (place int, on bool) {
	for end := len(s.crossed); place < end; {
		middle := (place + end) / 2
		if side := s.side(middle, p); side > 0 {
			place = middle + 1
		} else {
			end, on = middle, side == 0
		}
	}
	return place, on
}

func (s *sweep) start(c *corner) bool {
	place, on := s.place(c.at)
	if on || len(s.crossed) >= maxCrossed || !s.isClearBelow(place, c.at) {
		return false
	}
	// Going up the line, each chain leads into or out of its polygon.
	inside := place%2 == 1
	switch {
	case c.kind == shellStarts && inside:
		return false
	case c.kind == holeStarts && (!inside || s.chains[s.crossed[place-1]].polygon != s.chains[c.a].polygon):
		return false
	}
	lower, upper := c.a, c.b
	turn := geom.Orient(c.at, s.points[s.chains[lower].at], s.points[s.chains[upper].at])
	if turn < 0 {
		lower, upper = upper, lower
	}
	s.crossed = append(s.crossed, 0, 0)
	copy(s.crossed[place+2:], s.crossed[place:])
	s.crossed[place], s.crossed[place+1] = lower, upper
	return turn != 0
}

// placeOfPair finds the lower of the chains that end at c, if all is well.
func (s *sweep) placeOfPair(c *corner) int {
	const few = 64 // up to here, looking for the id is quicker than for the position
	if len(s.crossed) <= few {
		return slices.IndexFunc(s.crossed, func(id int32) bool { return id == c.a || id == c.b })
	}
	place, _ := s.place(c.at)
	return place
}

func (s *sweep) end(c *corner) bool {
	place := s.placeOfPair(c)
	if place < 0 || place+1 >= len(s.crossed) {
		return false
	}
	if pair := s.crossed[place:]; min(pair[0], pair[1]) != c.a || max(pair[0], pair[1]) != c.b {
		return false
	}
	if place > 0 && s.side(place-1, c.at) <= 0 || place+2 < len(s.crossed) && s.side(place+2, c.at) >= 0 {
		return false
	}
	if !s.isClearBelow(place, c.at) || !s.isClearBelow(place+1, c.at) || !s.isClearBelow(place+2, c.at) {
		return false
	}
	s.crossed = append(s.crossed[:place], s.crossed[place+2:]...)
	return true
}

// isClearBelow reports whether the crossed chain at a place stays strictly above
// the one below it, at all their vertices before until.
func (s *sweep) isClearBelow(place int, until geom.Point) bool {
	if place == 0 || place == len(s.crossed) {
		s.skipOutermost(place, until)
		return true
	}
	floor, roof := &s.chains[s.crossed[place-1]], &s.chains[s.crossed[place]]
	points, i, j := s.points, floor.asFloor, roof.asRoof
	for {
		low, high := points[i], points[j]
		// Most vertices are settled by comparing y alone.
		if low.Before(high) {
			if !low.Before(until) {
				break
			}
			if from := points[j-1]; (low.Y >= from.Y || low.Y >= high.Y) && geom.Orient(from, high, low) >= 0 {
				return false
			}
			i++
		} else {
			if !high.Before(until) {
				break
			}
			if from := points[i-1]; (high.Y <= from.Y || high.Y <= low.Y) && geom.Orient(from, low, high) <= 0 {
				return false
			}
			j++
		}
	}
	floor.asFloor, roof.asRoof = i, j
	return true
}

// skipOutermost moves the cursor of a side that has had no neighbour up to until.
func (s *sweep) skipOutermost(place int, until geom.Point) {
	if len(s.crossed) == 0 {
		return
	}
	if place == 0 {
		c := &s.chains[s.crossed[0]]
		c.asRoof = s.advance(c, until)
	} else {
		c := &s.chains[s.crossed[place-1]]
		c.asFloor = s.advance(c, until)
	}
}
