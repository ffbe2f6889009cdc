package parquet

import (
	"slices"
	"sync"
	"sync/atomic"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// rowGroup gathers pages. Once it is full, any workers may help to seal it, a leaf each.
type rowGroup struct {
	chunks     []outChunk
	rows, size int

	begun    atomic.Int64
	unsealed sync.WaitGroup
}

func newRowGroup(leaves []*outLeaf) *rowGroup {
	g := &rowGroup{chunks: make([]outChunk, len(leaves))}
	for i, leaf := range leaves {
		g.chunks[i].leaf = leaf
	}
	g.unsealed.Add(len(leaves))
	return g
}

// add takes a page of each leaf.
func (g *rowGroup) add(pages []*outPage, rows int) {
	for i, p := range pages {
		g.chunks[i].pages = append(g.chunks[i].pages, p)
		g.size += p.size()
	}
	g.rows += rows
}

// help seals the chunks that nobody has begun.
func (g *rowGroup) help(e *encoder) {
	for i := g.begun.Add(1) - 1; int(i) < len(g.chunks); i = g.begun.Add(1) - 1 {
		c := &g.chunks[i]
		c.err = work.Guard(func() error { return c.seal(e) })
		g.unsealed.Done()
	}
}

// outChunk is one leaf's share of a row group.
type outChunk struct {
	leaf  *outLeaf
	pages []*outPage

	// The rest is set by seal.
	sealed []sealedPage
	meta   pq.ColumnMetaData // with offsets from the chunk's start
	err    error
}

func (c *outChunk) seal(e *encoder) error {
	// Readers expect all pages that use the dictionary to come before any that do not.
	coded := slices.IndexFunc(c.pages, func(p *outPage) bool { return p.distinct == nil })
	if coded < 0 {
		coded = len(c.pages)
	}
	var all bounds
	if coded > 0 {
		dictionary, err := e.sealCoded(c.pages[:coded], c.leaf)
		if err != nil {
			return err
		}
		c.add(dictionary)
		all, c.meta.DataPageOffset = boundsOf(e.seen.values, c.leaf), int64(len(dictionary.bytes))
	}
	for i, p := range c.pages {
		if i >= coded && p.distinct != nil {
			if err := e.sealValues(p, p.distinct.Take(e.renumbered(p.codes, table.Sequence(p.distinct.Len))), c.leaf); err != nil {
				return err
			}
		}
		c.add(p.sealed)
		c.meta.NumValues += int64(p.entries)
		c.meta.Statistics.NullCount += int64(p.nulls)
		all = all.union(p.bounds)
	}
	c.meta.Type, c.meta.PathInSchema, c.meta.Codec = c.leaf.physical, c.leaf.path, pq.Zstd
	c.meta.Encoding, c.pages = append(c.meta.Encoding, pq.RLE), nil
	if !all.unknown {
		c.meta.Statistics.MinValue, c.meta.Statistics.MaxValue = all.least, all.most
	}
	return nil
}

func (c *outChunk) add(p sealedPage) {
	c.sealed = append(c.sealed, p)
	c.meta.TotalCompressedSize += int64(len(p.bytes))
	c.meta.TotalUncompressedSize += int64(p.unpacked)
	if !slices.Contains(c.meta.Encoding, p.encoding) {
		c.meta.Encoding = append(c.meta.Encoding, p.encoding)
	}
}

// placedAt describes the chunk as written at offset.
func (c *outChunk) placedAt(offset int64) pq.ColumnChunk {
	meta := c.meta
	if meta.DataPageOffset > 0 {
		meta.DictionaryPageOffset = offset
	}
	meta.DataPageOffset += offset
	return pq.ColumnChunk{MetaData: meta}
}
