package table

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/gander-geo/gander/geom/work"
)

// SortKey is a column to order rows by. NULLs come last unless NullsFirst,
// whichever the direction.
type SortKey struct {
	Column                 *Column
	Descending, NullsFirst bool
}

// Sort lists the rows 0 to count-1 in the order of the keys, whose values
// compare as for [Compare]. Rows that tie keep their order.
func Sort(w *work.Worker, count int, keys []SortKey) ([]int32, error) {
	var s sorter
	for _, key := range keys {
		s.keys = append(s.keys, newSortColumn(key))
	}
	// Ties keep their order, so a last key that is in order already decides nothing.
	for len(s.keys) > 0 && s.keys[len(s.keys)-1].inOrder(count) {
		s.keys = s.keys[:len(s.keys)-1]
	}
	if len(s.keys) == 0 {
		return Sequence(count), nil
	}
	room := sortRooms.Get().(*[]sortEntry)
	if len(*room) < 2*count {
		*room = make([]sortEntry, 2*count+min(count, sortSpan))
	}
	if count <= mostPooled {
		defer sortRooms.Put(room)
	}
	s.entries, s.spare = (*room)[:count], (*room)[count:2*count]
	err := s.inSpans(w, 0, count, func(from int, span []sortEntry) {
		for i := range span {
			span[i].row = int32(from + i)
		}
	})
	if err == nil {
		err = s.byKey(w, 0, count, 0)
	}
	if err != nil {
		return nil, err
	}
	rows := make([]int32, count)
	return rows, s.inSpans(w, 0, count, func(from int, span []sortEntry) {
		for i, e := range span {
			rows[from+i] = e.row
		}
	})
}

// sortRooms keeps the memory of small sorts, which is then still in the cache for the next.
var sortRooms = sync.Pool{New: func() any { return new([]sortEntry) }}

const mostPooled = 1 << 18 // rows

// Sorted is the rows of b in the order of keys for them.
func (b *Batch) Sorted(w *work.Worker, keys []SortKey) (*Batch, error) {
	order, err := Sort(w, b.Len, keys)
	if err != nil {
		return nil, err
	}
	return b.Take(order), nil
}

// inSpans shares out the entries from up to to, sortSpan at a time.
func (s *sorter) inSpans(w *work.Worker, from, to int, visit func(from int, span []sortEntry)) error {
	return w.ForSpans(to-from, sortSpan, func(_ *work.Worker, start, end int) error {
		visit(from+start, s.entries[from+start:from+end])
		return nil
	})
}

// A sorter orders by radix, one word of a key at a time, and goes on to the next
// word or key only within runs that tie. Every pass is stable.
type sorter struct {
	keys           []sortColumn
	entries, spare []sortEntry
}

type sortEntry struct {
	word uint64
	row  int32
}

type sortColumn struct {
	SortKey
	// word is part of a value, such that values order as their words do in turn.
	// It is nil for kinds that can only be compared.
	word    func(row, depth int) uint64
	compare Comparer
}

const (
	textWordBytes = 7       // the eighth byte of a word of text says how many are in use
	deepestWord   = 16      // texts that agree for longer than this are compared
	sortSpan      = 1 << 14 // entries that a worker takes at a time
)

func newSortColumn(key SortKey) sortColumn {
	c := key.Column
	column := sortColumn{SortKey: key, compare: compareValues(c, c)}
	switch c.Type.Kind {
	case Int8:
		column.word = signedWords[int8](c)
	case Int16:
		column.word = signedWords[int16](c)
	case Int32, Date:
		column.word = signedWords[int32](c)
	case Int64, Time, Timestamp, TimestampTZ, TimestampNanos:
		column.word = signedWords[int64](c)
	case Bool, Uint8:
		column.word = signedWords[uint8](c)
	case Uint16:
		column.word = signedWords[uint16](c)
	case Uint32:
		column.word = signedWords[uint32](c)
	case Float32:
		column.word = floatWords[float32](c)
	case Float64:
		column.word = floatWords[float64](c)
	case Int128, Decimal:
		column.word = wideWords(c)
	case Text, JSON, Blob, Geometry:
		column.word = func(row, depth int) uint64 {
			from := c.Offsets[row] + depth*textWordBytes
			return textWord(c.Data[from:], c.Offsets[row+1]-from)
		}
	}
	return column
}

const signBit = 1 << 63

func signedWords[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](c *Column) func(int, int) uint64 {
	values := Values[T](c)
	return func(row, _ int) uint64 { return uint64(int64(values[row])) ^ signBit }
}

func floatWords[T float32 | float64](c *Column) func(int, int) uint64 {
	values := Values[T](c)
	return func(row, _ int) uint64 {
		switch value := float64(values[row]); {
		case value < 0:
			return ^math.Float64bits(value)
		case value >= 0:
			return math.Float64bits(value) | signBit
		}
		return math.MaxUint64
	}
}

func wideWords(c *Column) func(int, int) uint64 {
	values := Values[Wide](c)
	return func(row, depth int) uint64 {
		if depth == 0 {
			return uint64(values[row].HighBits()) ^ signBit
		}
		return values[row].LowBits()
	}
}

// textWord is the next word of a text, of which some bytes are left at the start of data.
func textWord(data []byte, left int) uint64 {
	if len(data) < 8 {
		var padded [8]byte
		data = padded[:copy(padded[:], data)][:8]
	}
	used := min(left, textWordBytes)
	return binary.BigEndian.Uint64(data)&^(math.MaxUint64>>(8*used&63)) | uint64(min(left, textWordBytes+1))
}

// continues reports whether values that share a word have another after it.
func (c *sortColumn) continues(word uint64, depth int) bool {
	if kind := c.Column.Type.Kind; !kind.IsBytes() {
		return depth == 0 && (kind == Int128 || kind == Decimal)
	}
	return uint8(word^c.flip()) > textWordBytes
}

func (c *sortColumn) flip() uint64 {
	if c.Descending {
		return math.MaxUint64
	}
	return 0
}

// inOrder reports whether the first count rows have no NULL and need no sorting.
func (c *sortColumn) inOrder(count int) bool {
	if c.Column.Nulls != nil {
		return false
	}
	for row := 1; row < count; row++ {
		if order := c.compare(row-1, row); order != 0 && order > 0 != c.Descending {
			return false
		}
	}
	return true
}

// byKey orders the entries from up to to, which tie on all keys before key.
func (s *sorter) byKey(w *work.Worker, from, to, key int) error {
	if to-from < 2 || key == len(s.keys) {
		return nil
	}
	c := &s.keys[key]
	if c.Column.Nulls == nil {
		return s.byWord(w, from, to, key, 0)
	}
	middle, later := from, s.spare[from:from]
	for _, e := range s.entries[from:to] {
		if c.Column.IsNull(int(e.row)) == c.NullsFirst {
			s.entries[middle] = e
			middle++
		} else {
			later = append(later, e)
		}
	}
	copy(s.entries[middle:], later)
	nullsFrom, nullsTo := middle, to
	if to = middle; c.NullsFirst {
		nullsFrom, nullsTo, from, to = from, middle, middle, nullsTo
	}
	if err := s.byKey(w, nullsFrom, nullsTo, key+1); err != nil {
		return err
	}
	return s.byWord(w, from, to, key, 0)
}

// byWord orders entries whose values are not NULL and tie before the word at depth.
func (s *sorter) byWord(w *work.Worker, from, to, key, depth int) error {
	c, run := &s.keys[key], s.entries[from:to]
	if c.word == nil || depth == deepestWord {
		return s.byComparing(w, from, to, key)
	}
	if len(run) <= sortSpan {
		c.fill(run, depth)
	} else if err := s.inSpans(w, from, to, func(_ int, span []sortEntry) { c.fill(span, depth) }); err != nil {
		return err
	}
	return s.byRadix(w, from, to, key, depth)
}

func (c *sortColumn) fill(run []sortEntry, depth int) {
	flip := c.flip()
	for i := range run {
		run[i].word = c.word(int(run[i].row), depth) ^ flip
	}
}

func (s *sorter) byComparing(w *work.Worker, from, to, key int) error {
	c := &s.keys[key]
	order := func(a, b sortEntry) int {
		if c.Descending {
			a, b = b, a
		}
		return c.compare(int(a.row), int(b.row))
	}
	slices.SortStableFunc(s.entries[from:to], order)
	for end := from; from < to; from = end {
		for end == from || end < to && order(s.entries[from], s.entries[end]) == 0 {
			end++
		}
		if err := s.byKey(w, from, end, key+1); err != nil {
			return err
		}
	}
	return nil
}

// breakTies orders each run of equal words among entries that are in order.
func (s *sorter) breakTies(w *work.Worker, from, to, key, depth int) (err error) {
	for end := from; from < to && err == nil; from = end {
		word := s.entries[from].word
		for end < to && s.entries[end].word == word {
			end++
		}
		switch {
		case end-from == 1:
		case s.keys[key].continues(word, depth):
			err = s.byWord(w, from, end, key, depth+1)
		default:
			err = s.byKey(w, from, end, key+1)
		}
	}
	return err
}
