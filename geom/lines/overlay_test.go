package lines

import (
	"slices"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/internal/testkit"
)

// feature is a source feature as GEOS sees it: its lines and polygons, and their corridors.
type feature struct {
	parts, corridors []geos.Geom
}

func (s *scene) feature(g geom.WKB, width float64) (f feature) {
	style := geos.BufferStyle{Segments: 256, Cap: geos.CapFlat, Join: geos.JoinRound}
	for _, part := range new(geom.Shape).Load(g).Parts {
		if part.Dimension() == 0 || len(part.Paths) == 0 {
			continue
		}
		f.parts = append(f.parts, s.geos.Read(part.WKB))
		if part.Dimension() == 2 {
			f.corridors = append(f.corridors, s.geos.Read(part.WKB))
		}
		// One bend at a time, since GEOS smooths longer lines before it buffers them.
		for _, path := range part.Paths {
			points := slices.Compact(slices.Clone(path.XY))
			if points[0] == points[len(points)-1] {
				points = append(points, points[1])
			}
			for i := 1; i < len(points); i++ {
				f.corridors = append(f.corridors, s.path(points[i-1:i+1]...).Buffer(width, style))
				if i+1 < len(points) {
					f.corridors = append(f.corridors, s.slice(points[i-1], points[i], points[i+1], width, style))
				}
			}
		}
	}
	return f
}

// slice is the part of the disc around b that is past the end of ab and before the start of bc.
func (s *scene) slice(a, b, c geom.Point, width float64, style geos.BufferStyle) geos.Geom {
	disc := s.path(b).Buffer(width, geos.BufferStyle{Segments: style.Segments, Cap: geos.CapRound, Join: style.Join})
	for _, p := range []geom.Point{a, c} {
		scale := 2 * width / p.Distance(b)
		disc = disc.Difference(s.path(b, geom.Point{X: b.X + (p.X-b.X)*scale, Y: b.Y + (p.Y-b.Y)*scale}).Buffer(2*width, style))
	}
	return disc
}

func (s *scene) stretchesByGEOS(line []geom.Point, f feature) (kept []interval) {
	var near []interval
	for _, corridor := range f.corridors {
		near = append(near, s.within(line, corridor)...)
	}
	whole := s.path(line...)
	closest := func(p geos.Geom) geos.Geom {
		own, _, _ := s.geos.Collect(f.parts...).NearestPoints(p)
		return s.path(own)
	}
	for _, in := range merged(near) {
		from, to := whole.Interpolate(in.from), whole.Interpolate(in.to)
		if in.to-in.from > slack && closest(from).Distance(closest(to)) >= 0.95*from.Distance(to)-slack {
			kept = append(kept, in)
		}
	}
	return kept
}

func (s *scene) overlayByGEOS(line []geom.Point, source []feature, tolerance float64) (ends []float64, features []int32) {
	var candidates []float64
	stretches := make([][]interval, len(source))
	for id, f := range source {
		stretches[id] = s.stretchesByGEOS(line, f)
		for _, in := range stretches[id] {
			candidates = append(candidates, in.from, in.to)
		}
	}
	start := 0.0
	for _, end := range pieceEnds(candidates, geom.PathLength(line), tolerance) {
		middle := (start + end) / 2
		id := int32(slices.IndexFunc(stretches, func(own []interval) bool {
			return slices.ContainsFunc(own, func(in interval) bool { return in.from <= middle && middle <= in.to })
		}))
		if n := len(features); n > 0 && features[n-1] == id {
			ends, features = ends[:n-1], features[:n-1]
		}
		ends, features, start = append(ends, end), append(features, id), end
	}
	return ends, features
}

func TestOverlayAgreesWithGEOS(t *testing.T) {
	eachScene(t, func(s *scene) {
		tolerance := []float64{0.01, 0.37}[s.seed/8%2]
		shapes := append(s.draw(2), s.Polygons(), nil)
		o := testkit.Must(NewOverlay(s.worker, testkit.Must(relate.NewLayer(s.worker, shapes))))
		var source []feature
		for _, g := range shapes {
			source = append(source, s.feature(g, tolerance))
		}
		var c Cutter
		for _, g := range s.draw(3) {
			for _, got := range s.reassemble(g, c.Mark(g, o, tolerance)) {
				ends, features := s.overlayByGEOS(got.line, source, tolerance)
				if !closeTo(got.ends, ends, tolerance/100) || !slices.Equal(got.features, features) {
					s.Errorf("tolerance %v, line %v, source\n%s\ngot  %v %v\nwant %v %v", tolerance, got.line, s.text(shapes...), got.ends, got.features, ends, features)
				}
			}
		}
	})
}

func TestOverlayFindsThePiecesOfALineAgain(t *testing.T) {
	eachScene(t, func(s *scene) {
		g := s.Of(geom.TypeLineString)
		if g.IsEmpty() || !s.geos.Read(g).IsSimple() {
			g = geom.AppendLine(nil, geom.XY, geom.Ordinates([]geom.Point{s.Origin, {X: s.Origin.X + 11, Y: s.Origin.Y + 7}}))
		}
		var c Cutter
		pieces := c.Split(g, testkit.Must(NewIndex(s.worker, s.draw(4))), 0.01)
		want := s.reassemble(g, pieces)[0]
		var source []geom.WKB
		for i := range pieces {
			source, want.features[i] = append(source, pieces[i].Append(nil)), int32(i)
		}
		o := testkit.Must(NewOverlay(s.worker, testkit.Must(relate.NewLayer(s.worker, source))))
		// Where a line bends sharply, it stays in the corridor of the piece before for a while.
		if got := s.reassemble(g, c.Mark(g, o, DefaultTolerance))[0]; !closeTo(got.ends, want.ends, 1e-3) || !slices.Equal(got.features, want.features) {
			s.Errorf("%s:\ngot  %v %v\nwant %v %v", s.text(g), got.ends, got.features, want.ends, want.features)
		}
	})
}
