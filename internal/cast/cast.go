// Package cast converts values between types, and to and from text.
//
// [New] makes the conversion of a whole column, by SQL's rules. [Common],
// [Merged] and [Union] find the type that two others fit in. The Parse and
// Append functions are the same rules for one value, for readers and writers;
// they do not allocate.
package cast

import (
	"fmt"
	"slices"

	"github.com/gander-geo/gander/internal/cast/timefmt"
	"github.com/gander-geo/gander/internal/table"
)

// Func converts a column; goroutines may share it. A value that cannot convert
// becomes NULL, and its row is in lost. A list or struct that loses only some
// of its contents keeps the rest, and is in lost too.
type Func func(*table.Column) (out *table.Column, lost table.Mask)

// Options change how text is read as a DATE or TIMESTAMP.
type Options struct {
	DayFirst bool   // also read day.month.year
	Format   string // a strptime pattern, which replaces all other spellings
}

// New makes the conversion between two types. Where there is none, as from a
// number to a date, every value is lost. Only a Format can cause an error.
func New(from, to table.Type, opts Options) (Func, error) {
	if opts.Format == "" {
		return between(from, to, opts.DayFirst), nil
	}
	if to.Kind != table.Date && to.Kind != table.Timestamp {
		return nil, fmt.Errorf("a format needs a cast to DATE or TIMESTAMP, not %s", to)
	}
	pattern, err := timefmt.Compile(opts.Format)
	if err != nil {
		return nil, err
	}
	if isMoment(from.Kind) {
		return between(from, to, false), nil
	}
	return chain(always(PlainText), byPattern(pattern, to.Kind)), nil
}

func between(from, to table.Type, dayFirst bool) Func {
	switch {
	case from.Equal(to):
		return relabel(to)
	case to.Kind == table.Text:
		return always(toText)
	case to.Kind == table.JSON && from.Kind != table.Text:
		return always(toJSON)
	case from.Kind == table.Text:
		return fromText(from, to, dayFirst)
	case from.Kind == table.JSON:
		return fromJSON(to, dayFirst)
	case isNumeric(from.Kind) && isNumeric(to.Kind):
		return betweenNumbers(from, to)
	case isMoment(from.Kind) && (isMoment(to.Kind) || to.Kind == table.Time && from.Kind != table.Date):
		return betweenMoments(from.Kind, to.Kind)
	case from.Kind == table.List && to.Kind == table.List:
		return betweenLists(from, to, dayFirst)
	case from.Kind == table.Struct && to.Kind == table.Struct:
		return betweenStructs(from, to, dayFirst)
	case from.Kind == table.Geometry && to.Kind == table.Blob:
		return relabel(to)
	case from.Kind == table.Blob && to.Kind == table.Geometry:
		return blobToGeometry()
	}
	return loseAll(to)
}

func chain(first, second Func) Func {
	return func(c *table.Column) (*table.Column, table.Mask) {
		middle, lostFirst := first(c)
		out, lostSecond := second(middle)
		return out, lostFirst.Union(lostSecond)
	}
}

// always makes a Func of a conversion that cannot fail.
func always(convert func(*table.Column) *table.Column) Func {
	return func(c *table.Column) (*table.Column, table.Mask) { return convert(c), nil }
}

// relabel converts to a type whose values are stored alike.
func relabel(to table.Type) Func {
	return always(func(c *table.Column) *table.Column {
		if c.Type.Equal(to) {
			return c
		}
		out := *c
		out.Type = to
		return &out
	})
}

func loseAll(to table.Type) Func {
	return func(c *table.Column) (out *table.Column, lost table.Mask) {
		for row := range c.Len {
			if !c.IsNull(row) {
				lost.Add(row)
			}
		}
		return table.NullColumn(to, c.Len), lost
	}
}

// eachValue converts values of fixed width.
func eachValue[F, T table.Fixed](to table.Type, convert func(F) (T, bool)) Func {
	return func(c *table.Column) (out *table.Column, lost table.Mask) {
		values := make([]T, c.Len)
		for row, value := range table.Values[F](c) {
			var ok bool
			if values[row], ok = convert(value); !ok && !c.IsNull(row) {
				lost.Add(row)
			}
		}
		return table.FromValues(to, values, c.Nulls.Union(lost)), lost
	}
}

// eachText reads text as values of fixed width.
func eachText[T table.Fixed](to table.Type, parse func(string) (T, bool)) Func {
	return func(c *table.Column) (out *table.Column, lost table.Mask) {
		values := make([]T, c.Len)
		for row := range values {
			var ok bool
			if values[row], ok = parse(c.Text(row)); !ok && !c.IsNull(row) {
				lost.Add(row)
			}
		}
		return table.FromValues(to, values, c.Nulls.Union(lost)), lost
	}
}

// eachRow converts to bytes, which write appends.
func eachRow(to table.Kind, write func(dst []byte, c *table.Column, row int) ([]byte, bool)) Func {
	return func(c *table.Column) (out *table.Column, lost table.Mask) {
		out = table.NewColumn(to.Type(), c.Len).Reserve(c.Size())
		for row := range c.Len {
			if c.IsNull(row) {
				out.AppendNull()
			} else if data, ok := write(out.Data, c, row); ok {
				out.Data = data
				out.EndBytes()
			} else {
				lost.Add(row)
				out.AppendNull()
			}
		}
		return out, lost
	}
}

func betweenLists(from, to table.Type, dayFirst bool) Func {
	convert := between(from.Item(), to.Item(), dayFirst)
	return func(c *table.Column) (out *table.Column, lost table.Mask) {
		first := c.Offsets[0]
		items, lostItems := convert(c.Children[0].Slice(first, c.Offsets[c.Len]))
		offsets := slices.Clone(c.Offsets)
		for i := range offsets {
			offsets[i] -= first
		}
		row := 0
		for item := range lostItems.Rows {
			for offsets[row+1] <= item {
				row++
			}
			lost.Add(row)
		}
		return &table.Column{Type: to, Len: c.Len, Nulls: c.Nulls, Offsets: offsets, Children: []*table.Column{items}}, lost
	}
}

// betweenStructs pairs members by name. One that from lacks is NULL.
func betweenStructs(from, to table.Type, dayFirst bool) Func {
	members, converts := make([]int, len(to.Fields)), make([]Func, len(to.Fields))
	for i, f := range to.Fields {
		if members[i] = (table.Schema{Fields: from.Fields}).Index(f.Name); members[i] >= 0 {
			converts[i] = between(from.Fields[members[i]].Type, f.Type, dayFirst)
		}
	}
	return func(c *table.Column) (out *table.Column, lost table.Mask) {
		out = &table.Column{Type: to, Len: c.Len, Nulls: c.Nulls}
		for i, at := range members {
			if at < 0 {
				out.Children = append(out.Children, table.NullColumn(to.Fields[i].Type, c.Len))
				continue
			}
			member, lostHere := converts[i](c.Children[at])
			out.Children, lost = append(out.Children, member), lost.Union(lostHere)
		}
		return out, lost
	}
}
