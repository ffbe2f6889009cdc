package terminal

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/gander-geo/gander/engine"
)

func window(columns int) (*Screen, *strings.Builder) {
	var text strings.Builder
	return &Screen{out: &text, size: func() (int, int) { return columns, 24 }}, &text
}

func TestJSONHasNoControlsAndKeepsItsValue(t *testing.T) {
	const value = "a\x1b[2J\u009b\u202e\x7f\n\\u0041"
	screen, text := window(80)
	screen.JSON(value)
	var got string
	if err := json.Unmarshal([]byte(text.String()), &got); err != nil || got != value || strings.ContainsAny(text.String(), "\x1b\u009b\u202e\x7f") {
		t.Errorf("%q gave %q, %v", text, got, err)
	}
}

func TestTableFitsTheWindow(t *testing.T) {
	screen, text := window(18)
	screen.Table(Table{Headings: []string{"name", "n", "more"}, Rows: [][]string{{"東京", "5", "x"}, {"a very long name", "1234", "y"}}, Numbers: []int{1}})
	want := "name           n\n東京           5\na very lo…  1234\nand 1 column that the window has no room for\n"
	if text.String() != want {
		t.Errorf("got\n%swant\n%s", text, want)
	}
}

func reportAt(seconds float64, rows int64) *engine.Report {
	return &engine.Report{Duration: time.Duration(seconds * float64(time.Second)), Pipelines: []engine.PipelineReport{{Steps: []engine.StepReport{
		{Source: "roads", Expected: 100_000, Counts: engine.Counts{In: rows, Out: rows}},
		{Label: "step 1 (sort)", Reads: []int{0}, Counts: engine.Counts{In: rows}},
	}}}}
}

func TestBarsAreDrawnLateAndErased(t *testing.T) {
	screen, text := window(80)
	progress := screen.Progress()
	progress.Update(reportAt(0.1, 0))
	progress.Update(reportAt(2.1, 30_000))
	progress.Clear()
	want := "[2s] step 1 (sort)\n  ████░░░░░░░░░░░░ roads  30% of 100,000 rows, 15k/s, 5s left\n\r\x1b[2A\x1b[J"
	if text.String() != want {
		t.Errorf("got %q, want %q", text, want)
	}
}

func TestALogGetsALineNowAndThen(t *testing.T) {
	var text strings.Builder
	progress := New(&text).Progress()
	for second := range 20 {
		progress.Update(reportAt(float64(second), int64(second)*3000))
	}
	progress.Clear()
	if want := "[10s] step 1 (sort); roads: 30% of 100,000 rows, 3k/s, 24s left\n"; text.String() != want {
		t.Errorf("got %q, want %q", &text, want)
	}
}
