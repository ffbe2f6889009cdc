package parquet

import (
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// largestColumn bounds what a chunk's codes may stand for, in bytes.
const largestColumn = 2 << 30

// assembler builds a chunk's columns from its decoded pages, using up the leaves in order.
type assembler struct {
	pieces [][]piece
}

// column builds a node's rows. It also gives the pieces of the node's first
// leaf, whose levels say where the node's parents have NULLs and lists. A row
// count of -1 stands for any.
func (a *assembler) column(n *node, rows int) (c *table.Column, first []piece, err error) {
	if n.element != nil {
		first, a.pieces = a.pieces[0], a.pieces[1:]
		c, err = leafColumn(n, first)
	} else {
		c, first, err = a.nested(n)
	}
	if err == nil && rows >= 0 && c.Len != rows {
		err = errMismatch(n)
	}
	return c, first, err
}

func errMismatch(n *node) error {
	return inColumn(n.leaves()[0], damaged("its values do not line up with those around them"))
}

func (a *assembler) nested(n *node) (*table.Column, []piece, error) {
	child, first, err := a.column(n.children[0], -1)
	if err != nil {
		return nil, nil, err
	}
	c := &table.Column{Type: n.typ, Children: []*table.Column{child}}
	if !outline(c, n, first) {
		return nil, nil, errMismatch(n)
	}
	for _, member := range n.children[1:] {
		if child, _, err = a.column(member, c.Len); err != nil {
			return nil, nil, err
		}
		c.Children = append(c.Children, child)
	}
	return c, first, nil
}

// outline gives a list or struct its length, NULLs and offsets, and reports
// whether they agree with its first child.
func outline(c *table.Column, n *node, pieces []piece) bool {
	isList, item, items := n.typ.Kind == table.List, n.children[0], 0
	inList := false // whether the last row may have more items
	for _, p := range pieces {
		if p.page.def == nil && (p.page.rep == nil || !isList && n.rep == p.page.leaf.rep) {
			c.Len, items = c.Len+p.to-p.from, items+p.to-p.from // each entry is a row, and none is NULL
			continue
		}
		for i := p.from; i < p.to; i++ {
			def, rep := p.page.levelsAt(i)
			if rep <= n.rep {
				if inList = def >= item.slot; def >= n.slot {
					if def < n.def {
						c.Nulls.Add(c.Len)
					}
					if c.Len++; isList {
						c.Offsets = append(c.Offsets, items)
					}
				}
			}
			if rep <= item.rep && def >= item.slot {
				if items++; !inList {
					return false
				}
			}
		}
	}
	if isList {
		c.Offsets = append(c.Offsets, items)
	}
	return items == c.Children[0].Len
}

func (p *page) levelsAt(entry int) (def, rep uint8) {
	def = p.leaf.def
	if p.def != nil {
		def = p.def[entry]
	}
	if p.rep != nil {
		rep = p.rep[entry]
	}
	return def, rep
}

func leafColumn(leaf *node, pieces []piece) (*table.Column, error) {
	parts := make([]*table.Column, len(pieces))
	for i, p := range pieces {
		values := p.page.values
		if p.page.picks == nil {
			parts[i] = values.Slice(p.from, p.to)
			continue
		}
		picks := p.rows()
		if len(picks)*values.Size() > largestColumn && table.NewBatch(values.Len, values).SizeOfRows(picks) > largestColumn {
			return nil, inColumn(leaf, diag.Errorf("a batch of it is over 2 GB, the most that gander reads"))
		}
		parts[i] = values.Take(picks)
	}
	return table.ConcatColumns(parts), nil
}

// rows is the piece's picks, without the entries that stand for an empty or NULL list.
func (p piece) rows() []int32 {
	picks, slot := p.page.picks[p.from:p.to], p.page.leaf.slot
	if slot == 0 || p.page.def == nil {
		return picks
	}
	rows := make([]int32, 0, len(picks))
	for i, def := range p.page.def[p.from:p.to] {
		if def >= slot {
			rows = append(rows, picks[i])
		}
	}
	return rows
}
