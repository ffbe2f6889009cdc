package buffer

import (
	"cmp"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
)

// probe is a point on a ring, and the windings counted to the left of it.
type probe struct {
	at       geom.Point
	segment  int // of the curve
	from, to int // the ring's place in points
	windings int
	doubtful bool // a pass of the ring is
	isBroken bool // it is on no ring, but a long walk that broke off
}

// addProbe puts p on the edge of a walk that rises or falls the most.
func (t *trimmer) addProbe(walk []geom.Point, sources []int, p probe) bool {
	most := 0.0
	for i, end := range walk[1:] {
		if rise := math.Abs(end.Y - walk[i].Y); rise > most {
			most, p.at.Y, p.segment = rise, (walk[i].Y+end.Y)/2, sources[i]
		}
	}
	if !(most > t.rounding()) {
		return false
	}
	p.at.X = xAt(t.tree.segment(p.segment), p.at.Y)
	t.probes = append(t.probes, p)
	return true
}

func (t *trimmer) rounding() float64 { return 32 * geom.Spacing(t.tree.boxes[1]) }

func xAt(s geom.Segment, y float64) float64 { return s.A.X + (s.B.X-s.A.X)*((y-s.A.Y)/(s.B.Y-s.A.Y)) }

// countWindings casts a ray due east from just left of every probe, through all
// segments, hidden ones too. It fails if one comes within rounding of another's probe.
func (t *trimmer) countWindings() bool {
	slices.SortFunc(t.probes, func(a, b probe) int { return cmp.Compare(a.at.Y, b.at.Y) })
	// below is how many probes are lower than a vertex. It changes little along a line.
	points, probes, rounding, below, first := t.tree.points, t.probes, t.rounding(), 0, 0
	for _, end := range t.tree.ends {
		for i := first; i < end; i++ {
			for ; below < len(probes) && probes[below].at.Y < points[i].Y; below++ {
				if i > first && !probes[below].count(t.tree.segment(i-1), i-1, -1, rounding) {
					return false
				}
			}
			for ; below > 0 && probes[below-1].at.Y >= points[i].Y; below-- {
				if i > first && !probes[below-1].count(t.tree.segment(i-1), i-1, 1, rounding) {
					return false
				}
			}
		}
		first = end
	}
	return true
}

// count adds the windings of a segment at p's level: 1 if it falls, -1 if it rises.
func (p *probe) count(s geom.Segment, segment, windings int, rounding float64) bool {
	if segment == p.segment {
		p.windings += min(0, windings) // the left of a falling segment is east of it
		return true
	}
	ahead := xAt(s, p.at.Y) - p.at.X
	if ahead > 0 {
		p.windings += windings
	}
	return math.Abs(ahead) > rounding || p.isBroken
}
