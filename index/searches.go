package index

import (
	"math"
	"slices"
)

// Searches finds many boxes in a tree together. One search mostly waits, for
// memory and after wrong guesses of its way. Many can go down a level at a time
// in a loop that has nothing to guess, and wait together.
//
// The zero value is ready. It serves one goroutine, and keeps its memory.
type Searches struct {
	entered   [1 << entranceLevelBits][]lead // by level
	now, next []lead                         // those of one box are together
	starts    []entrance
	places    []Place
	results   []result
	fetched   uint64 // keeps the compiler from dropping loads
	nearSearches
}

// lead is a node that a box may meet.
type lead struct{ node, box int32 }

// result is the part of the places that a box has.
type result struct {
	from, to int32
	givenUp  bool
}

// Run searches for each of the boxes, of which about a hundred is best. To bound
// its memory, it may give up on those that meet more than most items.
func (s *Searches) Run(t *Tree, boxes []Box, most int) {
	s.now, s.places, s.results = s.now[:0], s.places[:0], append(s.results[:0], make([]result, len(boxes))...)
	if t.Len() == 0 {
		return
	}
	s.enter(t, boxes)
	for level := len(t.levels) - 1; level > 0; level-- {
		s.now = append(s.now, s.entered[level]...)
		s.fetchSieves(t.sieves[level])
		s.now, s.next = descend(s.next, s.now, t.sieves[level], boxes), s.now
		if len(s.now) > most*len(boxes)/4 {
			s.giveUpOver(most)
		}
	}
	s.fetchItems(t)
	places, count := slices.Grow(s.places, len(s.now))[:len(s.now)], int32(0)
	for _, l := range s.now {
		own, meets := &s.results[l.box], int32(t.levels[0][l.node].meets(&boxes[l.box]))
		places[count], count = Place(l.node), count+meets
		own.from, own.to = count-(own.to-own.from+meets), count
	}
	s.places = places[:count]
}

// fetchSieves reads what the leads will need, in a loop so short that many loads are under way at once.
func (s *Searches) fetchSieves(sieves []sieve) {
	const cached = 512
	if len(sieves) > cached {
		var sum uint64
		for _, l := range s.now {
			sum += sieves[l.node].minX
		}
		s.fetched = sum
	}
}

func (s *Searches) fetchItems(t *Tree) {
	var sum uint64
	for _, l := range s.now {
		sum += math.Float64bits(t.levels[0][l.node].MinX) + uint64(t.ids[l.node])
	}
	s.fetched = sum
}

func (s *Searches) enter(t *Tree, boxes []Box) {
	for level := range t.levels {
		s.entered[level] = s.entered[level][:0]
	}
	s.starts = append(s.starts[:0], make([]entrance, len(boxes))...)
	starts := s.starts
	if grid := t.entrancesFor(boxes); grid != nil {
		grid.find(starts, boxes)
	} else {
		for i := range starts {
			starts[i] = t.top()
		}
	}
	for i, at := range starts {
		if at != 0 && !boxes[i].IsEmpty() {
			s.entered[at.level()] = append(s.entered[at.level()], lead{at.node(), int32(i)})
		}
	}
}

// descend lists, in the memory of dst, the children that the leads may meet.
func descend(dst, leads []lead, sieves []sieve, boxes []Box) []lead {
	dst = slices.Grow(dst[:0], fanout*len(leads))[:fanout*len(leads)]
	count := 0
	for _, l := range leads {
		set, node := sieves[l.node].pass(&boxes[l.box]), int(l.node)
		// Most sets have no more than two, which are written whether there or not.
		for {
			second := set.rest()
			*(*[2]lead)(dst[count:]) = [2]lead{{int32(set.first(node)), l.box}, {int32(second.first(node)), l.box}}
			count += bit(set != 0) + bit(second != 0)
			if set = second.rest(); set == 0 {
				break
			}
		}
	}
	return dst[:count]
}

func (s *Searches) giveUpOver(most int) {
	for from := 0; from+most < len(s.now); from += 1 + most/4 {
		if box := s.now[from].box; s.now[from+most].box == box {
			s.results[box].givenUp = true
		}
	}
	count := 0
	for _, l := range s.now {
		s.now[count] = l
		count += bit(!s.results[l.box].givenUp)
	}
	s.now = s.now[:count]
}

// Found gives the items that meet one of the boxes, in the tree's own order,
// unless its search was given up.
func (s *Searches) Found(box int) (places []Place, ok bool) {
	own := s.results[box]
	return s.places[own.from:own.to], !own.givenUp
}

// All is every place that was found, for all the boxes.
func (s *Searches) All() []Place { return s.places }
