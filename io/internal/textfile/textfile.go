// Package textfile is the sink of formats that write one layer as text.
//
// A format gives [Sink] a function that makes a [Layout] for the layer. Rows
// are formatted on the workers, and only copied to the file in order.
package textfile

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Layout is how a layer is written.
type Layout struct {
	Head, Tail string
	// Opening is how the first row starts, by which a file with no Head is known.
	Opening string
	// Between goes between the rows of one batch and those of the next.
	Between string
	// Rows appends a batch. Many workers call it at once.
	Rows func(dst []byte, b *table.Batch) ([]byte, error)
}

// Sink writes the file at path.
func Sink(path string, layout func(format.Layer) (Layout, error)) format.Sink {
	return &sink{path: path, layout: layout}
}

type sink struct {
	path   string
	layout func(format.Layer) (Layout, error)
	file   *os.File
}

func (s *sink) Layer(_ *work.Worker, l format.Layer) (format.LayerWriter, error) {
	if s.file != nil {
		return nil, errors.New("the format holds only one layer")
	}
	layout, err := s.layout(l)
	if err != nil {
		return nil, err
	}
	if s.file, err = os.Create(s.path); err != nil {
		return nil, err
	}
	_, err = s.file.WriteString(layout.Head)
	return &writer{Layout: layout, file: s.file}, err
}

func (s *sink) Finish(*work.Worker) error { return s.Close() }

func (s *sink) Close() error {
	file := s.file
	if s.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

type writer struct {
	Layout
	file    *os.File
	started bool
	spare   sync.Pool // of *[]byte
}

func (w *writer) Encode(_ *work.Worker, b *table.Batch) (write func() error, err error) {
	buffer, ok := w.spare.Get().(*[]byte)
	if !ok {
		buffer = new(make([]byte, 0, 2*b.Size()))
	}
	if *buffer, err = w.Rows(append((*buffer)[:0], w.Between...), b); err != nil {
		return nil, err
	}
	return func() error {
		defer w.spare.Put(buffer)
		text := *buffer
		if !w.started {
			text, w.started = text[len(w.Between):], true
		}
		_, err := w.file.Write(text)
		return err
	}, nil
}

// CopyRows takes the rows of a file that starts and ends as this one will.
func (w *writer) CopyRows(path string) (copied bool, err error) {
	old, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer old.Close()
	size, err := old.Seek(0, io.SeekEnd)
	holds := func(text string, at int64) bool {
		found := make([]byte, len(text))
		n, _ := old.ReadAt(found, at) // what cannot be read does not match
		return string(found[:n]) == text
	}
	rows, end := size-int64(len(w.Head)+len(w.Tail)), cmp.Or(w.Tail, "\n")
	if err != nil || rows <= 0 || !holds(w.Head+w.Opening, 0) || !holds(end, size-int64(len(end))) {
		return false, err
	}
	w.started = true
	_, err = io.Copy(w.file, io.NewSectionReader(old, int64(len(w.Head)), rows))
	return true, err
}

func (w *writer) Finish(*work.Worker) error {
	_, err := w.file.WriteString(w.Tail)
	return err
}
