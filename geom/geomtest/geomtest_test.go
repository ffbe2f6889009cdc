package geomtest

import (
	"bytes"
	"testing"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/geos"
)

func TestAwkwardGeometriesAreValidAndSurviveARoundTrip(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	for _, text := range Awkward() {
		g := WKT(t, text)
		if got := Text(t, g); got != text {
			t.Errorf("%s came back as %s", text, got)
		}
		if fault, found := c.Read(g).Invalidity(); found {
			t.Errorf("%s: %v", text, fault)
		}
	}
}

func TestDrawsAreValidRepeatableAndVaried(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	seen := map[string]bool{}
	note := func(what string, holds bool) { seen[what] = seen[what] || holds }
	for seed := range 8 {
		g, twin := NewGenerator(t, seed), NewGenerator(t, seed)
		var previous geos.Geom
		for range 300 {
			drawn := g.Any()
			shape := c.Read(drawn)
			if !bytes.Equal(drawn, twin.Any()) || !shape.IsValid() {
				t.Fatalf("seed %d: not repeatable, or not valid: %s", seed, Text(t, drawn))
			}
			parts := new(geom.Shape).Load(drawn).Parts
			note("empty", drawn.IsEmpty())
			note("Z", drawn.Layout().HasZ())
			note("far", !drawn.IsEmpty() && drawn.Bounds().MinY > 1e6)
			note("hole", len(parts) > 0 && len(parts[0].Paths) > 1)
			note("several polygons", drawn.Type() == geom.TypeMultiPolygon && len(parts) > 1)
			note("touching", shape.Touches(previous))
			note("nested", shape.Within(previous))
			previous = shape
		}
	}
	for what, found := range seen {
		if !found {
			t.Errorf("never drawn: %s", what)
		}
	}
}

func TestCoveragesAreClean(t *testing.T) {
	c := geos.NewContext()
	defer c.Close()
	for seed := range 16 {
		cells := c.ReadCollection(NewGenerator(t, seed).Coverage(6, 5))
		clean, _ := cells.CoverageValidate(1)
		if !clean || !cells.IsValid() || cells.NumMembers() < 30 || !cells.UnaryUnion().Boundary().IsRing() {
			t.Errorf("seed %d: %s", seed, cells.WKT())
		}
	}
}
