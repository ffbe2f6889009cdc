package index

import (
	"slices"
	"sync"
)

// firsts has the lowest id beneath each node, once that has been asked for.
type firsts struct {
	once    sync.Once
	byLevel [][]int32
}

func (t *Tree) findFirsts() {
	t.firsts.byLevel = [][]int32{t.ids}
	for level := 1; level < len(t.levels); level++ {
		ids := make([]int32, 0, len(t.levels[level]))
		for children := range slices.Chunk(t.firsts.byLevel[level-1], fanout) {
			ids = append(ids, slices.Min(children))
		}
		t.firsts.byLevel = append(t.firsts.byLevel, ids)
	}
}

// VisitInOrder is [Tree.VisitPlaces] by rising id. It costs more for each item,
// but nothing for those that it does not get to.
func (q *Queue) VisitInOrder(t *Tree, box Box, visit func(Place) bool) {
	if t.Len() == 0 || box.IsEmpty() {
		return
	}
	t.firsts.once.Do(t.findFirsts)
	q.open = append(q.open[:0], Entry{Ref: int64(len(t.levels)-1) << 32})
	for len(q.open) > 0 {
		ref := q.open.Pop().Ref
		level, node := int(ref>>32), int(uint32(ref))
		if level == 0 {
			if !visit(Place(node)) {
				return
			}
			continue
		}
		for i, child := range t.children(level, node) {
			if number := node*fanout + i; child.Intersects(box) {
				q.open.Push(Entry{float64(t.firsts.byLevel[level-1][number]), int64(level-1)<<32 | int64(number)})
			}
		}
	}
}
