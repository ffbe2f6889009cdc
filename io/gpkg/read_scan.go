package gpkg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// firstChunkRows bounds a chunk until the size of the rows is known.
const firstChunkRows = 1024

// scan is what the three ways through a layer share.
type scan struct {
	*source
	file   *inputFile
	limits table.Limits
	fields []int  // those that query gives, the feature id first
	query  string // for one chunk
	// planner is the connection that Next uses.
	planner *sqlite.Conn
	// chunkRows is how many rows fill the limits, going by the latest chunk.
	chunkRows atomic.Int64

	mu   sync.Mutex
	idle []*fetcher
}

// fetcher is a connection, with the scan's query and room for its rows.
type fetcher struct {
	db   *sqlite.Conn
	stmt *sqlite.Stmt
	rows sqlite.Rows
}

func (s *source) Scan(w *work.Worker, selection format.Selection) (format.Scanner, error) {
	file, err := inspect(s.path)
	if err != nil {
		return nil, err
	}
	sc := &scan{source: s, file: file, limits: selection.Limits}
	sc.limits.Bytes = max(1, sc.limits.Bytes/2) // a chunk is held both as cells and as columns
	var selects []string
	for i, sql := range s.selects {
		if i == 0 || selection.Columns[i] {
			sc.fields, selects = append(sc.fields, i), append(selects, sql)
		}
	}
	sc.query = "SELECT " + strings.Join(selects, ", ") + " FROM " + sqlite.Quote(s.name)
	sc.chunkRows.Store(min(firstChunkRows, sc.rowsWithin(int64(s.info.Rows), file.size)))
	if sc.planner, err = file.connect(w.Context()); err != nil {
		return nil, err
	}
	var scanner format.Scanner
	switch {
	case s.key < 0:
		scanner, err = sc.inSequence()
	case selection.Box != nil && s.indexed:
		scanner, err = sc.byIndex(*selection.Box)
	default:
		scanner, err = sc.byRanges()
	}
	if err != nil {
		return nil, errors.Join(err, sc.Close())
	}
	return scanner, nil
}

// rowsWithin is how many rows fill the limits, if so many take so many bytes.
func (s *scan) rowsWithin(rows, bytes int64) int64 {
	return max(1, min(int64(s.limits.Rows), int64(float64(s.limits.Bytes)*float64(rows)/float64(bytes))))
}

func (s *scan) Close() error {
	err := s.planner.Close()
	for _, f := range s.idle {
		err = errors.Join(err, f.db.Close())
	}
	return err
}

// fetch runs the query on a connection that no other chunk is using.
func (s *scan) fetch(w *work.Worker, args ...any) (*table.Batch, error) {
	f, err := s.borrow(w.Context())
	if err != nil {
		return nil, err
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.idle = append(s.idle, f)
	}()
	if err := f.stmt.All(&f.rows, args...); err != nil {
		return nil, err
	}
	b, err := s.decode(&f.rows, s.fields)
	if err == nil && b.Len > 0 {
		s.chunkRows.Store(s.rowsWithin(int64(b.Len), int64(b.Size())))
	}
	return b, err
}

func (s *scan) borrow(ctx context.Context) (*fetcher, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		f := s.idle[last]
		s.idle = s.idle[:last]
		return f, nil
	}
	db, err := s.file.connect(ctx)
	if err != nil {
		return nil, err
	}
	stmt, err := db.Prepare(s.query)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	// Room for a whole chunk, with the headers of its geometries, saves growing by steps.
	room := min(s.file.size, int64(s.limits.Bytes)/2*3)
	return &fetcher{db: db, stmt: stmt, rows: sqlite.Rows{Data: make([]byte, 0, room)}}, nil
}

// rangeScan gives each chunk a range of keys.
type rangeScan struct {
	*scan
	next, last int64
	done       bool
	// sparse is set once a range proves mostly empty. Keys are then counted
	// off, which costs a walk over the table's pages.
	sparse atomic.Bool
}

func (s *scan) byRanges() (format.Scanner, error) {
	s.query += fmt.Sprintf(" WHERE %[1]s BETWEEN ? AND ? ORDER BY %[1]s", s.selects[0])
	first, last, err := s.keyRange(s.planner)
	return &rangeScan{scan: s, next: first.Integer(), last: last.Integer(), done: first.Class == sqlite.Null}, err
}

func (s *rangeScan) Next() (format.Chunk, error) {
	if s.done {
		return nil, nil
	}
	from, rows := s.next, s.chunkRows.Load()
	to, err := s.end(from, rows)
	if err != nil {
		return nil, err
	}
	s.next, s.done = to+1, to >= s.last
	return func(w *work.Worker) (*table.Batch, error) {
		b, err := s.fetch(w, from, to)
		if err == nil && int64(b.Len)*4 < rows {
			s.sparse.Store(true)
		}
		return b, err
	}, nil
}

// end is the last key of a range that has at most so many rows.
func (s *rangeScan) end(from, rows int64) (int64, error) {
	if uint64(s.last-from) < uint64(rows) {
		return s.last, nil
	}
	if !s.sparse.Load() {
		return from + rows - 1, nil
	}
	found, err := s.planner.Query(fmt.Sprintf("SELECT %[1]s FROM %[2]s WHERE %[1]s >= ? ORDER BY %[1]s LIMIT 1 OFFSET ?",
		s.selects[0], sqlite.Quote(s.name)), from, rows-1)
	if err != nil || found.Len() == 0 {
		return s.last, err
	}
	if found.At(0, 0).Integer() < from {
		return 0, sqlite.ErrDamaged
	}
	return found.At(0, 0).Integer(), nil
}

// indexScan gives each chunk a list of keys that the spatial index found.
type indexScan struct {
	*scan
	keys []int64
}

func (s *scan) byIndex(box geom.Box) (format.Scanner, error) {
	s.query += fmt.Sprintf(" WHERE %[1]s IN (SELECT value FROM json_each(?)) ORDER BY %[1]s", s.selects[0])
	found, err := s.planner.Query("SELECT id FROM "+sqlite.Quote(s.indexName())+" WHERE maxx >= ? AND minx <= ? AND maxy >= ? AND miny <= ?",
		box.MinX, box.MaxX, box.MinY, box.MaxY)
	if err != nil {
		return nil, err
	}
	keys := make([]int64, found.Len())
	for i, id := range found.Cells {
		keys[i] = id.Integer()
	}
	slices.Sort(keys)
	return &indexScan{scan: s, keys: keys}, nil
}

func (s *indexScan) Next() (format.Chunk, error) {
	keys := s.keys[:min(len(s.keys), int(s.chunkRows.Load()))]
	if s.keys = s.keys[len(keys):]; len(keys) == 0 {
		return nil, nil
	}
	return func(w *work.Worker) (*table.Batch, error) {
		return s.fetch(w, jsonList(len(keys), func(i int) int64 { return keys[i] }))
	}, nil
}

// jsonList passes many keys as one argument.
func jsonList(count int, key func(i int) int64) string {
	list := []byte{'['}
	for i := range count {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, key(i), 10)
	}
	return string(append(list, ']'))
}

// sequenceScan reads a view, or a table without a key, on one connection.
type sequenceScan struct {
	*scan
	stmt *sqlite.Stmt
}

func (s *scan) inSequence() (format.Scanner, error) {
	if !s.isView {
		s.query += " NOT INDEXED" // an index of the selected columns would change the order
	}
	stmt, err := s.planner.Prepare(s.query)
	return &sequenceScan{scan: s, stmt: stmt}, err
}

func (s *sequenceScan) Next() (format.Chunk, error) {
	rows := &sqlite.Rows{}
	if err := s.stmt.Fetch(rows, s.limits.Rows, s.limits.Bytes); err != nil || rows.Len() == 0 {
		return nil, err
	}
	return func(*work.Worker) (*table.Batch, error) { return s.decode(rows, s.fields) }, nil
}
