package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"

	"github.com/paulmach/orb"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// density is a PNG's pixels to one of the picture's, each way.
const density = 2

// PNG is the picture as a PNG file, of twice its width and height.
func (p Picture) PNG() ([]byte, error) {
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	width, height := p.size()
	r := raster{whole: image.NewRGBA(image.Rect(0, 0, density*width, density*height)), typeface: typeface}
	if p.draw(&r); r.err != nil {
		return nil, r.err
	}
	var file bytes.Buffer
	err = png.Encode(&file, r.whole)
	return file.Bytes(), err
}

type raster struct {
	whole, current *image.RGBA
	outline        vector.Rasterizer
	typeface       *opentype.Font
	err            error
}

func pixels(b orb.Bound) image.Rectangle {
	return image.Rect(int(math.Floor(b.Min[0]*density)), int(math.Floor(b.Min[1]*density)), int(math.Ceil(b.Max[0]*density)), int(math.Ceil(b.Max[1]*density)))
}

func (r *raster) panel(frame orb.Bound, paper color.NRGBA) {
	r.current = r.whole.SubImage(pixels(frame)).(*image.RGBA)
	draw.Draw(r.current, r.current.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
}

// fill paints the rings that trace gives, which lie within reach of the paths.
// Rings that wind the same way add up.
func (r *raster) fill(paths []orb.LineString, reach float64, ink color.NRGBA, trace func(path orb.LineString, ring func(...orb.Point))) {
	box := pixels(orb.MultiLineString(paths).Bound().Pad(reach)).Intersect(r.current.Rect)
	if len(paths) == 0 || box.Empty() {
		return
	}
	r.outline.Reset(box.Dx(), box.Dy())
	ring := func(points ...orb.Point) {
		for i, p := range points {
			x, y := float32(p[0]*density)-float32(box.Min.X), float32(p[1]*density)-float32(box.Min.Y)
			if i == 0 {
				r.outline.MoveTo(x, y)
			} else {
				r.outline.LineTo(x, y)
			}
		}
		r.outline.ClosePath()
	}
	for _, path := range paths {
		trace(path, ring)
	}
	r.outline.Draw(r.current, box, image.NewUniform(ink), image.Point{})
}

func (r *raster) polygons(rings []orb.LineString, fill, outline color.NRGBA, width float64) {
	r.fill(rings, 0, fill, func(path orb.LineString, ring func(...orb.Point)) { ring(path...) })
	r.lines(rings, outline, width)
}

// lines are a disc at each vertex, and a rectangle along each segment.
func (r *raster) lines(paths []orb.LineString, ink color.NRGBA, width float64) {
	radius := width / 2
	disc := make([]orb.Point, min(6+int(6*radius), 32))
	rim := make([]orb.Point, len(disc))
	for k := range rim {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(len(rim)))
		rim[k] = orb.Point{radius * cos, radius * sin}
	}
	r.fill(paths, radius, ink, func(path orb.LineString, ring func(...orb.Point)) {
		for i, b := range path {
			for k := range disc {
				disc[k] = orb.Point{b[0] + rim[k][0], b[1] + rim[k][1]}
			}
			ring(disc...)
			if a := path[max(i-1, 0)]; a != b {
				scale := radius / math.Hypot(b[0]-a[0], b[1]-a[1])
				x, y := (b[1]-a[1])*scale, (a[0]-b[0])*scale
				ring(orb.Point{a[0] + x, a[1] + y}, orb.Point{b[0] + x, b[1] + y}, orb.Point{b[0] - x, b[1] - y}, orb.Point{a[0] - x, a[1] - y})
			}
		}
	})
}

func (r *raster) dots(centres []orb.Point, ink color.NRGBA, radius float64) {
	r.lines(alone(centres), ink, 2*radius)
}

func (r *raster) text(at orb.Point, text string, size float64) {
	face, err := opentype.NewFace(r.typeface, &opentype.FaceOptions{Size: size, DPI: 72 * density})
	if err != nil {
		r.err = err
		return
	}
	origin := fixed.P(int(at[0]*density), int((at[1]+baseline*size)*density))
	origin.X -= font.MeasureString(face, text) / 2
	write := func(ink color.Color, dx, dy int) {
		pen := font.Drawer{Dst: r.current, Src: image.NewUniform(ink), Face: face, Dot: origin.Add(fixed.P(dx, dy))}
		pen.DrawString(text)
	}
	for i := range 9 {
		write(color.NRGBA{0xff, 0xff, 0xff, 0xa0}, (i%3-1)*density, (i/3-1)*density)
	}
	write(RGB(inkColor), 0, 0)
}
