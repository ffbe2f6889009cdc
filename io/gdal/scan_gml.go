package gdal

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"slices"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

const (
	// GDAL looks at the start of a file, and at its first feature, to decide how to read the rest.
	leastOpening, largestOpening = 16 << 10, 256 << 10
	// markupPerByte is how much larger, at the least, features are as GML than in a batch.
	markupPerByte = 2
	mostAhead     = 8
)

var (
	memberTag      = regexp.MustCompile(`<(?:[\w.-]+:)?(?:featureMember|member)[\s>]`)
	errUnsplit     = errors.New("the file cannot be read in slices")
	errSlicesEnded = errors.New("there are no more slices")
)

// sliceReader parses slices of a GML file side by side, each as a file of its own: the
// opening with the first few members, then the slice, then the root's end tag. Slices
// are cut where the text of a member's tag is found. If that was inside a comment or
// another member, the slice is not well-formed, so a wrong cut cannot go unnoticed.
type sliceReader struct {
	*scan
	file                 *os.File
	schemaPath           string
	opening, tag, ending []byte
	ahead                int
	at                   int64 // where the next slice starts

	pending  []*slice
	spare    []byte
	repeated int // the rows of the opening; -1 until known
}

// slice is being parsed until done is closed.
type slice struct {
	text    []byte
	done    chan struct{}
	rows    *table.Batch
	warning string
	err     error
}

// newSliceReader gives nil unless the file is large, and its columns come from
// the schema beside it rather than from its features.
func newSliceReader(s *scan, threads int) *sliceReader {
	r := &sliceReader{scan: s, schemaPath: withSuffix(s.path, ".xsd"), ahead: min(threads, mostAhead), repeated: -1}
	_, noSchema := os.Stat(r.schemaPath)
	_, noSummary := os.Stat(withSuffix(s.path, ".gfs"))
	counted := s.info.Rows > 0 // by a pass that also found the columns
	if threads == 1 || s.size < int64(2*r.sliceSize()) || noSchema != nil || noSummary == nil || counted || !s.info.Schema.Fields[0].Hidden {
		return nil
	}
	var err error
	if r.file, err = os.Open(s.path); err != nil {
		return nil
	}
	if !r.findFrame() {
		r.close()
		return nil
	}
	r.begin(slices.Concat(r.opening, r.ending))
	return r
}

func (r *sliceReader) sliceSize() int { return max(leastOpening, markupPerByte*r.Limits.Bytes) }

// findFrame finds the text that goes around each slice.
func (r *sliceReader) findFrame() bool {
	head, tail := make([]byte, min(r.size, largestOpening)), make([]byte, leastOpening)
	_, headErr := r.file.ReadAt(head, 0)
	_, tailErr := r.file.ReadAt(tail, r.size-leastOpening)
	first, last := memberTag.FindIndex(head), bytes.LastIndex(tail, []byte("</"))
	if headErr != nil || tailErr != nil || first == nil || last < 0 {
		return false
	}
	r.tag, r.ending = head[first[0]:first[1]], tail[last:]
	from := max(first[1], leastOpening)
	next := bytes.Index(head[from:], r.tag)
	r.opening, r.at = head[:from+next], int64(from+next)
	return next >= 0
}

func (r *sliceReader) cut() ([]byte, error) {
	size := min(int64(r.sliceSize()), r.size-r.at)
	text := slices.Grow(append(r.spare[:0], r.opening...), int(size)+len(r.ending))
	body := text[len(text):][:size]
	r.spare = nil
	if _, err := r.file.ReadAt(body, r.at); err != nil {
		return nil, err
	}
	if r.at+size == r.size {
		r.at = r.size
		return text[:len(text)+len(body)], nil
	}
	end := bytes.LastIndex(body, r.tag)
	if end <= 0 {
		return nil, errUnsplit
	}
	r.at += int64(end)
	return append(text[:len(text)+end], r.ending...), nil
}

func (r *sliceReader) begin(text []byte) {
	s := &slice{text: text, done: make(chan struct{})}
	r.pending = append(r.pending, s)
	go func() {
		defer close(s.done)
		report := reporter{warn: func(message string) { s.warning = message }}
		s.err = work.Guard(func() error {
			return report.call(func(c *arena) error {
				return inMemory(".gml", text, func(path string) (err error) {
					s.rows, err = r.parse(c, path)
					return err
				})
			})
		})
	}()
}

func (r *sliceReader) parse(c *arena, path string) (*table.Batch, error) {
	var d dataset
	defer d.close()
	if err := d.open(c, path, r.drivers, append([]string{"XSD=" + r.schemaPath}, r.options...)); err != nil {
		return nil, err
	}
	if !slices.Equal(d.layerNames(), r.layerNames) || d.useLayer(c, r.layer) != nil || d.count(c, false) >= 0 {
		return nil, errUnsplit
	}
	if err := d.startStream(c, r.Columns, nil, r.Limits.Rows); err != nil {
		return nil, err
	}
	schema := r.streamed.Select(r.selected)
	var parts []*table.Batch
	for r.ctx.Err() == nil {
		b, err := d.next(c, schema)
		if b == nil {
			return table.Concat(schema, parts), err
		}
		parts = append(parts, b)
	}
	return nil, r.ctx.Err()
}

// read gives the rows of the next slice, and errSlicesEnded after the last.
func (r *sliceReader) read() (*table.Batch, error) {
	for len(r.pending) <= r.ahead && r.at < r.size {
		text, err := r.cut()
		if err != nil {
			return nil, err
		}
		r.begin(text)
	}
	if len(r.pending) == 0 {
		return nil, errSlicesEnded
	}
	s := r.pending[0]
	<-s.done
	r.pending, r.spare = slices.Delete(r.pending, 0, 1), s.text
	if s.err != nil {
		return nil, s.err
	}
	if s.warning != "" {
		r.warned.Do(func() { r.warn(s.warning) })
	}
	if r.repeated < 0 {
		r.repeated = s.rows.Len
		return r.spread(s.rows), nil
	}
	return r.spread(s.rows.Slice(r.repeated, s.rows.Len)), nil
}

func (r *sliceReader) close() {
	for _, s := range r.pending {
		<-s.done
	}
	_ = r.file.Close() // it was only read
}
