package planar

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/gander-geo/gander/geom"
)

// DropCopies is shapes with NULL for each that has the very bytes of several earlier
// ones, as many as are spared. It also maps each of those to the first of its kind.
func DropCopies(shapes []geom.WKB, spared int) (left []geom.WKB, originals map[int]int) {
	type pile struct{ first, count int }
	piles, seed := map[uint64]pile{}, maphash.MakeSeed()
	left, originals = slices.Clone(shapes), map[int]int{}
	for i, g := range shapes {
		if g.IsNull() {
			continue
		}
		hash := maphash.Bytes(seed, g)
		switch p, isKnown := piles[hash]; {
		case !isKnown:
			piles[hash] = pile{i, 1}
		case !bytes.Equal(shapes[p.first], g):
		case p.count < spared:
			piles[hash] = pile{p.first, p.count + 1}
		default:
			left[i], originals[i] = nil, p.first
		}
	}
	return left, originals
}
