package editor

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gander-geo/gander/cmd/internal/history"
	"github.com/gander-geo/gander/engine"
)

// writeWells makes a GeoPackage of three points outside the project, and zones that hold two of them inside it.
func (f *fixture) writeWells() (path string) {
	f.write("data/zones.csv", "zone,wkt\n"+`west,"POLYGON((9 59,10.5 59,10.5 61,9 61,9 59))"`+"\n")
	f.write("../outside/wells.csv", "well,x,y\nA,10,60\nB,10.1,60.1\nC,11,60\n")
	pipeline, err := f.engine.Parse("", []byte("sources: [{id: a, uri: wells.csv, x_field: x, y_field: y, crs: 'EPSG:4326'}]\n"+
		"base: a\nmapping: [{to: well, from: well}]\noutput: {path: wells.gpkg, layer: wells}"))
	f.must(err)
	_, err = pipeline.Run(f.Context(), engine.Options{Dir: f.outside})
	f.must(err)
	return filepath.Join(f.outside, "wells.gpkg")
}

func TestBuildSaveAndRunAPipeline(t *testing.T) {
	f := newFixture(t)
	wells := f.writeWells()
	f.write("pipelines/wells.yaml", `# Which zone is each well in?
output: {layer:   result, path: 'out.csv'}   # for Monday
sources: []
base:
# The work:
steps: []
`)
	b := f.browse()
	b.drop(wells)
	b.waitForTable("1,A", "2,B", "3,C")
	b.waitForMap(3)

	b.click("button", "Add source")
	b.click(".choices button", "data/zones.csv")
	b.waitForMap(1)

	b.click("button", "Add step")
	b.waitFor(".gallery")
	b.paste("join attributes by location") // its name in QGIS
	b.click("[data-step=spatial_join]")
	b.choose("Add a column", "zone")
	b.waitForTable("1,A,west", "2,B,west", "3,C,null")
	b.waitForMap(3)

	b.click(".tab", "YAML")
	b.click(".cm-content")
	b.press(kb.End, chromedp.ModifierCtrl)
	b.paste("  - type: filter\n    where: zome = 'west'")
	b.until(`(want) => document.querySelector(".cm-lintRange-error")?.textContent === want`, "zome")
	b.click(".tab", "Problems")
	b.click(".problem", `did you mean "zone"?`)
	b.until(`(want) => getSelection().toString() === want`, "zome")
	b.press("zo")
	b.click(".cm-tooltip-autocomplete li", "zone")
	b.waitFor(".pane", "No problems")
	b.paste(": ]")
	b.until(`() => !!document.querySelector(".cm-lintRange-error")?.closest(".cm-line").textContent.includes("where")`)
	b.press(strings.Repeat(kb.Backspace, 3))
	b.waitFor(".pane", "No problems")
	b.click(".tab", "Table")
	b.click("[data-part=step-1]")
	b.waitForTable("1,A,west", "2,B,west")
	b.waitForMap(2)
	b.until(`(want) => want === [...document.querySelectorAll(".flow text")].map((e) => e.textContent).join()`, "3,1,3,2")

	b.press("s", chromedp.ModifierCtrl)
	b.waitFor(".toolbar [role=status]", "Saved")
	if got, want := f.read("pipelines/wells.yaml"), `# Which zone is each well in?
output: {layer:   result, path: 'out.csv'}   # for Monday
sources:
  - {id: wells, uri: data/wells.gpkg, format: gpkg, layer: wells, crs: EPSG:4326}
  - {id: zones, uri: data/zones.csv, format: csv, crs: EPSG:4326, geom_field: wkt}
base: wells
# The work:
steps:
  - type: spatial_join
    source: zones
    fields:
      zone: zone
  - type: filter
    where: zone = 'west'`; got != want {
		t.Errorf("saved\n%s\nwant\n%s", got, want)
	}

	b.click(".toolbar button", "Run")
	b.waitFor("[role=log]", "Wrote out.csv")
	if out := f.read("out.csv"); strings.Count(out, "west") != 2 {
		t.Errorf("the output is\n%s", out)
	}
	_, err := history.Record(f.dir, history.Run{File: "wells.yaml", Trigger: history.CLI})
	f.must(err)
	b.click(".tab", "History")
	b.waitFor(".history summary", "result: 2 rows")
	b.waitFor(".history summary", "command line")
}

func TestCancelARun(t *testing.T) {
	asked := make(chan struct{}, 1)
	stalling := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case asked <- struct{}{}:
		default:
		}
		<-r.Context().Done()
	}))
	t.Cleanup(stalling.Close)
	f := newFixture(t)
	f.write("p.yaml", reading("uri: '"+stalling.URL+"/a.csv'").Text)
	f.write("out.gpkg", "the last output")
	b := f.browse()
	b.waitFor(".obstacle button", "Connect and preview")
	if len(asked) > 0 {
		t.Error("opening the file sent a request")
	}
	b.click(".toolbar button", "Run")
	<-asked
	b.click(".toolbar button", "Cancel run")
	b.waitFor("[data-status=cancelled]", "Cancelled")
	if f.read("out.gpkg") != "the last output" {
		t.Error("the output changed")
	}
}

func TestMarkupStaysText(t *testing.T) {
	const markup = "<img src=x class=injected>"
	f := newFixture(t)
	f.write(markup+".csv", markup+",x,y\n"+markup+"1,10,60\n"+markup+"2,10,60\n")
	f.write(markup+".yaml", reading("uri: '"+markup+".csv', x_field: x, y_field: y, crs: 'EPSG:4326'").Text)
	b := f.browse()
	b.waitFor(".toolbar option", markup)
	b.waitFor(".card", markup)
	b.waitFor(".data th", markup)
	b.waitForMap(2)
	b.click(".canvas")
	b.waitFor(".popup dd", markup+"1")
	b.click(`[aria-label="Next feature"]`)
	b.waitFor(".popup dd", markup+"2")
	b.waitFor(".data [aria-selected=true]", markup+"2")
	if evaluate[bool](b, `() => !!document.querySelector(".injected")`) {
		t.Error("the markup became an element")
	}
}

func TestMapColumnsUndoAndKeepChanges(t *testing.T) {
	f := newFixture(t)
	f.write("t.csv", "kind,size\nx,1.5\n")
	f.write("p.yaml", reading("uri: t.csv").Text)
	b := f.browse()
	b.click("[data-card=mapping] .title")
	b.click("button.quiet", "All columns")
	b.click(`.item [aria-label="Move down"]`)
	b.choose("Cast", "INTEGER")
	b.waitForTable("2,x")
	b.click("[aria-label=Undo]")
	b.waitForTable("1.5,x")
	b.press("z", chromedp.ModifierCtrl)
	b.waitForTable("x,1.5")
	b.choose("Kind of value", "codelist")
	for _, entry := range [][2]string{{"Match", "x"}, {"Value", "ex"}} {
		b.click("input[aria-label=" + entry[0] + "]")
		b.press(entry[1])
	}
	b.waitForTable("ex,1.5")

	b.click(".toolbar button", "New")
	b.waitFor("dialog", "changes that are not saved")
	b.click("dialog button", "Cancel")
	f.write("p.yaml", "# by someone else")
	b.click(".toolbar button", "Save")
	b.waitFor("dialog", "changed on disk")
	b.click("dialog button", "Overwrite it")
	b.waitFor(".toolbar [role=status]", "Saved")
	if saved := f.read("p.yaml"); !strings.Contains(saved, "{match: x, value: ex}") {
		t.Errorf("saved\n%s", saved)
	}
}

func TestRenameSummarizeAndAddALayer(t *testing.T) {
	f := newFixture(t)
	f.write("zones.csv", "zone,wkt\n"+`west,"POLYGON((0 0,2 0,2 2,0 2,0 0))"`+"\n")
	f.write("wells.csv", "depth,x,y\n5,1,1\n7,1,1\n9,3,3\n")
	f.write("p.yaml", `sources:
  - {id: zones, uri: zones.csv, geom_field: wkt}
  - {id: b, uri: wells.csv, x_field: x, y_field: y}
base: zones
steps:
  - type: spatial_join
    source: b
output:
  path: out.gpkg
  layer: all
`)
	b := f.browse()
	b.click("[data-card=source-1] .title")
	b.choose("Convert a column", "depth")
	b.choose("Type of depth", "INTEGER")
	b.click("[aria-label=ID]")
	b.press("ores" + kb.Enter)
	b.click("[data-card=step-0] .title")
	b.click("button", "Count or sum up")
	b.waitForTable("west,2")
	b.choose("From", "depth")
	b.choose("How", "sum")
	b.waitForTable("west,12")

	b.click("button", "Add layer")
	b.choose("Add a column", "zone")
	b.waitForTable("west")
	b.press("s", chromedp.ModifierCtrl)
	b.waitFor(".toolbar [role=status]", "Saved")
	if got, want := f.read("p.yaml"), `sources:
  - {id: zones, uri: zones.csv, geom_field: wkt}
  - {id: bores, uri: wells.csv, x_field: x, y_field: y, types: {depth: INTEGER}}
base: zones
steps:
  - type: spatial_join
    source: bores
    match: summarize
    fields:
      count:
        how: sum
        from: depth
output:
  path: out.gpkg
  layers:
    - {layer: all}
    - {layer: layer, mapping: [{to: zone, from: zone}]}
`; got != want {
		t.Errorf("saved\n%s\nwant\n%s", got, want)
	}
}

func TestAddAndRemoveAStepByKeyboard(t *testing.T) {
	f := newFixture(t)
	f.write("t.csv", "kind\nx\ny\n")
	f.write("p.yaml", reading("uri: t.csv").Text)
	b := f.browse()
	b.tabTo("Add step")
	b.press(kb.Enter)
	b.waitFor(".gallery")
	b.press("filter")
	b.waitFor(".gallery button:first-child", "Filter")
	b.press(kb.Tab + kb.Enter)
	b.waitFor(".stage [role=status]", "2 rows reach it")
	b.tabTo("Where")
	b.press("kind = 'y'")
	b.waitForTable("y")
	b.tabTo("Remove")
	b.press(kb.Enter)
	b.waitForTable("x", "y")
	b.waitFor(".cards :focus")
}
