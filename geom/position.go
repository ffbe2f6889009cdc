package geom

import "cmp"

// Position is a place on a path: a share of the way, below 1, from a vertex to
// the next. Whatever is cut there ends exactly at At.
type Position struct {
	Vertex int32
	Share  float64
	At     Point
}

// Compare orders positions along their path.
func (p Position) Compare(o Position) int {
	return cmp.Or(int(p.Vertex-o.Vertex), cmp.Compare(p.Share, o.Share))
}

// Offset is how far p, which lies on s, is from its start, on the axis that s
// runs most along. Unlike a distance, it never puts exact points out of order.
func (s Segment) Offset(p Point) float64 {
	if box := s.Box(); box.MaxX-box.MinX >= box.MaxY-box.MinY {
		return max(p.X-s.A.X, s.A.X-p.X)
	}
	return max(p.Y-s.A.Y, s.A.Y-p.Y)
}

// PositionOf places p, which lies on s, on a path in which s starts at vertex.
func (s Segment) PositionOf(vertex int32, p Point) Position {
	switch share := s.Offset(p) / s.Offset(s.B); {
	case share >= 1:
		return Position{Vertex: vertex + 1, At: s.B}
	case share > 0:
		return Position{vertex, share, p}
	}
	return Position{Vertex: vertex, At: s.A}
}

// Ends are the first and last positions on p.
func (p Path) Ends() (start, end Position) {
	last := len(p.XY) - 1
	return Position{At: p.XY[0]}, Position{Vertex: int32(last), At: p.XY[last]}
}

// AtFraction is the position at a fraction, from 0 to 1, of p's length.
func (p Path) AtFraction(fraction float64) Position {
	left := fraction * PathLength(p.XY)
	for i := 1; i < len(p.XY) && fraction < 1; i++ {
		from, to := p.XY[i-1], p.XY[i]
		length := from.Distance(to)
		if share := left / length; share < 1 {
			return Position{int32(i - 1), share, Point{X: between(from.X, to.X, share), Y: between(from.Y, to.Y, share)}}
		}
		left -= length
	}
	_, end := p.Ends()
	return end
}

// AppendStretch writes, as a whole line, the part of path from one position to a
// later one. Z and M are interpolated between vertices.
func AppendStretch(dst []byte, l Layout, path Path, from, to Position) []byte {
	count := int(to.Vertex-from.Vertex) + 1 + int(oneIf(to.Share > 0))
	dst = path.AppendVertex(AppendHeader(dst, TypeLineString, l, count), from)
	dst = AppendOrdinates(dst, path.Vertices(int(from.Vertex)+1, int(to.Vertex)+1)...)
	if to.Share > 0 {
		dst = path.AppendVertex(dst, to)
	}
	return dst
}

// AppendVertex writes the ordinates at a position.
func (p Path) AppendVertex(dst []byte, at Position) []byte {
	i := int(at.Vertex)
	from := p.Vertices(i, i+1)
	if at.Share == 0 {
		return AppendOrdinates(dst, from...)
	}
	dst = AppendOrdinates(dst, at.At.X, at.At.Y)
	for k, to := range p.Vertices(i+1, i+2)[2:] {
		dst = AppendOrdinates(dst, between(from[2+k], to, at.Share))
	}
	return dst
}

// Spacing bounds the distance between neighbouring coordinates in box.
func Spacing(box Box) float64 {
	return 0x1p-52 * max(-box.MinX, -box.MinY, box.MaxX, box.MaxY)
}
