package parquet

import (
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/internal/diag"
)

const (
	// windowSize is how much is read to find a header. Small pages come with it.
	windowSize = 16 << 10
	// mostEntries bounds the memory of a page, whose runs may take no room in the file.
	mostEntries = 64 << 20
	// trustedSize is the most that is allocated on a page header's word alone.
	trustedSize = 16 << 20
)

// pager finds the pages of one leaf, in one row group after another.
type pager struct {
	source *source
	leaf   *node
	groups []*pq.RowGroup // not begun

	meta        *pq.ColumnMetaData
	rows        int   // in the row group
	unseen      int   // entries in the pages to come
	offset, end int64 // of those pages
	window      []byte
	dictionary  *page
	stream      *pageStream // of a page that has parts to come
}

func (c *pager) startGroup() error {
	chunk, rows := &c.groups[0].Columns[c.leaf.index], int(c.groups[0].NumRows)
	if chunk.CryptoMetadata.Value != nil || chunk.FilePath != "" {
		return diag.Errorf("it is encrypted, or kept in another file, and gander reads neither")
	}
	meta := &chunk.MetaData
	offset := meta.DataPageOffset
	if first := meta.DictionaryPageOffset; first > 0 && (first < offset || offset == 0) {
		offset = first
	}
	// Some old writers understate a chunk's size, so only the file's end bounds its pages.
	*c = pager{source: c.source, leaf: c.leaf, groups: c.groups[1:], meta: meta, rows: rows, unseen: int(meta.NumValues),
		offset: offset, end: c.source.size - tailSize}
	if offset < int64(len(magic)) || meta.Type != c.leaf.element.Type.V || c.unseen < rows || c.leaf.rep == 0 && c.unseen != rows {
		return damaged("it does not match its row group")
	}
	return nil
}

func (c *pager) isAtEnd() bool { return c.stream == nil && c.unseen == 0 && len(c.groups) == 0 }

// next gives the next page, or part of a huge one.
func (c *pager) next() (*page, error) {
	if c.stream == nil {
		p, err := c.nextWithEntries()
		if err != nil || !p.isHuge() {
			return p, err
		}
		c.stream = &pageStream{whole: p}
	}
	part, more := c.stream.nextPart()
	if !more {
		c.stream = nil
	}
	return part, nil
}

func (c *pager) nextWithEntries() (*page, error) {
	if c.unseen == 0 {
		if err := c.startGroup(); err != nil {
			return nil, err
		}
	}
	for {
		p, err := c.nextPage()
		switch {
		case err != nil:
			return nil, err
		case p.header.Type == pq.DictionaryPage:
			c.dictionary = p
		case p.entries > c.unseen:
			return nil, damaged("its pages have more values than its row group")
		case p.entries > 0:
			c.unseen -= p.entries
			p.dictionary, p.endsGroup, p.perRow = c.dictionary, c.unseen == 0, min(int(c.meta.NumValues)/c.rows, mostEntries)
			return p, nil
		}
	}
}

func (c *pager) nextPage() (*page, error) {
	p := &page{source: c.source, leaf: c.leaf, codec: c.meta.Codec, done: make(chan struct{})}
	if err := c.readHeader(&p.header); err != nil {
		return nil, err
	}
	switch h := &p.header; h.Type {
	case pq.DataPage:
		p.entries, p.encoding = int(h.DataPageHeader.V.NumValues), h.DataPageHeader.V.Encoding
	case pq.DataPageV2:
		p.entries, p.encoding = int(h.DataPageHeaderV2.V.NumValues), h.DataPageHeaderV2.V.Encoding
	case pq.DictionaryPage:
		p.entries, p.encoding = int(h.DictionaryPageHeader.V.NumValues), pq.Plain
	}
	packed, unpacked := int64(p.header.CompressedPageSize), int64(p.header.UncompressedPageSize)
	if p.entries < 0 || packed < 0 || packed > c.end-c.offset || unpacked < 0 || unpacked > max(trustedSize, c.meta.TotalUncompressedSize) {
		return nil, damaged("a page has an impossible size")
	}
	if p.entries > mostEntries {
		return nil, diag.Errorf("a page has over %d values, the most that gander reads", mostEntries).Hintf("write the file with smaller pages")
	}
	if p.offset = c.offset; packed <= int64(len(c.window)) {
		p.packed = c.window[:packed]
	}
	c.skip(packed)
	return p, nil
}

func (c *pager) readHeader(header *pq.PageHeader) error {
	for size := int64(windowSize); ; size *= 4 {
		if len(c.window) > 0 {
			*header = pq.PageHeader{}
			if n, err := unmarshal(c.window, header); err == nil {
				c.skip(int64(n))
				return nil
			}
		}
		// A header may quote the page's least and greatest values in full.
		if int64(len(c.window)) >= min(c.end-c.offset, max(trustedSize, c.meta.TotalCompressedSize)) {
			return damaged("a page's header cannot be read")
		}
		// Pages keep slices of the old window.
		c.window = make([]byte, min(size, c.end-c.offset))
		if err := c.source.read(c.window, c.offset); err != nil {
			return err
		}
	}
}

func (c *pager) skip(bytes int64) {
	c.offset += bytes
	c.window = c.window[min(bytes, int64(len(c.window))):]
}
