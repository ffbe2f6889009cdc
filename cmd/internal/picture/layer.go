package picture

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/clip"
	"github.com/paulmach/orb/planar"
)

// batch is shapes of one colour, in pixels, that are drawn together.
type batch struct {
	shapes         int
	rings, paths   []orb.LineString
	points, specks []orb.Point // a speck is a line or polygon that fits in a pixel
}

// sketch is a layer while it is drawn.
type sketch struct {
	Layer
	view
	weight float64 // of lines and dots: 1 for a few shapes, less for many
	marks  []orb.Point
	dotted map[orb.Point]bool // pixels
}

func (l Layer) draw(c canvas, v view) {
	// Shapes show through each other only if drawn apart, which is slow for many.
	const few, many = 200, 10_000
	colors := l.Colors
	if len(colors) == 0 {
		colors = Palette()[:1]
	}
	s := sketch{Layer: l, view: v, dotted: map[orb.Point]bool{}}
	s.weight = max(0.2, min(1, 1.6-0.3*math.Log10(float64(len(l.Shapes)))))
	batches, order := map[color.NRGBA]*batch{}, []color.NRGBA{}
	for i, shape := range l.Shapes {
		ink := colors[i%len(colors)]
		if batches[ink] == nil {
			batches[ink], order = &batch{}, append(order, ink)
		}
		b := batches[ink]
		walk(shape, func(r role, points []orb.Point) { s.add(b, r, points) })
		if b.shapes++; b.shapes == many || len(l.Shapes) <= few {
			s.flush(c, b, ink)
		}
	}
	for _, ink := range order {
		s.flush(c, batches[ink], ink)
	}
	c.dots(s.marks, RGB(inkColor), 2.8)
	c.dots(s.marks, RGB(0xffffff), 1.7)
}

func (s *sketch) add(b *batch, r role, points []orb.Point) {
	if r == loosePoints {
		for _, p := range points {
			b.points = s.addDot(b.points, s.pixel(p))
		}
		return
	}
	path := s.path(points)
	if len(path) == 0 {
		return
	}
	if box := path.Bound(); box.Max[0]-box.Min[0] < 1.5 && box.Max[1]-box.Min[1] < 1.5 {
		b.specks = s.addDot(b.specks, path[0])
		return
	}
	if s.Vertices {
		s.marks = append(s.marks, clip.MultiPoint(s.visible, orb.MultiPoint(path))...)
	} else if s.Ends && r == line {
		s.marks = append(s.marks, clip.MultiPoint(s.visible, orb.MultiPoint{path[0], path[len(path)-1]})...)
	}
	if r == line {
		b.paths = append(b.paths, clip.LineString(s.visible, path)...)
	} else if ring := s.ring(path, r); len(ring) > 1 {
		b.rings = append(b.rings, ring)
	}
}

// addDot skips a pixel that already has a dot.
func (s *sketch) addDot(dots []orb.Point, p orb.Point) []orb.Point {
	pixel := orb.Point{math.Round(p[0]), math.Round(p[1])}
	if !isFinite(p) || !s.visible.Contains(p) || s.dotted[pixel] {
		return dots
	}
	s.dotted[pixel] = true
	return append(dots, p)
}

func (s *sketch) flush(c canvas, b *batch, ink color.NRGBA) {
	fill := ink
	fill.A = uint8(int(ink.A) * 2 / 5)
	c.polygons(b.rings, fill, ink, 1.3*s.weight)
	c.lines(b.paths, ink, cmp.Or(s.LineWidth, 3*s.weight))
	c.dots(b.specks, ink, 0.7)
	if s.weight == 1 {
		c.dots(b.points, RGB(0xffffff), 5.5)
	}
	c.dots(b.points, ink, 4.2*s.weight)
	*b = batch{}
}

func (l Layer) label(labels *labeller, v view) {
	const size, most = 10.5, 200
	type label struct {
		at   orb.Point
		text string
	}
	seen := map[label]bool{}
	for i, text := range l.Labels[:min(len(l.Labels), len(l.Shapes), most)] {
		at, clearance, ok := v.anchor(l.Shapes[i])
		if !ok || seen[label{at, text}] {
			continue
		}
		seen[label{at, text}] = true
		for _, shift := range []float64{clearance, -clearance, clearance - size - 2, clearance + size + 2} {
			if labels.place(orb.Point{at[0], at[1] + shift}, text, size) {
				break
			}
		}
	}
}

// anchor is the middle of a shape's largest part, and how far below it a label goes.
func (v view) anchor(shape orb.Geometry) (at orb.Point, clearance float64, ok bool) {
	largest, above, isLargest := -1.0, 0.0, false
	walk(shape, func(r role, points []orb.Point) {
		path := v.path(points)
		if r == hole && isLargest && -above < 40 {
			clearance = above // it would hide the holes
		}
		if len(path) == 0 || r == hole {
			return
		}
		centre, size, shift := path[0], 0.0, -12.0
		switch r {
		case line:
			size, shift = planar.Length(path), -11
			centre = halfway(path, size)
		case shell:
			centre, size = planar.CentroidArea(orb.Ring(path))
			box := path.Bound()
			size, shift, above = math.Abs(size), 0, box.Min[1]-centre[1]-7
			if box.Max[1]-box.Min[1] < 36 && box.Max[0]-box.Min[0] < 55 {
				shift = above // it would hide the shape
			}
		}
		if isLargest = size > largest; isLargest {
			at, clearance, largest = centre, shift, size
		}
	})
	return at, clearance, largest >= 0
}

func halfway(path orb.LineString, length float64) orb.Point {
	left := length / 2
	for i := 1; i < len(path); i++ {
		a, b := path[i-1], path[i]
		span := planar.Distance(a, b)
		if left < span {
			return orb.Point{a[0] + (b[0]-a[0])*left/span, a[1] + (b[1]-a[1])*left/span}
		}
		left -= span
	}
	return path[0]
}

// labeller writes texts that do not overlap.
type labeller struct {
	canvas canvas
	frame  orb.Bound
	taken  []orb.Bound
}

// place reports whether there was room.
func (l *labeller) place(at orb.Point, text string, size float64) bool {
	const longest = 60
	runes := []rune(strings.Map(printable, text))
	if len(runes) > longest {
		runes = append(runes[:longest-1], '…')
	}
	if len(runes) == 0 || !l.frame.Contains(at) {
		return false
	}
	half := orb.Point{0.27*size*float64(len(runes)) + 1, size / 2}
	at = orb.Point{math.Round(min(max(at[0], l.frame.Min[0]+half[0]+3), l.frame.Max[0]-half[0]-3)), math.Round(at[1])}
	box := orb.Bound{Min: orb.Point{at[0] - half[0], at[1] - half[1]}, Max: orb.Point{at[0] + half[0], at[1] + half[1]}}
	if slices.ContainsFunc(l.taken, box.Intersects) {
		return false
	}
	l.taken = append(l.taken, box)
	l.canvas.text(at, string(runes), size)
	return true
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}
