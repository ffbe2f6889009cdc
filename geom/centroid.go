package geom

// Centroid is the centre of mass of the parts of highest dimension; there is
// none if s is empty. Polygons without area count as their rings, and lines
// without length as their first points.
func (s *Shape) Centroid() (Point, bool) {
	centre, ok := s.centre()
	return centre.point(), ok
}

// AppendCentroid appends the centroid as a point of s's layout, with Z and M
// averaged as x and y are; an empty point if there is none.
func (s *Shape) AppendCentroid(dst []byte) []byte {
	centre, ok := s.centre()
	if !ok {
		return AppendEmpty(dst, TypePoint, s.Layout)
	}
	return AppendOrdinates(AppendHeader(dst, TypePoint, s.Layout, 0), centre[:s.Layout.Stride()]...)
}

// mass sums weighted positions. They are measured from a vertex of the shape,
// which keeps their digits far from the origin.
type mass struct {
	origin, moment vertex
	weight         float64
}

// centre gives the centroid's ordinates in the order of s's layout.
func (s *Shape) centre() (centre vertex, ok bool) {
	stride := s.Layout.Stride()
	for dimension := s.Dimension(); dimension >= 0; dimension-- {
		var m mass
		for i := range s.Parts {
			if part := &s.Parts[i]; part.Dimension() >= dimension {
				m.addPart(part, dimension, stride)
			}
		}
		if m.weight != 0 {
			for k := range stride {
				centre[k] = m.origin[k] + m.moment[k]/m.weight
			}
			return centre, true
		}
	}
	return centre, false
}

func (m *mass) addPart(part *Part, dimension, stride int) {
	for i, path := range part.Paths {
		if m.weight == 0 && m.moment == (vertex{}) {
			copy(m.origin[:], path.Ordinates[:stride])
		}
		switch dimension {
		case 2:
			m.addRing(path, part.Paths[0], stride, i > 0)
		case 1:
			m.addLine(path, stride)
		default:
			m.weight++
			for k, value := range path.Ordinates[:stride] {
				m.moment[k] += value - m.origin[k]
			}
		}
	}
}

func (m *mass) addLine(path Path, stride int) {
	for i := 1; i < len(path.XY); i++ {
		length := path.XY[i-1].Distance(path.XY[i])
		m.weight += length
		ends := path.Ordinates[(i-1)*stride:]
		for k := range stride {
			m.moment[k] += length * ((ends[k] - m.origin[k]) + (ends[stride+k] - m.origin[k])) / 2
		}
	}
}

// addRing adds the triangles that fan out to a ring from its shell's first vertex.
func (m *mass) addRing(path, shell Path, stride int, isHole bool) {
	var moment vertex // about the first vertex, times 3
	first, weight := shell.XY[0], 0.0
	for i := 1; i < len(path.XY); i++ {
		ax, ay := path.XY[i-1].X-first.X, path.XY[i-1].Y-first.Y
		bx, by := path.XY[i].X-first.X, path.XY[i].Y-first.Y
		area := ax*by - bx*ay
		weight += area
		moment[0] += area * (ax + bx)
		moment[1] += area * (ay + by)
		for k := 2; k < stride; k++ {
			moment[k] += area * (path.Ordinates[(i-1)*stride+k] + path.Ordinates[i*stride+k] - 2*shell.Ordinates[k])
		}
	}
	sign := 1.0
	if (weight < 0) != isHole {
		sign = -1
	}
	m.weight += sign * weight
	for k := range stride {
		m.moment[k] += sign * (moment[k]/3 + weight*(shell.Ordinates[k]-m.origin[k]))
	}
}
