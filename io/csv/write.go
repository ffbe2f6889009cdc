package csv

import (
	"bytes"
	"slices"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
	"github.com/gander-geo/gander/io/internal/textfile"
)

func create(_ *work.Worker, t format.Target) (format.Sink, error) {
	w := &rowWriter{delimiter: ','}
	if files.HasSuffix(t.Path, ".tsv") {
		w.delimiter = '\t'
	}
	// Quoting every delimiter that readers detect keeps a file of one column from being split.
	for _, c := range "\"\r\n" + detectedDelimiters {
		w.needsQuotes[c] = true
	}
	return textfile.Sink(t.Path, func(l format.Layer) (textfile.Layout, error) {
		header := table.NewBatch(1)
		for _, name := range l.Schema.Names() {
			header.Columns = append(header.Columns, table.TextColumn(name))
		}
		head, err := w.appendRows(nil, header)
		return textfile.Layout{Head: string(head), Rows: w.appendRows}, err
	}), nil
}

type rowWriter struct {
	delimiter   byte
	needsQuotes [256]bool
}

// appendRows writes NULL as nothing, and empty text as "".
func (w *rowWriter) appendRows(dst []byte, b *table.Batch) ([]byte, error) {
	for row := range b.Len {
		start := len(dst)
		for i, c := range b.Columns {
			if i > 0 {
				dst = append(dst, w.delimiter)
			}
			if !c.IsNull(row) {
				dst = w.appendCell(dst, c, row)
			}
		}
		if len(dst) == start { // an empty line would be no row at all
			dst = append(dst, `""`...)
		}
		dst = append(dst, '\n')
	}
	return dst, nil
}

func (w *rowWriter) appendCell(dst []byte, c *table.Column, row int) []byte {
	start := len(dst)
	switch kind := c.Type.Kind; {
	case kind == table.Text:
		dst = append(dst, c.Bytes(row)...)
	case kind.IsNumber():
		return cast.AppendText(dst, c, row)
	case kind == table.List || kind == table.Struct:
		dst = cast.AppendJSON(dst, c, row)
	default:
		dst = cast.AppendISO(dst, c, row)
	}
	if len(dst) == start || slices.ContainsFunc(dst[start:], func(c byte) bool { return w.needsQuotes[c] }) {
		return quoteFrom(dst, start)
	}
	return dst
}

// quoteFrom puts dst[start:] in quotes, in place.
func quoteFrom(dst []byte, start int) []byte {
	end, quotes := len(dst), bytes.Count(dst[start:], []byte{'"'})
	dst = append(dst, make([]byte, quotes+2)...)
	// From the back, each piece moves up by the number of quotes that will go before it.
	for ; quotes > 0; quotes-- {
		at := start + bytes.LastIndexByte(dst[start:end], '"')
		copy(dst[at+quotes+1:], dst[at:end])
		dst[at+quotes], end = '"', at
	}
	copy(dst[start+1:], dst[start:end])
	dst[start], dst[len(dst)-1] = '"', '"'
	return dst
}
