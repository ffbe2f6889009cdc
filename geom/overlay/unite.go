package overlay

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
)

// unite is the union of sets of polygons, whose order it changes.
func (c *Cutter) unite(shapes []*relate.Prepared) (*relate.Prepared, error) {
	if len(shapes) == 1 {
		return shapes[0], nil
	}
	ends := c.groups.sort(shapes)
	from := 0
	for i, to := range ends {
		united, err := c.cascade(shapes[from:to])
		if err != nil || len(ends) == 1 {
			return united, err
		}
		shapes[i], from = united, to
	}
	out := c.scratch.start(geom.TypeMultiPolygon, geom.XY)
	for _, shape := range shapes[:len(ends)] {
		out.addPolygons(&shape.Shape)
	}
	return c.scratch.load(out.finish()), nil
}

// cascade unites each half of the shapes and then the two, so that a vertex is
// copied only a logarithmic number of times.
func (c *Cutter) cascade(shapes []*relate.Prepared) (*relate.Prepared, error) {
	if len(shapes) == 1 {
		return shapes[0], nil
	}
	if len(shapes) > 2 {
		if err := c.worker.Context().Err(); err != nil {
			return nil, err
		}
		sortAlongSpread(shapes)
	}
	a, err := c.cascade(shapes[:len(shapes)/2])
	if err != nil {
		return nil, err
	}
	b, err := c.cascade(shapes[len(shapes)/2:])
	if err != nil {
		return nil, err
	}
	both, err := c.combine(a, union, b)
	return c.scratch.load(both), err
}

// sortAlongSpread sorts shapes on the axis where their corners lie furthest apart.
func sortAlongSpread(shapes []*relate.Prepared) {
	spread := geom.EmptyBox()
	for _, shape := range shapes {
		spread = spread.Extend(shape.Box.MinX, shape.Box.MinY)
	}
	if spread.MaxX-spread.MinX > spread.MaxY-spread.MinY {
		slices.SortFunc(shapes, func(a, b *relate.Prepared) int { return cmp.Compare(a.Box.MinX, b.Box.MinX) })
	} else {
		slices.SortFunc(shapes, func(a, b *relate.Prepared) int { return cmp.Compare(a.Box.MinY, b.Box.MinY) })
	}
}

// grouper finds the groups of shapes that are linked by boxes that meet.
type grouper struct {
	boxes   []geom.Box
	taken   []bool
	order   []int32
	hits    []int32
	ends    []int
	shuffle []*relate.Prepared
}

// sort puts each group's shapes together, and lists where the groups end.
func (g *grouper) sort(shapes []*relate.Prepared) []int {
	g.boxes, g.taken, g.order, g.ends = g.boxes[:0], g.taken[:0], g.order[:0], g.ends[:0]
	for _, shape := range shapes {
		g.boxes, g.taken = append(g.boxes, shape.Box), append(g.taken, false)
	}
	search := newBoxSearch(g.boxes)
	for seed := range shapes {
		if g.taken[seed] {
			continue
		}
		g.order, g.taken[seed] = append(g.order, int32(seed)), true
		for next := len(g.order) - 1; next < len(g.order) && len(g.order) < len(shapes); next++ {
			g.hits = search.find(g.hits[:0], g.boxes[g.order[next]])
			for _, id := range g.hits {
				if !g.taken[id] {
					g.order, g.taken[id] = append(g.order, id), true
				}
			}
		}
		g.ends = append(g.ends, len(g.order))
	}
	g.shuffle = append(g.shuffle[:0], shapes...)
	for i, id := range g.order {
		shapes[i] = g.shuffle[id]
	}
	return g.ends
}
