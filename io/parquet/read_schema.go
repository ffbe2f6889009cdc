package parquet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// node is a field of the file being read: a list, a struct or a leaf.
type node struct {
	name     string
	typ      table.Type
	children []*node
	shape    geom.Type // of geometry that is stored as coordinates; else 0
	// An entry is a row of this node if it repeats at no level above rep, and is
	// defined up to slot. The row is not NULL if it is defined up to def.
	rep, slot, def uint8

	// The rest is for leaves.
	path    string
	index   int // among a row group's columns
	element *pq.SchemaElement
	convert converter
}

// leaves lists the leaves at or below n.
func (n *node) leaves() []*node {
	if n.element != nil {
		return []*node{n}
	}
	var leaves []*node
	for _, child := range n.children {
		leaves = append(leaves, child.leaves()...)
	}
	return leaves
}

type schemaParser struct {
	left   []pq.SchemaElement
	path   []string
	leaves int
}

// parseSchema gives the top-level fields, and the number of leaves.
func parseSchema(elements []pq.SchemaElement) (fields []*node, leaves int, err error) {
	if len(elements) == 0 {
		return nil, 0, damaged("it has no schema")
	}
	p := schemaParser{left: elements[1:]}
	fields, err = p.members(&elements[0], node{})
	return fields, p.leaves, err
}

func (p *schemaParser) members(group *pq.SchemaElement, at node) ([]*node, error) {
	var members []*node
	for range group.NumChildren.V {
		member, err := p.field(at, false)
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	return members, nil
}

// field reads the next element, under a parent with the levels of at. If it is
// repeated it is a list, and wraps says that it only wraps the list's item.
func (p *schemaParser) field(at node, wraps bool) (*node, error) {
	if len(p.left) == 0 {
		return nil, damaged("its schema ends early")
	}
	e := &p.left[0]
	p.left, p.path = p.left[1:], append(p.path, e.Name)
	defer func() { p.path = p.path[:len(p.path)-1] }()
	if len(p.path) > maxDepth {
		return nil, diag.Errorf("column %q is nested more than %d levels deep", p.path[0], maxDepth)
	}
	at = node{name: e.Name, rep: at.rep, slot: at.slot, def: at.def}
	if e.RepetitionType.V != pq.Repeated {
		if e.RepetitionType.V == pq.Optional {
			at.def++
		}
		return p.value(e, at)
	}
	inside := node{rep: at.rep + 1, slot: at.def + 1, def: at.def + 1}
	var item *node
	var err error
	if wraps {
		item, err = p.field(inside, false)
	} else {
		item, err = p.value(e, inside)
	}
	if err != nil {
		return nil, err
	}
	at.typ, at.children = table.ListOf(item.typ), []*node{item}
	return &at, nil
}

// value reads what an element holds, whatever its repetition.
func (p *schemaParser) value(e *pq.SchemaElement, n node) (_ *node, err error) {
	if e.NumChildren.V <= 0 {
		n.path, n.index, n.element = strings.Join(p.path, "."), p.leaves, e
		p.leaves++
		n.typ, n.convert, err = leafType(e)
		return &n, inColumn(&n, err)
	}
	if isList, isMap := groupKind(e); (isList || isMap) && e.NumChildren.V == 1 &&
		len(p.left) > 0 && p.left[0].RepetitionType.V == pq.Repeated {
		list, err := p.field(n, isList && p.wrapsItem(e))
		if err != nil {
			return nil, err
		}
		list.name = n.name
		return list, nil
	}
	if n.children, err = p.members(e, n); err != nil {
		return nil, err
	}
	n.typ.Kind = table.Struct
	for _, member := range n.children {
		n.typ.Fields = append(n.typ.Fields, table.Field{Name: member.name, Type: member.typ})
	}
	return &n, nil
}

// wrapsItem tells the standard form of a list from the older ones, in which the
// repeated element is the item itself.
func (p *schemaParser) wrapsItem(list *pq.SchemaElement) bool {
	repeated := &p.left[0]
	return repeated.NumChildren.V == 1 && len(p.left) > 1 && p.left[1].RepetitionType.V != pq.Repeated &&
		!slices.Contains([]string{"array", list.Name + "_tuple"}, repeated.Name)
}

// groupKind reads a group's annotation. A map is read as a list of its entries.
func groupKind(e *pq.SchemaElement) (isList, isMap bool) {
	switch e.LogicalType.Value.(type) {
	case *pq.ListType:
		return true, false
	case *pq.MapType:
		return false, true
	}
	converted := e.ConvertedType
	return converted.Valid && converted.V == deprecated.List,
		converted.Valid && (converted.V == deprecated.Map || converted.V == deprecated.MapKeyValue)
}

// inColumn says which leaf an error, if any, is about.
func inColumn(leaf *node, err error) error {
	if err == nil {
		return nil
	}
	d := diag.From(err)
	d.Message = fmt.Sprintf("column %q: %s", leaf.path, d.Message)
	return d
}
