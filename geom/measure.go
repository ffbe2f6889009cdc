package geom

import "math"

// RingArea is the area that a closed ring encloses: positive if it runs
// anticlockwise, negative if clockwise.
func RingArea(ring []Point) float64 {
	if len(ring) < 3 {
		return 0
	}
	// Only differences are multiplied, which keeps the digits far from the origin.
	sum, x0 := 0.0, ring[0].X
	for i := 1; i < len(ring)-1; i++ {
		sum += (ring[i].X - x0) * (ring[i+1].Y - ring[i-1].Y)
	}
	return sum / 2
}

// PathLength is the length of a line or ring, in x and y.
func PathLength(path []Point) float64 {
	sum := 0.0
	for i := 1; i < len(path); i++ {
		sum += path[i-1].Distance(path[i])
	}
	return sum
}

// Area is the area of a polygon, less its holes; 0 for a point or line.
func (p *Part) Area() float64 {
	if p.Type != TypePolygon || len(p.Paths) == 0 {
		return 0
	}
	area := math.Abs(RingArea(p.Paths[0].XY))
	for _, hole := range p.Paths[1:] {
		area -= math.Abs(RingArea(hole.XY))
	}
	return area
}

// Area is the sum of the areas of the polygons.
func (s *Shape) Area() float64 {
	sum := 0.0
	for i := range s.Parts {
		sum += s.Parts[i].Area()
	}
	return sum
}

// Length is the length of the lines. Polygons add nothing.
func (s *Shape) Length() float64 { return s.lengthOf(TypeLineString) }

// Perimeter is the length of the polygons' rings, holes included.
func (s *Shape) Perimeter() float64 { return s.lengthOf(TypePolygon) }

func (s *Shape) lengthOf(t Type) float64 {
	sum := 0.0
	for i := range s.Parts {
		if part := &s.Parts[i]; part.Type == t {
			for _, path := range part.Paths {
				sum += PathLength(path.XY)
			}
		}
	}
	return sum
}
