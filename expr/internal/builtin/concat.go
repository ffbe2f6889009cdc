package builtin

import (
	"slices"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

func join(c *fn.Call) (*fn.Expr, error) {
	if hasList(c) {
		return joinLists(c, false)
	}
	t := fn.Text.Type()
	if !slices.ContainsFunc(c.Args, func(arg *fn.Expr) bool { return arg.Type.Kind != fn.Blob }) {
		t = fn.Blob.Type()
	}
	return castAll(c, t).Apply(t, func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		return joinTexts(t, rows, args, nil, fn.NullsOf(rows, args...))
	}), nil
}

func concat(c *fn.Call) (*fn.Expr, error) {
	if hasList(c) {
		return joinLists(c, true)
	}
	t := fn.Text.Type()
	return castAll(c, t).Apply(t, func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		return joinTexts(t, rows, args, nil, nil)
	}), nil
}

func concatWith(c *fn.Call) (*fn.Expr, error) {
	t := fn.Text.Type()
	return castAll(c, t).Apply(t, func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		return joinTexts(t, rows, args[1:], args[0], fn.NullsOf(rows, args[0]))
	}), nil
}

// joinTexts joins each row's parts that are not NULL, with any separator between.
func joinTexts(t table.Type, rows int, parts []*table.Column, separator *table.Column, nulls table.Mask) (*table.Column, error) {
	size, largest := 0, 0
	for _, part := range parts {
		size += spreadSize(part, rows) + spreadSize(separator, rows)
		largest = max(largest, part.Size())
	}
	if err := fn.CheckGrowth(rows, size-4*largest); err != nil {
		return nil, err
	}
	if err := checkJoined(rows, parts, func(text *table.Column, row int) int { return len(text.Bytes(row)) }); err != nil {
		return nil, err
	}
	data, offsets := make([]byte, 0, size+table.ShortCopy), make([]int, rows+1)
	for row := range rows {
		for i, first := 0, true; i < len(parts) && !nulls.Has(row); i++ {
			part := parts[i]
			at := row & fn.Stride(part)
			if separator != nil && !part.IsNull(at) {
				if !first {
					data = append(data, separator.Bytes(row&fn.Stride(separator))...)
				}
				first = false
			}
			from, to := part.Offsets[at], part.Offsets[at+1]
			table.CopyValue(data[len(data):cap(data)], part.Data[from:], to-from)
			data = data[:len(data)+to-from]
		}
		offsets[row+1] = len(data)
	}
	return &table.Column{Type: t, Len: rows, Nulls: nulls, Data: data, Offsets: offsets}, nil
}

// checkJoined lets a long value gain a little, but not double again and again.
func checkJoined(rows int, parts []*table.Column, sizeOf func(part *table.Column, row int) int) (err error) {
	given := 0
	for _, part := range parts {
		given += part.Size()
	}
	for row := 0; given > fn.MaxValue && row < rows && err == nil; row++ {
		all, longest := 0, 0
		for _, part := range parts {
			size := sizeOf(part, row&fn.Stride(part))
			all, longest = all+size, max(longest, size)
		}
		err = fn.CheckSize(float64(all - longest))
	}
	return err
}

// spreadSize is the bytes that a kernel's argument has over all rows.
func spreadSize(c *table.Column, rows int) int {
	if c == nil {
		return 0
	}
	return (c.Offsets[c.Len] - c.Offsets[0]) * (rows / c.Len)
}
