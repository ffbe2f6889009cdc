package lines

import (
	"math"

	"github.com/gander-geo/gander/geom"
)

// The corridor of a path is a rectangle along each segment, and a slice of a disc
// on the outside of each bend. It ends square, unless the path is closed.

// span is the part of a segment between two shares of its length.
type span struct{ from, to float64 }

func (s span) isEmpty() bool { return !(s.from < s.to) }

// where keeps the part in which a linear function, given at the segment's two
// ends, is not negative.
func (s span) where(atStart, atEnd float64) span {
	switch {
	case atStart < 0 && atEnd < 0:
		return span{}
	case atStart < 0:
		s.from = max(s.from, atStart/(atStart-atEnd))
	case atEnd < 0:
		s.to = min(s.to, atStart/(atStart-atEnd))
	}
	return s
}

// vector is the step from one point to another.
type vector struct{ x, y float64 }

func between(from, to geom.Point) vector { return vector{to.X - from.X, to.Y - from.Y} }

func (v vector) dot(o vector) float64   { return float64(v.x*o.x) + float64(v.y*o.y) }
func (v vector) cross(o vector) float64 { return float64(v.x*o.y) - float64(v.y*o.x) }

// beside is the part of own in the rectangle along other.
func beside(own, other geom.Segment, width float64) span {
	ahead, back := between(other.A, other.B), between(other.B, other.A)
	start, end := between(other.A, own.A), between(other.A, own.B)
	reach := width * math.Sqrt(ahead.dot(ahead))
	return span{0, 1}.
		where(reach-ahead.cross(start), reach-ahead.cross(end)).
		where(reach+ahead.cross(start), reach+ahead.cross(end)).
		where(ahead.dot(start), ahead.dot(end)).
		where(back.dot(between(other.B, own.A)), back.dot(between(other.B, own.B)))
}

// inDisc is the part of own within radius of centre.
func inDisc(own geom.Segment, centre geom.Point, radius float64) span {
	along, toCentre := between(own.A, own.B), between(own.A, centre)
	squared, aside := along.dot(along), along.cross(toCentre)
	room := radius*radius*squared - aside*aside
	if !(room > 0) {
		return span{}
	}
	middle, half := along.dot(toCentre), math.Sqrt(room)
	return span{max(0, (middle-half)/squared), min(1, (middle+half)/squared)}
}

// around is the part of own in the slice at the end of other, a segment of path.
func around(own geom.Segment, other *edge, path []geom.Point, width float64) span {
	disc := inDisc(own, other.B, width)
	if disc.isEmpty() {
		return disc
	}
	next, goesOn := after(path, int(other.vertex)+1)
	if !goesOn {
		return span{}
	}
	ahead, back := between(other.A, other.B), between(next, other.B)
	start, end := between(other.B, own.A), between(other.B, own.B)
	return disc.where(ahead.dot(start), ahead.dot(end)).where(back.dot(start), back.dot(end))
}

// after is the first point that differs from a vertex and follows it, past the
// start if path is closed.
func after(path []geom.Point, vertex int) (geom.Point, bool) {
	isClosed := path[0] == path[len(path)-1]
	for i := vertex + 1; i < len(path) || isClosed && i < vertex+len(path); i++ {
		if p := path[i%len(path)]; p != path[vertex] {
			return p, true
		}
	}
	return geom.Point{}, false
}
