package relate

import (
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/index"
)

// newGrid makes the grid of some features' polygons, and keeps their points. Feature gives
// each, perhaps in scratch. Share does the longest loops, in up to some number of bands.
func newGrid(extent geom.Box, count int, feature func(id int, scratch *Prepared) *Prepared, bands int, share index.Sharer) *grid {
	const side = 1 << gridBits
	g := &grid{
		extent: extent, scaleX: side / (extent.MaxX - extent.MinX), scaleY: side / (extent.MaxY - extent.MinY),
		root: gridNode{box: gridBox{0, 0, side - 1, side - 1}, growth: 1},
	}
	// Each band of features is first measured, and then written in its place.
	writers := make([]runWriter, bands)
	eachBand := func(add func(w *runWriter, id int, s *geom.Shape)) {
		share(bands, func(from, to int) {
			for band, scratch := from, new(Prepared); band < to; band++ {
				w := writers[band]
				for id := band * count / bands; id < (band+1)*count/bands; id++ {
					p := feature(id, scratch)
					if add(&w, id, &p.Shape); p == scratch && p.Layout != geom.XY {
						scratch = new(Prepared) // the grid may now point into its copy of x and y
					}
				}
				writers[band] = w
			}
		})
	}
	eachBand((*runWriter).measure)
	next := runWriter{grid: g}
	for band, size := range writers {
		writers[band], next.run, next.word = next, next.run+size.run, next.word+size.word
	}
	g.runs, g.origins, g.root.lists = make([]gridRun, next.run), make([]run, next.run), make([]uint32, next.word)
	eachBand((*runWriter).write)
	g.divideInBands(&g.root, bands, share)
	return g
}

// runWriter has the number of the next run, and the next place in the root's list.
type runWriter struct {
	*grid
	run, word int
}

func isArea(part *geom.Part) bool { return part.Type == geom.TypePolygon && len(part.Paths) > 0 }

func (w *runWriter) measure(_ int, s *geom.Shape) {
	for i := range s.Parts {
		if part := &s.Parts[i]; isArea(part) {
			w.word += 2
			for _, ring := range part.Paths {
				runs := (segmentCount(ring.XY) + runLength - 1) / runLength
				w.run, w.word = w.run+runs, w.word+runs
			}
		}
	}
}

func (w *runWriter) write(id int, s *geom.Shape) {
	for i := range s.Parts {
		if !isArea(&s.Parts[i]) {
			continue
		}
		head, first := w.root.lists[w.word:], w.run
		w.word += 2
		for j, ring := range s.Parts[i].Paths {
			for position := 0; position < segmentCount(ring.XY); position += runLength {
				w.root.lists[w.word], w.origins[w.run] = uint32(w.run), run{int32(i), int32(j), int32(position)}
				w.runs[w.run] = w.runOf(runFrom(ring.XY, position))
				w.run, w.word = w.run+1, w.word+1
			}
		}
		head[0], head[1] = uint32(id)<<1, uint32(w.run-first)
	}
}

func (g *grid) runOf(points []geom.Point) gridRun {
	first, last := points[0], points[len(points)-1]
	return gridRun{
		box:    g.boxOf(geom.BoundsOf(points)),
		firstX: g.x(first.X), lastX: g.x(last.X), firstY: first.Y, lastY: last.Y, points: points,
	}
}
