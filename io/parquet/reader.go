package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

const (
	// tailSize is the footer's length and the magic after it.
	tailSize       = 8
	encryptedMagic = "PARE"
	largestFooter  = 256 << 20
)

// source is an open file.
type source struct {
	file   io.ReaderAt
	size   int64
	footer pq.FileMetaData
	fields []*node
	info   format.Info
	// covering has the leaves of the geometry's boxes, in the order of boxSides; nil if there are none.
	covering []*node
	geometry *node // the column that statistics describe; nil if the geometry is from elsewhere
}

func open(w *work.Worker, r format.Request) (format.Source, error) {
	file, err := os.Open(r.Path)
	if err != nil {
		return nil, err
	}
	var s format.Source
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		s, err = openAt(w, r, file, size)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return s, nil
}

func openAt(_ *work.Worker, r format.Request, file io.ReaderAt, size int64) (format.Source, error) {
	s := &source{file: file, size: size}
	return s, s.describe(r)
}

func (s *source) Info() format.Info { return s.info }

func (s *source) Close() error {
	if file, ok := s.file.(io.Closer); ok {
		return file.Close()
	}
	return nil
}

func (s *source) describe(r format.Request) error {
	if err := s.readFooter(); err != nil {
		return err
	}
	fields, leaves, err := parseSchema(s.footer.Schema)
	if err != nil {
		return err
	}
	for _, group := range s.footer.RowGroups {
		if len(group.Columns) != leaves || group.NumRows < 0 || group.NumRows > 0 && leaves == 0 {
			return damaged("a row group does not match the schema")
		}
		s.info.Rows += int(group.NumRows)
		s.info.Pieces = append(s.info.Pieces, int(group.NumRows))
	}
	if s.info.Rows < int(s.footer.NumRows) {
		return damaged("its row groups hold %d of its %d rows", s.info.Rows, s.footer.NumRows)
	}
	s.fields = fields
	for _, f := range fields {
		s.info.Schema.Fields = append(s.info.Schema.Fields, table.Field{Name: f.name, Type: f.typ})
	}
	return s.describeGeometry(r)
}

func (s *source) readFooter() error {
	tail := make([]byte, tailSize)
	if s.size >= int64(len(magic)+tailSize) {
		if err := s.read(tail, s.size-tailSize); err != nil {
			return err
		}
	}
	switch string(tail[4:]) {
	case magic:
	case encryptedMagic:
		return diag.Errorf("it is encrypted, and gander reads only Parquet that is not")
	default:
		return diag.Errorf("it does not end as a Parquet file does").Hintf("it may be cut short, or of another format")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	if size > s.size-tailSize {
		return damaged("its footer is longer than the file")
	}
	if size > largestFooter {
		return diag.Errorf("its footer is over %d MB, the most that gander reads", largestFooter>>20).
			Hintf("write it with larger row groups")
	}
	footer := make([]byte, size)
	if err := s.read(footer, s.size-tailSize-size); err != nil {
		return err
	}
	if _, err := unmarshal(footer, &s.footer); err != nil {
		return damaged("its footer cannot be read")
	}
	return nil
}

func (s *source) read(dst []byte, offset int64) error {
	n, err := s.file.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return damaged("it ends early")
	}
	return err
}

// damaged reports a file that breaks the format's rules.
func damaged(problem string, args ...any) error {
	return diag.Errorf("the Parquet data is damaged: %s", fmt.Sprintf(problem, args...)).Hintf("get or export the file again")
}
