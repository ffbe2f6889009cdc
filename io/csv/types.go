package csv

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
)

// sidecarKind is what a type in a .csvt file stands for; Null if it is not known.
func sidecarKind(name string) table.Kind {
	name = strings.ToLower(strings.ReplaceAll(name, " ", ""))
	switch base, _, _ := strings.Cut(name, "("); {
	case name == "integer(boolean)":
		return table.Bool
	case name == "integer(int16)":
		return table.Int16
	case name == "real(float32)":
		return table.Float32
	case strings.HasPrefix(base, "json"):
		return table.Text
	default:
		return map[string]table.Kind{
			"integer": table.Int32, "integer64": table.Int64,
			"real": table.Float64, "coordx": table.Float64, "coordy": table.Float64, "point": table.Float64,
			"date": table.Date, "time": table.Time, "datetime": table.Timestamp,
			"string": table.Text, "wkt": table.Text, "binary": table.Text, "": table.Text,
		}[base]
	}
}

// sidecarItem is a type and the delimiter after it. A width may hold a comma: Real(10,2).
var sidecarItem = regexp.MustCompile(`((?:\([^)]*\)|[^,;\t|])*)[,;\t|]`)

// readSidecar gives the kinds that a .csvt file declares; nil if there is no such file.
func readSidecar(path string) ([]table.Kind, error) {
	stem := files.Stem(path)
	text, err := os.ReadFile(stem + ".csvt")
	if errors.Is(err, fs.ErrNotExist) {
		text, err = os.ReadFile(stem + ".CSVT")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var kinds []table.Kind
	line := strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), ",; \t\r\n")
	for _, item := range sidecarItem.FindAllStringSubmatch(line+",", -1) {
		name := strings.Trim(item[1], "\" \r\n")
		kind := sidecarKind(name)
		if kind == table.Null {
			return nil, diag.Errorf("its .csvt file has the unknown type %.40q", name).Hintf("use String, Integer, Integer64, Real, Date, Time or DateTime")
		}
		kinds = append(kinds, kind)
	}
	return kinds, err
}

// applySidecar types the columns as a .csvt file says. Those past its end stay text.
func (s *source) applySidecar(w *work.Worker) error {
	kinds, err := readSidecar(s.file.Path)
	if err != nil {
		return err
	}
	if len(kinds) > len(s.layout.names) {
		return diag.Errorf("its .csvt file has %d types, for only %d columns", len(kinds), len(s.layout.names))
	}
	for i, kind := range kinds {
		if kind == table.Timestamp {
			if kind, err = s.timestampKind(w, i); err != nil {
				return err
			}
		}
		if kind != table.Text {
			s.schema.Fields[i].Type = kind.Type()
		}
	}
	return nil
}

// timestampKind lets the first time in a column, which is still text, decide whether it holds instants.
func (s *source) timestampKind(w *work.Worker, column int) (_ table.Kind, err error) {
	wanted := make([]bool, len(s.cells))
	wanted[column] = true
	scanner, err := s.Scan(w, format.Selection{Columns: wanted, Limits: table.DefaultLimits()})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, scanner.Close()) }()
	for w.Context().Err() == nil {
		chunk, err := scanner.Next()
		if chunk == nil {
			return table.Timestamp, err
		}
		b, err := chunk(w)
		if err != nil {
			return 0, err
		}
		for row := range b.Len {
			if _, zoned, ok := cast.ParseTimestamp(b.Columns[column].Text(row)); zoned {
				return table.TimestampTZ, nil
			} else if ok {
				return table.Timestamp, nil
			}
		}
	}
	return 0, w.Context().Err()
}

// converter turns a column of text into another type; nil if that is text too.
func converter(from, to table.Type) (cast.Func, error) {
	switch to.Kind {
	case table.Text:
		return nil, nil
	case table.Geometry:
		return parseWKT, nil
	case table.Timestamp, table.TimestampTZ:
		return func(text *table.Column) (*table.Column, table.Mask) { return parseTimestamps(text, to) }, nil
	default:
		return cast.New(from, to, cast.Options{})
	}
}

// parseTimestamps bridges times with and without an offset by UTC, where a cast would use the local zone.
func parseTimestamps(text *table.Column, to table.Type) (*table.Column, table.Mask) {
	var lost table.Mask
	values := make([]int64, text.Len)
	for row := range values {
		var ok bool
		if values[row], _, ok = cast.ParseTimestamp(text.Text(row)); !ok {
			lost.Add(row)
		}
	}
	return table.FromValues(to, values, lost), lost
}

func parseWKT(text *table.Column) (*table.Column, table.Mask) {
	out := table.NewColumn(table.Geometry.Type(), text.Len).Reserve(len(text.Data))
	for row := range text.Len {
		out.Data, _ = geom.ParseWKT(out.Data, text.Text(row)) // what cannot be read appends nothing, and so is NULL
		out.EndGeometry()
	}
	return out, out.Nulls
}
