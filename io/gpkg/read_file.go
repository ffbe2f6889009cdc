package gpkg

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// header is the start of every SQLite file.
type header struct {
	Magic         [len(magic)]byte
	PageSize      uint16 // 1 stands for 65536
	WriteVersion  uint8
	ReadVersion   uint8 // 2 if changes go to a write-ahead log
	_             [4]byte
	Changes       uint32
	Pages         uint32
	_             [60]byte
	PagesAtChange uint32 // Pages counts only if this equals Changes
}

// inputFile opens a GeoPackage so that nothing is made or changed beside it.
type inputFile struct {
	path       string
	size       int64 // with its log
	parameters url.Values
}

func inspect(path string) (*inputFile, error) {
	path, err := filepath.EvalSymlinks(path) // the log lies beside the real file
	if err != nil {
		return nil, err
	}
	h, err := readHeader(path)
	if err != nil {
		return nil, err
	}
	logSize := sizeOf(path + "-wal")
	f := &inputFile{path: path, size: sizeOf(path) + logSize, parameters: url.Values{"mode": {"ro"}}}
	switch {
	case logSize > 0 && sizeOf(path+"-shm") > 0:
		f.parameters.Set("readonly_shm", "1")
	case logSize > 0:
		// With no index of the log, no program has the file open, so it needs no locks.
		f.parameters.Set("vfs", lockless)
	case h.Changes == h.PagesAtChange && f.size < h.fileSize():
		// SQLite would fill a last page that is cut short with zeros.
		return nil, sqlite.ErrDamaged
	case h.ReadVersion == 2:
		f.parameters.Set("immutable", "1") // or SQLite would make an empty log
	}
	return f, nil
}

const lockless = "unix-none"

func readHeader(path string) (*header, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	h := &header{}
	err = binary.Read(file, binary.BigEndian, h)
	if errors.Is(err, io.ErrUnexpectedEOF) || err == nil && string(h.Magic[:]) != magic {
		return nil, errors.New("it is not a GeoPackage")
	}
	return h, err
}

func (h *header) fileSize() int64 {
	if h.PageSize == 1 {
		return int64(h.Pages) << 16
	}
	return int64(h.Pages) * int64(h.PageSize)
}

// sizeOf is 0 for a missing file.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// connect starts a transaction, so that the connection sees one state of the file.
func (f *inputFile) connect(ctx context.Context) (*sqlite.Conn, error) {
	db, err := sqlite.Open(ctx, f.path, f.parameters)
	if err != nil {
		return nil, err
	}
	// Pages are read once, so a small cache is the fastest.
	setup := "PRAGMA cache_size = -512; BEGIN"
	if f.parameters.Get("vfs") == lockless {
		setup = "PRAGMA locking_mode = EXCLUSIVE; " + setup // keeps the index of the log in memory
	}
	if err := db.Script(setup); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
