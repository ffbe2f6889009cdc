package postgres

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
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

// scanner receives rows on a goroutine of its own, so that the server works while the workers do.
type scanner struct {
	*source
	selected []int
	limits   table.Limits
	db       *session
	cancel   context.CancelFunc

	filling rawRows
	started bool
	ready   chan rawRows
	err     error // set before ready is closed

	infinite atomic.Int64 // dates and timestamps
}

// rawRows are rows as the server sends them.
type rawRows struct {
	data  []byte
	count int
}

func (s *source) Scan(w *work.Worker, selection format.Selection) (format.Scanner, error) {
	ctx, cancel := context.WithCancel(w.Context())
	db, err := connect(ctx, s.request.Path)
	if err != nil {
		cancel()
		return nil, err
	}
	scan := &scanner{source: s, limits: selection.Limits, db: db, cancel: cancel, ready: make(chan rawRows, 2)}
	for i, used := range selection.Columns {
		if used {
			scan.selected = append(scan.selected, i)
		}
	}
	go func() {
		defer close(scan.ready)
		scan.err = work.Guard(func() error { return scan.receive(s.copySQL(scan.selected, selection.Box)) })
	}()
	return scan, nil
}

func (s *scanner) receive(copySQL string) error {
	// Without a key, rows keep the order that they lie in only if one process reads them from the start.
	err := s.db.exec("BEGIN READ ONLY", "SET LOCAL synchronize_seqscans = off", "SET LOCAL max_parallel_workers_per_gather = 0",
		"SET LOCAL DateStyle = ISO", "SET LOCAL extra_float_digits = 3")
	if err != nil {
		return err
	}
	if _, err := s.db.conn.CopyTo(s.db.ctx, s, copySQL); err != nil {
		return explain(err)
	}
	if err := s.db.exec("COMMIT"); err != nil {
		return err
	}
	return s.handOn()
}

// Write takes one message of the COPY, which the protocol makes one row.
func (s *scanner) Write(message []byte) (int, error) {
	row := message
	if !s.started {
		if row, s.started = bytes.CutPrefix(row, []byte(copyHeader)); !s.started {
			return 0, errMalformed
		}
	}
	if len(row) == 0 || string(row) == copyTrailer {
		return len(message), nil
	}
	s.filling.data = append(s.filling.data, row...)
	if s.filling.count++; s.filling.count < s.limits.Rows && len(s.filling.data) < s.limits.Bytes {
		return len(message), nil
	}
	return len(message), s.handOn()
}

func (s *scanner) handOn() error {
	select {
	case s.ready <- s.filling:
		s.filling = rawRows{data: make([]byte, 0, min(len(s.filling.data), s.limits.Bytes)*9/8)}
		return nil
	case <-s.db.ctx.Done():
		return s.db.ctx.Err()
	}
}

func (s *scanner) Next() (format.Chunk, error) {
	rows, more := <-s.ready
	if !more {
		return nil, s.err
	}
	return func(*work.Worker) (*table.Batch, error) { return s.decode(rows) }, nil
}

func (s *scanner) Close() error {
	s.cancel()
	for range s.ready { //nolint:revive // waits for the goroutine
	}
	s.db.Close()
	if n := s.infinite.Load(); n > 0 {
		s.request.Warn(fmt.Sprintf("read %s as the end of 9999 or, if negative, the start of year 1", diag.Count(int(n), "infinite date", "infinite dates")))
	}
	return nil
}

// decode finds every value first, and then fills one column at a time.
func (s *scanner) decode(rows rawRows) (*table.Batch, error) {
	d, fields := decoder{data: rows.data}, s.info.Schema.Fields
	if s.request.CRS == nil {
		d.srid = s.srid
	}
	cells, at := make([]cell, rows.count*len(s.selected)), 0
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
