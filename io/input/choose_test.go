package input

import (
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

func TestAQueryForWFSGetsItsFormatAsTheHint(t *testing.T) {
	open := func(*work.Worker, format.Request) (format.Source, error) { return nil, nil }
	formats := []format.Format{{Name: "wfs", Service: true, Open: open}}
	for uri, want := range map[string]bool{
		"https://example.com/ows?service=WFS":                   true,
		"https://example.com/ows?map=a&SERVICE=wfs&version=2.0": true,
		"https://example.com/ows?service=WMS":                   false,
		"https://example.com/ows?other_service=WFS":             false,
	} {
		_, err := Choose(formats, "", uri)
		if err == nil || strings.Contains(diag.From(err).Hint, "`format: wfs`") != want {
			t.Errorf("%s gave %v", uri, err)
		}
	}
}
