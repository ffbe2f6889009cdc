package index

import "math/bits"

const fanout = 8

// Tree is a packed R-tree. The zero Tree is empty.
type Tree struct {
	// levels[0] is the boxes in Hilbert order. Box i of each level above is the
	// union of the fanout boxes from i*fanout below it; the last has one box.
	levels [][]Box
	ids    []int32
}

// Build indexes boxes, of which there may be up to 2³¹-1. It leaves out empty
// ones, and does not keep the slice.
func Build(boxes []Box) *Tree {
	t := &Tree{ids: HilbertOrder(boxes)}
	if len(t.ids) == 0 {
		return t
	}
	level := make([]Box, len(t.ids))
	for i, id := range t.ids {
		level[i] = boxes[id]
	}
	t.levels = append(make([][]Box, 0, bits.Len(uint(len(level)))/3+2), level)
	for len(level) > 1 || len(t.levels) == 1 {
		level = make([]Box, (len(level)+fanout-1)/fanout)
		for node := range level {
			union := EmptyBox()
			for _, child := range t.children(len(t.levels), node) {
				union = union.Union(child)
			}
			level[node] = union
		}
		t.levels = append(t.levels, level)
	}
	return t
}

func (t *Tree) children(level, node int) []Box {
	below := t.levels[level-1]
	return below[node*fanout : min(len(below), (node+1)*fanout)]
}

// idsUnder lists the items beneath a node.
func (t *Tree) idsUnder(level, node int) []int32 {
	span := 1 << (level * bits.TrailingZeros(fanout))
	return t.ids[node*span : min(len(t.ids), (node+1)*span)]
}

// Len is the number of boxes in the tree.
func (t *Tree) Len() int { return len(t.ids) }

// Bounds is the box around all the others.
func (t *Tree) Bounds() Box {
	if t.Len() == 0 {
		return EmptyBox()
	}
	return t.levels[len(t.levels)-1][0]
}

// Search appends the ids of the boxes that meet box, touching included, in the
// tree's own order.
func (t *Tree) Search(dst []int32, box Box) []int32 {
	t.Visit(box, func(id int32) bool {
		dst = append(dst, id)
		return true
	})
	return dst
}

// Visit is [Tree.Search] that stops when visit returns false. It reports
// whether it got to the end.
func (t *Tree) Visit(box Box, visit func(id int32) bool) bool {
	return t.Len() == 0 || box.IsEmpty() || t.visit(len(t.levels)-1, 0, &box, visit)
}

func (t *Tree) visit(level, node int, box *Box, visit func(id int32) bool) bool {
	for left := meeting(t.children(level, node), box); left != 0; left &= left - 1 {
		child := node*fanout + bits.TrailingZeros(left)
		if level == 1 && !visit(t.ids[child]) || level > 1 && !t.visit(level-1, child, box, visit) {
			return false
		}
	}
	return true
}

// meeting has a bit for each child that meets box. Which do cannot be predicted,
// so it finds out without branching.
func meeting(children []Box, box *Box) (set uint) {
	for i := len(children) - 1; i >= 0; i-- {
		c := &children[i]
		set = set<<1 | bit(c.MinX <= box.MaxX)&bit(box.MinX <= c.MaxX)&bit(c.MinY <= box.MaxY)&bit(box.MinY <= c.MaxY)
	}
	return set
}

// VisitWhere calls visit, in the tree's own order, for each box that meets
// accepts. Meets must also accept every box around one that it accepts.
func (t *Tree) VisitWhere(meets func(Box) bool, visit func(id int32)) {
	if t.Len() > 0 {
		t.visitWhere(len(t.levels)-1, 0, meets, visit)
	}
}

func (t *Tree) visitWhere(level, node int, meets func(Box) bool, visit func(id int32)) {
	for i, box := range t.children(level, node) {
		switch child := node*fanout + i; {
		case !meets(box):
		case level == 1:
			visit(t.ids[child])
		default:
			t.visitWhere(level-1, child, meets, visit)
		}
	}
}

func bit(set bool) uint {
	if set {
		return 1
	}
	return 0
}
