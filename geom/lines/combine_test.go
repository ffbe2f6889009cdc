package lines

import (
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
)

func lengthsOf(lines []geom.Path) (lengths []float64) {
	for _, line := range lines {
		lengths = append(lengths, geom.PathLength(line.XY))
	}
	slices.Sort(lengths)
	return lengths
}

// links draws short lines whose ends often meet.
func (s *scene) links() (shapes []geom.WKB, groups []int32) {
	s.Lattice, s.Size = true, 4
	shapes = s.draw(30)
	for range shapes {
		groups = append(groups, s.Rand.Int32N(2))
	}
	return shapes, groups
}

func TestCombineAgreesWithGEOS(t *testing.T) {
	eachScene(t, func(s *scene) {
		shapes, groups := s.links()
		for _, directed := range []bool{true, false} {
			var got, want [2][]geom.Path
			chains := Combine(shapes, groups, directed)
			for chain := range chains.Len() {
				group := groups[chains.Features[slices.Index(chains.Of, int32(chain))]]
				got[group] = append(got[group], linesOf(chains.Append(nil, chain))...)
			}
			for group := range want {
				var own []geom.WKB
				for i, g := range shapes {
					if int(groups[i]) == group && len(linesOf(g)) > 0 {
						own = append(own, g)
					}
				}
				joined := s.geos.ReadCollection(own).LineMerge()
				if directed {
					joined = s.geos.ReadCollection(own).LineMergeDirected()
				}
				want[group] = pathsIn(joined.AppendWKB(nil))
				if a, b := lengthsOf(got[group]), lengthsOf(want[group]); !closeTo(a, b, slack) {
					s.Errorf("directed %v: lengths\n%v, want\n%v of\n%s", directed, a, b, s.text(own...))
				}
			}
		}
	})
}

func TestCombineOrdersChainsAndListsTheirMembers(t *testing.T) {
	var shapes []geom.WKB
	for _, text := range []string{
		"POINT (0 0)",
		"LINESTRING Z (1 0 11, 2 0 12)",
		"MULTILINESTRING ((5 5, 6 6), EMPTY, (8 8, 9 9), (7 7, 6 6))",
		"LINESTRING M (3 0 7, 2 0 8)",
		"NULL",
		"LINESTRING Z (1 0 21, -0 0 20)",
		"LINESTRING (0 0, 0 1)",
	} {
		shapes = append(shapes, geomtest.WKT(t, text))
	}
	chains := Combine(shapes, make([]int32, len(shapes)), false)
	var got []string
	for chain := range chains.Len() {
		got = append(got, geomtest.Text(t, chains.Append(nil, chain)))
	}
	want := []string{
		"LINESTRING ZM (0 1 0 0, 0 0 0 0, 1 0 21 0, 2 0 12 0, 3 0 0 7)",
		"LINESTRING (5 5, 6 6, 7 7)", "LINESTRING (8 8, 9 9)", "POINT (0 0)", "NULL",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !slices.Equal(chains.Features, []int32{0, 1, 2, 2, 3, 4, 5, 6}) || !slices.Equal(chains.Of, []int32{3, 0, 1, 2, 0, 4, 0, 0}) {
		t.Errorf("features %v are of chains %v", chains.Features, chains.Of)
	}
}
