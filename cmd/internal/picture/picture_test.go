package picture

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paulmach/orb"
)

func square(x, y, size float64) orb.Ring {
	return orb.Bound{Min: orb.Point{x, y}, Max: orb.Point{x + size, y + size}}.ToRing()
}

// of gives a map whose 100 inner pixels, from 16 to 116, hold the layer.
func of(layer Layer) Picture {
	return Picture{Width: 132, Height: 132, Maps: []Map{{Layers: []Layer{layer}}}}
}

// texts parses an SVG, and lists what is written in it.
func texts(t *testing.T, file []byte) (all []string) {
	for decoder := xml.NewDecoder(bytes.NewReader(file)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return slices.Compact(all)
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, file)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			all = append(all, string(text))
		}
	}
}

func TestNorthIsUp(t *testing.T) {
	file := of(Layer{Shapes: []orb.Geometry{orb.LineString{{0, 0}, {10, 0}, {10, 10}}}}).SVG()
	if !bytes.Contains(file, []byte(`d="M16 116 116 116 116 16"`)) {
		t.Errorf("%s", file)
	}
}

func TestDegreesOfLongitudeAreNarrower(t *testing.T) {
	p := of(Layer{Shapes: []orb.Geometry{orb.LineString{{0, 59}, {2, 61}}}})
	if p.Degrees = true; !bytes.Contains(p.SVG(), []byte(`d="M41 116 91 16"`)) {
		t.Errorf("%s", p.SVG())
	}
}

func TestAHoleIsEmptyWhicheverWayItWinds(t *testing.T) {
	file, err := of(Layer{Shapes: []orb.Geometry{orb.Polygon{square(0, 0, 10), square(1, 6, 3)}}}).PNG()
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	isPaper := func(x, y int) bool {
		return color.NRGBAModel.Convert(decoded.At(density*x, density*y)) == RGB(paperColor)
	}
	if !isPaper(41, 41) || isPaper(91, 91) || !isPaper(5, 5) {
		t.Error("the hole, the inside or the outside has the wrong colour")
	}
}

func TestLabelsStayText(t *testing.T) {
	file := of(Layer{Shapes: []orb.Geometry{orb.Point{1, 2}}, Labels: []string{"<b>&\"\x00\xff"}}).SVG()
	if got := texts(t, file); !slices.Equal(got, []string{"<b>&\" \ufffd"}) {
		t.Errorf("got %q", got)
	}
}

func TestAwkwardShapes(t *testing.T) {
	nan := orb.Point{math.NaN(), math.NaN()}
	for _, shape := range []orb.Geometry{
		nil, nan, orb.Point{1, 1}, orb.LineString{}, orb.LineString{nan, {0, 0}, {math.Inf(1), 0}, {0, 5}}, orb.Polygon{}, orb.Polygon{{}},
		orb.Polygon{{{0, 0}, {9, 0}, {0, 0}}}, orb.Collection{orb.Collection{orb.MultiPoint{{0, 0}, nan}}}, orb.LineString{{-1e308, 0}, {1e308, 1}},
	} {
		p := of(Layer{Shapes: []orb.Geometry{shape}, Labels: []string{"a"}, Vertices: true})
		texts(t, p.SVG())
		if _, err := p.PNG(); err != nil || strings.Contains(string(p.SVG()), "NaN") || strings.Contains(string(p.SVG()), "Inf") {
			t.Errorf("%v: %v\n%s", shape, err, p.SVG())
		}
	}
}

func TestSizeIsBoundedByPixels(t *testing.T) {
	var layer Layer
	for i := range 200_000 {
		layer.Shapes = append(layer.Shapes, orb.Polygon{square(float64(i%500), float64(i/500), 0.9)})
	}
	if size := len(of(layer).SVG()); size > 101*101*20 {
		t.Errorf("%d bytes", size)
	}
}

func TestSaveNeedsAKnownSuffix(t *testing.T) {
	for name, works := range map[string]bool{"a.svg": true, "a.PNG": true, "a.jpg": false} {
		if err := of(Layer{}).Save(filepath.Join(t.TempDir(), name)); (err == nil) != works {
			t.Errorf("%s: %v", name, err)
		}
	}
}
