package overlay

import (
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
)

// addMask adds a mask; for a collection, whose parts may overlap, those near box.
func (c *Cutter) addMask(mask *relate.Prepared, box geom.Box) error {
	if !mask.Is(geom.TypeCollection) {
		c.masks = append(c.masks, mask)
		return nil
	}
	parts, err := c.explode(mask)
	if err != nil {
		return err
	}
	c.chosen = parts.Tree().Search(c.chosen[:0], box)
	for _, id := range c.chosen {
		c.masks = append(c.masks, parts.Prepared(id, c.scratch.next()))
	}
	return nil
}

// explode indexes the parts of a collection; only once if it is a big feature.
func (c *Cutter) explode(collection *relate.Prepared) (*relate.Layer, error) {
	if parts, ok := c.exploded[&collection.WKB[0]]; ok {
		return parts, nil
	}
	shapes := make([]geom.WKB, len(collection.Parts))
	for i := range shapes {
		shapes[i] = collection.Parts[i].WKB
	}
	parts, err := relate.NewLayer(c.worker, shapes)
	if err == nil && collection != &c.row && collection.Vertices > mostUntrimmed {
		if c.exploded == nil {
			c.exploded = map[*byte]*relate.Layer{}
		}
		c.exploded[&collection.WKB[0]] = parts
	}
	return parts, err
}

// members are the points, the lines and the polygons of a collection, each
// joined into one valid geometry.
type members [3]relate.Prepared

// cutCollection is cut for c.row.
func (c *Cutter) cutCollection(op operation) (_ geom.WKB, err error) {
	if c.members == nil {
		if c.members, err = c.membersOf(&c.row); err != nil {
			return nil, err
		}
	}
	var pieces []geom.WKB
	whole := true
	for i := range c.members {
		member := &c.members[i]
		piece, err := c.cut(member, op)
		if err != nil {
			return nil, err
		}
		whole = whole && (member.Vertices == 0 || piece.IsSame(member.WKB))
		if !piece.IsNull() {
			pieces = append(pieces, c.appendWithLayout(nil, piece))
		}
	}
	switch {
	case whole:
		return c.row.WKB, nil
	case len(pieces) == 1:
		return pieces[0], nil
	}
	out := c.scratch.start(geom.TypeCollection, c.row.Layout)
	for _, piece := range pieces {
		for _, part := range c.scratch.load(piece).Parts {
			out.add(part.WKB)
		}
	}
	return out.finish(), nil
}

func (c *Cutter) membersOf(row *relate.Prepared) (*members, error) {
	loaded := new(members)
	var polygons []*relate.Prepared
	for dimension, kind := range [...]geom.Type{geom.TypePoint, geom.TypeLineString, geom.TypePolygon} {
		out := c.scratch.start(kind.Multi(), row.Layout)
		for i := range row.Parts {
			switch part := &row.Parts[i]; {
			case part.Type != kind || len(part.Paths) == 0:
			case kind == geom.TypePolygon:
				polygons = append(polygons, c.scratch.load(part.WKB))
			default:
				out.add(part.WKB)
			}
		}
		loaded[dimension].Load(slices.Clone(out.finish()))
	}
	united, err := c.unite(polygons)
	if err != nil {
		return nil, err
	}
	loaded[2].Load(slices.Clone(united.WKB))
	return loaded, nil
}
