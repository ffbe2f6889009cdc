package table

import (
	"math/bits"

	"github.com/gander-geo/gander/geom/work"
)

const (
	shortRun  = 24      // quicker sorted by insertion
	shortPile = 8       // the same, when the entries have been dealt out already
	longRun   = 1 << 17 // worth sharing out
)

// byRadix orders entries by their words, and then breaks their ties.
func (s *sorter) byRadix(w *work.Worker, from, to, key, depth int) error {
	run := s.entries[from:to]
	if len(run) <= shortRun {
		insertionSort(run)
		return s.breakTies(w, from, to, key, depth)
	}
	if len(run) < longRun {
		sortWords(run, s.spare[from:to])
		return s.breakTies(w, from, to, key, depth)
	}
	by, differ := digitsOf(run, longDigitBits)
	if !differ {
		return s.breakTies(w, from, to, key, depth)
	}
	ends, err := s.dealLong(w, from, to, by)
	if err != nil {
		return err
	}
	return w.ForEach(len(ends), func(w *work.Worker, i int) error {
		start := from
		if i > 0 {
			start = int(ends[i-1])
		}
		return s.byRadix(w, start, int(ends[i]), key, depth)
	})
}

const (
	mostDigitBits = 12
	longDigitBits = 8
)

func sortWords(run, spare []sortEntry) {
	var counts [1 << mostDigitBits]int32
	sortRoughly(run, spare, counts[:])
	insertionSort(run)
}

// sortRoughly deals entries out by the highest bits in which their words differ,
// into about as many piles as there are entries, until only short piles are out of order.
func sortRoughly(run, spare []sortEntry, room []int32) {
	width := min(bits.Len(uint(len(run))), mostDigitBits)
	by, differ := digitsOf(run, width)
	if !differ {
		return
	}
	piles := room[:1<<width]
	clear(piles)
	by.count(run, piles)
	place, largest := int32(0), int32(0)
	for digit, count := range piles {
		piles[digit], place, largest = place, place+count, max(largest, count)
	}
	by.deal(run, piles, spare)
	copy(run, spare)
	if largest <= shortPile || by.shift == 0 {
		return
	}
	for from := 0; from+shortPile < len(run); from++ {
		if digit, to := by.of(run[from]), from+shortPile; by.of(run[to]) == digit {
			for to < len(run) && by.of(run[to]) == digit {
				to++
			}
			sortRoughly(run[from:to], spare, room)
			from = to - 1
		}
	}
}

// A pileSet has, for each digit, first a span's count and then its next place.
type pileSet [1 << longDigitBits]int32

// dealLong deals entries out on many workers, and tells where each digit's end.
func (s *sorter) dealLong(w *work.Worker, from, to int, by digits) (*pileSet, error) {
	spans := make([]pileSet, (to-from+sortSpan-1)/sortSpan)
	err := s.inSpans(w, from, to, func(at int, span []sortEntry) { by.count(span, spans[(at-from)/sortSpan][:]) })
	if err != nil {
		return nil, err
	}
	place := int32(from)
	for digit := range spans[0] {
		for i := range spans {
			spans[i][digit], place = place, place+spans[i][digit]
		}
	}
	err = s.inSpans(w, from, to, func(at int, span []sortEntry) { by.deal(span, spans[(at-from)/sortSpan][:], s.spare) })
	if err != nil {
		return nil, err
	}
	return &spans[len(spans)-1], s.inSpans(w, from, to, func(at int, span []sortEntry) { copy(span, s.spare[at:]) })
}

// digits picks the bits of a word that a pass deals by.
type digits struct {
	least uint64
	shift uint
}

func digitsOf(run []sortEntry, width int) (_ digits, differ bool) {
	least, most := run[0].word, run[0].word
	for _, e := range run {
		least, most = min(least, e.word), max(most, e.word)
	}
	return digits{least, uint(max(bits.Len64(most-least)-width, 0))}, least < most
}

func (d digits) of(e sortEntry) uint64 { return (e.word - d.least) >> (d.shift & 63) }

func (d digits) count(span []sortEntry, counts []int32) {
	for _, e := range span {
		counts[d.of(e)]++
	}
}

func (d digits) deal(span []sortEntry, next []int32, out []sortEntry) {
	for _, e := range span {
		digit := d.of(e)
		out[next[digit]] = e
		next[digit]++
	}
}

func insertionSort(run []sortEntry) {
	for i, e := range run {
		for ; i > 0 && run[i-1].word > e.word; i-- {
			run[i] = run[i-1]
		}
		run[i] = e
	}
}
