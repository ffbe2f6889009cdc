package mvt

import (
	"math"

	"github.com/gander-geo/gander/geom"
)

// Reach is the farthest that any of the rows lies from either axis.
func Reach(rows int, shape func(row int) []byte) (reach float64) {
	for row := range rows {
		if g := geom.WKB(shape(row)); !g.IsNull() {
			if b := g.Bounds(); !b.IsEmpty() {
				reach = max(reach, -b.MinX, -b.MinY, b.MaxX, b.MaxY)
			}
		}
	}
	return reach
}

// NewPlane is [NewLive] for shapes in any units, which it scales so that the
// square map holds all within reach of the axes. Shapes keep their proportions.
func NewPlane(rows int, shape func(row int) []byte, reach float64) *Live {
	// Coarse steps, so that similar rows get the same scale.
	const step = 16
	half := math.Pow(step, math.Floor(math.Log(max(reach, 1e-9))/math.Log(step))+1)
	var moved []byte
	ends := make([]int, rows+1)
	for row := range rows {
		moved = append(moved, shape(row)...)
		ends[row+1] = len(moved)
		geom.WKB(moved[ends[row]:]).EachRun(func(ordinates []float64, stride int) {
			for i := 0; i < len(ordinates); i += stride {
				ordinates[i], ordinates[i+1] = ordinates[i]/half*180, latitudeAt(0.5-ordinates[i+1]/half/2)
			}
		})
	}
	return NewLive(rows, func(row int) []byte { return moved[ends[row]:ends[row+1]] })
}
