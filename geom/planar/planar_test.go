package planar_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geomtest"
	"github.com/gander-geo/gander/geom/planar"
)

func graphOf(t *testing.T, lines string) *planar.Graph {
	g := geomtest.WKT(t, "MULTILINESTRING ("+lines+")")
	var vertices planar.PointSet
	vertices.Reset(g.NumPoints())
	var paths []int32
	for _, part := range new(geom.Shape).Load(g).Parts {
		for _, p := range part.Paths[0].XY {
			vertex, _ := vertices.Add(p)
			paths = append(paths, vertex)
		}
		paths = append(paths, planar.None)
	}
	return planar.NewGraph(vertices.Points, paths)
}

func TestFaces(t *testing.T) {
	const frame = "(0 0, 10 0, 10 10, 0 10, 0 0), "
	for _, tt := range []struct {
		name, lines string
		areas       []float64
	}{
		{"an open line", "(0 0, 1 0, 1 0, 1 1)", nil},
		{"repeated edges", frame + "(10 0, 0 0, 10 10)", []float64{50, 50}},
		{"a hole that touches", frame + "(0 0, 4 2, 2 4, 0 0)", []float64{6, 94}},
		{"a hole on a bridge", frame + "(0 0, 2 2, 4 2, 4 4, 2 4, 2 2)", []float64{4, 96}},
		{"an island west of another", frame + "(1 1, 2 1, 2 2, 1 2, 1 1), (4 1, 6 1, 6 3, 4 3, 4 1)", []float64{1, 4, 95}},
		{"an island beside a lower one", frame + "(4 1, 6 1, 6 5, 4 5, 4 1), (1 2, 2 2, 2 3, 1 3, 1 2)", []float64{1, 8, 91}},
		{"an island on two feet", frame + "(1 1, 3 3, 5 1, 5 5, 1 5, 1 1)", []float64{12, 88}},
		{"an island level with another's top", frame + "(1 3, 2 3, 2 4, 1 4, 1 3), (4 1, 6 1, 6 3, 4 3, 4 1)", []float64{1, 4, 95}},
		{"an island west of a loose line", frame + "(1 1, 2 1, 2 2, 1 2, 1 1), (5 1, 5 9)", []float64{1, 99}},
		{"an island in an island", frame + "(2 2, 3 2, 3 3, 2 3, 2 2), (1 1, 6 1, 6 6, 1 6, 1 1)", []float64{1, 24, 75}},
		{"an island outside", frame + "(-3 1, -2 1, -2 2, -3 2, -3 1)", []float64{1, 100}},
	} {
		g := graphOf(t, tt.lines)
		faces, right := g.Faces()
		var areas []float64
		want := planar.Nones(len(right))
		for i, face := range faces {
			area := -geom.RingArea(g.AppendRing(nil, face.Shell))
			for _, hole := range face.Holes {
				area -= geom.RingArea(g.AppendRing(nil, hole))
			}
			areas = append(areas, area)
			face.Each(func(h int32) { want[h] = int32(i) })
		}
		if slices.Sort(areas); !slices.Equal(areas, tt.areas) {
			t.Errorf("%s: areas are %v, want %v", tt.name, areas, tt.areas)
		}
		if !slices.Equal(right, want) {
			t.Errorf("%s: faces to the right are %v, want %v", tt.name, right, want)
		}
	}
}

// compass runs anticlockwise from east.
var compass = []geom.Point{{X: 1}, {X: 1, Y: 1}, {Y: 1}, {X: -1, Y: 1}, {X: -1}, {X: -1, Y: -1}, {Y: -1}, {X: 1, Y: -1}}

func TestMeetsSooner(t *testing.T) {
	for _, way := range []planar.Rotation{planar.Clockwise, planar.Anticlockwise} {
		for from, ahead := range compass {
			steps := func(to int) int { return ((to-from)*int(way) + 15) % 8 }
			for i, p := range compass {
				for j, q := range compass {
					if got := planar.MeetsSooner(geom.Segment{B: ahead}, way, p, q); got != (steps(i) < steps(j)) {
						t.Errorf("turning %d from %v, %v before %v is %v", way, ahead, p, q, got)
					}
				}
			}
		}
	}
}

func TestCourse(t *testing.T) {
	for _, to := range compass {
		at := func(i int) geom.Point { return geom.Point{X: float64(i) * to.X, Y: float64(i) * to.Y} }
		for i := range 3 {
			if got := planar.CourseOf(geom.Segment{B: to}).Compare(at(i), at(1)); got != cmp.Compare(i, 1) {
				t.Errorf("towards %v, %v compares to %v as %d", to, at(i), at(1), got)
			}
		}
	}
}

func TestPointSetHasOneZero(t *testing.T) {
	var set planar.PointSet
	set.Reset(2)
	set.Add(geom.Point{X: 1})
	if got := set.Find(geom.Point{X: 1, Y: math.Copysign(0, -1)}); got != 0 {
		t.Errorf("(1 -0) has number %d, want 0", got)
	}
	if got := set.Find(geom.Point{X: -1}); got != planar.None {
		t.Errorf("(-1 0) has number %d, want none", got)
	}
}
