package output

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// appendTo starts a single-layer file with the rows of the previous one.
func (o *Output) appendTo(w *work.Worker, previous string, sink format.Sink, layer format.Layer) (_ format.LayerWriter, err error) {
	data, err := o.read(w, previous)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, data.Close()) }()
	old, untyped := data.Info(), o.layout.Format.Untyped
	stored := format.Info{Schema: layer.Schema, CRS: layer.CRS}
	if !untyped {
		if stored, err = o.asStored(w, layer, filepath.Base(previous)); err != nil {
			return nil, err
		}
	} else if old.Rows == 0 {
		return sink.Layer(w, layer) // it has no columns either
	}
	p, err := pair(layer.Schema, stored, old, untyped)
	if err == nil && layer.Schema.Geometry() >= 0 && (!untyped || layer.CRS != nil) {
		err = o.checkCRS(old, stored)
	}
	if err != nil {
		return nil, err
	}
	layer.Schema = p.schema
	writer, err := sink.Layer(w, layer)
	if err != nil {
		return nil, err
	}
	if copier, ok := writer.(format.RowCopier); ok {
		if p.verbatim, err = copier.CopyRows(previous); err != nil {
			return nil, err
		}
	}
	if untyped && !p.verbatim {
		// Rewriting it could change its values' types, and lose ids and foreign members.
		return nil, diag.Errorf("it is not laid out as gander would write this layer, so it cannot be added to without changing what it holds").
			Hintf("read it as a source, `merge` the new rows, and write to another path")
	}
	return appending{writer, p}, p.copyRows(w, data, writer)
}

func (o *Output) checkCRS(old, added format.Info) error {
	name := func(info format.Info) string {
		if info.CRS == nil {
			return "no CRS"
		}
		return "CRS " + info.CRS.String()
	}
	if old.CRS == added.CRS || old.CRS != nil && added.CRS != nil && o.target.Catalog.Equivalent(old.CRS, added.CRS) {
		return nil
	}
	return mismatch("it has %s, but the new rows have %s", name(old), name(added))
}

func mismatch(text string, args ...any) error {
	return diag.Errorf(text, args...).Hintf("with `overwrite: false`, the columns and CRS must be those of the file that is there")
}

// appending fits the new rows to the columns that are there.
type appending struct {
	format.LayerWriter
	*pairing
}

func (a appending) Encode(w *work.Worker, b *table.Batch) (func() error, error) {
	fitted, err := a.added.fit(a.schema, b)
	if err != nil {
		return nil, err
	}
	return a.LayerWriter.Encode(w, fitted)
}

// copyRows decodes and encodes a few chunks at a time on all cores, and writes them in
// order. Rows that are there verbatim are only checked.
func (p *pairing) copyRows(w *work.Worker, data format.Source, writer format.LayerWriter) (err error) {
	all := slices.Repeat([]bool{true}, len(data.Info().Schema.Fields))
	scanner, err := data.Scan(w, format.Selection{Columns: all, Limits: table.DefaultLimits()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, scanner.Close()) }()
	for more := true; more; {
		var chunks []format.Chunk
		for more && len(chunks) < 4*w.Threads() {
			chunk, err := scanner.Next()
			if err != nil {
				return err
			}
			if more = chunk != nil; more {
				chunks = append(chunks, chunk)
			}
		}
		if err := p.copyChunks(w, chunks, writer); err != nil {
			return err
		}
	}
	return nil
}

func (p *pairing) copyChunks(w *work.Worker, chunks []format.Chunk, writer format.LayerWriter) error {
	writes := make([]func() error, len(chunks))
	err := w.ForEach(len(chunks), func(w *work.Worker, i int) error {
		b, err := chunks[i](w)
		if err != nil || b.Len == 0 {
			return err
		}
		fitted, err := p.fitOld(b)
		if err == nil && !p.verbatim {
			writes[i], err = writer.Encode(w, fitted)
		}
		return err
	})
	if fault, ok := errors.AsType[*diag.RowError](err); ok {
		return fault.Err // not a row of this run, which the engine would look for
	}
	for i := 0; i < len(chunks) && err == nil; i++ {
		if writes[i] != nil {
			err = writes[i]()
		}
	}
	return err
}

func (p *pairing) fitOld(b *table.Batch) (_ *table.Batch, err error) {
	for _, blank := range p.blanks {
		if column := b.Columns[blank.column]; column.Nulls.Count() < column.Len {
			return nil, blank.otherwise
		}
	}
	if b, err = p.old.fit(p.schema, b); err != nil {
		return nil, err
	}
	if at := p.schema.Geometry(); at >= 0 {
		b.Columns[at], err = shapes.Normalize(b.Columns[at])
	}
	return b, err
}
