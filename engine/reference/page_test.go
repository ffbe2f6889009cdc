package reference_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/reference"
	"github.com/gander-geo/gander/engine/step"
)

type paint struct {
	Coats  int    `yaml:"coats" default:"2" min:"1" max:"3" doc:"How many | layers."`
	Colour string `yaml:"colour,required" enum:"red blue" doc:"Which paint."`
	Parts  []struct {
		Name step.ColumnName `yaml:"name" doc:"A part."`
	} `yaml:"parts" doc:"What to paint."`
}

func (*paint) Plan(_ step.Planner, in step.Schema) (step.Schema, step.Operator) { return in, nil }

func TestStepPage(t *testing.T) {
	page := reference.Step(step.Define[paint](step.Doc{
		Name: "paint", Summary: "Paint it.", Details: "See [the chart](chart.md).",
		Example: step.Example{About: "Red doors.", Base: "doors", Steps: "- type: paint\n  colour: red\n"},
	}))
	const markdown = `# paint

Paint it.

See [the chart](chart.md).

## Keys

| Key | Value | Default | Meaning |
|---|---|---|---|
| 'coats' | integer ≥ 1 and ≤ 3 | '2' | How many \| layers. |
| 'colour' | 'red', 'blue' | required | Which paint. |
| 'parts' | list of map |  | What to paint. |
| 'parts[].name' | column |  | A part. |

## Example

Red doors.

'''yaml
base: doors
steps:
  - type: paint
    colour: red
'''
`
	if got := page.Markdown(); got != strings.ReplaceAll(markdown, "'", "`") {
		t.Errorf("Markdown:\n%s", got)
	}
	for _, want := range []string{"  See the chart.\n", "  coats: integer ≥ 1 and ≤ 3 (default 2)\n      How many | layers.\n", "Example: Red doors.\n  base: doors\n"} {
		if !strings.Contains(page.Text(), want) {
			t.Errorf("the text lacks %q:\n%s", want, page.Text())
		}
	}
}

func TestReferenceByName(t *testing.T) {
	e := newEngine(t)
	for name, want := range map[string]string{"buffer": "buffer", "UPPER": "upper(text)"} {
		if page, err := e.Reference(name); err != nil || page.Title != want {
			t.Errorf("%s gives %q, %v", name, page.Title, err)
		}
	}
	_, err := e.Reference("bufer")
	if problem, ok := errors.AsType[*engine.Diagnostic](err); !ok || problem.Hint != `did you mean "buffer"?` {
		t.Errorf("bufer gives %v", err)
	}
}
