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

	mu   sync.Mutex
	room int // for more parts in memory
	file *os.File
	end  int64
}

// put keeps a copy of data.
func (s *store) put(data []byte, rows int) (part, error) {
	p := part{rows: rows, size: len(data)}
	file, err := s.place(&p)
	switch {
	case err != nil:
	case file == nil:
		p.data = bytes.Clone(data)
	default:
		_, err = file.WriteAt(data, p.offset)
	}
	return p, err
}

// place finds room for a part, in a file or else in memory.
func (s *store) place(p *part) (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.size <= s.room {
		s.room -= p.size
		return nil, nil
	}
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
