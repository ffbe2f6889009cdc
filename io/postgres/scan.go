package postgres

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// A binary COPY starts with a signature, no flags and no extension, and ends with a row of -1 fields.
const (
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
)

// scanner receives rows only in Next. The socket's buffer lets the server work while the workers do,
// and a goroutine of its own would be woken for every few rows.
type scanner struct {
	*source
	selected []int
	limits   table.Limits
	db       *session

	next    func() (*rawRows, bool)
	stop    func()
	yield   func(*rawRows) bool
	filling *rawRows
	started bool
	err     error // why there are no more rows

	spare    sync.Pool    // of *rawRows, for their memory
	infinite atomic.Int64 // dates and timestamps
}

// rawRows are rows as the server sends them.
type rawRows struct {
	data  []byte
	count int
	cells []cell // by column, once decode has found them
}

// Without a key, rows keep the order that they lie in only if one process reads them from the start.
const beginScan = `BEGIN READ ONLY; SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3;`

func (s *source) Scan(w *work.Worker, selection format.Selection) (format.Scanner, error) {
	db, err := s.logins.connect(w.Context(), s.request.Path)
	if err != nil {
		return nil, err
	}
	scan := &scanner{source: s, limits: selection.Limits, db: db, filling: &rawRows{}}
	for i, used := range selection.Columns {
		if used {
			scan.selected = append(scan.selected, i)
		}
	}
	scan.next, scan.stop = iter.Pull(func(yield func(*rawRows) bool) {
		scan.yield = yield
		_, err := db.conn.CopyTo(db.ctx, scan, beginScan+s.copySQL(scan.selected, selection.Box)+"; COMMIT")
		if scan.err = explain(err); err == nil {
			yield(scan.filling)
		}
	})
	return scan, nil
}

// Write takes one message of the COPY, which the protocol makes one row.
func (s *scanner) Write(message []byte) (int, error) {
	row, rows := message, s.filling
	if !s.started {
		if row, s.started = bytes.CutPrefix(row, []byte(copyHeader)); !s.started {
			return 0, errMalformed
		}
	}
	if len(row) == 0 || string(row) == copyTrailer {
		return len(message), nil
	}
	rows.data = append(rows.data, row...)
	if rows.count++; rows.count < s.limits.Rows && len(rows.data) < s.limits.Bytes {
		return len(message), nil
	}
	room := min(len(rows.data), s.limits.Bytes) * 9 / 8
	if !s.yield(rows) {
		return 0, io.ErrClosedPipe
	}
	if s.filling, _ = s.spare.Get().(*rawRows); s.filling == nil {
		s.filling = &rawRows{data: make([]byte, 0, room)}
	}
	s.filling.data, s.filling.count = s.filling.data[:0], 0
	return len(message), nil
}

func (s *scanner) Next() (format.Chunk, error) {
	rows, more := s.next()
	if !more {
		return nil, s.err
	}
	return func(*work.Worker) (*table.Batch, error) {
		defer s.spare.Put(rows)
		return s.decode(rows)
	}, nil
}

func (s *scanner) Close() error {
	s.stop()
	s.db.Close()
	if n := s.infinite.Load(); n > 0 {
		s.request.Warn(fmt.Sprintf("read %s as the end of 9999 or, if negative, the start of year 1", diag.Count(int(n), "infinite date", "infinite dates")))
	}
	return nil
}

// decode finds every value first, and then fills one column at a time.
func (s *scanner) decode(rows *rawRows) (*table.Batch, error) {
	d, fields := decoder{data: rows.data}, s.info.Schema.Fields
	if s.request.CRS == nil {
		d.srid = s.srid
	}
	count := rows.count * len(s.selected)
	rows.cells = slices.Grow(rows.cells[:0], count)
	cells, at := rows.cells[:count], 0
	for row := range rows.count {
		if at+2 > len(d.data) || int(binary.BigEndian.Uint16(d.data[at:])) != len(s.selected) {
			return nil, errMalformed
		}
		at += 2
		for i := range s.selected {
			if cells[i*rows.count+row], at = nextCell(d.data, at); at < 0 {
				return nil, errMalformed
			}
		}
	}
	batch := table.NewBatch(rows.count, make([]*table.Column, len(fields))...)
	for i, field := range s.selected {
		var err error
		if batch.Columns[field], err = d.column(fields[field].Type, cells[i*rows.count:][:rows.count]); err != nil {
			return nil, fmt.Errorf("column %q: %w", fields[field].Name, err)
		}
	}
	s.infinite.Add(int64(d.infinite))
	return batch, nil
}
