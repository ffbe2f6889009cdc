package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

const (
	// mostAhead bounds the bytes of the pages that are decoded before their turn, but for the last of each leaf.
	mostAhead = 128 << 20
	// A wide table gets larger batches, or the cost for each column would outweigh that of its few rows.
	columnsPerBatch, mostWidening = 32, 3
)

// scanner plans chunks from page headers, and leaves the pages to the workers.
type scanner struct {
	*source
	selection format.Selection
	threads   int
	decoders  work.Local[decoder]
	inOrder   decoder

	groups  []*pq.RowGroup // not begun
	left    int            // rows in the present group
	cursors []*cursor      // a selected leaf each
}

// chunk is the plan for a batch.
type chunk struct {
	rows   int
	pieces [][]piece // by cursor
	// lists are later pages to decode first, since chunks cannot be planned until they are.
	// Spare ones are for a worker that would otherwise wait for a large page.
	lists, spare []*page
}

func (s *source) Scan(w *work.Worker, selection format.Selection) (format.Scanner, error) {
	sc, groups := &scanner{source: s, selection: selection, threads: w.Threads()}, s.footer.RowGroups
	if span := selection.Pieces; span != nil {
		groups = groups[span.From:span.To]
	}
	for i := range groups {
		if box := selection.Box; groups[i].NumRows > 0 && (box == nil || s.geometry == nil || s.mayReach(&groups[i], *box)) {
			sc.groups = append(sc.groups, &groups[i])
		}
	}
	for i, f := range s.fields {
		if selection.Columns[i] {
			for _, leaf := range f.leaves() {
				sc.cursors = append(sc.cursors, &cursor{pager: pager{source: s, leaf: leaf, groups: sc.groups}})
			}
		}
	}
	return sc, nil
}

func (s *scanner) Close() error { return nil }

func (s *scanner) Next() (format.Chunk, error) {
	if s.left == 0 {
		if len(s.groups) == 0 {
			return nil, nil
		}
		s.left, s.groups = int(s.groups[0].NumRows), s.groups[1:]
		for _, c := range s.cursors {
			c.page, c.at = &page{}, 0
		}
	}
	c, err := s.plan()
	if err != nil {
		return nil, err
	}
	return func(w *work.Worker) (*table.Batch, error) { return s.decode(w, c) }, nil
}

func (s *scanner) plan() (*chunk, error) {
	rowSize := 1
	var largest *cursor
	for _, c := range s.cursors {
		if err := c.advance(); err != nil {
			return nil, inColumn(c.leaf, err)
		}
		rowSize += c.page.rowSize()
		if largest == nil || c.page.rowSize() > largest.page.rowSize() {
			largest = c
		}
	}
	c := &chunk{rows: s.size(rowSize, largest), pieces: make([][]piece, len(s.cursors))}
	s.left -= c.rows
	for i, cursor := range s.cursors {
		var err error
		if c.pieces[i], err = cursor.take(&s.inOrder, c.rows); err == nil && s.left == 0 {
			err = cursor.checkEnd()
		}
		if err != nil {
			return nil, inColumn(cursor.leaf, err)
		}
		switch {
		case s.threads == 1:
		case cursor.leaf.rep > 0:
			perChunk := c.rows * cursor.page.perRow * cursor.page.entrySize()
			c.lists = append(c.lists, cursor.lookAhead(s.threads, 2*s.threads*perChunk, max(1, mostAhead/len(s.cursors)))...)
		case cursor == largest:
			c.spare = slices.Concat(cursor.lookAhead(s.threads-1, 0, mostAhead), c.spare)
		case len(s.cursors) <= columnsPerBatch:
			c.spare = append(c.spare, cursor.lookAhead(1, 0, mostAhead)...)
		}
	}
	return c, nil
}

// size is a number of rows near the limits. It divides the largest column's page
// evenly, so that the chunk's share is a slice of one page and not a copy of two.
func (s *scanner) size(rowSize int, largest *cursor) int {
	limits := s.selection.Limits
	limits.Bytes *= min(mostWidening, 1+len(s.cursors)/columnsPerBatch)
	most, span := max(1, min(limits.Rows, limits.Bytes/rowSize)), s.left
	if largest != nil && largest.leaf.rep == 0 {
		if rest := largest.page.entries - largest.at; rest >= most/4 && rest > 0 {
			span = min(span, rest)
		}
	}
	return (span-1)/((span-1)/most+1) + 1
}

func (s *scanner) decode(w *work.Worker, c *chunk) (*table.Batch, error) {
	if err := c.load(w, s.decoders.Get(w)); err != nil {
		return nil, err
	}
	b := &table.Batch{Len: c.rows, Columns: make([]*table.Column, len(s.fields))}
	a := assembler{pieces: c.pieces}
	for i, f := range s.fields {
		if !s.selection.Columns[i] {
			continue
		}
		column, _, err := a.column(f, c.rows)
		if err != nil {
			return nil, err
		}
		if f.shape != 0 {
			column = toWKB(column, f.shape)
		}
		typed := *column
		typed.Type = s.info.Schema.Fields[i].Type
		b.Columns[i] = &typed
	}
	return b, nil
}

// load decodes the chunk's pages that nobody has begun, and then spare ones for
// as long as it would otherwise wait for the rest.
func (c *chunk) load(w *work.Worker, d *decoder) error {
	for _, p := range c.lists {
		p.begin(d)
	}
	pieces, spare := slices.Concat(c.pieces...), c.spare
	for _, p := range pieces {
		p.page.begin(d)
	}
	for _, p := range pieces {
		for ; len(spare) > 0 && !p.page.isDone(); spare = spare[1:] {
			spare[0].begin(d)
		}
		if !p.page.isDone() {
			w.Idle(func() { <-p.page.done })
		}
		if p.page.err != nil {
			return inColumn(p.page.leaf, p.page.err)
		}
	}
	return nil
}
