package scratch

import (
	"fmt"
	"os"
	"sync"
)

// Create opens a file in the new folder that dir makes. It has no name, so that
// closing it frees its space, and even a killed process leaves none behind.
func Create(dir func() (string, error)) (*os.File, error) {
	folder, err := dir()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(folder, "")
	if err == nil {
		_, _ = os.Remove(file.Name()), os.Remove(folder) // else they go with the space
	}
	return file, err
}

// File is blocks of bytes on disk, made by [Create] when first needed. Any goroutine may use it.
type File struct {
	// Dir makes the folder for it.
	Dir func() (string, error)

	mu   sync.Mutex
	file *os.File
	end  int64
}

// Block is where some bytes lie in a [File].
type Block struct {
	Offset int64
	Size   int
}

// Put writes a block.
func (f *File) Put(data []byte) (Block, error) {
	block, err := f.place(len(data))
	if err == nil {
		_, err = f.file.WriteAt(data, block.Offset)
	}
	if err != nil {
		return block, fmt.Errorf("cannot write a scratch file (choose another folder with --temp-dir): %w", err)
	}
	return block, nil
}

func (f *File) place(size int) (Block, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		var err error
		if f.file, err = Create(f.Dir); err != nil {
			return Block{}, err
		}
	}
	f.end += int64(size)
	return Block{f.end - int64(size), size}, nil
}

// Get reads a block, into buffer if that is large enough.
func (f *File) Get(block Block, buffer []byte) ([]byte, error) {
	if cap(buffer) < block.Size {
		buffer = make([]byte, block.Size)
	}
	_, err := f.file.ReadAt(buffer[:block.Size], block.Offset)
	return buffer[:block.Size], err
}

// Close frees the space on disk.
func (f *File) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}
