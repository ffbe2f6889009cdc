package index

// MostGuessed is the greatest k for [Searches.RunNear].
const MostGuessed = 16

// nearSearches is the memory that only [Searches.RunNear] needs.
type nearSearches struct {
	queue          Queue
	cells, states  []int32
	unlisted       []int
	guessed, grown []Box
	guesses        []float64
}

// RunNear finds, for each box, all the items within a reach of it, and maybe others.
// It sets the reaches: at most limit, and otherwise so that the k nearest items of a
// shape in the box are probably among those found, and few others.
func (s *Searches) RunNear(t *Tree, boxes []Box, reaches []float64, k int, limit float64, most int) {
	v := t.vicinities.Load()
	s.cells, s.states = s.cells[:0], append(s.states[:0], make([]int32, len(boxes))...)
	if v != nil && v.k == k {
		for i := range boxes {
			s.cells = append(s.cells, v.find(&boxes[i]))
		}
		for i, cell := range s.cells {
			s.states[i] = v.cells[max(cell, 0)].Load() &^ (cell >> 31)
		}
	}
	s.unlisted, s.guessed, s.grown = s.unlisted[:0], s.guessed[:0], s.grown[:0]
	for i, state := range s.states {
		if s.grown = append(s.grown, EmptyBox()); state <= vicinityDue {
			s.unlisted, s.guessed = append(s.unlisted, i), append(s.guessed, boxes[i])
		}
	}
	s.guesses = append(s.guesses[:0], make([]float64, len(s.guessed))...)
	t.guessReaches(s.guesses, s.guessed, k)
	t.vicinitiesFor(k, s.guesses)
	for j, i := range s.unlisted {
		reaches[i] = min(s.guesses[j], limit)
		s.grown[i] = boxes[i].Grow(reaches[i] * (1 + 0x1p-40))
		if len(s.cells) > 0 && s.cells[i] >= 0 {
			v.ask(t, &s.queue, s.cells[i], s.states[i])
		}
	}
	s.Run(t, s.grown, most)
	for _, state := range s.states[:len(s.cells)] {
		s.fetched += uint64(v.lists[state])
	}
	for i, state := range s.states {
		if state > vicinityDue {
			places, reach := v.listAt(state)
			s.results[i] = result{from: int32(len(s.places)), to: int32(len(s.places) + len(places))}
			s.places, reaches[i] = append(s.places, places...), min(reach, limit)
		}
	}
}
