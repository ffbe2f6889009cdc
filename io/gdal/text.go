package gdal

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

var (
	isoPage      = regexp.MustCompile(`^(?:ISO)?[ _-]?8859[ _-]?(\d+)$`)
	numberedPage = regexp.MustCompile(`^(?:ANSI|OEM|CP|WINDOWS)?[ _-]?(\d+)$`)
)

// codePage finds an encoding by the name that a .cpg file or DBF header gives it; nil for "".
func codePage(name string) (encoding.Encoding, error) {
	key := strings.ToUpper(strings.Trim(name, "\ufeff \t\r\n\x00"))
	if key == "" {
		return nil, nil
	}
	candidates := []string{key}
	if match := isoPage.FindStringSubmatch(key); match != nil {
		candidates = []string{"ISO-8859-" + match[1]}
	} else if match := numberedPage.FindStringSubmatch(key); match != nil {
		key, candidates = match[1], []string{"windows-" + match[1], "IBM" + match[1]}
	}
	aliases := map[string]string{
		"UTF8": "UTF-8", "65001": "UTF-8", "SJIS": "Shift_JIS", "932": "Shift_JIS", "936": "GBK", "GB2312": "GBK",
		"949": "EUC-KR", "950": "Big5", "10000": "macintosh", "28591": "ISO-8859-1", "ASCII": "US-ASCII",
	}
	for _, candidate := range append(candidates, aliases[key]) {
		if found, _ := ianaindex.IANA.Encoding(candidate); found != nil {
			return found, nil
		}
	}
	return nil, diag.Errorf("its text is in the unknown encoding %.40q", strings.TrimSpace(name)).
		Hintf("set `encoding` to an IANA name, such as windows-1252")
}

func rawText(s string) *table.Column {
	column := table.NewColumn(table.Blob.Type(), 1)
	column.AppendText(s)
	return column
}

// decode turns a column of bytes into UTF-8. It also gives the first row that
// the encoding does not allow; -1 if none.
func (s *source) decode(raw *table.Column) (*table.Column, int) {
	if s.encoding == nil || s.encoding == unicode.UTF8 {
		if arrowconv.CheckText(raw) == nil {
			return raw, -1
		}
		return nil, slices.IndexFunc(table.Sequence(raw.Len), func(row int32) bool { return !utf8.Valid(raw.Bytes(int(row))) })
	}
	const mostPerByte = 3
	decoder := s.encoding.NewDecoder()
	out := table.NewColumn(raw.Type, raw.Len).Reserve(raw.Offsets[raw.Len] - raw.Offsets[0])
	out.Nulls = raw.Nulls
	for row := range raw.Len {
		value := raw.Bytes(row)
		room := out.Reserve(mostPerByte * len(value)).Data[len(out.Data):cap(out.Data)]
		n, _, err := decoder.Transform(room, value, true)
		if err != nil || bytes.Contains(room[:n], []byte("\ufffd")) {
			return nil, row
		}
		out.Data = out.Data[:len(out.Data)+n]
		out.EndBytes()
	}
	return out, -1
}

func (s *source) errEncoding(place string) error {
	name := "UTF-8"
	if s.encoding != nil {
		name, _ = ianaindex.MIME.Name(s.encoding)
	}
	err := diag.Errorf("%s is not valid %s", place, name)
	if s.is(shapefileDriver) {
		return err.Hintf("set `encoding` to that of the file, such as windows-1252")
	}
	return err.Hintf("export the data again with its text in UTF-8")
}

func errEncodingKey() error {
	return diag.Errorf("`encoding` means nothing to this file, which is not a Shapefile")
}
