package dissolve

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
	"github.com/gander-geo/gander/geom/relate"
)

// trimmer takes from a run of consecutive edges what other polygons cover.
//
// A stretch bounds the union if no polygon lies just to its right. So an edge is
// treated as if moved right by next to nothing, after which it passes through no
// vertex and runs along no border. Where polygons have the same stretch, the first keeps it.
type trimmer struct {
	run    []edge
	boxes  []geom.Box // of the run's edges
	pieces []piece    // what is left, in order
	box    geom.Box   // around the pieces
	slack  float64    // more than any crossing is moved by rounding

	bare   []edge // the pieces kept from earlier runs
	inPile bool   // whether one of those runs had a crowd of neighbours

	spare  []piece
	other  *relate.Prepared
	near   []border
	events []event
	// The ring of other whose direction is known, and whether other lies to its left.
	knownRing int32
	onLeft    bool
}

// piece is a stretch of an edge. Its ends may be rounded, so they decide no side.
type piece struct {
	geom.Segment
	edge int32
}

// border is an edge of the other polygon.
type border struct {
	geom.Segment
	box  geom.Box
	ring int32
}

// event is a point within an edge where the number of times it is covered changes, if by 0.
type event struct {
	at     geom.Point
	change int
}

func (t *trimmer) load(run []edge) {
	t.run, t.boxes, t.pieces, t.box = run, t.boxes[:0], t.pieces[:0], geom.EmptyBox()
	for i := range run {
		box := run[i].Box()
		t.boxes, t.pieces, t.box = append(t.boxes, box), append(t.pieces, piece{run[i].Segment, int32(i)}), t.box.Union(box)
	}
	t.slack = 16 * geom.Spacing(t.box)
}

func (t *trimmer) setPieces(pieces []piece) {
	t.pieces = append(t.pieces[:0], pieces...)
	t.measure()
}

func (t *trimmer) measure() {
	box := geom.EmptyBox()
	for i := range t.pieces {
		p := &t.pieces[i]
		box = box.Extend(p.A.X, p.A.Y).Extend(p.B.X, p.B.Y)
	}
	t.box = box.Grow(t.slack)
}

func (t *trimmer) keepPieces() {
	for _, p := range t.pieces {
		t.bare = append(t.bare, edge{p.Segment, t.run[0].owner})
	}
}

// subtract takes away what other covers. That includes stretches that both have, if other is earlier.
func (t *trimmer) subtract(other *relate.Prepared, isEarlier bool) {
	if !t.gather(other) {
		return
	}
	kept := t.spare[:0]
	// The events are those of one edge, which is covered depth times at its start.
	current, depth := int32(-2), 0
	for _, p := range t.pieces {
		if !t.boxes[p.edge].Intersects(other.Box) {
			kept = append(kept, p)
			continue
		}
		e := t.run[p.edge].Segment
		if p.edge != current {
			for _, passed := range t.events {
				depth += passed.change
			}
			if local, onBorder := t.findEvents(e, t.boxes[p.edge], isEarlier); onBorder {
				depth = local
			} else if p.edge != current+1 {
				depth = int(bit(locate(other, e.A) == geom.Inside))
			}
			current = p.edge
		}
		if len(t.events) > 0 {
			kept = t.appendBare(kept, p, depth)
		} else if depth <= 0 {
			kept = append(kept, p)
		}
	}
	t.pieces, t.spare = kept, t.pieces
	t.measure()
}

// gather lists the borders of other near the edges that have pieces, and reports
// whether any of those edges is near other.
func (t *trimmer) gather(other *relate.Prepared) bool {
	reach := geom.EmptyBox()
	for i := range t.pieces {
		if box := &t.boxes[t.pieces[i].edge]; box.Intersects(other.Box) {
			reach = reach.Union(*box)
		}
	}
	if reach.IsEmpty() {
		return false
	}
	t.other, t.near, t.knownRing = other, t.near[:0], -1
	if ring := lightRing(other); ring != nil {
		t.gatherRing(ring, &reach)
		return true
	}
	return other.VisitEdges(reach, func(e relate.Edge) bool {
		if e.A != e.B {
			t.near = append(t.near, border{e.Segment, e.Box(), e.Path})
		}
		return true
	})
}

func (t *trimmer) gatherRing(ring []geom.Point, reach *geom.Box) {
	before := sidesBeyond(reach, ring[0])
	for i := 1; i < len(ring); i++ {
		sides := sidesBeyond(reach, ring[i])
		if s := (geom.Segment{A: ring[i-1], B: ring[i]}); before&sides == 0 && s.A != s.B {
			t.near = append(t.near, border{s, s.Box(), 0})
		}
		before = sides
	}
}

// sidesBeyond has a bit for each side of box that p lies beyond.
func sidesBeyond(box *geom.Box, p geom.Point) uint8 {
	return bit(p.X < box.MinX) | bit(p.X > box.MaxX)<<1 | bit(p.Y < box.MinY)<<2 | bit(p.Y > box.MaxY)<<3
}

// lightRing is the only ring of a polygon whose few neighbours would not repay an index; or nil.
func lightRing(polygon *relate.Prepared) []geom.Point {
	const mostScanned = 256
	if rings := polygon.Parts[0].Paths; len(rings) == 1 && polygon.Vertices <= mostScanned {
		return rings[0].XY
	}
	return nil
}

func locate(polygon *relate.Prepared, p geom.Point) geom.Location {
	if ring := lightRing(polygon); ring != nil && polygon.Box.Covers(p.Box()) {
		return geom.LocateInRing(p, ring)
	}
	return polygon.Locate(p)
}

// directed is a border that runs with its polygon on the left.
func (t *trimmer) directed(b *border) geom.Segment {
	if b.ring != t.knownRing {
		t.knownRing, t.onLeft = b.ring, t.other.InteriorOnLeft(0, b.ring)
	}
	if t.onLeft {
		return b.Segment
	}
	return geom.Segment{A: b.B, B: b.A}
}

// findEvents lists, in order, where e enters, leaves or touches the other polygon.
// If e starts on a border, it also tells how often it is covered just after.
func (t *trimmer) findEvents(e geom.Segment, box geom.Box, isEarlier bool) (depth int, onBorder bool) {
	t.events = t.events[:0]
	start := corner{edge: e}
	for i := range t.near {
		b := &t.near[i]
		if !geom.BoxesMeet(&b.box, &box) {
			continue
		}
		meeting := e.Meet(b.Segment)
		if meeting == geom.Apart {
			continue
		}
		f := t.directed(b)
		fromSide, toSide := geom.Orient(e.A, e.B, f.A), geom.Orient(e.A, e.B, f.B)
		change := int(bit(toSide < 0)) - int(bit(fromSide < 0))
		if meeting == geom.Cross {
			t.events = append(t.events, event{e.Crossing(f), change})
			continue
		}
		t.addTouch(e, f.A, change)
		t.addTouch(e, f.B, change)
		if f.Covers(e.A) {
			start.add(f.A, false)
			start.add(f.B, true)
		}
		if meeting == geom.Overlap && isEarlier && e.A.Before(e.B) == f.A.Before(f.B) {
			shared := e.SharedStretch(f)
			if e.B.Before(e.A) {
				shared.A, shared.B = shared.B, shared.A
			}
			t.events = append(t.events, event{shared.A, 1}, event{shared.B, -1})
		}
	}
	if len(t.events) > 1 {
		along := planar.CourseOf(e)
		slices.SortFunc(t.events, func(a, b event) int { return along.Compare(a.at, b.at) })
	}
	return int(bit(start.leaves)), start.found
}

// addTouch adds an event if a vertex lies within e.
func (t *trimmer) addTouch(e geom.Segment, vertex geom.Point, change int) {
	if vertex != e.A && vertex != e.B && e.Covers(vertex) {
		t.events = append(t.events, event{vertex, change})
	}
}

// appendBare appends the stretches of p between events that nothing covers.
func (t *trimmer) appendBare(dst []piece, p piece, depth int) []piece {
	along := planar.CourseOf(t.run[p.edge].Segment)
	for _, e := range t.events {
		if along.Compare(e.at, p.B) >= 0 {
			break
		}
		if along.Compare(e.at, p.A) > 0 {
			if depth <= 0 {
				dst = append(dst, piece{geom.Segment{A: p.A, B: e.at}, p.edge})
			}
			p.A = e.at
		}
		depth += e.change
	}
	if depth <= 0 {
		dst = append(dst, p)
	}
	return dst
}

// corner finds the first border clockwise of an edge, among those through its start.
// If that border leaves the start, its polygon lies to the right of the edge.
type corner struct {
	edge          geom.Segment
	toward        geom.Point
	found, leaves bool
}

func (c *corner) add(toward geom.Point, leaves bool) {
	if toward != c.edge.A && (!c.found || planar.MeetsSooner(c.edge, planar.Clockwise, toward, c.toward)) {
		c.toward, c.found, c.leaves = toward, true, leaves
	}
}

func bit(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}
