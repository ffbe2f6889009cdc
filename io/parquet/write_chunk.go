package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"
)

// chunkWriter gathers one leaf's pages in the open row group.
type chunkWriter struct {
	leaf     *outLeaf
	renumber []int32
	openChunk
}

type openChunk struct {
	pages      []sealedPage
	meta       pq.ColumnMetaData
	bounds     bounds
	dictionary dictionary
	// coded is set once a page uses the dictionary, and plain once one does not.
	// Readers expect all of the first sort to come before any of the second.
	coded, plain bool
}

func (c *chunkWriter) add(e *encoder, p *outPage) (err error) {
	switch {
	case p.distinct == nil:
		c.plain = true
	case c.plain:
		err = e.sealValues(p, c.leaf)
	default:
		c.recode(p)
		err = e.sealCodes(p, c.leaf)
	}
	c.pages = append(c.pages, p.sealed)
	c.count(p.sealed)
	c.meta.NumValues += int64(p.entries)
	c.meta.Statistics.NullCount += int64(p.entries - p.values.Len)
	c.bounds = c.bounds.union(p.bounds)
	return err
}

// recode turns a page's own codes into those of the row group's dictionary.
func (c *chunkWriter) recode(p *outPage) {
	if !c.coded {
		c.dictionary.reset(p.distinct.Type)
		c.coded = true
	}
	c.renumber = resized(c.renumber, p.distinct.Len)
	c.dictionary.code(c.renumber, p.distinct, 0)
	for i, code := range p.codes {
		p.codes[i] = c.renumber[code]
	}
}

func (c *chunkWriter) count(p sealedPage) {
	c.meta.TotalCompressedSize += int64(len(p.bytes))
	c.meta.TotalUncompressedSize += int64(p.unpacked)
	if !slices.Contains(c.meta.Encoding, p.encoding) {
		c.meta.Encoding = append(c.meta.Encoding, p.encoding)
	}
}

// size is the memory that the chunk holds.
func (c *chunkWriter) size() int {
	if c.coded {
		return int(c.meta.TotalCompressedSize) + c.dictionary.size()
	}
	return int(c.meta.TotalCompressedSize)
}

// end gives the chunk's pages, to be written at offset, and starts the next chunk.
func (c *chunkWriter) end(e *encoder, offset int64) (pq.ColumnMetaData, []sealedPage, error) {
	c.meta.DataPageOffset = offset
	if c.coded {
		page, err := e.sealDictionary(c.dictionary.values, c.leaf)
		if err != nil {
			return pq.ColumnMetaData{}, nil, err
		}
		c.pages = slices.Insert(c.pages, 0, page)
		c.count(page)
		c.meta.DictionaryPageOffset, c.meta.DataPageOffset = offset, offset+int64(len(page.bytes))
	}
	done := c.openChunk
	c.openChunk = openChunk{}
	done.meta.Type, done.meta.PathInSchema, done.meta.Codec = c.leaf.physical, c.leaf.path, pq.Zstd
	done.meta.Encoding = append(done.meta.Encoding, pq.RLE)
	if !done.bounds.unknown {
		done.meta.Statistics.MinValue, done.meta.Statistics.MaxValue = done.bounds.least, done.bounds.most
	}
	return done.meta, done.pages, nil
}
