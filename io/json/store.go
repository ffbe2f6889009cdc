package json

import (
	"bytes"
	"sync/atomic"

	"github.com/gander-geo/gander/internal/scratch"
)

// A part is some parsed rows, in memory or else in the store's file.
type part struct {
	first, rows int
	data        []byte
	scratch.Block
}

// A store keeps parts. Goroutines may share it.
type store struct {
	file     scratch.File
	inMemory int64 // bytes
	size     atomic.Int64
}

// put keeps a copy of data.
func (s *store) put(data []byte, rows int) (part, error) {
	if s.size.Add(int64(len(data))) <= s.inMemory {
		return part{rows: rows, data: bytes.Clone(data), Block: scratch.Block{Size: len(data)}}, nil
	}
	block, err := s.file.Put(data)
	return part{rows: rows, Block: block}, err
}

// get gives a part's data, in buffer if it has to be read.
func (s *store) get(p part, buffer *[]byte) (_ cells, err error) {
	if p.data != nil {
		return p.data, nil
	}
	*buffer, err = s.file.Get(p.Block, *buffer)
	return *buffer, err
}
