package coverage

import (
	"cmp"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
)

// Clean makes a clean coverage. It snaps together the vertices and edges within
// snapDistance; 0 stands for a 10⁸th of the diagonal of the polygons' extent.
// Then each overlap goes to the one of its polygons with which it shares the
// longest border, and each enclosed gap in which no circle wider than
// maxGapWidth fits, to such a neighbour. Ties go to the first row. A polygon
// with nothing left comes out empty. M is dropped.
//
// What a polygon has gained counts towards its border, so the order of the
// pieces matters. It is that of GEOS's coverage cleaner.
func Clean(w *work.Worker, shapes []geom.WKB, snapDistance, maxGapWidth float64) ([]geom.WKB, error) {
	polygons, err := polygonsOf(w, shapes)
	if err != nil {
		return nil, err
	}
	polygons, _ = planar.DropCopies(polygons, sparedCopies)
	layer, err := relate.NewLayer(w, polygons)
	if err != nil {
		return nil, err
	}
	if snapDistance == 0 {
		snapDistance = defaultSnapDistance(layer.Tree().Bounds())
	}
	m, err := newMosaic(w, polygons, layer, snapDistance, maxGapWidth)
	if err != nil {
		return nil, err
	}
	parts := m.unite(m.shareOut(len(shapes)), len(shapes))
	return rewrite(w, shapes, func() func([]byte, int) []byte {
		return func(dst []byte, row int) []byte { return m.appendParts(dst, parts[row], shapes[row]) }
	})
}

// shareOut gives the row that each face goes to, or none.
func (m *mosaic) shareOut(rows int) []int32 {
	owners := planar.Nones(len(m.faces))
	for i := range m.faces {
		if f := &m.faces[i]; len(f.rows) == 1 {
			owners[i] = f.rows[0]
		}
	}
	lengths := make([]float64, rows)
	var neighbours []int32
	for _, i := range m.disputed() {
		f := &m.faces[i]
		neighbours = neighbours[:0]
		f.Each(func(h int32) {
			if other := m.right[h^1]; other != none && owners[other] != none {
				s := m.Segment(h)
				neighbours = append(neighbours, owners[other])
				lengths[owners[other]] += s.A.Distance(s.B)
			}
		})
		candidates := f.rows
		if f.narrow {
			candidates = neighbours
		}
		for _, row := range candidates {
			if best := owners[i]; best == none || lengths[row] > lengths[best] || lengths[row] == lengths[best] && row < best {
				owners[i] = row
			}
		}
		for _, row := range neighbours {
			lengths[row] = 0
		}
	}
	return owners
}

// disputed lists the overlaps and then the narrow gaps, each by the first rank on its shell.
func (m *mosaic) disputed() []int32 {
	var overlaps, gaps []int32
	rank := ranks(m.Graph)
	keys := make([]int32, len(m.faces))
	for i := range m.faces {
		f := &m.faces[i]
		if f.narrow {
			gaps = append(gaps, int32(i))
		} else if len(f.rows) > 1 {
			overlaps = append(overlaps, int32(i))
		}
		keys[i] = math.MaxInt32
		for _, h := range f.Shell {
			keys[i] = min(keys[i], rank[h])
		}
	}
	byKey := func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) }
	slices.SortFunc(overlaps, byKey)
	slices.SortFunc(gaps, byKey)
	return append(overlaps, gaps...)
}

// unite gives, for each row, the polygons that its faces form.
func (m *mosaic) unite(owners []int32, rows int) [][]planar.Outline {
	owner := func(h int) int32 {
		if m.right[h] == none {
			return none
		}
		return owners[m.right[h]]
	}
	regions, unused := planar.NewSets(len(m.faces)), make([]bool, len(m.Origin))
	for h := range unused {
		own, other := owner(h), owner(h^1)
		if unused[h] = own == none || own == other; own != none && own == other {
			regions.Join(m.right[h], m.right[h^1])
		}
	}
	// Faces that hang together by edges have one shell between them.
	parts, partOf := make([][]planar.Outline, rows), planar.Nones(len(m.faces))
	m.Trace(unused, func(o planar.Outline) {
		side := o.Shell
		if side == nil {
			side = o.Holes[0]
		}
		region := regions.Find(m.right[side[0]])
		row := owners[region]
		if partOf[region] == none {
			partOf[region], parts[row] = int32(len(parts[row])), append(parts[row], planar.Outline{})
		}
		part := &parts[row][partOf[region]]
		if part.Holes = append(part.Holes, o.Holes...); o.Shell != nil {
			part.Shell = o.Shell
		}
	})
	return parts
}

// appendParts writes what has become of original.
func (m *mosaic) appendParts(dst []byte, parts []planar.Outline, original geom.WKB) []byte {
	start, layout, complete := len(dst), original.Layout()&geom.XYZ, true
	if len(parts) == 0 {
		return geom.AppendEmpty(dst, geom.TypePolygon, layout)
	}
	if len(parts) > 1 || original.Type() == geom.TypeMultiPolygon {
		dst = geom.AppendHeader(dst, geom.TypeMultiPolygon, layout, len(parts))
	}
	appendRing := func(ring planar.Loop) {
		dst = geom.AppendCount(dst, len(ring)+1)
		for i := range len(ring) + 1 {
			vertex := m.Origin[ring[i%len(ring)]]
			if dst = geom.AppendOrdinates(dst, m.Points[vertex].X, m.Points[vertex].Y); layout.HasZ() {
				dst = geom.AppendOrdinates(dst, m.lines.heights[vertex])
				complete = complete && !math.IsNaN(m.lines.heights[vertex])
			}
		}
	}
	for _, part := range parts {
		dst = geom.AppendHeader(dst, geom.TypePolygon, layout, 1+len(part.Holes))
		appendRing(part.Shell)
		for _, hole := range part.Holes {
			appendRing(hole)
		}
	}
	if !complete { // a vertex came from a neighbour without heights
		return geom.RestoreLayout(dst, start, geom.AppendFlat(nil, original, geom.XYZ))
	}
	return dst
}
