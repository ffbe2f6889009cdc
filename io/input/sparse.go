package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path"
	"sync"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
)

const (
	blockSize = 256 << 10
	// mostAhead is how many blocks a request may add to those that are needed.
	mostAhead = 64
)

// rangeStore is a store that may be able to send part of a file.
type rangeStore interface {
	// copyRange writes the server's answer to a local path. It is the whole file unless it has a Content-Range.
	copyRange(ctx context.Context, name, byteRange, to string) (http.Header, error)
}

// sparseCopy is a local copy of a remote file, whose blocks are fetched when first read.
type sparseCopy struct {
	store   rangeStore
	name    string
	path    string
	size    int64
	version string

	mu     sync.Mutex
	blocks map[int64]*fetching // those asked for
}

type fetching struct {
	done chan struct{}
	ok   bool
}

func byteRange(from, to int64) string { return fmt.Sprintf("bytes=%d-%d", from, to-1) }

// contentRange reads which bytes an answer holds, of how many.
func contentRange(header http.Header) (from, to, size int64, ok bool) {
	_, err := fmt.Sscanf(header.Get("Content-Range"), "bytes %d-%d/%d", &from, &to, &size)
	return from, to + 1, size, err == nil && 0 <= from && from <= to && to < size
}

// version tells one state of a file from another; it is empty if the server does not.
func version(header http.Header) string { return header.Get("ETag") + header.Get("Last-Modified") }

// openSparse gives nil if the file is to be fetched whole, which it may have done.
func (o *Opener) openSparse(ctx context.Context, f *format.Format, at file) (*sparseCopy, error) {
	from, ok := at.store.(rangeStore)
	if !ok || f.OpenAt == nil || files.HasSuffix(at.name, ".gz") || o.copies[at.key()] != "" {
		return nil, nil
	}
	if c := o.sparse[at.key()]; c != nil {
		return c, nil
	}
	c := &sparseCopy{store: from, name: at.name}
	var header http.Header
	var err error
	c.path, err = o.once("start "+at.key(), site{}.fileName(path.Base(at.name)), func(to string) (err error) {
		header, err = from.copyRange(ctx, at.name, byteRange(0, blockSize), to)
		return err
	})
	if hasStatus(err, http.StatusRequestedRangeNotSatisfiable) {
		return nil, nil
	} else if err != nil || header == nil {
		return nil, err
	}
	first, end, size, ok := contentRange(header)
	if header.Get("Content-Range") == "" || ok && first == 0 && end == size {
		o.copies[at.key()] = c.path
		return nil, nil
	}
	head, err := signature(c.path)
	// With no version, parts of two different files could be mixed unnoticed.
	if c.size, c.version = size, version(header); err != nil || !ok || c.version == "" || !f.Recognize(head) {
		return nil, err
	}
	c.blocks = map[int64]*fetching{}
	if first == 0 && end == blockSize {
		c.blocks[0] = &fetching{done: make(chan struct{})}
		c.settle(c.blocks[0], true)
	}
	o.sparse[at.key()] = c
	return c, nil
}

// sparseReader reads a copy for one run.
type sparseReader struct {
	*sparseCopy
	ctx context.Context
}

func (r sparseReader) ReadAt(dst []byte, offset int64) (int, error) {
	end := min(offset+int64(len(dst)), r.size)
	for block, last := offset/blockSize, (end-1)/blockSize; offset < end && block <= last; {
		request, count := r.claim(block, last)
		if count > 0 {
			err := r.fill(r.ctx, block*blockSize, min((block+count)*blockSize, r.size))
			if r.settle(request, err == nil); err != nil {
				return 0, err
			}
		}
		if <-request.done; request.ok {
			block++
		}
	}
	return pathReader(r.path).ReadAt(dst, offset)
}

// settle ends a request. The blocks of one that failed can be asked for again.
func (c *sparseCopy) settle(request *fetching, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if request.ok = ok; !ok {
		maps.DeleteFunc(c.blocks, func(_ int64, r *fetching) bool { return r == request })
	}
	close(request.done)
}

// claim finds the request for a block, or starts one for count blocks. That
// reaches past the last that is needed by as many as have been read just before,
// so a long scan takes few requests, and a short one little that it does not use.
func (c *sparseCopy) claim(block, last int64) (request *fetching, count int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if request = c.blocks[block]; request != nil {
		return request, 0
	}
	ahead := int64(0)
	for ahead < mostAhead && c.blocks[block-ahead-1] != nil {
		ahead++
	}
	request = &fetching{done: make(chan struct{})}
	for at := block; at <= last+ahead && at*blockSize < c.size && c.blocks[at] == nil; at++ {
		c.blocks[at] = request
		count++
	}
	return request, count
}

// fill goes on until it has all the bytes, since a server may send fewer than asked.
func (c *sparseCopy) fill(ctx context.Context, from, to int64) error {
	piece := fmt.Sprint(c.path, ".", from)
	for from < to {
		header, err := c.store.copyRange(ctx, c.name, byteRange(from, to), piece)
		if err != nil && !hasStatus(err, http.StatusRequestedRangeNotSatisfiable) {
			return err
		}
		first, end, size, ok := contentRange(header)
		if err != nil || version(header) != c.version || ok && size != c.size {
			return diag.Errorf("the file changed on the server while it was being read").Hintf("run again")
		}
		if header.Get("Content-Range") == "" {
			first, end, ok = 0, c.size, true
		}
		if !ok || first > from || end <= from {
			return errors.New("the server sent other bytes than were asked for")
		}
		end = min(end, to)
		if err := c.place(io.NewSectionReader(pathReader(piece), from-first, end-from), from); err != nil {
			return err
		}
		from = end
	}
	return os.Remove(piece)
}

func (c *sparseCopy) place(piece *io.SectionReader, offset int64) error {
	file, err := os.OpenFile(c.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	copied, err := io.CopyBuffer(io.NewOffsetWriter(file, offset), piece, make([]byte, blockSize))
	if err == nil && copied != piece.Size() {
		err = errors.New("the server sent fewer bytes than it said")
	}
	return errors.Join(err, file.Close())
}
