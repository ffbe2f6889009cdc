package overlay

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/index"
)

// assembler makes polygons of rings that do not cross.
type assembler struct {
	points        []geom.Point // of the traced rings
	open          int          // where the ring being traced starts
	shells, holes []ring
	boxes         []geom.Box // of the shells
	views         []*relate.Prepared
	around        []int32
	reversed      []geom.Point
}

type ring struct {
	points []geom.Point
	shell  int32 // of a hole
}

func (a *assembler) reset() {
	a.points, a.open, a.shells, a.holes = a.points[:0], 0, a.shells[:0], a.holes[:0]
}

func (a *assembler) addWhole(points []geom.Point, isHole bool) {
	if isHole {
		a.holes = append(a.holes, ring{points: points})
	} else {
		a.shells = append(a.shells, ring{points: points})
	}
}

// closeTraced ends the ring being traced, and fails if rounding has flattened it.
// The result lies to its left, or else to its right if inverted.
func (a *assembler) closeTraced(inverted bool) bool {
	a.points = append(a.points, a.points[a.open])
	points := slices.Compact(a.points[a.open:])
	a.open += len(points)
	a.points = a.points[:a.open]
	area := geom.RingArea(points)
	a.addWhole(points, area < 0 != inverted)
	return area != 0
}

// write gives the polygons, NULL if there are none, and fails if a hole has no shell.
func (a *assembler) write(s *scratch) (geom.WKB, bool) {
	if len(a.holes) > 0 && len(a.shells) != 1 && !a.placeHoles(s) {
		return nil, false
	}
	out, holes := s.start(geom.TypeMultiPolygon, geom.XY), a.holes
	for i, shell := range a.shells {
		count := 0
		for count < len(holes) && holes[count].shell == int32(i) {
			count++
		}
		out.begin(geom.TypePolygon, geom.XY, 1+count)
		s.bytes = a.appendRing(s.bytes, shell.points, false)
		for _, hole := range holes[:count] {
			s.bytes = a.appendRing(s.bytes, hole.points, true)
		}
		holes = holes[count:]
	}
	return out.finish(), true
}

// appendRing winds shells clockwise and holes anticlockwise, as GEOS does.
func (a *assembler) appendRing(dst []byte, points []geom.Point, isHole bool) []byte {
	if geom.RingArea(points) > 0 != isHole {
		a.reversed = append(a.reversed[:0], points...)
		slices.Reverse(a.reversed)
		points = a.reversed
	}
	return geom.AppendRing(dst, geom.XY, geom.Ordinates(points))
}

// placeHoles gives each hole to the innermost shell around it, and sorts them by that.
func (a *assembler) placeHoles(s *scratch) bool {
	a.boxes, a.views = a.boxes[:0], a.views[:0]
	for _, shell := range a.shells {
		a.boxes, a.views = append(a.boxes, geom.BoundsOf(shell.points)), append(a.views, nil)
	}
	search := newBoxSearch(a.boxes)
	for i := range a.holes {
		hole := &a.holes[i]
		box := geom.BoundsOf(hole.points)
		a.around = slices.DeleteFunc(search.find(a.around[:0], box), func(id int32) bool { return !a.boxes[id].Covers(box) })
		if len(a.around) == 0 {
			return false
		}
		slices.SortFunc(a.around, func(i, j int32) int { return cmp.Or(cmp.Compare(girth(a.boxes[i]), girth(a.boxes[j])), int(i-j)) })
		// The last one needs no test.
		for len(a.around) > 1 && !a.encloses(s, a.around[0], hole.points) {
			a.around = append(a.around[:0], a.around[1:]...)
		}
		hole.shell = a.around[0]
	}
	slices.SortStableFunc(a.holes, func(a, b ring) int { return int(a.shell - b.shell) })
	return true
}

func girth(box geom.Box) float64 { return box.MaxX - box.MinX + box.MaxY - box.MinY }

func (a *assembler) encloses(s *scratch, shell int32, hole []geom.Point) bool {
	if a.views[shell] == nil { // a view indexes itself if it has many holes to answer for
		start := len(s.bytes)
		s.bytes = geom.AppendPolygon(s.bytes, a.shells[shell].points)
		a.views[shell] = s.load(s.bytes[start:])
	}
	for _, p := range hole {
		if location := a.views[shell].Locate(p); location != geom.Boundary {
			return location == geom.Inside
		}
	}
	return false
}

// boxSearch finds the boxes that meet a box, with an index only if they are many.
type boxSearch struct {
	boxes []geom.Box
	tree  *index.Tree
}

func newBoxSearch(boxes []geom.Box) boxSearch {
	const mostScanned = 96
	if len(boxes) > mostScanned {
		return boxSearch{tree: index.Build(boxes)}
	}
	return boxSearch{boxes: boxes}
}

func (s boxSearch) find(dst []int32, box geom.Box) []int32 {
	if s.tree != nil {
		return s.tree.Search(dst, box)
	}
	for i := range s.boxes {
		if s.boxes[i].Intersects(box) {
			dst = append(dst, int32(i))
		}
	}
	return dst
}
