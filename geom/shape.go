package geom

// Shape is a geometry laid out for algorithms. It points into the WKB that it
// was loaded from, and is read-only. Reusing one Shape avoids all allocation.
type Shape struct {
	WKB    WKB
	Layout Layout
	// Parts are the points, lines and polygons, nested ones flattened and empty
	// ones included. The NULL geometry has none.
	Parts []Part

	paths []Path
	flat  []Point // x and y of vertices that have more ordinates
}

// Part is a single point, line or polygon.
type Part struct {
	Type Type
	WKB  WKB
	// Paths has one path for a point or line, the shell and then the holes for
	// a polygon, and nothing for an empty part. No path is empty.
	Paths []Path
}

// Dimension is 0 for a point, 1 for a line and 2 for a polygon.
func (p *Part) Dimension() int { return int(p.Type - TypePoint) }

// Path is the vertices of a point, line or ring.
type Path struct {
	XY []Point
	// Ordinates are the same vertices in full: [Layout.Stride] numbers each.
	Ordinates []float64
}

// Vertices gives the ordinates of vertices from up to, but without, to.
func (p Path) Vertices(from, to int) []float64 {
	stride := len(p.Ordinates) / len(p.XY)
	return p.Ordinates[from*stride : to*stride]
}

// Load makes s a view of g, which ends the life of what s held, and returns s.
func (s *Shape) Load(g WKB) *Shape {
	s.WKB, s.Layout = g, XY
	s.Parts, s.paths, s.flat = s.Parts[:0], s.paths[:0], s.flat[:0]
	if !g.IsNull() {
		s.Layout = g.Layout()
		s.add(g)
	}
	return s
}

// add appends the parts of the geometry at the start of g, and returns its size.
func (s *Shape) add(g WKB) int {
	kind := g.Type()
	if !kind.IsSingle() {
		at := headerSize + countSize
		for range g.countAt(headerSize) {
			at += s.add(g[at:])
		}
		return at
	}
	first := len(s.paths)
	size := g.walk(s.addPath)
	s.Parts = append(s.Parts, Part{Type: kind, WKB: g[:size:size], Paths: s.paths[first:len(s.paths):len(s.paths)]})
	return size
}

func (s *Shape) addPath(ordinates []float64, stride int) {
	if stride == 2 {
		s.paths = append(s.paths, Path{points(ordinates), ordinates})
		return
	}
	first := len(s.flat)
	for i := 0; i < len(ordinates); i += stride {
		s.flat = append(s.flat, Point{ordinates[i], ordinates[i+1]})
	}
	s.paths = append(s.paths, Path{s.flat[first:len(s.flat):len(s.flat)], ordinates})
}

// Dimension is the highest dimension of a part that is not empty; -1 if none.
func (s *Shape) Dimension() int {
	highest := -1
	for i := range s.Parts {
		if part := &s.Parts[i]; len(part.Paths) > 0 {
			highest = max(highest, part.Dimension())
		}
	}
	return highest
}

// Is reports whether s is of a single type, or of its multi form.
func (s *Shape) Is(single Type) bool {
	return !s.WKB.IsNull() && s.WKB.Type().Multi() == single.Multi()
}
