// Package sqlite is a thin binding to the SQLite library that PROJ links.
//
// Values cross to and from C as [Rows], a block at a time: [Stmt.Fetch] reads
// them and [Inserter.Insert] writes them. A [Conn] and its statements serve one
// goroutine at a time. Arguments are nil, int, int64, float64 or string.
package sqlite

/*
#cgo pkg-config: sqlite3
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"context"
	"errors"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"
)

// Errors that callers tell apart.
var (
	ErrDamaged      = errors.New("the file is damaged or cut short")
	ErrDuplicateKey = errors.New("a key is repeated")
)

// Conn is an open database.
type Conn struct {
	db         *C.sqlite3
	statements []*Stmt
	unwatch    func()
	cancelled  func() error
}

// Open opens a file, given SQLite's URI parameters. Unless those have mode=ro,
// a missing file is made. Ending ctx interrupts a statement that is running.
func Open(ctx context.Context, path string, parameters url.Values) (*Conn, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := C.CString((&url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: parameters.Encode()}).String())
	defer C.free(unsafe.Pointer(uri))
	var db *C.sqlite3
	status := C.sqlite3_open_v2(uri, &db, C.SQLITE_OPEN_READWRITE|C.SQLITE_OPEN_CREATE|C.SQLITE_OPEN_URI|C.SQLITE_OPEN_NOMUTEX, nil)
	c := &Conn{db: db, cancelled: ctx.Err}
	if err := c.check(status); err != nil {
		C.sqlite3_close(db)
		return nil, err
	}
	var readOnly C.int
	if parameters.Get("mode") == "ro" {
		readOnly = 1
	}
	C.gander_configure(db, readOnly)
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		C.sqlite3_interrupt(db)
		close(interrupted)
	})
	c.unwatch = func() {
		if !stop() {
			<-interrupted
		}
	}
	return c, nil
}

// Close frees the connection and its statements, and drops an open transaction.
func (c *Conn) Close() error {
	c.unwatch()
	for len(c.statements) > 0 {
		c.statements[0].Close()
	}
	return c.check(C.sqlite3_close(c.db))
}

func (c *Conn) check(status C.int) error {
	const primary = 0xff // the bits of an extended code that give its family
	switch {
	case status == C.SQLITE_OK || status == C.SQLITE_ROW || status == C.SQLITE_DONE:
		return nil
	case status == C.SQLITE_CONSTRAINT_PRIMARYKEY:
		return ErrDuplicateKey
	case status == C.SQLITE_INTERRUPT:
		return context.Canceled
	case status == C.SQLITE_READONLY_ROLLBACK:
		return errors.New("a program stopped halfway through changing the file: open it for editing once, which undoes that")
	case status&primary == C.SQLITE_CORRUPT || status&primary == C.SQLITE_NOTADB:
		return ErrDamaged
	}
	return errors.New(C.GoString(C.sqlite3_errmsg(c.db)))
}

// Script runs statements that take no arguments.
func (c *Conn) Script(sql string) error {
	text := C.CString(sql)
	defer C.free(unsafe.Pointer(text))
	return c.check(C.sqlite3_exec(c.db, text, nil, nil, nil))
}

// Exec runs one statement.
func (c *Conn) Exec(sql string, args ...any) error {
	_, err := c.Query(sql, args...)
	return err
}

// Query runs one statement, and returns all its rows.
func (c *Conn) Query(sql string, args ...any) (*Rows, error) {
	s, err := c.Prepare(sql)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	rows := &Rows{}
	return rows, s.All(rows, args...)
}

// Integer runs a query for one integer, which is 0 if it has no row or gives NULL.
func (c *Conn) Integer(sql string, args ...any) (int64, error) {
	rows, err := c.Query(sql, args...)
	if err != nil || rows.Len() == 0 {
		return 0, err
	}
	return rows.At(0, 0).Integer(), nil
}

// LastKey is the key of the row that was inserted last.
func (c *Conn) LastKey() int64 { return int64(C.sqlite3_last_insert_rowid(c.db)) }

// Stmt is a prepared statement.
type Stmt struct {
	conn   *Conn
	stmt   *C.sqlite3_stmt
	status C.int // of the last step; SQLITE_OK before the first
}

// Prepare compiles one statement, which lasts until it or c is closed.
func (c *Conn) Prepare(sql string) (*Stmt, error) {
	text := C.CString(sql)
	defer C.free(unsafe.Pointer(text))
	var stmt *C.sqlite3_stmt
	if err := c.check(C.sqlite3_prepare_v2(c.db, text, -1, &stmt, nil)); err != nil {
		return nil, err
	}
	s := &Stmt{conn: c, stmt: stmt}
	c.statements = append(c.statements, s)
	return s, nil
}

// Close frees the statement.
func (s *Stmt) Close() {
	C.sqlite3_finalize(s.stmt)
	s.conn.statements = slices.DeleteFunc(s.conn.statements, func(other *Stmt) bool { return other == s })
}

// All runs a query afresh, and puts all its rows in place of those in into.
func (s *Stmt) All(into *Rows, args ...any) error {
	row := rowOf(args)
	s.status = C.SQLITE_OK
	if err := s.conn.check(C.gander_bind(s.stmt, start(row.Cells), C.int(len(args)), (*C.char)(start(row.Data)))); err != nil {
		return err
	}
	return s.Fetch(into, math.MaxInt, math.MaxInt)
}

// Fetch puts a query's next rows in place of those in into, until it has about
// so many rows or bytes of data. After the last row it gives none.
func (s *Stmt) Fetch(into *Rows, rows, bytes int) error {
	width := max(1, int(C.sqlite3_column_count(s.stmt)))
	into.Reset(0, width)
	for s.status != C.SQLITE_DONE && into.Len() < rows && len(into.Data) < bytes {
		if err := s.conn.cancelled(); err != nil {
			return err
		}
		into.Cells = slices.Grow(into.Cells, width)
		free := into.Cells[len(into.Cells):cap(into.Cells)]
		var onRow C.int
		if s.status == C.SQLITE_ROW {
			onRow = 1
		}
		f := C.gander_fetch(s.stmt, onRow, start(free), C.int64_t(min(len(free)/width, rows-into.Len())),
			(*C.char)(start(into.Data)), C.int64_t(len(into.Data)), C.int64_t(cap(into.Data)))
		s.status = f.status
		if err := s.conn.check(f.status); err != nil {
			return err
		}
		into.Cells = into.Cells[:len(into.Cells)+int(f.rows)*width]
		into.Data = slices.Grow(into.Data[:f.used], int(f.wanted))
	}
	return nil
}

// run runs the statement a number of times, each on the next of cells.
func (s *Stmt) run(times int, cells []Cell, data []byte) error {
	return s.conn.check(C.gander_run(s.stmt, start(cells), C.int64_t(times), (*C.char)(start(data))))
}

func start[T Cell | byte](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// Quote makes any name an identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
