package lines

import (
	"cmp"
	"math"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
)

// leastProgress is how far a feature must go, for each unit that a line does
// beside it, for the two to run together: the cosine of about 18°.
const leastProgress = 0.95

// Overlay is the features that lines may run along.
type Overlay struct {
	layer   *relate.Layer
	index   *Index
	hasArea []bool      // for each feature; nil if none has a polygon
	areas   *index.Tree // of those features
}

// NewOverlay indexes the segments of a layer.
func NewOverlay(w *work.Worker, layer *relate.Layer) (o *Overlay, err error) {
	o, shapes := &Overlay{layer: layer}, make([]geom.WKB, layer.Len())
	for id := range shapes {
		shapes[id] = layer.Shape(int32(id))
	}
	if o.index, err = NewIndex(w, shapes); err != nil {
		return nil, err
	}
	var shape geom.Shape
	var boxes []geom.Box
	for i, p := range o.index.paths {
		if (i == 0 || p.feature != o.index.paths[i-1].feature) && shape.Load(shapes[p.feature]).Dimension() == 2 {
			if boxes == nil {
				o.hasArea, boxes = make([]bool, len(shapes)), slices.Repeat([]geom.Box{geom.EmptyBox()}, len(shapes))
			}
			o.hasArea[p.feature], boxes[p.feature] = true, shapes[p.feature].Bounds()
		}
	}
	o.areas = index.Build(boxes)
	return o, nil
}

// Mark cuts g where features of o begin and cease to run along it: within
// tolerance of it and at a small angle, or around it if they are polygons. Each
// piece has the first feature that runs along its middle, and the next has another.
func (c *Cutter) Mark(g geom.WKB, o *Overlay, tolerance float64) []Piece {
	m := &c.marker
	return c.cut(g, func(line *geom.Path) {
		first := len(c.pieces)
		c.addPieces(line, m.find(line, o, tolerance))
		if len(m.stretches) > 0 {
			m.label(c.pieces[first:])
			c.pieces = c.pieces[:first+len(rejoin(c.pieces[first:]))]
		}
	})
}

// marker finds what runs along one line.
type marker struct {
	search
	ruler
	source     *Overlay
	line       *geom.Path
	width      float64
	feature    relate.Prepared
	near       []stretch // within the corridors, by feature and position once sorted
	stretches  []stretch // those that count, in the same order
	candidates []cut
	middles    []float64
	unlabelled planar.Sets
}

// stretch is a part of the line that is near, or inside, a feature.
type stretch struct {
	feature  int32
	from, to cut
}

// find lists the stretches of line, and gives the cuts that they make.
func (m *marker) find(line *geom.Path, source *Overlay, tolerance float64) []cut {
	if m.visit == nil {
		m.visit = m.meet
	}
	m.source, m.line, m.width = source, line, tolerance
	m.Index, m.skip, m.margin = source.index, noPath, tolerance
	m.near, m.stretches, m.candidates = m.near[:0], m.stretches[:0], m.candidates[:0]
	m.along(line.XY)
	m.addEnclosing()
	if len(m.near) == 0 {
		return nil
	}
	m.ruler.load(line.XY)
	slices.SortFunc(m.near, compareStretches)
	for rest := m.near; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].feature == rest[0].feature {
			count++
		}
		m.addFeature(rest[:count])
		rest = rest[count:]
	}
	sortCuts(m.candidates)
	return m.thin(m.candidates, tolerance)
}

func compareStretches(a, b stretch) int {
	if a.feature != b.feature {
		return int(a.feature - b.feature)
	}
	return a.from.Compare(b.from.Position)
}

func (m *marker) meet(own, other *edge) {
	if other.A != other.B {
		m.addSpan(own, other, beside(own.Segment, other.Segment, m.width))
		m.addSpan(own, other, around(own.Segment, other, m.paths[other.path].points, m.width))
	}
}

func (m *marker) addSpan(own, other *edge, s span) {
	if s.isEmpty() {
		return
	}
	next := stretch{m.paths[other.path].feature, cutAt(own, other, s.from), cutAt(own, other, s.to)}
	if n := len(m.near); n > 0 {
		// Most spans carry on from the one before, and need not be kept and sorted.
		last := &m.near[n-1]
		if last.feature == next.feature && last.from.Compare(next.to.Position) <= 0 && next.from.Compare(last.to.Position) <= 0 {
			last.extend(next)
			return
		}
	}
	m.near = append(m.near, next)
}

func (s *stretch) extend(o stretch) {
	if o.from.Compare(s.from.Position) < 0 {
		s.from = o.from
	}
	if o.to.Compare(s.to.Position) > 0 {
		s.to = o.to
	}
}

// cutAt is the place at a share of own. It is a vertex of either segment if it
// misses that only by rounding.
func cutAt(own, other *edge, share float64) cut {
	at := geom.Point{X: own.A.X + (own.B.X-own.A.X)*share, Y: own.A.Y + (own.B.Y-own.A.Y)*share}
	switch rounding := 4 * geom.Spacing(boxOf(own.Segment)); {
	case share == 1 || share > 0 && isSamePoint(at, own.B, rounding):
		return cut{geom.Position{Vertex: own.vertex + 1, At: own.B}, true}
	case isSamePoint(at, own.A, rounding):
		return cut{geom.Position{Vertex: own.vertex, At: own.A}, true}
	case isSamePoint(at, other.A, rounding):
		return cut{geom.Position{Vertex: own.vertex, Share: share, At: other.A}, true}
	case isSamePoint(at, other.B, rounding):
		return cut{geom.Position{Vertex: own.vertex, Share: share, At: other.B}, true}
	}
	return cut{geom.Position{Vertex: own.vertex, Share: share, At: at}, false}
}

// addEnclosing adds a stretch of no length at the line's start for each polygon
// that may hold it, so that one whose rings are far away is looked at too.
func (m *marker) addEnclosing() {
	start, _ := m.line.Ends()
	m.source.areas.Visit(start.At.Box(), func(feature int32) bool {
		m.near = append(m.near, stretch{feature, cut{start, true}, cut{start, true}})
		return true
	})
}

// addFeature joins up what is near one feature, and keeps what runs with it.
func (m *marker) addFeature(near []stretch) {
	feature := m.source.layer.Prepared(near[0].feature, &m.feature)
	start, end := m.line.Ends()
	current := near[0]
	if m.bridges(feature, current.feature, start, current.from.Position) {
		current.from = cut{start, true}
	}
	for _, next := range near[1:] {
		if m.bridges(feature, current.feature, current.to.Position, next.from.Position) {
			current.extend(next)
			continue
		}
		m.keep(feature, current)
		current = next
	}
	if m.bridges(feature, current.feature, current.to.Position, end) {
		current.to = cut{end, true}
	}
	m.keep(feature, current)
}

// bridges reports whether a gap between stretches belongs to them: it is only
// rounding, or lies inside the feature. No ring of the feature comes near it.
func (m *marker) bridges(feature *relate.Prepared, id int32, from, to geom.Position) bool {
	before, after := m.measure(from), m.measure(to)
	if after-before <= m.negligible() {
		return true
	}
	return m.source.hasArea != nil && m.source.hasArea[id] && feature.Locate(m.pointAt((before+after)/2)) != geom.Outside
}

// negligible is a length that may be all rounding. One stray vertex far away cannot
// make it large.
func (m *marker) negligible() float64 { return min(m.rounding/4, m.width/4) }

// pointAt is the point at a distance along the line, between 0 and its length.
func (m *marker) pointAt(along float64) geom.Point {
	next, isVertex := slices.BinarySearch(m.lengths, along)
	if isVertex || next == 0 || next == len(m.lengths) {
		return m.line.XY[min(next, len(m.lengths)-1)]
	}
	a, b := m.line.XY[next-1], m.line.XY[next]
	share := (along - m.lengths[next-1]) / (m.lengths[next] - m.lengths[next-1])
	return geom.Point{X: a.X + (b.X-a.X)*share, Y: a.Y + (b.Y-a.Y)*share}
}

func (m *marker) keep(feature *relate.Prepared, s stretch) {
	if !(m.measure(s.to.Position)-m.measure(s.from.Position) > m.negligible()) {
		return
	}
	a, b := s.from.At, s.to.At
	if isSamePoint(a, b, m.negligible()) || m.closest(feature, a).Distance(m.closest(feature, b)) >= leastProgress*a.Distance(b) {
		m.stretches, m.candidates = append(m.stretches, s), append(m.candidates, s.from, s.to)
	}
}

// closest is the point of a feature that is nearest to p, which is in its corridor.
// Of several, it is the first along the feature.
func (m *marker) closest(feature *relate.Prepared, p geom.Point) geom.Point {
	if feature.Locate(p) != geom.Outside {
		return p
	}
	best, least := relate.Edge{Segment: geom.Segment{A: p, B: p}}, math.Inf(1)
	feature.VisitEdges(p.Box().Grow(m.width*(1+1e-6)+roundingIn(p.Box())+m.negligible()), func(e relate.Edge) bool {
		if e.A == e.B {
			return true
		}
		distance := e.DistanceToPoint(p)
		if cmp.Or(cmp.Compare(distance, least), int(e.Part-best.Part), int(e.Path-best.Path), int(e.Position-best.Position)) < 0 {
			best, least = e, distance
		}
		return true
	})
	closest, _ := best.Closest(p)
	return closest
}

// label gives each piece the first feature whose stretch covers its middle.
func (m *marker) label(pieces []Piece) {
	m.middles, m.unlabelled = m.middles[:0], append(m.unlabelled[:0], 0)
	for i := range pieces {
		m.middles = append(m.middles, (m.measure(pieces[i].from)+m.measure(pieces[i].to))/2)
		m.unlabelled = append(m.unlabelled, int32(i+1))
	}
	for _, s := range m.stretches {
		first, _ := slices.BinarySearch(m.middles, m.measure(s.from.Position))
		end := m.measure(s.to.Position)
		for i := m.unlabelled.Find(int32(first)); int(i) < len(pieces) && m.middles[i] <= end; i = m.unlabelled.Find(i) {
			pieces[i].Feature, m.unlabelled[i] = s.feature, i+1
		}
	}
}

// rejoin makes one piece, in place, of neighbours that have the same feature.
func rejoin(pieces []Piece) []Piece {
	joined := pieces[:1]
	for _, next := range pieces[1:] {
		if last := &joined[len(joined)-1]; last.Feature == next.Feature {
			last.to = next.to
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}
