package index

import "math/bits"

// Clusters groups the boxes that are linked by a chain of boxes that meet. It
// lists their ids cluster by cluster, and where each cluster ends in that list.
// Clusters come in the order of their least ids, and their members in Hilbert
// order. A pile of boxes that all meet costs no more than a row of them.
func (t *Tree) Clusters() (ids []int32, ends []int) {
	if t.Len() == 0 {
		return nil, nil
	}
	c := clustering{tree: t, taken: make([][]uint8, len(t.levels)), queue: make([]int32, 0, t.Len())}
	for level := 1; level < len(t.levels); level++ {
		c.taken[level] = make([]uint8, len(t.levels[level]))
	}
	greatest := int32(0)
	for _, id := range t.ids {
		greatest = max(greatest, id)
	}
	placeOf := make([]int32, greatest+1) // counted from 1, since empty boxes have none
	for place, id := range t.ids {
		placeOf[id] = int32(place) + 1
	}
	clusterOf := make([]int32, t.Len())
	for _, place := range placeOf {
		if place--; place < 0 || c.taken[1][place/fanout]>>(place%fanout)&1 != 0 {
			continue
		}
		start := len(c.queue)
		c.take(1, int(place/fanout), &t.levels[0][place])
		for next := start; next < len(c.queue); next++ {
			clusterOf[c.queue[next]] = int32(len(ends))
			c.take(len(t.levels)-1, 0, &t.levels[0][c.queue[next]])
		}
		ends = append(ends, start) // it moves to the end as the members are listed
	}
	ids = c.queue
	for place, cluster := range clusterOf {
		ids[ends[cluster]] = t.ids[place]
		ends[cluster]++
	}
	return ids, ends
}

type clustering struct {
	tree  *Tree
	taken [][]uint8 // for each node, a bit for each child that has no box left
	queue []int32   // the places of the taken boxes
}

// take queues the boxes left under a node that meet box, and reports whether none remain.
func (c *clustering) take(level, node int, box *Box) bool {
	children, taken := c.tree.children(level, node), &c.taken[level][node]
	for set := c.tree.sieves[level][node].pass(box); set != 0; set = set.rest() {
		i := set.first(0)
		if *taken>>i&1 != 0 || !children[i].Intersects(*box) {
			continue
		}
		if level == 1 {
			c.queue = append(c.queue, int32(node*fanout+i))
		} else if !c.take(level-1, node*fanout+i, box) {
			continue
		}
		*taken |= 1 << i
	}
	return bits.OnesCount8(*taken) == len(children)
}
