package picture

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"math"
	"strconv"

	"github.com/paulmach/orb"
)

// SVG is the picture as an SVG file.
func (p Picture) SVG() []byte {
	var s svg
	width, height := p.size()
	fmt.Fprintf(&s, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="Helvetica, Arial, sans-serif" text-anchor="middle" stroke-linejoin="round" stroke-linecap="round">`+"\n<g>", width, height)
	p.draw(&s)
	s.WriteString("</g>\n</svg>\n")
	return s.Bytes()
}

type svg struct{ bytes.Buffer }

func (s *svg) panel(frame orb.Bound, paper color.NRGBA) {
	box := fmt.Sprintf(`x="%g" width="%g" height="%g" rx="6"`, frame.Min[0], frame.Max[0]-frame.Min[0], frame.Max[1])
	fmt.Fprintf(s, `</g><clipPath id="m%[1]g"><rect %[2]s/></clipPath><g clip-path="url(#m%[1]g)">`+"\n<rect %[2]s%[3]s/>\n",
		frame.Min[0], box, paint("fill", paper))
}

func paint(attribute string, c color.NRGBA) string {
	text := fmt.Sprintf(` %s="#%02x%02x%02x"`, attribute, c.R, c.G, c.B)
	if c.A < 0xff {
		text += fmt.Sprintf(` %s-opacity="%.2f"`, attribute, float64(c.A)/0xff)
	}
	return text
}

func (s *svg) polygons(rings []orb.LineString, fill, outline color.NRGBA, width float64) {
	s.path(rings, "z", paint("fill", fill), outline, width)
}

func (s *svg) lines(paths []orb.LineString, ink color.NRGBA, width float64) {
	s.path(paths, "", ` fill="none"`, ink, width)
}

// dots are lines of next to no length, with round ends.
func (s *svg) dots(centres []orb.Point, ink color.NRGBA, radius float64) {
	s.path(alone(centres), "h.01", ` fill="none"`, ink, 2*radius)
}

func (s *svg) path(paths []orb.LineString, ending, fill string, stroke color.NRGBA, width float64) {
	if len(paths) == 0 {
		return
	}
	fmt.Fprintf(s, `<path%s%s stroke-width="%.3g" d="`, fill, paint("stroke", stroke), width)
	for _, path := range paths {
		separator := byte('M')
		for _, p := range path {
			for _, value := range p {
				s.Write(strconv.AppendFloat(append(s.AvailableBuffer(), separator), math.Round(value*10)/10, 'f', -1, 64))
				separator = ' '
			}
		}
		s.WriteString(ending)
	}
	s.WriteString("\"/>\n")
}

// text is written twice, since not every viewer can paint the stroke first.
func (s *svg) text(at orb.Point, text string, size float64) {
	for _, style := range []string{paint("stroke", RGB(0xffffff)) + ` stroke-width="2.5" opacity=".8"`, paint("fill", RGB(inkColor))} {
		fmt.Fprintf(s, `<text x="%g" y="%.1f" font-size="%g"%s>%s</text>`, at[0], at[1]+baseline*size, size, style, html.EscapeString(text))
	}
	s.WriteByte('\n')
}

// baseline is how far below a text's middle its letters stand, in font sizes.
const baseline = 0.35
