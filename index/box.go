package index

import "math"

// Box is an upright rectangle, edges included. It is empty if its least x is
// above its greatest.
type Box struct{ MinX, MinY, MaxX, MaxY float64 }

// EmptyBox is the box that holds nothing, and so the start of any union.
func EmptyBox() Box {
	return Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
}

// IsEmpty reports whether b holds no point.
func (b Box) IsEmpty() bool { return !(b.MinX <= b.MaxX && b.MinY <= b.MaxY) }

// Extend is the least box that holds b and a point. NaN extends nothing.
func (b Box) Extend(x, y float64) Box { return b.Union(Box{x, y, x, y}) }

// Union is the least box that holds both.
func (b Box) Union(o Box) Box {
	// Unlike min and max, these comparisons skip NaN.
	if o.MinX < b.MinX {
		b.MinX = o.MinX
	}
	if o.MinY < b.MinY {
		b.MinY = o.MinY
	}
	if o.MaxX > b.MaxX {
		b.MaxX = o.MaxX
	}
	if o.MaxY > b.MaxY {
		b.MaxY = o.MaxY
	}
	return b
}

// Grow moves every side of b outwards by margin.
func (b Box) Grow(margin float64) Box {
	return Box{b.MinX - margin, b.MinY - margin, b.MaxX + margin, b.MaxY + margin}
}

// Intersects reports whether the boxes share a point.
func (b Box) Intersects(o Box) bool {
	return b.MinX <= o.MaxX && o.MinX <= b.MaxX && b.MinY <= o.MaxY && o.MinY <= b.MaxY
}

// Covers reports whether no point of o lies outside b.
func (b Box) Covers(o Box) bool {
	return b.MinX <= o.MinX && o.MaxX <= b.MaxX && b.MinY <= o.MinY && o.MaxY <= b.MaxY
}
