package pmtiles

import (
	"bufio"
	"cmp"
	"container/heap"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gander-geo/gander/internal/scratch"
)

// pileBytes is how much a pile holds before it goes to disk.
const pileBytes = 32 << 20

// spool sorts features by key on disk. Those with one key stay in row order.
type spool struct {
	file  *os.File
	size  atomic.Int64
	limit int
	main  *pile
	spare sync.Pool
}

// pile is features in row order: first its runs on disk, then those in memory.
type pile struct {
	spool         *spool
	runs          []*io.SectionReader // each sorted
	groups        []group
	data, scratch []byte
}

// group is some features of one key, which lie together in a pile's data.
type group struct {
	key        uint64
	start, end int
}

const groupHeader = 16 // a group's key and size, on disk

func newSpool(tempDir func() (string, error)) (*spool, error) {
	file, err := scratch.Create(tempDir)
	s := &spool{file: file, limit: pileBytes}
	s.main = s.newPile()
	return s, err
}

func (s *spool) close() error { return s.file.Close() }

func (s *spool) newPile() *pile {
	if p, ok := s.spare.Get().(*pile); ok {
		return p
	}
	return &pile{spool: s}
}

// take moves a pile's features behind all that were taken before.
func (s *spool) take(ctx context.Context, p *pile) error {
	if len(p.runs) > 0 || s.main.isFull() {
		if err := s.main.spill(ctx); err != nil {
			return err
		}
	}
	main, offset := s.main, len(s.main.data)
	main.runs, main.data = append(main.runs, p.runs...), append(main.data, p.data...)
	for _, g := range p.groups {
		main.groups = append(main.groups, group{g.key, g.start + offset, g.end + offset})
	}
	p.runs, p.groups, p.data = nil, p.groups[:0], p.data[:0]
	s.spare.Put(p)
	return nil
}

func (p *pile) add(ctx context.Context, key uint64, f feature) error {
	start := len(p.data)
	p.data = f.append(p.data)
	if p.groups = append(p.groups, group{key, start, len(p.data)}); p.isFull() {
		return p.spill(ctx)
	}
	return nil
}

func (p *pile) isFull() bool { return len(p.data)+groupHeader*len(p.groups) >= p.spool.limit }

// sort leaves one group for each key, in order.
func (p *pile) sort() {
	slices.SortFunc(p.groups, func(a, b group) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return a.start - b.start
	})
	sorted, joined := slices.Grow(p.scratch[:0], len(p.data)), p.groups[:0]
	for _, g := range p.groups {
		if len(joined) == 0 || joined[len(joined)-1].key != g.key {
			joined = append(joined, group{key: g.key, start: len(sorted)})
		}
		sorted = append(sorted, p.data[g.start:g.end]...)
		joined[len(joined)-1].end = len(sorted)
	}
	p.groups, p.data, p.scratch = joined, sorted, p.data
}

// spill writes what is in memory as a run. Different piles may spill at once.
func (p *pile) spill(ctx context.Context) error {
	if err := ctx.Err(); err != nil || len(p.groups) == 0 {
		return err
	}
	p.sort()
	size := int64(len(p.data) + groupHeader*len(p.groups))
	offset := p.spool.size.Add(size) - size
	out := bufio.NewWriterSize(io.NewOffsetWriter(p.spool.file, offset), 1<<18)
	for _, g := range p.groups {
		header := binary.LittleEndian.AppendUint64(out.AvailableBuffer(), g.key)
		_, _ = out.Write(binary.LittleEndian.AppendUint64(header, uint64(g.end-g.start))) // Flush reports any error
		_, _ = out.Write(p.data[g.start:g.end])
	}
	p.runs = append(p.runs, io.NewSectionReader(p.spool.file, offset, size))
	p.groups, p.data = p.groups[:0], p.data[:0]
	return out.Flush()
}

// merge ends the spool's life, and visits all groups in order of key. Their
// features last until visit returns.
func (s *spool) merge(ctx context.Context, visit func(key uint64, features []byte) error) error {
	if err := s.main.spill(ctx); err != nil {
		return err
	}
	var open cursors
	for i, run := range s.main.runs {
		c := &cursor{in: bufio.NewReaderSize(run, 1<<15), order: i}
		if err := c.advance(); err != nil {
			return err
		}
		heap.Push(&open, c)
	}
	s.main = nil
	var features []byte
	for len(open) > 0 {
		c := open[0]
		features = slices.Grow(features[:0], c.size)[:c.size]
		if _, err := io.ReadFull(c.in, features); err != nil {
			return err
		}
		if err := visit(c.key, features); err != nil {
			return err
		}
		switch err := c.advance(); {
		case errors.Is(err, io.EOF):
			heap.Pop(&open)
		case err != nil:
			return err
		default:
			heap.Fix(&open, 0)
		}
	}
	return nil
}

// cursor stands before the features of a group of a run.
type cursor struct {
	in          *bufio.Reader
	order, size int
	key         uint64
	header      [groupHeader]byte
}

func (c *cursor) advance() error {
	_, err := io.ReadFull(c.in, c.header[:])
	c.key, c.size = binary.LittleEndian.Uint64(c.header[:]), int(binary.LittleEndian.Uint64(c.header[8:]))
	return err
}

// cursors is a heap, with the next group to read on top.
type cursors []*cursor

func (h cursors) Len() int      { return len(h) }
func (h cursors) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)   { *h = append(*h, c.(*cursor)) }

func (h cursors) Less(i, j int) bool {
	return h[i].key < h[j].key || h[i].key == h[j].key && h[i].order < h[j].order
}

func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
