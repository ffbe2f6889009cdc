package index

import "slices"

// Concentric lists, in order, the ids of the boxes that have the same centre as another.
func (t *Tree) Concentric() (ids []int32) {
	var xs, ys [mostInCell]float64 // of the latest places
	for place := range t.ids {
		x, y := t.levels[0][place].quarterCentre()
		for back := 1; slices.Contains(xs[:], x) && back <= min(place, mostInCell); back++ {
			if other := (place - back) % mostInCell; xs[other] == x && ys[other] == y {
				ids = append(ids, t.ids[place-back], t.ids[place])
				break
			}
		}
		xs[place%mostInCell], ys[place%mostInCell] = x, y
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
