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

// cursor walks the pages of one leaf, a row group at a time.
type cursor struct {
	source *source
	leaf   *node

	meta        *pq.ColumnMetaData
	rows        int   // in the row group
	unseen      int   // entries in the pages after this one
	offset, end int64 // of those pages
	window      []byte
	dictionary  *page
	page        *page
	at          int // entries of page that are taken
}

// piece is a range of a page's entries.
type piece struct {
	page     *page
	from, to int
}

func (c *cursor) start(chunk *pq.ColumnChunk, rows int) error {
	if chunk.CryptoMetadata.Value != nil || chunk.FilePath != "" {
		return diag.Errorf("it is encrypted, or kept in another file, and gander reads neither")
	}
	meta := &chunk.MetaData
	offset := meta.DataPageOffset
	if first := meta.DictionaryPageOffset; first > 0 && (first < offset || offset == 0) {
		offset = first
	}
	// Some old writers understate a chunk's size, so only the file's end bounds its pages.
	*c = cursor{source: c.source, leaf: c.leaf, meta: meta, rows: rows, unseen: int(meta.NumValues),
		offset: offset, end: c.source.size - tailSize, page: &page{}}
	if offset < int64(len(magic)) || meta.Type != c.leaf.element.Type.V || c.unseen < rows || c.leaf.rep == 0 && c.unseen != rows {
		return damaged("it does not match its row group")
	}
	return nil
}

// rowSize estimates the bytes that a row takes once it is decoded.
func (c *cursor) rowSize() int {
	entry := c.leaf.typ.Kind.Width()
	if entry == 0 {
		entry = 8 + c.page.entrySize()
		if c.dictionary != nil && c.page.isCoded() {
			entry += c.dictionary.entrySize()
		}
	}
	return entry * min(int(c.meta.NumValues)/c.rows, mostEntries)
}

// advance moves on to a page with entries left to take, if there is one.
func (c *cursor) advance() error {
	for c.at == c.page.entries && c.unseen > 0 {
		p, err := c.nextPage()
		switch {
		case err != nil:
			return err
		case p.header.Type == pq.DictionaryPage:
			c.dictionary = p
		case p.entries > c.unseen:
			return damaged("its pages have more values than its row group")
		case p.entries > 0:
			p.dictionary = c.dictionary
			c.page, c.at, c.unseen = p, 0, c.unseen-p.entries
		}
	}
	return nil
}

func (c *cursor) nextPage() (*page, error) {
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

func (c *cursor) readHeader(header *pq.PageHeader) error {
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

func (c *cursor) skip(bytes int64) {
	c.offset += bytes
	c.window = c.window[min(bytes, int64(len(c.window))):]
}

// take gives the entries of the next rows. Only its levels say where the rows of
// a page of lists begin, and they are compressed with it, so d decodes those now.
func (c *cursor) take(d *decoder, rows int) (pieces []piece, err error) {
	for rows > 0 || c.leaf.rep > 0 {
		if err := c.advance(); err != nil {
			return nil, err
		}
		to := min(c.at+rows, c.page.entries)
		if c.leaf.rep == 0 {
			rows -= to - c.at
		} else {
			if c.page.begin(d); c.page.err != nil {
				return nil, c.page.err
			}
			for to = c.at; to < c.page.entries && (rows > 0 || c.page.rep[to] > 0); to++ {
				if c.page.rep[to] == 0 {
					rows--
				}
			}
		}
		if to == c.at {
			break
		}
		pieces, c.at = append(pieces, piece{c.page, c.at, to}), to
	}
	if rows > 0 {
		return nil, damaged("it has fewer rows than its row group")
	}
	return pieces, nil
}

func (c *cursor) checkEnd() error {
	if c.unseen > 0 || c.at < c.page.entries {
		return damaged("it has more rows than its row group")
	}
	return nil
}
