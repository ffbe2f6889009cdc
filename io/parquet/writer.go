package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"os"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

const (
	// A row group ends once it has this many rows, or bytes as stored.
	groupRows  = 120 << 10
	groupBytes = 16 << 20
	// A batch below both of these sizes waits for others to share its pages.
	smallRows  = 1 << 10
	smallBytes = 64 << 10
)

// sink is a file, which holds one layer.
type sink struct {
	file     *os.File
	metadata []byte
}

func create(_ *work.Worker, t format.Target) (format.Sink, error) {
	file, err := os.Create(t.Path)
	if err != nil {
		return nil, err
	}
	return &sink{file: file, metadata: t.Metadata}, nil
}

func (s *sink) Layer(_ *work.Worker, l format.Layer) (format.LayerWriter, error) {
	w := &writer{out: bufio.NewWriterSize(s.file, 64<<10), schema: l.Schema}
	w.inOrder.seen.lenient = true
	w.footer = pq.FileMetaData{Version: 2, CreatedBy: "gander"}
	if s.metadata != nil {
		w.footer.KeyValueMetadata = append(w.footer.KeyValueMetadata, pq.KeyValue{Key: "gander", Value: string(s.metadata)})
	}
	if w.geo = newGeoWriter(l); w.geo != nil {
		w.schema = w.schema.Append(w.geo.coveringField())
	}
	elements, leaves, err := describe(w.schema)
	if err != nil {
		return nil, err
	}
	w.footer.Schema, w.leaves, w.group = elements, leaves, newRowGroup(leaves)
	for _, leaf := range leaves {
		leaf.covering = w.geo != nil && leaf.path[0] == w.geo.covering
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, pq.ColumnOrder{Value: &pq.TypeDefinedOrder{}})
	}
	w.emit([]byte(magic))
	return w, nil
}

func (s *sink) Finish(*work.Worker) error { return s.file.Close() }

func (s *sink) Close() error {
	if err := s.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

// writer writes a layer. Encode uses only the first group of fields.
type writer struct {
	schema   table.Schema // with the covering column
	geo      *geoWriter   // nil for a plain table
	leaves   []*outLeaf
	encoders work.Local[encoder]
	full     atomic.Pointer[rowGroup] // while it is being sealed

	inOrder encoder
	small   []*table.Batch
	waiting table.Limits // the size of small
	group   *rowGroup
	footer  pq.FileMetaData
	out     *bufio.Writer
	offset  int64
}

func (w *writer) Encode(worker *work.Worker, b *table.Batch) (func() error, error) {
	if err := checkStorable(w.schema, b); err != nil {
		return nil, err
	}
	e := w.encoders.Get(worker)
	if g := w.full.Load(); g != nil {
		g.help(e)
	}
	small := isSmall(table.Limits{Rows: b.Len, Bytes: b.Size()})
	if small {
		b = arrowconv.Clone(b) // holding a slice would hold all that it is cut from
	}
	var found extent
	if w.geo != nil {
		b, found = w.geo.cover(b)
	}
	var pages []*outPage
	if !small {
		var err error
		if pages, err = e.pages(w.leaves, b); err != nil {
			return nil, err
		}
	}
	return func() error {
		if w.geo != nil {
			w.geo.extent.add(found)
		}
		if small {
			return w.hold(b)
		}
		if err := w.flushSmall(); err != nil {
			return err
		}
		return w.gather(pages, b.Len)
	}, nil
}

func isSmall(size table.Limits) bool { return size.Rows < smallRows && size.Bytes < smallBytes }

func (w *writer) hold(b *table.Batch) error {
	w.small = append(w.small, b)
	w.waiting.Rows += b.Len
	w.waiting.Bytes += b.Size()
	if isSmall(w.waiting) {
		return nil
	}
	return w.flushSmall()
}

func (w *writer) flushSmall() error {
	if len(w.small) == 0 {
		return nil
	}
	b := table.Concat(w.schema, w.small)
	w.small, w.waiting = nil, table.Limits{}
	pages, err := w.inOrder.pages(w.leaves, b)
	if err != nil {
		return err
	}
	return w.gather(pages, b.Len)
}

// gather adds a page of each leaf to the open row group.
func (w *writer) gather(pages []*outPage, rows int) error {
	if w.group.add(pages, rows); w.group.rows < groupRows && w.group.size < groupBytes {
		return nil
	}
	w.full.Store(w.group)
	defer w.full.Store(nil)
	w.group.help(&w.inOrder)
	return w.endGroup()
}

// endGroup writes a row group that is being sealed, and starts the next.
func (w *writer) endGroup() error {
	g := w.group
	g.unsealed.Wait()
	w.group = newRowGroup(w.leaves)
	group := pq.RowGroup{NumRows: int64(g.rows), FileOffset: w.offset, Ordinal: int16(len(w.footer.RowGroups))}
	for i := range g.chunks {
		chunk := &g.chunks[i]
		if chunk.err != nil {
			return chunk.err
		}
		group.Columns = append(group.Columns, chunk.placedAt(w.offset))
		group.TotalByteSize += chunk.meta.TotalUncompressedSize
		group.TotalCompressedSize += chunk.meta.TotalCompressedSize
		for _, page := range chunk.sealed {
			w.emit(page.bytes)
			chunk.leaf.recycle(page.buffer)
		}
	}
	w.footer.RowGroups = append(w.footer.RowGroups, group)
	w.footer.NumRows += group.NumRows
	return w.out.Flush()
}

// emit leaves any error for the next Flush to report.
func (w *writer) emit(data []byte) {
	_, _ = w.out.Write(data)
	w.offset += int64(len(data))
}

func (w *writer) endLastGroup(worker *work.Worker) error {
	if err := w.flushSmall(); err != nil || w.group.rows == 0 {
		return err
	}
	err := worker.ForEach(worker.Threads(), func(worker *work.Worker, _ int) error {
		w.group.help(w.encoders.Get(worker))
		return nil
	})
	if err != nil {
		return err
	}
	return w.endGroup()
}

func (w *writer) Finish(worker *work.Worker) error {
	if err := w.endLastGroup(worker); err != nil {
		return err
	}
	if w.geo != nil {
		geo, err := w.geo.metadata()
		if err != nil {
			return err
		}
		w.footer.KeyValueMetadata = append(w.footer.KeyValueMetadata, pq.KeyValue{Key: geoKey, Value: string(geo)})
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	w.emit(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	return w.out.Flush()
}
