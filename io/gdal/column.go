package gdal

import (
	"bytes"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// column is an attribute being written.
type column struct {
	table.Field
	stored table.Kind // that GDAL is given
	extent
}

// extent is what a field needs to hold some values.
type extent struct {
	width    int  // bytes of text, or characters before the decimal point
	decimals int  // digits after it
	asText   bool // whether a time is beyond what GDAL's own type holds
}

func (e *extent) cover(o extent) {
	e.width, e.decimals, e.asText = max(e.width, o.width), max(e.decimals, o.decimals), e.asText || o.asText
}

// storedKind is the nearest kind that GDAL has. Timestamps go as ISO text, which it parses.
func storedKind(k table.Kind) table.Kind {
	switch k {
	case table.Bool, table.Int16, table.Int32, table.Int64, table.Float32, table.Float64, table.Date, table.Blob:
		return k
	case table.Int8, table.Uint8:
		return table.Int16
	case table.Uint16:
		return table.Int32
	case table.Uint32, table.Uint64, table.Int128:
		return table.Int64
	case table.Decimal:
		return table.Float64
	case table.Geometry:
		return table.Blob
	}
	return table.Text
}

// store converts a column to its stored kind, and refuses what GDAL would change.
func store(c *table.Column, to table.Kind) (*table.Column, error) {
	switch from := c.Type.Kind; {
	case from.IsBytes():
		same := *c
		same.Type, c = to.Type(), &same
		if to == table.Text && bytes.IndexByte(c.Data[c.Offsets[0]:c.Offsets[c.Len]], 0) >= 0 {
			return nil, firstRow(c, func(row int) bool { return bytes.IndexByte(c.Bytes(row), 0) >= 0 }, "the format cannot hold a NUL character")
		}
		return c, nil
	case from == table.Date:
		first, _ := cast.DateOf(1, 1, 1)
		last, _ := cast.DateOf(9999, 12, 31)
		days := table.Values[int32](c)
		return c, firstRow(c, func(row int) bool { return days[row] < first || days[row] > last }, "the format holds only the years 1 to 9999")
	case from == to:
		return c, nil
	case to == table.Text:
		return cast.Spell(c), nil
	}
	convert, err := cast.New(c.Type, to.Type(), cast.Options{})
	if err != nil {
		return nil, err
	}
	out, lost := convert(c)
	return out, firstRow(c, lost.Has, "the format cannot hold an integer beyond 64 bits")
}

// firstRow reports the first value that is bad; nil if none is.
func firstRow(c *table.Column, bad func(row int) bool, problem string) error {
	for row := range c.Len {
		if !c.IsNull(row) && bad(row) {
			return &diag.RowError{Row: row, Err: diag.Errorf("%s, as in %.40q", problem, cast.AppendText(nil, c, row)).
				Hintf("change or leave out the column in `mapping`, or write another format")}
		}
	}
	return nil
}
