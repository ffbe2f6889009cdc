package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"os"
	"strconv"

	"github.com/klauspost/compress/flate"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// rowMark stands for a row's number, which is not known until it is written.
// It cannot otherwise occur in XML.
const rowMark = 0

func create(_ *work.Worker, t format.Target) (format.Sink, error) {
	if _, err := os.Stat(t.Path); t.Keep && err == nil {
		return extend(t.Path, t.Replace)
	}
	return &sink{target: t, taken: map[string]bool{}}, nil
}

// sink writes a new workbook.
type sink struct {
	target format.Target
	taken  map[string]bool
	sheets []*sheetWriter
}

// sheetWriter compresses one sheet into a scratch file, since several may be open at once.
type sheetWriter struct {
	layer    format.Layer
	starts   []string // of the tag of each column's cells
	file     *os.File
	buffered *bufio.Writer
	deflate  *flate.Writer
	checksum uint32
	size     uint64 // before compression
	rows     int
	numbered []byte
}

func (s *sink) Layer(w *work.Worker, l format.Layer) (format.LayerWriter, error) {
	if err := checkLayer(l, s.taken); err != nil {
		return nil, err
	}
	file, err := scratch.Create(s.target.TempDir)
	if err != nil {
		return nil, err
	}
	sheet := &sheetWriter{layer: l, file: file}
	s.sheets, sheet.buffered = append(s.sheets, sheet), bufio.NewWriterSize(sheet.file, 64<<10)
	if sheet.deflate, err = flate.NewWriter(sheet.buffered, flate.BestSpeed); err != nil {
		return nil, err
	}
	for i := range l.Schema.Fields {
		sheet.starts = append(sheet.starts, `<c r="`+columnLetters(i)+string(rune(rowMark))+`"`)
	}
	if err := sheet.put([]byte(xmlHeader + `<worksheet xmlns="` + mainSpace + `"><sheetData>`)); err != nil {
		return nil, err
	}
	return sheet, writeHeader(w, sheet, l)
}

func writeHeader(w *work.Worker, to format.LayerWriter, l format.Layer) error {
	write, err := to.Encode(w, headerOf(l))
	if err != nil {
		return err
	}
	return write()
}

func (s *sheetWriter) Encode(_ *work.Worker, b *table.Batch) (func() error, error) {
	columns, err := toCells(b, s.layer.Schema, false)
	if err != nil {
		return nil, err
	}
	const markupPerCell = 40
	text, ends := make([]byte, 0, b.Size()+b.Len*len(columns)*markupPerCell), make([]int, b.Len)
	for row := range b.Len {
		text = append(append(append(text, `<row r="`...), rowMark), `">`...)
		for i, c := range columns {
			if !c.IsNull(row) {
				text = c.appendCell(append(text, s.starts[i]...), row)
			}
		}
		text = append(text, "</row>"...)
		ends[row] = len(text)
	}
	return func() error { return s.putRows(text, ends) }, nil
}

// appendCell writes all of a cell after its reference. Text is an inline string, and so never a formula.
func (c cellColumn) appendCell(dst []byte, row int) []byte {
	switch c.Type.Kind {
	case table.Text:
		dst = append(dst, ` t="inlineStr"><is><t`...)
		text := c.Bytes(row)
		if len(bytes.TrimSpace(text)) < len(text) {
			dst = append(dst, ` xml:space="preserve"`...)
		}
		return append(appendEscaped(append(dst, '>'), text), "</t></is></c>"...)
	case table.Bool:
		if table.Values[bool](c.Column)[row] {
			return append(dst, ` t="b"><v>1</v></c>`...)
		}
		return append(dst, ` t="b"><v>0</v></c>`...)
	}
	if c.style > 0 {
		dst = append(append(dst, ` s="`...), '0'+byte(c.style), '"')
	}
	dst = append(dst, "><v>"...)
	if number := table.Values[float64](c.Column)[row]; number == 0 || 1e-6 < max(number, -number) && max(number, -number) < 1e16 {
		dst = geom.AppendDigits(dst, number)
	} else {
		dst = strconv.AppendFloat(dst, number, 'E', -1, 64)
	}
	return append(dst, "</v></c>"...)
}

// putRows writes rows that end at the given places in text, with their numbers filled in.
func (s *sheetWriter) putRows(text []byte, ends []int) error {
	if err := checkRows(s.layer.Name, s.rows+len(ends)); err != nil {
		return err
	}
	out, from := s.numbered[:0], 0
	var number []byte
	for _, end := range ends {
		s.rows++
		number = strconv.AppendInt(number[:0], int64(s.rows), 10)
		for at := bytes.IndexByte(text[from:end], rowMark); at >= 0; at = bytes.IndexByte(text[from:end], rowMark) {
			out, from = append(append(out, text[from:from+at]...), number...), from+at+1
		}
		out, from = append(out, text[from:end]...), end
	}
	s.numbered = out
	return s.put(out)
}

func (s *sheetWriter) put(text []byte) error {
	s.checksum, s.size = crc32.Update(s.checksum, crc32.IEEETable, text), s.size+uint64(len(text))
	_, err := s.deflate.Write(text)
	return err
}

func (s *sheetWriter) Finish(*work.Worker) error {
	return errors.Join(s.put([]byte("</sheetData></worksheet>")), s.deflate.Close(), s.buffered.Flush())
}

func (s *sink) Close() (err error) {
	for _, sheet := range s.sheets {
		err = errors.Join(err, sheet.file.Close())
	}
	return err
}
