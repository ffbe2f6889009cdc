package diag

import (
	"fmt"
	"strings"
	"testing"
)

func TestRender(t *testing.T) {
	d := Errorf("unknown column %q", "lnegth").Suggest("lnegth", []string{"height", "length"})
	d.Position = Position{File: "å.yaml", Line: 12, Column: 11, Width: 6, Source: "  whère: (lnegth > 100)"}
	want := `å.yaml:12:11: unknown column "lnegth"
  12 |   whère: (lnegth > 100)
     |           ^~~~~~
  hint: did you mean "length"?`
	if got := d.Render(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	d.Source, d.Column = strings.Repeat("x", 5000), 2500
	if got := d.Render(); len(got) > 400 {
		t.Errorf("a long line was not cut:\n%s", got)
	}
}

func TestNearest(t *testing.T) {
	names := []string{"buffer", "clip", "x", "max_distance"}
	for typed, want := range map[string]string{"bufer": "buffer", "CLIP": "clip", "cilp": "clip", "y": "", "dissolve": "", "maxdistanse": "max_distance"} {
		if got, _ := Nearest(typed, names); got != want {
			t.Errorf("%s gives %q, want %q", typed, got, want)
		}
	}
}

func TestFromKeepsContextAndHint(t *testing.T) {
	d := From(fmt.Errorf("a.csv: %w", Errorf("bad").Hintf("mend it")))
	if d.Message != "a.csv: bad" || d.Hint != "mend it" {
		t.Errorf("got %+v", d)
	}
}
