package lines

import "github.com/gander-geo/gander/geom"

const (
	// DefaultTolerance is the least distance between cuts, unless another is set.
	DefaultTolerance = 1e-6
	// NoFeature is the feature of a piece that nothing runs along.
	NoFeature = -1
)

// Piece is a stretch of a line.
type Piece struct {
	// Feature is the one of an [Overlay] that runs along the piece, or [NoFeature].
	Feature int32

	layout   geom.Layout
	path     *geom.Path
	from, to geom.Position
}

// Append writes p as a line.
func (p *Piece) Append(dst []byte) []byte {
	return geom.AppendStretch(dst, p.layout, *p.path, p.from, p.to)
}

// Cutter holds the memory for cutting, and serves one goroutine. Its zero value
// is ready. Its methods give the pieces of a line or multiline, by part and then
// position, until the next call. Any other geometry, or an empty one, has none.
type Cutter struct {
	shape    geom.Shape
	pieces   []Piece
	splitter splitter
	marker   marker
}

// isLinear reports whether a shape is one that gets cut or joined.
func isLinear(s *geom.Shape) bool { return s.Is(geom.TypeLineString) }

// cut has cutLine add the pieces of each line of g.
func (c *Cutter) cut(g geom.WKB, cutLine func(line *geom.Path)) []Piece {
	c.pieces = c.pieces[:0]
	if isLinear(c.shape.Load(g)) {
		for i := range c.shape.Parts {
			if paths := c.shape.Parts[i].Paths; len(paths) > 0 {
				cutLine(&paths[0])
			}
		}
	}
	return c.pieces
}

// addPieces adds the pieces that cuts, which are in order, make of line.
func (c *Cutter) addPieces(line *geom.Path, cuts []cut) {
	from, end := line.Ends()
	for i := range cuts {
		c.pieces = append(c.pieces, Piece{NoFeature, c.shape.Layout, line, from, cuts[i].Position})
		from = cuts[i].Position
	}
	c.pieces = append(c.pieces, Piece{NoFeature, c.shape.Layout, line, from, end})
}
