package valid

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// outside stands for what lies below the lowest crossed chain, and above the highest.
const outside = 0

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
	// The chains on the line are in blocks, and order lists those from the bottom up.
	blocks []block
	order  []int32
}

// chain's cursors are places in points: the far end of a segment.
type chain struct {
	at      int32 // the segment that the line last crossed
	asFloor int32 // how far it is known to be clear of the chain above
	asRoof  int32 // and of the chain below
	polygon int32

	// The rest holds while the line crosses it.
	below, above, block int32
	isEntry             bool // going up the line, it leads into its polygon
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
	s.points, s.chains, s.corners = s.points[:0], append(s.chains[:0], chain{}), s.corners[:0]
	s.blocks, s.order = slices.Grow(s.blocks[:0], 1)[:1], append(s.order[:0], 0)
	s.blocks[0].count = 0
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
	s.chains = append(s.chains, chain{at: second, asFloor: second, asRoof: second, polygon: int32(polygon)})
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

// side is 1 if p is above a crossed chain, -1 if below and 0 if on it.
func (s *sweep) side(id int32, p geom.Point) int {
	at := s.advance(&s.chains[id], p)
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

func (s *sweep) start(c *corner) bool {
	at, on := s.locate(c.at)
	below := s.below(at)
	floor := &s.chains[below]
	above := floor.above
	if on || !s.areClear(below, above, c.at) {
		return false
	}
	switch {
	case c.kind == shellStarts && floor.isEntry:
		return false
	case c.kind == holeStarts && (!floor.isEntry || floor.polygon != s.chains[c.a].polygon):
		return false
	}
	lower, upper := c.a, c.b
	turn := geom.Orient(c.at, s.points[s.chains[lower].at], s.points[s.chains[upper].at])
	if turn < 0 {
		lower, upper = upper, lower
	}
	s.chains[lower].isEntry, s.chains[upper].isEntry = !floor.isEntry, floor.isEntry
	s.link(below, lower)
	s.link(lower, upper)
	s.link(upper, above)
	s.insert(at, lower, upper)
	return turn != 0
}

func (s *sweep) link(below, above int32) { s.chains[below].above, s.chains[above].below = above, below }

func (s *sweep) end(c *corner) bool {
	lower, upper := c.a, c.b
	if s.chains[lower].above != upper {
		lower, upper = upper, lower
	}
	below, above := s.chains[lower].below, s.chains[upper].above
	if s.chains[lower].above != upper || below != outside && s.side(below, c.at) <= 0 || above != outside && s.side(above, c.at) >= 0 {
		return false
	}
	if !s.areClear(below, lower, c.at) || !s.areClear(lower, upper, c.at) || !s.areClear(upper, above, c.at) {
		return false
	}
	s.link(below, above)
	s.remove(upper)
	s.remove(lower)
	return true
}

// areClear reports whether a crossed chain stays strictly above the one below it,
// at all their vertices before until.
func (s *sweep) areClear(below, above int32, until geom.Point) bool {
	floor, roof := &s.chains[below], &s.chains[above]
	if below == outside || above == outside {
		// A side that has had no neighbour only moves its cursor.
		if below != outside {
			floor.asFloor = s.advance(floor, until)
		} else if above != outside {
			roof.asRoof = s.advance(roof, until)
		}
		return true
	}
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
