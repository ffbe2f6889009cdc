package geomtest

import "testing"

func TestAwkwardGeometriesSurviveARoundTrip(t *testing.T) {
	for _, text := range Awkward() {
		if got := Text(t, WKT(t, text)); got != text {
			t.Errorf("%s came back as %s", text, got)
		}
	}
}
