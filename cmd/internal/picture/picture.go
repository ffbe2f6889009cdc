// Package picture draws rows as a small map, in SVG or PNG.
//
// [Rows] makes a [Layer] of a table, and a [Picture] sets maps of such layers
// side by side. Detail below a pixel is left out, so that a picture of many
// features stays small. The same picture gives the same bytes.
package picture

import (
	"errors"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/paulmach/orb"

	"github.com/gander-geo/gander/engine"
)

// Picture is maps side by side, which all show the same area.
type Picture struct {
	Maps []Map
	// Width and Height are those of one map, in pixels; 800 by 600 if 0.
	Width, Height int
	// Degrees is set if coordinates are longitude and latitude.
	Degrees bool
}

// Map is layers, the lowest first, under an optional title.
type Map struct {
	Title  string
	Layers []Layer
}

// Layer is shapes, and how to draw them.
type Layer struct {
	Shapes []orb.Geometry // nil for none
	// Colors are used in turn, shape by shape; [Palette]'s first if there are none.
	Colors []color.NRGBA
	// Labels has one for each shape, or none. One that would cover another is left out.
	Labels []string
	// LineWidth is that of lines, in pixels; it suits the number of shapes if 0.
	LineWidth float64
	// Backdrop is set for a layer that does not count towards the area shown.
	Backdrop bool
	// Vertices and Ends mark every vertex, and both ends of each line.
	Vertices, Ends bool
}

// Palette is colours that are easily told apart.
func Palette() []color.NRGBA {
	return []color.NRGBA{
		RGB(0x2f7fc1), RGB(0xe8833a), RGB(0x3d9e6b), RGB(0xc9527c), RGB(0x8668c4), RGB(0xc9a21b), RGB(0x26a6ad), RGB(0x9c6b4e),
	}
}

// RGB is the opaque colour 0xRRGGBB.
func RGB(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// Rows is a layer of a table's shapes.
func Rows(table *engine.Table) (Layer, error) {
	features, err := table.Features()
	layer := Layer{Shapes: make([]orb.Geometry, len(features))}
	for i, feature := range features {
		layer.Shapes[i] = feature.Geometry
	}
	return layer, err
}

// Save writes the picture as SVG or PNG, by the path's suffix.
func (p Picture) Save(path string) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		return os.WriteFile(path, p.SVG(), 0o666)
	case ".png":
		content, err := p.PNG()
		if err != nil {
			return err
		}
		return os.WriteFile(path, content, 0o666)
	}
	return errors.New("a picture's name must end in .svg or .png")
}

// canvas is what both formats can draw. Its coordinates are pixels, y down.
type canvas interface {
	// panel starts a map: it paints the frame, and confines what follows to it.
	panel(frame orb.Bound, paper color.NRGBA)
	// polygons takes shells that wind one way, and holes that wind the other.
	polygons(rings []orb.LineString, fill, outline color.NRGBA, width float64)
	lines(paths []orb.LineString, ink color.NRGBA, width float64)
	dots(centres []orb.Point, ink color.NRGBA, radius float64)
	// text is centred on a point, with a halo.
	text(at orb.Point, text string, size float64)
}

const (
	gutter      = 10
	margin      = 16
	titleHeight = 24
	inkColor    = 0x263238
	paperColor  = 0xf8f6f1
)

func (p Picture) mapSize() (width, height int) {
	if p.Width <= 0 || p.Height <= 0 {
		return 800, 600
	}
	return p.Width, p.Height
}

func (p Picture) size() (width, height int) {
	width, height = p.mapSize()
	return max(len(p.Maps), 1)*(width+gutter) - gutter, height
}

func (p Picture) draw(c canvas) {
	width, height := p.mapSize()
	extent := p.extent()
	for i, m := range p.Maps {
		left := float64(i * (width + gutter))
		frame := orb.Bound{Min: orb.Point{left, 0}, Max: orb.Point{left + float64(width), float64(height)}}
		c.panel(frame, RGB(paperColor))
		inner, labels := frame.Pad(-margin), labeller{canvas: c, frame: frame}
		if m.Title != "" {
			inner.Min[1] += titleHeight - margin/2
		}
		v := newView(extent, inner, frame, p.Degrees)
		for _, layer := range m.Layers {
			layer.draw(c, v)
		}
		labels.place(orb.Point{frame.Center()[0], titleHeight * 0.7}, m.Title, 13)
		for _, layer := range m.Layers {
			layer.label(&labels, v)
		}
	}
}

// extent is the box around all finite coordinates outside backdrops; empty if there are none.
func (p Picture) extent() orb.Bound {
	extent := orb.Bound{Min: orb.Point{math.Inf(1), math.Inf(1)}, Max: orb.Point{math.Inf(-1), math.Inf(-1)}}
	for _, m := range p.Maps {
		for _, layer := range m.Layers {
			if layer.Backdrop {
				continue
			}
			for _, shape := range layer.Shapes {
				walk(shape, func(_ role, points []orb.Point) {
					for _, point := range points {
						if isFinite(point) {
							extent.Min = orb.Point{min(extent.Min[0], point[0]), min(extent.Min[1], point[1])}
							extent.Max = orb.Point{max(extent.Max[0], point[0]), max(extent.Max[1], point[1])}
						}
					}
				})
			}
		}
	}
	return extent
}

func isFinite(p orb.Point) bool { return math.Abs(p[0])+math.Abs(p[1]) <= math.MaxFloat64 }
