package index

// Heap is a binary heap with the least entry on top. container/heap would cost
// an interface call for every comparison.
type Heap []Entry

// Entry is ordered by its key, and then by its reference.
type Entry struct {
	Key float64
	Ref int64
}

func (e Entry) less(o Entry) bool { return e.Key < o.Key || e.Key == o.Key && e.Ref < o.Ref }

// Push adds an entry.
func (h *Heap) Push(e Entry) {
	*h = append(*h, e)
	entries, at := *h, len(*h)-1
	for at > 0 && e.less(entries[(at-1)/2]) {
		entries[at] = entries[(at-1)/2]
		at = (at - 1) / 2
	}
	entries[at] = e
}

// Pop removes the least entry, of which there must be one.
func (h *Heap) Pop() Entry {
	entries, n := *h, len(*h)-1
	top, last, at := entries[0], entries[n], 0
	for child := 1; child < n; child = 2*at + 1 {
		if child+1 < n && entries[child+1].less(entries[child]) {
			child++
		}
		if !entries[child].less(last) {
			break
		}
		entries[at], at = entries[child], child
	}
	entries[at], *h = last, entries[:n]
	return top
}
