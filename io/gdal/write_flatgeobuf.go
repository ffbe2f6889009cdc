package gdal

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// metadataKey names the pipeline's metadata among the layer's.
const metadataKey = "gander"

// A file is a magic number, a header, perhaps an index, and features. The header and each
// feature are a length and a FlatBuffer.
const magicSize, lengthSize = 8, 4

// The places of some of the header's fields in its table of offsets.
const (
	envelopeSlot      = 4 + 2*1
	featuresCountSlot = 4 + 2*8
	nodeChildrenSlot  = 4 + 2*9
)

// flatGeobufDialect keeps rows as finished features. Each states its own type of
// geometry, and a time is stored as text is, so none depends on the others.
type flatGeobufDialect struct {
	blocks   []scratch.Block
	features []feature // nil once there is one without a box, which rules out an index
	rows     int
	extent   geom.Box
	// sample is a row, with a box if any has one. With it, GDAL gives the header all its fields.
	sample       *table.Batch
	sampleHasBox bool
}

func (*flatGeobufDialect) admit(format.Layer) error { return nil }

func (*flatGeobufDialect) mixes(_, _ geom.Type) bool { return true }

func isTimestamp(k table.Kind) bool { return table.Timestamp <= k && k <= table.TimestampNanos }

// fitsGDAL reports whether an ISO timestamp has four digits of year, and at most three of fraction.
func fitsGDAL(text string) bool {
	_, fraction, _ := strings.Cut(text, ".")
	return strings.IndexByte(text, '-') == 4 && len(strings.TrimRight(fraction, "0Z")) <= 3
}

func (*flatGeobufDialect) measure(c *table.Column, from table.Kind) (e extent, err error) {
	for row := 0; isTimestamp(from) && !e.asText && row < c.Len; row++ {
		e.asText = !c.IsNull(row) && !fitsGDAL(c.Text(row))
	}
	return e, nil
}

// planFeatures is the plan of a piece of any shapes.
func planFeatures(s *sink, layout geom.Layout) filePlan {
	geometry := s.layer.Schema.Geometry()
	p := filePlan{driver: flatGeobufDriver, layer: s.layer.Name, plain: geometry < 0, layout: layout, options: []string{"SPATIAL_INDEX=NO"}}
	for i, field := range s.stored.Fields {
		if i != geometry {
			p.fields = append(p.fields, fieldPlan{name: field.Name, kind: field.Type.Kind})
		}
	}
	return p
}

func planHeader(s *sink) filePlan {
	p := planFeatures(s, s.shapes.layout)
	if p.crs, p.metadata = s.layer.CRS, s.target.Metadata; !s.shapes.mixed {
		p.shape = s.shapes.first
	}
	for i, c := range s.columns {
		if c.asText {
			s.warnf("column %q is written as ISO text, to keep times finer than a millisecond or outside the years 0 to 9999", c.Name)
		} else if isTimestamp(c.Type.Kind) {
			p.fields[i].kind = table.Timestamp
		}
	}
	return p
}

func recordSize(record []byte) int { return lengthSize + int(binary.LittleEndian.Uint32(record)) }

func splitHeader(file []byte) (header, rest []byte) {
	end := magicSize + recordSize(file[magicSize:])
	return file[:end], file[end:]
}

func (d *flatGeobufDialect) keep(s *sink, b *table.Batch) (func(), error) {
	features, geometry := make([]feature, b.Len), s.layer.Schema.Geometry()
	layout, extent, sample, boxes := geom.XY, geom.EmptyBox(), 0, 0
	for row := 0; geometry >= 0 && row < b.Len; row++ {
		g := b.Columns[geometry].Geometry(row)
		if box := g.Bounds(); !box.IsEmpty() {
			features[row].Box, layout, extent, sample, boxes = box, g.Layout(), extent.Union(box), row, boxes+1
		}
	}
	var block scratch.Block
	err := s.render(planFeatures(s, layout), ".fgb", b, func(p piece) (err error) {
		_, records := splitHeader(p.file(".fgb"))
		block, err = s.waiting.Put(records)
		at := 0
		for row := range features {
			features[row].Block = scratch.Block{Offset: block.Offset + int64(at), Size: recordSize(records[at:])}
			at += features[row].Size
		}
		return err
	})
	return func() {
		if d.sample == nil || boxes > 0 && !d.sampleHasBox {
			d.sample, d.sampleHasBox, d.extent = b.Take([]int32{int32(sample)}), boxes > 0, extent
		}
		if boxes == b.Len && len(d.features) == d.rows {
			d.features = append(d.features, features...)
		} else {
			d.features = nil
		}
		d.blocks, d.rows, d.extent = append(d.blocks, block), d.rows+b.Len, d.extent.Union(extent)
	}, err
}

func (d *flatGeobufDialect) finish(w *work.Worker, s *sink) (err error) {
	file, err := os.Create(s.target.Path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	offset := 0
	err = s.render(planHeader(s), ".fgb", d.sample, func(p piece) error {
		header, _ := splitHeader(p.file(".fgb"))
		if offset = len(header); d.rows > 0 && !d.complete(header[magicSize+lengthSize:]) {
			return errUnwritable
		}
		return writeAt(file, header, 0)
	})
	if err == nil && d.features != nil {
		return writeIndexed(w, file, offset, d.features, &s.waiting)
	}
	var records []byte
	for _, block := range d.blocks {
		if err = cmp.Or(err, w.Context().Err()); err != nil {
			break
		}
		if records, err = s.waiting.Get(block, records); err == nil {
			err, offset = writeAt(file, records, offset), offset+len(records)
		}
	}
	return err
}

// complete makes the sample's header that of all rows, and reports whether it had the fields for that.
func (d *flatGeobufDialect) complete(header []byte) bool {
	t := flatbuffers.Table{Bytes: header, Pos: flatbuffers.GetUOffsetT(header)}
	if at := flatbuffers.UOffsetT(t.Offset(envelopeSlot)); at != 0 && d.sampleHasBox {
		copy(header[t.Vector(at):], geom.AppendOrdinates(nil, d.extent.MinX, d.extent.MinY, d.extent.MaxX, d.extent.MaxY))
	}
	return t.MutateUint64Slot(featuresCountSlot, uint64(d.rows)) && (d.features == nil || t.MutateUint16Slot(nodeChildrenSlot, nodeChildren))
}

func withSuffix(path, suffix string) string {
	return filepath.Join(filepath.Dir(path), stemOf(path)+suffix)
}
