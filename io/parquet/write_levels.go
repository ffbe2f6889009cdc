package parquet

import "github.com/gander-geo/gander/internal/table"

// entries are a column's place in Parquet's flattening of nested values: one
// for each value, and one for each NULL or empty list that cuts a branch short.
type entries struct {
	// rows has the column's row for each entry, or table.NoRow. While it is
	// nil, each row is an entry, and none has been cut short.
	rows     []int32
	def, rep []uint8
	depth    uint8 // lists entered
	level    uint8 // the definition level of an entry that has a row
}

// shred calls visit for each leaf of c with its entries and its values, NULLs left out.
func shred(c *table.Column, at entries, visit func(at entries, values *table.Column)) {
	if c.Type.Kind == table.Null {
		c = table.NullColumn(table.Text.Type(), c.Len)
	}
	at = at.skipNulls(c)
	switch c.Type.Kind {
	case table.List:
		shred(c.Children[0], at.enterLists(c), visit)
	case table.Struct:
		for _, member := range c.Children {
			shred(member, at, visit)
		}
	default:
		if at.rows != nil {
			present := make([]int32, 0, len(at.rows))
			for _, row := range at.rows {
				if row >= 0 {
					present = append(present, row)
				}
			}
			c = c.Take(present)
		}
		visit(at, c)
	}
}

// spelledOut has a row and a definition level for each entry, in new memory.
func (e entries) spelledOut(rows int) entries {
	if e.rows != nil {
		e.rows, e.def = append([]int32{}, e.rows...), append([]uint8{}, e.def...)
		return e
	}
	e.rows, e.def = table.Sequence(rows), make([]uint8, rows)
	for i := range e.def {
		e.def[i] = e.level
	}
	return e
}

// skipNulls goes down the level that tells c's values from its NULLs.
func (e entries) skipNulls(c *table.Column) entries {
	if e.rows != nil || c.Nulls.Count() > 0 {
		e = e.spelledOut(c.Len)
	}
	for i, row := range e.rows {
		switch {
		case row < 0:
		case c.IsNull(int(row)):
			e.rows[i] = table.NoRow
		default:
			e.def[i]++
		}
	}
	e.level++
	return e
}

// enterLists gives the entries of the items of the lists in c.
func (e entries) enterLists(c *table.Column) entries {
	if e.rows == nil {
		e = e.spelledOut(c.Len)
	}
	most := len(e.rows) + c.Offsets[c.Len] - c.Offsets[0]
	items := entries{make([]int32, 0, most), make([]uint8, 0, most), make([]uint8, 0, most), e.depth + 1, e.level + 1}
	add := func(row int, def, rep uint8) {
		items.rows, items.def, items.rep = append(items.rows, int32(row)), append(items.def, def), append(items.rep, rep)
	}
	for i, row := range e.rows {
		rep := uint8(0)
		if e.rep != nil {
			rep = e.rep[i]
		}
		if row < 0 || c.Offsets[row] == c.Offsets[row+1] {
			add(table.NoRow, e.def[i], rep)
			continue
		}
		for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
			add(item, items.level, rep)
			rep = items.depth
		}
	}
	return items
}
