package service

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/web"
)

const (
	unknownTotal = -1
	// mostEmptyPages in a row are taken for a server that will never stop.
	mostEmptyPages = 1000
)

// A page is what the paging needs to know of one response.
type page struct {
	rows   int
	digest uint64 // of the features alone, since the rest may hold a clock
	total  int    // of all pages, or unknownTotal
	next   string // the address of the next page; empty after the last
	// again says that next asks for the same rows in another way, so these do not count.
	again bool
}

// A pageReader makes sense of a response that follows the given number of rows.
type pageReader func(response *web.Response, before int) (page, error)

// laterPageError is a failure after the first page.
type laterPageError struct {
	number int
	err    error
}

func (e *laterPageError) Error() string { return fmt.Sprintf("page %d: %v", e.number, e.err) }

func (e *laterPageError) Unwrap() error { return e.err }

// A spool is the pages received so far.
type spool struct {
	dir   string
	paths []string // of the pages that have rows
	rows  int
	// total is the first one reported: rows that come or go during the read
	// shift the pages, and must not be excused by a later total.
	total     int
	digests   map[uint64]bool
	addresses map[string]bool
	empty     int // pages in a row
}

// download fetches pages from address to the end.
func (s *session) download(address string, read pageReader) (*spool, error) {
	dir, err := s.TempDir()
	if err != nil {
		return nil, err
	}
	pages := &spool{dir: dir, total: unknownTotal, digests: map[uint64]bool{}, addresses: map[string]bool{}}
	for number := 1; address != ""; number++ {
		if address, err = s.addPage(pages, address, read); err != nil && number > 1 {
			return nil, &laterPageError{number, err}
		} else if err != nil {
			return nil, err
		}
	}
	return pages, checkTotal(pages.rows, pages.total)
}

func (s *session) addPage(to *spool, address string, read pageReader) (next string, err error) {
	if to.addresses[address] {
		return "", errRepeat()
	}
	to.addresses[address] = true
	response, err := s.get(address)
	if err != nil {
		return "", err
	}
	p, err := read(response, to.rows)
	if err != nil || p.again {
		return p.next, err
	}
	if to.total == unknownTotal {
		to.total = p.total
	}
	if p.rows > 0 {
		return p.next, to.keep(p, response.Body)
	}
	if to.rows == to.total {
		return "", nil // some servers link to a next page for ever
	}
	if to.empty++; to.empty > mostEmptyPages {
		return "", fmt.Errorf("the server has sent %d empty pages in a row, and still promises more", mostEmptyPages)
	}
	return p.next, nil
}

func (s *spool) keep(p page, body []byte) error {
	if s.digests[p.digest] {
		return errRepeat()
	}
	s.digests[p.digest], s.rows, s.empty = true, s.rows+p.rows, 0
	if s.rows > s.total {
		if err := checkTotal(s.rows, s.total); err != nil {
			return err
		}
	}
	path := filepath.Join(s.dir, fmt.Sprintf("page-%d", len(s.paths)+1))
	s.paths = append(s.paths, path)
	return os.WriteFile(path, body, 0o600)
}

func errRepeat() error {
	return diag.From(errors.New("the server repeats an earlier page")).
		Hintf("if it cannot page, set `page_size` above the number of features")
}

func checkTotal(rows, total int) error {
	if total == unknownTotal || rows == total {
		return nil
	}
	return diag.Errorf("the server reported %s, but sent %d", diag.Count(total, "feature", "features"), rows).
		Hintf("the data may have changed during the read, or the server may limit how many it gives")
}
