package relate

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

// runLength is the most consecutive segments that an index holds as one item.
const runLength = 8

// Edge is a segment of a [Prepared], which starts at
// Parts[Part].Paths[Path].XY[Position]. A point is an edge of no length.
type Edge struct {
	geom.Segment
	Part, Path, Position int32
}

// Compare orders the edges of one geometry by part, path and position.
func (e Edge) Compare(o Edge) int {
	return cmp.Or(int(e.Part-o.Part), int(e.Path-o.Path), int(e.Position-o.Position))
}

// Edges appends the edges whose boxes meet box, by part, path and position.
func (p *Prepared) Edges(dst []Edge, box geom.Box) []Edge {
	first := len(dst)
	p.VisitEdges(box, func(e Edge) bool {
		dst = append(dst, e)
		return true
	})
	slices.SortFunc(dst[first:], Edge.Compare)
	return dst
}

// VisitEdges is [Prepared.Edges] in no fixed order, until visit returns false.
// It reports whether it got to the end.
func (p *Prepared) VisitEdges(box geom.Box, visit func(Edge) bool) bool {
	if !p.Box.Intersects(box) {
		return true
	}
	if shared := p.sharedGrid(); shared != nil && !box.IsEmpty() {
		var room [64]uint32
		if near, ok := shared.runsNear(room[:0], p.id, box); ok {
			return !slices.ContainsFunc(near, func(number uint32) bool {
				return !shared.origins[number].visitEdges(shared.runs[number].points, box, visit)
			})
		}
	}
	if edges := p.edgeIndex(); edges != nil {
		return edges.tree.Visit(box, func(id int32) bool {
			r := edges.runs[id]
			return r.visitEdges(p.pointsOf(r), box, visit)
		})
	}
	return p.eachPath(func(start run, points []geom.Point) bool { return start.visitEdges(points, box, visit) })
}

// VisitStarts calls visit, in no fixed order and until it returns false, for each
// point, line and ring whose first vertex lies in box. It reports whether it got
// to the end. A path that meets no edge of a polygon lies where its start does.
func (p *Prepared) VisitStarts(box geom.Box, visit func(part, path int32, start geom.Point) bool) bool {
	if p.paths > runLength {
		if edges := p.edgeIndex(); edges != nil {
			return edges.startTree.Visit(box, func(id int32) bool {
				r := edges.runs[edges.starts[id]]
				return visit(r.part, r.path, p.pointsOf(r)[0])
			})
		}
	}
	return p.eachPath(func(start run, points []geom.Point) bool {
		return !box.Covers(points[0].Box()) || visit(start.part, start.path, points[0])
	})
}

// run is where some consecutive segments start.
type run struct{ part, path, position int32 }

func (p *Prepared) eachPath(visit func(start run, points []geom.Point) bool) bool {
	for part := range p.Parts {
		for path, paths := 0, p.Parts[part].Paths; path < len(paths); path++ {
			if !visit(run{part: int32(part), path: int32(path)}, paths[path].XY) {
				return false
			}
		}
	}
	return true
}

func (p *Prepared) pointsOf(r run) []geom.Point {
	return runFrom(p.Parts[r.part].Paths[r.path].XY, int(r.position))
}

func runFrom(path []geom.Point, position int) []geom.Point {
	return path[position:min(len(path), position+runLength+1)]
}

// segmentCount and segmentAt treat a lone point as a segment of no length.
func segmentCount(points []geom.Point) int { return max(len(points)-1, 1) }

func segmentAt(points []geom.Point, i int) geom.Segment {
	return geom.Segment{A: points[i], B: points[min(i+1, len(points)-1)]}
}

func (r run) visitEdges(points []geom.Point, box geom.Box, visit func(Edge) bool) bool {
	// Which side an edge is on cannot be predicted, so that takes no branch.
	sides := func(p geom.Point) uint32 {
		return bit(p.X < box.MinX) | bit(p.X > box.MaxX)<<1 | bit(p.Y < box.MinY)<<2 | bit(p.Y > box.MaxY)<<3
	}
	from := points[0]
	before := sides(from)
	for i, to := range points[min(1, len(points)-1):] {
		after := sides(to)
		if before&after == 0 && !visit(Edge{geom.Segment{A: from, B: to}, r.part, r.path, r.position + int32(i)}) {
			return false
		}
		from, before = to, after
	}
	return true
}

type edgeIndex struct {
	runs      []run
	tree      *index.Tree
	starts    []int32 // the first run of each path
	startTree *index.Tree
}

// edgeIndex is nil while a scan is the better way.
func (p *Prepared) edgeIndex() *edgeIndex {
	if p.isSmall() || !p.edges.isDue() {
		return nil
	}
	return p.edges.get(p.buildEdgeIndex)
}

func (p *Prepared) buildEdgeIndex() *edgeIndex {
	most := p.Vertices/runLength + p.paths
	edges := &edgeIndex{runs: make([]run, 0, most), starts: make([]int32, 0, p.paths)}
	boxes, startBoxes := make([]geom.Box, 0, most), make([]geom.Box, 0, p.paths)
	p.eachPath(func(r run, points []geom.Point) bool {
		edges.starts, startBoxes = append(edges.starts, int32(len(edges.runs))), append(startBoxes, points[0].Box())
		for ; int(r.position) < segmentCount(points); r.position += runLength {
			edges.runs, boxes = append(edges.runs, r), append(boxes, geom.BoundsOf(runFrom(points, int(r.position))))
		}
		return true
	})
	edges.tree, edges.startTree = index.Build(boxes), index.Build(startBoxes)
	return edges
}
