package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

const (
	// mostAhead bounds the bytes of the chunks that are planned before their turn.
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

	groups  []pq.RowGroup // not begun
	left    int           // rows in the present group
	cursors []*cursor     // a selected leaf each
	// ahead lets a worker that would wait for a large page decode a later one instead.
	ahead []*chunk
	err   error // to report after those
}

// chunk is the plan for a batch.
type chunk struct {
	rows, bytes int
	pieces      [][]piece // by cursor
	opens       *page     // the largest column's page, if no earlier chunk uses it
}

func (s *source) Scan(w *work.Worker, selection format.Selection) (format.Scanner, error) {
	sc := &scanner{source: s, selection: selection, threads: w.Threads(), groups: s.footer.RowGroups}
	if span := selection.Pieces; span != nil {
		sc.groups = sc.groups[span.From:span.To]
	}
	for i, f := range s.fields {
		if selection.Columns[i] {
			for _, leaf := range f.leaves() {
				sc.cursors = append(sc.cursors, &cursor{source: s, leaf: leaf})
			}
		}
	}
	return sc, nil
}

func (s *scanner) Close() error { return nil }

func (s *scanner) Next() (format.Chunk, error) {
	spare := s.planAhead()
	if len(s.ahead) == 0 {
		return nil, s.err
	}
	c := s.ahead[0]
	s.ahead[0], s.ahead = nil, s.ahead[1:]
	return func(w *work.Worker) (*table.Batch, error) { return s.decode(w, c, spare) }, nil
}

// planAhead plans the next chunk, and enough after it to give each other worker a page.
func (s *scanner) planAhead() (spare []*page) {
	for i, bytes := 0, 0; i == 0 || len(spare) < s.threads-1 && bytes < mostAhead && len(s.cursors) > 0; i++ {
		if i == len(s.ahead) {
			var c *chunk
			if s.err == nil {
				c, s.err = s.plan()
			}
			if c == nil {
				break
			}
			s.ahead = append(s.ahead, c)
		}
		// A plan takes memory too, however few rows it is for.
		bytes += max(s.ahead[i].bytes, smallBytes)
		if p := s.ahead[i].opens; p != nil && i > 0 {
			spare = append(spare, p)
		}
	}
	return spare
}

// plan is nil after the last row.
func (s *scanner) plan() (*chunk, error) {
	for s.left == 0 {
		if len(s.groups) == 0 {
			return nil, nil
		}
		if err := s.nextGroup(); err != nil {
			return nil, err
		}
	}
	c, err := s.size()
	if err != nil {
		return nil, err
	}
	s.left -= c.rows
	for _, cursor := range s.cursors {
		pieces, err := cursor.take(&s.inOrder, c.rows)
		if err == nil && s.left == 0 {
			err = cursor.checkEnd()
		}
		if err != nil {
			return nil, inColumn(cursor.leaf, err)
		}
		c.pieces = append(c.pieces, pieces)
	}
	return c, nil
}

func (s *scanner) nextGroup() error {
	group := &s.groups[0]
	s.groups = s.groups[1:]
	if box := s.selection.Box; group.NumRows == 0 || box != nil && s.geometry != nil && !s.mayReach(group, *box) {
		return nil
	}
	s.left = int(group.NumRows)
	for _, c := range s.cursors {
		if err := c.start(&group.Columns[c.leaf.index], s.left); err != nil {
			return inColumn(c.leaf, err)
		}
	}
	return nil
}

// size starts a chunk near the limits. It divides the largest column's page
// evenly, so that the chunk's share is a slice of one page and not a copy of two.
func (s *scanner) size() (*chunk, error) {
	rowSize := 1
	var largest *cursor
	for _, c := range s.cursors {
		if err := c.advance(); err != nil {
			return nil, inColumn(c.leaf, err)
		}
		rowSize += c.rowSize()
		if largest == nil || c.rowSize() > largest.rowSize() {
			largest = c
		}
	}
	limits := s.selection.Limits
	limits.Bytes *= min(mostWidening, 1+len(s.cursors)/columnsPerBatch)
	most, span, c := max(1, min(limits.Rows, limits.Bytes/rowSize)), s.left, &chunk{}
	if largest != nil && largest.leaf.rep == 0 {
		if rest := largest.page.entries - largest.at; rest >= most/4 && rest > 0 {
			span = min(span, rest)
		}
		if largest.at == 0 {
			c.opens = largest.page
		}
	}
	c.rows = (span-1)/((span-1)/most+1) + 1
	c.bytes = c.rows * rowSize
	return c, nil
}

func (s *scanner) decode(w *work.Worker, c *chunk, spare []*page) (*table.Batch, error) {
	if err := c.load(w, s.decoders.Get(w), spare); err != nil {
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
func (c *chunk) load(w *work.Worker, d *decoder, spare []*page) error {
	pieces := slices.Concat(c.pieces...)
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
