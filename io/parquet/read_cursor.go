package parquet

import "bytes"

// cursor hands out the entries of one leaf.
type cursor struct {
	pager
	page *page
	at   int // entries of page that are taken
	// ahead are the pages that have been found before their turn, and err what to report after those.
	ahead []*page
	err   error
}

// piece is a range of a page's entries.
type piece struct {
	page     *page
	from, to int
}

// lookAhead finds pages until there are so many, which hold so many bytes, or they pass a limit.
func (c *cursor) lookAhead(count, bytes, limit int) []*page {
	size := 0
	for i := 0; (i < count || size < bytes) && size < limit; i++ {
		if i == len(c.ahead) {
			var p *page
			if c.err == nil && !c.isAtEnd() {
				p, c.err = c.next()
			}
			if p == nil {
				break
			}
			c.ahead = append(c.ahead, p)
		}
		// A page takes memory too, however few bytes it has.
		size += max(int(c.ahead[i].header.UncompressedPageSize), windowSize)
	}
	return c.ahead
}

// advance moves on to a page with entries left to take, if the row group has one.
func (c *cursor) advance() error {
	if c.at < c.page.entries || c.page.endsGroup {
		return nil
	}
	if len(c.lookAhead(1, 0, 1)) == 0 {
		return c.err
	}
	c.page, c.at = c.ahead[0], 0
	c.ahead[0], c.ahead = nil, c.ahead[1:]
	return nil
}

// take gives the entries of the next rows. Only its levels say where the rows of
// a page of lists begin, and they are compressed with it, so d decodes
// any of those that no worker has begun.
func (c *cursor) take(d *decoder, rows int) (pieces []piece, err error) {
	for rows > 0 || c.leaf.rep > 0 {
		if err := c.advance(); err != nil {
			return nil, err
		}
		to := min(c.at+rows, c.page.entries)
		if c.leaf.rep == 0 {
			rows -= to - c.at
		} else {
			c.page.begin(d)
			if <-c.page.done; c.page.err != nil {
				return nil, c.page.err
			}
			to, rows = skipRows(c.page.rep, c.at, rows)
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

// skipRows finds the end of so many rows of lists from an entry on, and says how many of them are missing.
func skipRows(rep []uint8, at, rows int) (end, missing int) {
	for rows > 0 && at < len(rep) {
		next := bytes.IndexByte(rep[at:], 0)
		if next < 0 {
			return len(rep), rows
		}
		// No stretch begins more rows than it has entries.
		to := min(at+next+rows, len(rep))
		at, rows = to, rows-bytes.Count(rep[at+next:to], []byte{0})
	}
	if rest := bytes.IndexByte(rep[at:], 0); rest >= 0 {
		return at + rest, 0
	}
	return len(rep), rows
}

func (c *cursor) checkEnd() error {
	if !c.page.endsGroup || c.at < c.page.entries {
		return damaged("it has more rows than its row group")
	}
	return nil
}
