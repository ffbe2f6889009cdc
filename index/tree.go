package index

import (
	"math/bits"
	"sync/atomic"
)

const (
	fanoutBits = 3
	fanout     = 1 << fanoutBits
)

// Tree is a packed R-tree. The zero Tree is empty.
type Tree struct {
	// levels[0] is the boxes in Hilbert order. Box i of each level above is the
	// union of the fanout boxes from i*fanout below it; the last has one box.
	levels [][]Box
	sieves [][]sieve // for each level but the first
	ids    []int32

	// These serve some kinds of search, and are built on first use.
	searches, nearSearches atomic.Int64
	vicinities             atomic.Pointer[vicinities]
	entrances              atomic.Pointer[entrances]
	guide                  guide
	firsts                 firsts
}

// Build indexes boxes, of which there may be up to 2³¹-1. It leaves out empty
// ones, and does not keep the slice.
func Build(boxes []Box) *Tree { return BuildShared(boxes, Alone) }

// A Sharer calls do for spans that cover 0 to n-1, perhaps at once, and returns when all are done.
type Sharer func(n int, do func(from, to int))

// Alone is the [Sharer] that does all the work itself.
func Alone(n int, do func(from, to int)) { do(0, n) }

// BuildShared is [Build], with its longest loops given to share.
func BuildShared(boxes []Box, share Sharer) *Tree {
	t := &Tree{ids: hilbertOrder(len(boxes), func(id int) Box { return boxes[id] }, share)}
	if len(t.ids) == 0 {
		return t
	}
	items := make([]Box, len(t.ids))
	share(len(items), func(from, to int) {
		for i := from; i < to; i++ {
			items[i] = boxes[t.ids[i]]
		}
	})
	t.levels = append(make([][]Box, 0, bits.Len(uint(len(items)))/fanoutBits+2), items)
	t.sieves = make([][]sieve, 1, cap(t.levels))
	for count := len(items); count > 1 || len(t.levels) == 1; {
		count = (count + fanout - 1) / fanout
		level, sieves := make([]Box, count), make([]sieve, count)
		share(count, func(from, to int) {
			for node := from; node < to; node++ {
				children := t.children(len(t.levels), node)
				level[node] = around(children)
				sieves[node] = newSieve(level[node], children)
			}
		})
		t.levels, t.sieves = append(t.levels, level), append(t.sieves, sieves)
	}
	return t
}

// around is the union of boxes that are not empty, found without branches.
func around(boxes []Box) Box {
	all := boxes[0]
	for _, b := range boxes[1:] {
		all = Box{min(all.MinX, b.MinX), min(all.MinY, b.MinY), max(all.MaxX, b.MaxX), max(all.MaxY, b.MaxY)}
	}
	return all
}

func (t *Tree) children(level, node int) []Box {
	below := t.levels[level-1]
	return below[node*fanout : min(len(below), (node+1)*fanout)]
}

// idsUnder lists the items beneath a node.
func (t *Tree) idsUnder(level, node int) []int32 {
	span := 1 << (level * fanoutBits)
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

// Place is the position of an item in a tree, where its box is quick to reach.
type Place int32

// ID is the id of the item at a place.
func (t *Tree) ID(p Place) int32 { return t.ids[p] }

// Box is the box of the item at a place. It must not be changed.
func (t *Tree) Box(p Place) *Box { return &t.levels[0][p] }

// Search appends the ids of the boxes that meet box, touching included, in the
// tree's own order.
func (t *Tree) Search(dst []int32, box Box) []int32 {
	t.VisitPlaces(box, func(p Place) bool {
		dst = append(dst, t.ids[p])
		return true
	})
	return dst
}

// Visit is [Tree.Search] that stops when visit returns false. It reports
// whether it got to the end.
func (t *Tree) Visit(box Box, visit func(id int32) bool) bool {
	return t.VisitPlaces(box, func(p Place) bool { return visit(t.ids[p]) })
}

// VisitPlaces is [Tree.Visit] by place.
func (t *Tree) VisitPlaces(box Box, visit func(Place) bool) bool {
	return t.Len() == 0 || box.IsEmpty() || t.visit(len(t.levels)-1, 0, &box, visit)
}

func (t *Tree) visit(level, node int, box *Box, visit func(Place) bool) bool {
	for set := t.sieves[level][node].pass(box); set != 0; set = set.rest() {
		child := set.first(node)
		if !t.levels[level-1][child].Intersects(*box) {
			continue
		}
		if level == 1 && !visit(Place(child)) || level > 1 && !t.visit(level-1, child, box, visit) {
			return false
		}
	}
	return true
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
