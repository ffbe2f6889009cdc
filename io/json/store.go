package json

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"sync"
)

// A part is some parsed rows, in memory or else in the store's file.
type part struct {
	first, rows int
	data        []byte
	offset      int64
	size        int
}

// A store keeps parts. Goroutines may share it.
type store struct {
	tempDir func() (string, error)
	onDisk  bool

	mu   sync.Mutex
	file *os.File
	end  int64
}

// put keeps a copy of data.
func (s *store) put(data []byte, rows int) (part, error) {
	p := part{rows: rows, size: len(data)}
	if !s.onDisk {
		p.data = bytes.Clone(data)
		return p, nil
	}
	file, err := s.place(&p)
	if err == nil {
		_, err = file.WriteAt(data, p.offset)
	}
	return p, err
}

// place finds room for a part in the file.
func (s *store) place(p *part) (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		dir, err := s.tempDir()
		if err != nil {
			return nil, err
		}
		if s.file, err = os.CreateTemp(dir, "parsed-json"); err != nil {
			return nil, err
		}
	}
	p.offset, s.end = s.end, s.end+int64(p.size)
	return s.file, nil
}

// get gives a part's data, in buffer if it has to be read.
func (s *store) get(p part, buffer *[]byte) (cells, error) {
	if p.data != nil {
		return p.data, nil
	}
	*buffer = slices.Grow((*buffer)[:0], p.size)[:p.size]
	_, err := s.file.ReadAt(*buffer, p.offset)
	return *buffer, err
}

func (s *store) close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}
