package lines

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/planar"
)

// Chains are lines joined end to end, in the order of their first parts. After
// them, each geometry that has no line to join is a chain of its own.
type Chains struct {
	// Features and Of pair the place of each geometry in the list, in order, with
	// each chain that has a part of it.
	Features, Of []int32

	shapes []geom.WKB
	parts  []linePart
	// ends has, for each part along each chain, the end at which the chain enters it:
	// twice the part, and one more if that is its last vertex.
	ends   []int32
	starts []int32 // of each chain in ends, and then the length of ends
	others []int32
}

type linePart struct {
	ordinates []float64
	feature   int32
	layout    geom.Layout
}

// junction is a point where lines of one group meet.
type junction struct {
	geom.Point
	group int32
}

// noEnd is the mate of an end at which a chain stops.
const noEnd = -1

// Combine joins the lines of shapes wherever exactly two ends of one group have the
// same x and y. If directed, only an end joins a start. A chain runs the way of its
// first part, and a closed one starts where that does.
func Combine(shapes []geom.WKB, groups []int32, directed bool) *Chains {
	c := &Chains{shapes: shapes, parts: make([]linePart, 0, len(shapes))}
	ends := make([]junction, 0, 2*len(shapes))
	var shape geom.Shape
	for feature, g := range shapes {
		if !isLinear(shape.Load(g)) || shape.Dimension() < 0 {
			c.others = append(c.others, int32(feature))
			continue
		}
		for i := range shape.Parts {
			for _, line := range shape.Parts[i].Paths {
				c.parts = append(c.parts, linePart{line.Ordinates, int32(feature), shape.Layout})
				start, end := line.Ends()
				ends = append(ends, junction{start.At, groups[feature]}, junction{end.At, groups[feature]})
			}
		}
	}
	c.listMembers(c.follow(mate(ends, directed)))
	return c
}

// mate gives each end the one that it joins.
func mate(ends []junction, directed bool) []int32 {
	mates, crowded := slices.Repeat([]int32{noEnd}, len(ends)), make([]bool, len(ends))
	var firsts planar.Table // the first end at each junction
	firsts.Reset(len(ends))
	for end := range int32(len(ends)) {
		at := ends[end]
		slot := firsts.Slot(planar.Mix(planar.Hash(at.Point), uint64(at.group)), func(other int32) bool { return ends[other] == at })
		switch first := *slot - 1; {
		case first == planar.None:
			*slot = end + 1
		case crowded[first]:
		case mates[first] != noEnd:
			mates[mates[first]], mates[first], crowded[first] = noEnd, noEnd, true
		case directed && first%2 == end%2:
			crowded[first] = true
		default:
			mates[first], mates[end] = end, first
		}
	}
	return mates
}

// follow lays out the chains, and gives the chain of each part.
func (c *Chains) follow(mates []int32) []int32 {
	const unreached = -1
	chainOf := slices.Repeat([]int32{unreached}, len(c.parts))
	c.ends, c.starts = make([]int32, 0, len(c.parts)), []int32{0}
	for part := range int32(len(c.parts)) {
		if chainOf[part] != unreached {
			continue
		}
		entry := 2 * part
		for mates[entry] != noEnd {
			if entry = mates[entry] ^ 1; entry == 2*part {
				break
			}
		}
		for ; entry != noEnd && chainOf[entry/2] == unreached; entry = mates[entry^1] {
			chainOf[entry/2], c.ends = int32(len(c.starts)-1), append(c.ends, entry)
		}
		c.starts = append(c.starts, int32(len(c.ends)))
	}
	return chainOf
}

func (c *Chains) listMembers(chainOf []int32) {
	joined := len(c.starts) - 1
	latest := slices.Repeat([]int32{NoFeature}, joined)
	part, other := 0, 0
	for feature := range int32(len(c.shapes)) {
		if other < len(c.others) && c.others[other] == feature {
			c.Features, c.Of = append(c.Features, feature), append(c.Of, int32(joined+other))
			other++
		}
		for ; part < len(c.parts) && c.parts[part].feature == feature; part++ {
			if chain := chainOf[part]; latest[chain] != feature {
				latest[chain], c.Features, c.Of = feature, append(c.Features, feature), append(c.Of, chain)
			}
		}
	}
}

// Len is the number of chains.
func (c *Chains) Len() int { return len(c.starts) - 1 + len(c.others) }

// Append writes the geometry of a chain. A joint has the Z and M of the line that
// arrives there. If only some of the lines have Z or M, the others get 0.
func (c *Chains) Append(dst []byte, chain int) []byte {
	if joined := len(c.starts) - 1; chain >= joined {
		return append(dst, c.shapes[c.others[chain-joined]]...)
	}
	ends := c.ends[c.starts[chain]:c.starts[chain+1]]
	layout, count := geom.XY, 1
	for _, entry := range ends {
		part := &c.parts[entry/2]
		layout, count = layout|part.layout, count+len(part.ordinates)/part.layout.Stride()-1
	}
	dst = geom.AppendHeader(dst, geom.TypeLineString, layout, count)
	for i, entry := range ends {
		dst = c.parts[entry/2].append(dst, layout, min(i, 1), entry%2 == 1)
	}
	return dst
}

// append writes the vertices of p in a layout, all but the first few that are skipped.
func (p *linePart) append(dst []byte, layout geom.Layout, skipped int, backwards bool) []byte {
	stride := p.layout.Stride()
	if layout == p.layout && !backwards {
		return geom.AppendOrdinates(dst, p.ordinates[skipped*stride:]...)
	}
	for at := skipped * stride; at < len(p.ordinates); at += stride {
		vertex := p.ordinates[at:]
		if backwards {
			vertex = p.ordinates[len(p.ordinates)-stride-at:]
		}
		wide := [4]float64{vertex[0], vertex[1]}
		if p.layout.HasZ() {
			wide[2] = vertex[2]
		}
		if p.layout.HasM() {
			wide[layout.Stride()-1] = vertex[stride-1]
		}
		dst = geom.AppendOrdinates(dst, wide[:layout.Stride()]...)
	}
	return dst
}
