package json

import (
	"github.com/gander-geo/gander/geom/geojson/lex"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// mostCells bounds a batch of sparse rows, whose NULLs all take room.
const mostCells = 4 << 20

type scanner struct {
	*source
	wanted   []bool
	mostRows int
	left     []part
	row      int // in the first of left
	buffers  work.Local[[]byte]
}

func (s *source) Scan(_ *work.Worker, selection format.Selection) (format.Scanner, error) {
	width := 1
	for i, f := range s.info.Schema.Fields {
		if selection.Columns[i] {
			width += countColumns(f.Type)
		}
	}
	return &scanner{source: s, wanted: selection.Columns, mostRows: max(mostCells/width, 1), left: s.parts}, nil
}

func countColumns(t table.Type) int {
	n := 1
	for _, f := range t.Fields {
		n += countColumns(f.Type)
	}
	return n
}

func (s *scanner) Next() (format.Chunk, error) {
	if len(s.left) == 0 {
		return nil, nil
	}
	p, from := s.left[0], s.row
	to := min(from+s.mostRows, p.rows)
	if s.row = to; to == p.rows {
		s.left, s.row = s.left[1:], 0
	}
	return func(w *work.Worker) (*table.Batch, error) {
		sections, err := s.store.get(p, s.buffers.Get(w))
		if err != nil {
			return nil, err
		}
		return s.decode(sections, p.first, from, to), nil
	}, nil
}

func (s *scanner) Close() error { return nil }

// decode converts some rows of a part whose first row is the source's row first.
func (s *scanner) decode(sections cells, first, from, to int) *table.Batch {
	values := make([]cells, len(s.wanted))
	field := -1
	for section := 0; len(sections) > 0; section++ {
		var data []byte
		switch _, data, sections = sections.next(); {
		case section == geometrySection:
			field = s.shapes
		case section == idSection:
			field = max(s.textID, s.rowID) // text ids, which come later, leave the row to be numbered
		case (section-firstNameSection)%2 == 0:
			var known bool
			if field, known = s.properties[string(data)]; !known {
				field = -1
			}
			continue
		}
		if field >= 0 {
			values[field] = data
		}
	}
	b := table.NewBatch(to-from, make([]*table.Column, len(values))...)
	for i, f := range s.info.Schema.Fields {
		if s.wanted[i] {
			b.Columns[i] = s.column(f.Type, values[i], from, to)
		}
	}
	if s.rowID >= 0 && s.wanted[s.rowID] {
		ids := b.Columns[s.rowID]
		for row := range ids.Nulls.Rows {
			table.Values[int64](ids)[row] = int64(first + from + row)
		}
		ids.Nulls = nil
	}
	return b
}

func (s *scanner) column(t table.Type, values cells, from, to int) *table.Column {
	b := newBuilder(table.NewColumn(t, to-from), s.features)
	if t.Kind.IsBytes() && from == 0 {
		b.Reserve(len(values))
	}
	for row := 0; len(values) > 0; {
		var rise int
		var value []byte
		rise, value, values = values.next()
		if row += rise; row >= to {
			break
		}
		if row < from || len(values) > 0 && values[0] == 0 { // of a repeated name, the last counts
			continue
		}
		for from+b.Len < row {
			b.AppendNull()
		}
		b.append(value)
	}
	for from+b.Len < to {
		b.AppendNull()
	}
	return b.Column
}

// A builder fills a column from JSON that is known to be well formed and to fit its type.
type builder struct {
	*table.Column
	spaced   bool // how JSON that is kept as text is laid out
	children []*builder
	members  map[string]int
	values   [][]byte // of the struct at hand, by member
}

func newBuilder(c *table.Column, spaced bool) *builder {
	b := &builder{Column: c, spaced: spaced}
	for _, child := range c.Children {
		b.children = append(b.children, newBuilder(child, spaced))
	}
	if c.Type.Kind == table.Struct {
		b.members, b.values = map[string]int{}, make([][]byte, len(c.Children))
		for i, f := range c.Type.Fields {
			b.members[f.Name] = i
		}
	}
	return b
}

func (b *builder) append(value []byte) {
	if len(value) == 0 || value[0] == 'n' {
		b.AppendNull()
		return
	}
	switch b.Type.Kind {
	case table.Geometry:
		b.AppendBytes(value)
	case table.Bool:
		table.Append(b.Column, value[0] == 't')
	case table.Int64:
		number, _ := cast.ParseInt(cast.View(value))
		table.Append(b.Column, number)
	case table.Float64:
		number, _ := cast.ParseFloat(cast.View(value))
		table.Append(b.Column, number)
	case table.Date:
		days, _ := cast.ParseDate(unquoted(value))
		table.Append(b.Column, days)
	case table.Time:
		micros, _ := cast.ParseTime(unquoted(value))
		table.Append(b.Column, micros)
	case table.Timestamp, table.TimestampTZ:
		micros, _, _ := cast.ParseTimestamp(unquoted(value))
		table.Append(b.Column, micros)
	case table.List:
		b.appendList(value)
	case table.Struct:
		b.appendStruct(value)
	default:
		b.appendText(value)
	}
}

func unquoted(value []byte) string { return cast.View(value[1 : len(value)-1]) }

func (b *builder) appendText(value []byte) {
	if value[0] == '"' {
		b.Data = lex.AppendText(b.Data, value)
	} else {
		b.Data = lex.AppendOneLine(b.Data, value, b.spaced)
	}
	b.EndBytes()
}

func (b *builder) appendList(value []byte) {
	l := lex.Lexer{Data: value}
	for more := l.Enter('['); more; more = l.More(']') {
		b.children[0].append(l.Skip())
	}
	b.EndNested()
}

func (b *builder) appendStruct(value []byte) {
	clear(b.values)
	l := lex.Lexer{Data: value}
	for more := l.Enter('{'); more; more = l.More('}') {
		member := b.members[string(l.Key())]
		b.values[member] = l.Skip()
	}
	for i, child := range b.children {
		child.append(b.values[i])
	}
	b.EndNested()
}
