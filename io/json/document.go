package json

import (
	"bytes"
	"errors"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/internal/charset"
)

// errEnough stops a stream whose reader wants no more of it.
var errEnough = errors.New("no more is needed")

// A block is a run of objects, each a row.
type block struct {
	data    []byte
	file    *charset.File
	offset  int64
	inArray bool // whether commas lie between the rows
}

// An envelope is what a file says outside its rows.
type envelope struct {
	name string
	crs  []string // the text of each different crs member
}

// A cutter finds the rows of one file, and hands them on in blocks.
type cutter struct {
	stream
	*envelope
	file *charset.File
	// emit takes a block, which lasts only for the call, and reports whether to go on.
	emit func(block) bool
	// hasty lets it guess where a block ends. A block that starts at a row and parses
	// also ends at one, so a wrong guess always shows as an error.
	hasty bool

	inArray bool
	passed  int // rows, or runs of them, since held
	end     int // of the last whole row, counting from held
}

// walk runs visit on a stream over the file.
func walk(file *charset.File, s *stream, visit func()) error {
	text, err := file.Open(0)
	if err != nil {
		return err
	}
	s.text, s.held = text, -1
	if visit(); errors.Is(s.err, errEnough) {
		s.err = nil
	}
	return errors.Join(file.Locate(s.err), text.Close())
}

// A top is what the start of a file shows of its first value.
type top struct {
	kind        string // its "type"
	hasFeatures bool
}

// probe reads as far as the type or, if that is enough, the features.
func probe(file *charset.File, featuresSuffice bool) (t top, err error) {
	s := stream{window: 4 << 10}
	err = walk(file, &s, func() {
		if !s.nextText() || s.peek() != '{' {
			return
		}
		s.members(func(key string) {
			switch {
			case key == "type":
				t.kind = s.string()
			case key == "features" && featuresSuffice:
				t.hasFeatures = true
			default:
				s.skip(0)
			}
			if t.kind != "" || t.hasFeatures {
				s.fail(errEnough)
			}
		})
	})
	return t, err
}

// features cuts a GeoJSON file.
func (c *cutter) features() error {
	first, err := probe(c.file, true)
	if err != nil {
		return err
	}
	if first.hasFeatures || strings.EqualFold(first.kind, "FeatureCollection") {
		return c.eachText(c.collection)
	}
	return c.eachText(c.rowOrRows)
}

// records cuts a file whose rows are at a dot path, or else at the top.
func (c *cutter) records(path string) error {
	if path == "" {
		return c.eachText(c.rowOrRows)
	}
	return c.eachText(func() { c.rowsAt(path, path) })
}

func (c *cutter) eachText(visit func()) error {
	return walk(c.file, &c.stream, func() {
		if !c.nextText() {
			c.fail(diag.Errorf("the file is empty"))
		}
		for c.nextText() {
			visit()
		}
		c.flush()
	})
}

func (c *cutter) collection() {
	found := false
	c.members(func(key string) {
		switch key {
		case "features":
			found = true
			c.rows()
		case "name":
			c.name = c.string()
		case "crs":
			c.crs = addCRS(c.crs, []byte(c.value()))
		default:
			c.skip(0)
		}
	})
	if !found {
		c.failf(`a FeatureCollection needs "features"`)
	}
}

// rowsAt cuts the array at rest, which is what is left of path.
func (c *cutter) rowsAt(path, rest string) {
	const mostListed = 20
	var keys []string
	found := false
	if c.peek() == '{' {
		c.members(func(key string) {
			if len(keys) < mostListed {
				keys = append(keys, key)
			}
			switch deeper, leads := strings.CutPrefix(rest, key+"."); {
			case key == rest && c.peek() != '[':
				c.failf("`records` is %q, but that is not an array", path)
			case key == rest:
				found = true
				c.rows()
			case leads:
				found = true
				c.rowsAt(path, deeper)
			default:
				c.skip(0)
			}
		})
	}
	if !found {
		problem := diag.Errorf("`records` is %q, but there is no %q", path, rest)
		if len(keys) > 0 {
			problem = problem.Hintf("the names there are: %s", strings.Join(keys, ", "))
		}
		c.fail(problem)
	}
}

func (c *cutter) rowOrRows() {
	if c.peek() == '[' {
		c.flush()
		c.rows()
	} else {
		c.row()
	}
}

func (c *cutter) rows() {
	c.inArray = true
	c.items('[', c.row)
	c.flush()
	c.inArray = false
}

func (c *cutter) row() {
	if c.peek() != '{' {
		c.expected("an object")
		return
	}
	size := c.guessRun()
	if size == 0 {
		size = objectSize(c.data[c.at:])
	}
	if size == 0 { // the window is used up
		c.flush()
	}
	if c.held < 0 {
		c.held = c.at
	}
	if c.at += size; size == 0 {
		c.passLongObject()
	}
	if c.passed++; c.err == nil {
		if c.end = c.at - c.held; c.end >= c.window {
			c.flush()
		}
	}
}

// guessRun is the size of the rows from a block's second to the last place
// in the window that looks like the joint between its first two; 0 if none does.
func (c *cutter) guessRun() int {
	const longestJoint, tail = 64, 64 << 10
	if !c.hasty || c.passed != 1 || c.ended {
		return 0
	}
	first, rest := c.data[c.held:], c.data[c.at:]
	alike := 0
	for i := 0; i < min(longestJoint, len(rest)) && first[i] == rest[i]; i++ {
		if rest[i] == '"' {
			alike = i + 1
		}
	}
	from := max(len(rest)-tail, 0)
	if at := bytes.LastIndex(rest[from:], c.data[c.held+c.end-1:c.at+alike]); at >= 0 && alike > 0 {
		return from + at + 1
	}
	return 0
}

// flush hands on the rows passed so far. It does so after a fault too, since they may hold an earlier one.
func (c *cutter) flush() {
	if c.held >= 0 && c.end > 0 && !c.emit(block{c.data[c.held : c.held+c.end], c.file, c.offset + int64(c.held), c.inArray}) {
		c.fail(errEnough)
	}
	c.held, c.passed, c.end = -1, 0, 0
}
