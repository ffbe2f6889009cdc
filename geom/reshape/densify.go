package reshape

import (
	"fmt"
	"math"

	"github.com/gander-geo/gander/geom"
)

// MaxAddedVertices is the most vertices that [Densify] adds to one geometry.
const MaxAddedVertices = 10_000_000

// divisions is the number of equal parts that a segment needs.
func divisions(a, b geom.Point, maxLength float64) float64 {
	if !a.IsFinite() || !b.IsFinite() {
		return 1
	}
	return max(1, math.Ceil(a.Distance(b)/maxLength))
}

// addedVertices counts the vertices that [Densify] would add to s.
func addedVertices(s *geom.Shape, maxLength float64) float64 {
	added := 0.0
	for _, part := range s.Parts {
		for _, path := range part.Paths {
			for i, p := range path.XY[1:] {
				added += divisions(path.XY[i], p, maxLength) - 1
			}
		}
	}
	return added
}

// Densify appends s with each segment divided into the fewest equal parts that
// are no longer than maxLength. It leaves some member of s loaded.
func Densify(dst []byte, s *geom.Shape, maxLength float64) ([]byte, error) {
	switch added := addedVertices(s, maxLength); {
	case added == 0:
		return append(dst, s.WKB...), nil
	case added > MaxAddedVertices:
		return dst, fmt.Errorf("the shape would gain %.3g vertices, and the limit is %d", added, MaxAddedVertices)
	}
	return appendDense(dst, s, s.WKB, maxLength), nil
}

func appendDense(dst []byte, s *geom.Shape, g geom.WKB, maxLength float64) []byte {
	if g.Type() == geom.TypePoint {
		return append(dst, g...)
	}
	start, count := len(dst), 0
	dst = geom.AppendHeader(dst, g.Type(), g.Layout(), 0)
	for member := range g.Members {
		dst, count = appendDense(dst, s, member, maxLength), count+1
	}
	if g.Type().IsSingle() {
		for _, path := range s.Load(g).Parts[0].Paths {
			vertices := 1
			for i, p := range path.XY[1:] {
				vertices += int(divisions(path.XY[i], p, maxLength))
			}
			if g.Type() == geom.TypePolygon {
				dst, count = geom.AppendCount(dst, vertices), count+1
			} else {
				count = vertices
			}
			dst = appendDensePath(dst, path, maxLength)
		}
	}
	geom.SetCount(dst[start:], count)
	return dst
}

func appendDensePath(dst []byte, path geom.Path, maxLength float64) []byte {
	dst = geom.AppendOrdinates(dst, path.Vertices(0, 1)...)
	for i, p := range path.XY[1:] {
		n := divisions(path.XY[i], p, maxLength)
		from, to := path.Vertices(i, i+1), path.Vertices(i+1, i+2)
		// Measuring from the same end either way keeps shared borders shared.
		a, b, step, direction := from, to, 1.0, 1.0
		if p.Before(path.XY[i]) {
			a, b, step, direction = to, from, n-1, -1
		}
		for range int(n) - 1 {
			for k := range a {
				dst = geom.AppendOrdinates(dst, a[k]+(b[k]-a[k])*step/n)
			}
			step += direction
		}
		dst = geom.AppendOrdinates(dst, to...)
	}
	return dst
}
