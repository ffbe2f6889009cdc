package csv

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/charset"
	"github.com/gander-geo/gander/io/internal/heading"
)

// detectedDelimiters are in the order that breaks ties.
const detectedDelimiters = "\t;|,"

// mostColumns is far beyond any real table; a wider one is a misread file.
const mostColumns = 1 << 16

// A layout is what the top of a file says about the rest.
type layout struct {
	delimiter string
	names     []string
	start     int64 // of the first row of data
	rows      int   // an estimate
}

func findLayout(file *charset.File, r format.Request) (layout, error) {
	declared, start, err := readSepLine(file)
	if err != nil {
		return layout{}, err
	}
	candidates := strings.Split(detectedDelimiters, "")
	switch {
	case r.Delimiter != "":
		if utf8.RuneCountInString(r.Delimiter) != 1 || strings.ContainsAny(r.Delimiter, "\"\r\n") {
			return layout{}, diag.Errorf("`delimiter` must be one character, and not a quote or a line end").Hintf(`for a tab, write "\t" in double quotes`)
		}
		candidates = []string{r.Delimiter}
	case declared != "":
		candidates = []string{declared}
	}
	var best sample
	for i, delimiter := range candidates {
		s := sample{delimiter: delimiter, starts: []int64{start}}
		s.err = s.read(file, r.SkipRows)
		// With nothing to split at, the last candidate stands, so that a comma further down is noticed.
		if i == 0 || s.score() > best.score() || best.score() == 0 && best.err == nil {
			best = s
		}
	}
	return best.layout(file, r)
}

var sepLine = regexp.MustCompile(`^(?i)"?sep=([^"\r\n])"?[;,\t]*(\r\n|\r|\n)`)

// readSepLine reads the line in which spreadsheets declare their delimiter, if it is there.
func readSepLine(file *charset.File) (delimiter string, end int64, err error) {
	text, err := file.Open(0)
	if err != nil {
		return "", 0, err
	}
	head, err := io.ReadAll(io.LimitReader(text, 1<<10))
	if match := sepLine.FindSubmatch(head); match != nil && utf8.Valid(match[1]) {
		delimiter, end = string(match[1]), int64(len(match[0]))
	}
	return delimiter, end, errors.Join(err, text.Close())
}

// A sample is the first rows that are not blank, as one delimiter splits them.
type sample struct {
	delimiter string
	rows      [][]string
	starts    []int64 // starts[i] is where reading goes on after i rows
	err       error   // what cut the sample short
}

func (s *sample) read(file *charset.File, skipRows *int) (err error) {
	text, err := file.Open(s.starts[0])
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, text.Close()) }()
	skip := 0
	if skipRows != nil {
		skip = *skipRows
	}
	blocks := cutter{text: text, delimiter: []byte(s.delimiter), size: 16 << 10, offset: s.starts[0]}
	split := splitter{delimiter: blocks.delimiter}
	for at := 0; len(s.rows) < heading.SampleRows; skip-- {
		if at == len(split.block.data) {
			if split.block, err = blocks.next(split.block.data); err != nil || len(split.block.data) == 0 {
				return err
			}
			if err := split.block.checkText(); err != nil {
				return err
			}
			at = 0
		}
		from := at
		split.cells = split.cells[:0]
		if at, err = split.record(at); err != nil {
			return err
		}
		switch end := split.block.offset + int64(at); {
		case skip > 0:
			s.starts[0] = end
		case len(split.cells) > mostColumns:
			return split.block.faultf(from, "the row has more than %d cells", mostColumns)
		case !split.allBlank(split.cells):
			s.rows, s.starts = append(s.rows, split.texts()), append(s.starts, end)
		}
	}
	return nil
}

func (s *splitter) texts() []string {
	texts := make([]string, len(s.cells))
	for i, cell := range s.cells {
		texts[i] = string(s.block.data[cell.from:cell.to])
	}
	return texts
}

// score is the most rows that have one same number of cells, above one.
func (s *sample) score() int {
	best, rows := 0, map[int]int{}
	for _, row := range s.rows {
		if len(row) > 1 {
			rows[len(row)]++
			best = max(best, rows[len(row)])
		}
	}
	return best
}

func (s *sample) layout(file *charset.File, r format.Request) (layout, error) {
	switch {
	case len(s.rows) > 0 && strings.Contains(strings.Join(s.rows[0], ""), "\x00"):
		return layout{}, charset.Faultf(s.starts[0], "it has NUL bytes, so it is not text in the expected encoding").
			WithHint("if it is UTF-16 without a byte order mark, set `encoding` to UTF-16LE or UTF-16BE")
	case s.err != nil:
		return layout{}, s.err
	case len(s.rows) == 0 && r.SkipRows != nil:
		return layout{}, diag.Errorf("it has no rows below the %d that `skip_rows` skips", *r.SkipRows)
	case len(s.rows) == 0:
		return layout{}, diag.Errorf("it has only blank rows")
	}
	top := heading.Find(r, s.rows, "field_")
	l := layout{delimiter: s.delimiter, names: top.Names, start: s.starts[top.Rows], rows: len(s.rows) - top.Rows}
	if len(s.rows) == heading.SampleRows && l.rows > 0 {
		l.rows = max(l.rows, int((file.Size-l.start)*int64(l.rows)/(s.starts[len(s.rows)]-l.start)))
	}
	return l, nil
}
