package geomtest

import (
	"slices"

	"github.com/gander-geo/gander/geom"
)

// CellSize is the distance between the corners of a coverage's cells, before they are shaken.
const CellSize = 16

// Coverage draws a clean coverage from Origin: a shaken grid of polygons, row by
// row, whose neighbours share their bent edges vertex for vertex. Some cells
// have a hole, and the island that fills it follows them. Leave polygons out to get gaps.
func (g *Generator) Coverage(columns, rows int) []geom.WKB {
	// Each cell has a node at its corners, the middles of its sides and its centre.
	const step, shake = CellSize / 2, 1.5
	nodes := make([][]geom.Point, 2*columns+1)
	for i := range nodes {
		for j := range 2*rows + 1 {
			dx, dy := shake*(2*g.Rand.Float64()-1), shake*(2*g.Rand.Float64()-1)
			nodes[i] = append(nodes[i], g.place(float64(i*step)+dx, float64(j*step)+dy))
		}
	}
	var cells []geom.WKB
	for j := 1; j < 2*rows; j += 2 {
		for i := 1; i < 2*columns; i += 2 {
			shell := []geom.Point{
				nodes[i-1][j-1], nodes[i][j-1], nodes[i+1][j-1], nodes[i+1][j],
				nodes[i+1][j+1], nodes[i][j+1], nodes[i-1][j+1], nodes[i-1][j],
			}
			if g.Rand.IntN(6) != 0 {
				cells = append(cells, g.polygon(shell))
				continue
			}
			c := nodes[i][j]
			island := []geom.Point{{X: c.X - 2, Y: c.Y - 1}, {X: c.X + 2, Y: c.Y - 2}, {X: c.X + 1, Y: c.Y + 2}, {X: c.X - 1, Y: c.Y + 1}}
			cells = append(cells, g.polygon(shell, island), g.polygon(island))
		}
	}
	return cells
}

func (g *Generator) polygon(outlines ...[]geom.Point) geom.WKB {
	out := geom.AppendHeader(nil, geom.TypePolygon, g.Layout, len(outlines))
	for _, outline := range outlines {
		out = append(out, g.ring(outline)...)
	}
	return slices.Clip(out)
}
