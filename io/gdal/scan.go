package gdal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// scan is what both ways of reading share.
type scan struct {
	*source
	format.Selection
	ctx      context.Context
	rows     int   // in a batch
	selected []int // the columns in the stream
}

func (s *source) Scan(w *work.Worker, selection format.Selection) (format.Scanner, error) {
	if s.layer < 0 {
		return format.ScanBatches(nil, selection.Limits), nil
	}
	scan := s.newScan(w, selection)
	if s.is(shapefileDriver) && scan.Box == nil {
		return &rangeScan{scan: scan}, nil
	}
	turns, err := s.scanInTurn(scan)
	if err == nil && s.is(gmlDriver) {
		turns.slices = newSliceReader(scan, w.Threads())
	}
	return turns, err
}

// isIndexed reports whether the format has a spatial index, stable ids and a true count.
func (s *source) isIndexed() bool { return s.is(shapefileDriver, flatGeobufDriver, geodatabaseDriver) }

func (s *source) newScan(w *work.Worker, selection format.Selection) *scan {
	const guessedRowSize = 1 << 10
	rowSize := guessedRowSize
	if s.size > 0 && s.info.Rows > 0 {
		rowSize = max(1, int(s.size)/s.info.Rows)
	}
	scan := &scan{source: s, Selection: selection, ctx: w.Context(), rows: max(1, min(selection.Limits.Rows, selection.Limits.Bytes/rowSize))}
	if !s.isIndexed() {
		scan.Box = nil
	}
	for i, wanted := range selection.Columns {
		if wanted || i == 0 {
			scan.selected = append(scan.selected, i)
		}
	}
	return scan
}

// next reads a batch that has a place for every column; nil after the last.
func (s *scan) next(d *dataset) (b *table.Batch, err error) {
	err = s.call(func(c *arena) error {
		b, err = d.next(c, s.streamed.Select(s.selected))
		return err
	})
	if err != nil {
		return nil, diag.Errorf("it is cut short or damaged: %w", err)
	}
	if b == nil {
		return nil, nil
	}
	return s.spread(b), nil
}

// spread puts the columns of the stream in their places.
func (s *scan) spread(b *table.Batch) *table.Batch {
	columns := make([]*table.Column, len(s.Columns))
	for i, at := range s.selected {
		columns[at] = b.Columns[i]
	}
	return b.WithColumns(columns...)
}

// convert gives a streamed batch the source's types.
func (s *scan) convert(b *table.Batch) (*table.Batch, error) {
	for _, i := range s.selected {
		column, field, bad := b.Columns[i], s.info.Schema.Fields[i], -1
		place := func() string {
			return fmt.Sprintf("column %q of the feature with id %d", field.Name, table.Values[int64](b.Columns[0])[bad])
		}
		switch field.Type.Kind {
		case table.Text, table.JSON:
			if b.Columns[i], bad = s.decode(column); bad >= 0 {
				return nil, s.errEncoding(place())
			}
		case table.Timestamp, table.TimestampTZ:
			if b.Columns[i], bad = parseTimestamps(column); bad >= 0 {
				return nil, diag.Errorf("%s holds %.60q, which is not a time", place(), column.Text(bad))
			}
		case table.Geometry:
			for row := range column.Len { // how FlatGeobuf gives a missing one
				if len(column.Bytes(row)) == 0 {
					column.Nulls.Add(row)
				}
			}
		}
		b.Columns[i].Type = field.Type
	}
	return b, nil
}

// parseTimestamps also gives the first row that it cannot read; -1 if none.
func parseTimestamps(texts *table.Column) (*table.Column, int) {
	values := make([]int64, texts.Len)
	for row := range values {
		var ok bool
		if values[row], _, ok = cast.ParseTimestamp(texts.Text(row)); !ok && !texts.IsNull(row) {
			return nil, row
		}
	}
	return table.FromValues(table.Timestamp.Type(), values, texts.Nulls), -1
}

// turnScan reads one stream from start to end.
type turnScan struct {
	*scan
	data     *dataset
	done     int   // rows so far
	expected int   // rows in all; 0 if unknown
	nextID   int64 // above those read so far
	resumed  bool
	// slices gives the rows in place of the stream, for as long as it can; often nil.
	slices *sliceReader
	sliced *table.Batch // the rest of its last slice
	toSkip int          // rows of the stream, which it gave already
}

func (s *source) scanInTurn(scan *scan) (*turnScan, error) {
	d, err := s.borrow()
	if err != nil {
		return nil, err
	}
	// Where a box holds nothing, the FlatGeobuf driver's own way gives a batch of whatever was in memory.
	d.general = scan.Box != nil
	turns := &turnScan{scan: scan, data: d}
	if s.is(flatGeobufDriver, geodatabaseDriver) && scan.Box == nil {
		turns.expected = s.info.Rows
	}
	if err := turns.start(); err != nil {
		s.giveBack(d)
		return nil, err
	}
	return turns, nil
}

func (s *turnScan) start() error {
	return s.call(func(c *arena) error { return s.data.startStream(c, s.Columns, s.Box, s.rows) })
}

func (s *turnScan) read() (*table.Batch, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	b, err := s.fetch()
	if err != nil && s.isIndexed() && !s.resumed {
		b, err = s.resume()
	}
	if b == nil {
		if err == nil && s.done < s.expected {
			err = diag.Errorf("it is cut short or damaged: it has %d of the %d features that it states", s.done, s.expected)
		}
		return nil, err
	}
	ids := table.Values[int64](b.Columns[0])
	if b.Len > 0 {
		s.nextID = ids[b.Len-1] + 1
	}
	if !s.isIndexed() && s.info.Schema.Fields[0].Hidden { // drivers make up ids in many ways
		for row := range ids {
			ids[row] = int64(s.done + row)
		}
	}
	s.done += b.Len
	return b, nil
}

// fetch leaves any fault in a slice to the stream, which either reads past it or says where it is.
func (s *turnScan) fetch() (*table.Batch, error) {
	for s.slices != nil {
		if rest := s.sliced; rest != nil && rest.Len > 0 {
			end := min(rest.Len, s.Limits.Rows)
			s.sliced, s.toSkip = rest.Slice(end, rest.Len), s.toSkip+end
			return rest.Slice(0, end), nil
		}
		var err error
		if s.sliced, err = s.slices.read(); errors.Is(err, errSlicesEnded) {
			return nil, nil
		} else if err != nil {
			s.slices.close()
			s.slices = nil
		}
	}
	for s.ctx.Err() == nil {
		b, err := s.next(s.data)
		if b == nil || s.toSkip == 0 {
			return b, err
		}
		from := min(s.toSkip, b.Len)
		if s.toSkip -= from; from < b.Len {
			return b.Slice(from, b.Len), nil
		}
	}
	return nil, s.ctx.Err()
}

// resume goes on without two shortcuts that GDAL gets wrong on sound files; real
// damage fails again. After a missing geometry, the FlatGeobuf driver starts its
// offsets again from 0, which the copy refuses. And testing an unclosed ring
// against a box fails.
func (s *turnScan) resume() (*table.Batch, error) {
	s.resumed, s.data.general, s.Box = true, true, nil
	if err := s.start(); err != nil {
		return nil, err
	}
	for s.ctx.Err() == nil {
		b, err := s.next(s.data)
		if b == nil {
			return nil, err
		}
		if from, _ := slices.BinarySearch(table.Values[int64](b.Columns[0]), s.nextID); from < b.Len {
			return b.Slice(from, b.Len), nil
		}
	}
	return nil, s.ctx.Err()
}

func (s *turnScan) Next() (format.Chunk, error) {
	b, err := s.read()
	if b == nil {
		return nil, err
	}
	return func(*work.Worker) (*table.Batch, error) { return s.convert(b) }, nil
}

func (s *turnScan) Close() error {
	if s.slices != nil {
		s.slices.close()
	}
	s.giveBack(s.data)
	return nil
}

// rangeScan reads runs of a Shapefile's records on several workers, each from a dataset of its own.
type rangeScan struct {
	*scan
	from int
}

func (s *rangeScan) Next() (format.Chunk, error) {
	from, to := s.from, min(s.from+s.rows, s.info.Rows)
	if s.from = to; from == to {
		return nil, nil
	}
	return func(*work.Worker) (*table.Batch, error) { return s.readRange(from, to) }, nil
}

func (s *rangeScan) readRange(from, to int) (*table.Batch, error) {
	d, err := s.borrow()
	if err != nil {
		return nil, err
	}
	defer s.giveBack(d)
	err = s.call(func(c *arena) error {
		if err := d.startStream(c, s.Columns, nil, to-from); err != nil {
			return err
		}
		return d.seek(from)
	})
	var parts []*table.Batch
	// A batch may stop short for its size, or run past the range by skipping deleted records.
	for err == nil && from < to {
		var b *table.Batch
		if b, err = s.next(d); b == nil || b.Len == 0 {
			break
		}
		ids := table.Values[int64](b.Columns[0])
		inside, _ := slices.BinarySearch(ids, int64(to))
		from = int(ids[b.Len-1]) + 1
		b, err = s.convert(b.Slice(0, inside))
		parts = append(parts, b)
	}
	if err != nil {
		return nil, err
	}
	return table.Concat(s.info.Schema, parts), nil
}

func (s *rangeScan) Close() error { return nil }
