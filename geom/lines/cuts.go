package lines

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// cut is a place where a line may be cut.
type cut struct {
	geom.Position
	// exact is set if the place is a vertex of some line, and not a computed point.
	exact bool
}

// firmness is higher for a cut that has the better claim to stand for others
// that differ from it only by rounding.
func (c *cut) firmness() int {
	switch {
	case c.Share == 0:
		return 2
	case c.exact:
		return 1
	}
	return 0
}

// ruler measures along one line.
type ruler struct {
	lengths  []float64 // from the start to each vertex
	rounding float64
}

func (r *ruler) load(line []geom.Point) {
	r.lengths, r.rounding = append(r.lengths[:0], 0), roundingIn(geom.BoundsOf(line))
	for i := 1; i < len(line); i++ {
		r.lengths = append(r.lengths, r.lengths[i-1]+line[i-1].Distance(line[i]))
	}
}

func (r *ruler) length() float64 { return r.lengths[len(r.lengths)-1] }

// measure is the distance along the line from its start to p.
func (r *ruler) measure(p geom.Position) float64 {
	before := r.lengths[p.Vertex]
	if p.Share == 0 {
		return before
	}
	return before + p.Share*(r.lengths[p.Vertex+1]-before)
}

// isSamePoint reports whether p and q differ by no more than rounding.
func isSamePoint(p, q geom.Point, rounding float64) bool {
	return p.X-q.X <= rounding && q.X-p.X <= rounding && p.Y-q.Y <= rounding && q.Y-p.Y <= rounding
}

func sortCuts(cuts []cut) {
	slices.SortFunc(cuts, func(a, b cut) int {
		if order := a.Compare(b.Position); order != 0 || a.At == b.At {
			return order
		}
		if a.At.Before(b.At) {
			return -1
		}
		return 1
	})
}

// thin drops, in place, each of the sorted candidates that is within tolerance of
// the one before it or of an end of the line.
func (r *ruler) thin(candidates []cut, tolerance float64) []cut {
	kept, previous := candidates[:0], 0.0
	tolerance += min(r.rounding/4, tolerance/16) // exactly the tolerance is within it, however it rounds
	for _, c := range candidates {
		along := r.measure(c.Position)
		switch {
		case r.length()-along <= tolerance:
			return kept
		case along-previous > tolerance:
			kept = append(kept, c)
		case len(kept) > 0:
			if last := &kept[len(kept)-1]; c.firmness() > last.firmness() && isSamePoint(c.At, last.At, r.rounding) {
				*last = c
			}
		}
		previous = along
	}
	return kept
}
