package coverage

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/dissolve"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

// Winner says which neighbour gets a sliver. Ties go to the first.
type Winner uint8

// The ways to choose.
const (
	LongestBorder Winner = iota
	LargestArea
)

// MergeSlivers unites each of the polygons that slivers lists with one that it
// does not list, and with which it shares a stretch of border exactly. All is
// judged on the shapes as they come. Kept lists the rows that were not merged away.
func MergeSlivers(w *work.Worker, shapes []geom.WKB, slivers []int32, winner Winner) (merged []geom.WKB, kept []int32, err error) {
	targets, err := chooseTargets(w, shapes, slivers, winner)
	if err != nil {
		return nil, nil, err
	}
	var winners []int32
	gains, gone := map[int32][]geom.WKB{}, make([]bool, len(shapes))
	for i, target := range targets {
		if target == none {
			continue
		}
		if gains[target] == nil {
			winners, gains[target] = append(winners, target), []geom.WKB{shapes[target]}
		}
		gains[target], gone[slivers[i]] = append(gains[target], shapes[slivers[i]]), true
	}
	kept = make([]int32, 0, len(shapes))
	for row := range shapes {
		if !gone[row] {
			kept = append(kept, int32(row))
		}
	}
	merged = slices.Clone(shapes)
	var uniter dissolve.Uniter
	return merged, kept, w.ForEach(len(winners), func(w *work.Worker, i int) (err error) {
		merged[winners[i]], err = uniter.Append(w, nil, gains[winners[i]])
		return err
	})
}

// chooseTargets gives the row that each sliver goes to, or none.
func chooseTargets(w *work.Worker, shapes []geom.WKB, slivers []int32, winner Winner) ([]int32, error) {
	candidates := slices.Clone(shapes)
	for _, row := range slivers {
		candidates[row] = nil
	}
	areas := make([]float64, len(shapes))
	var shape geom.Shape
	for row, g := range candidates {
		if !IsPolygonal(g) {
			candidates[row] = nil
		} else if winner == LargestArea {
			areas[row] = shape.Load(g).Area()
		}
	}
	layer, err := relate.NewLayer(w, candidates)
	if err != nil {
		return nil, err
	}
	targets := make([]int32, len(slivers))
	return targets, w.ForSpans(len(slivers), 64, func(_ *work.Worker, from, to int) error {
		var sliver, scratch relate.Prepared
		var borders borderFinder
		var near []int32
		for i := from; i < to; i++ {
			near = layer.Tree().Search(near[:0], sliver.Load(shapes[slivers[i]]).Box)
			slices.Sort(near)
			best := 0.0
			targets[i] = none
			for _, row := range near {
				score := 0.0
				borders.each(&sliver, layer.Prepared(row, &scratch), geom.Overlap, func(a, b geom.Segment) {
					shared := a.SharedStretch(b)
					score += shared.A.Distance(shared.B)
				})
				if score > 0 && winner == LargestArea {
					score = areas[row]
				}
				if score > best {
					targets[i], best = row, score
				}
			}
		}
		return nil
	})
}

// borderFinder is the memory for comparing the borders of two shapes.
type borderFinder struct{ own, others []relate.Edge }

// each visits, in a fixed order, the pairs of edges that meet in one way.
func (f *borderFinder) each(a, b *relate.Prepared, how geom.Meeting, visit func(a, b geom.Segment)) {
	f.own = a.Edges(f.own[:0], b.Box)
	for _, own := range f.own {
		f.others = b.Edges(f.others[:0], own.Box())
		for _, other := range f.others {
			if own.Meet(other.Segment) == how {
				visit(own.Segment, other.Segment)
			}
		}
	}
}
