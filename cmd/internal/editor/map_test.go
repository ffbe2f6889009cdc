package editor

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// pixelsOnMap counts the pixels of the map, once it is drawn, that have a colour.
func (b *browser) pixelsOnMap(has func(red, green, blue uint32) bool) (count int) {
	b.waitFor(".map[aria-busy=false]")
	shot, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	b.must(err)
	page, err := png.Decode(bytes.NewReader(shot))
	b.must(err)
	x, y := b.centreOf(".map")
	const reach = 120 // clear of the map's controls
	for dy := -reach; dy < reach; dy++ {
		for dx := -reach; dx < reach; dx++ {
			if red, green, blue, _ := page.At(int(x)+dx, int(y)+dy).RGBA(); has(red>>8, green>>8, blue>>8) {
				count++
			}
		}
	}
	return count
}

func isRow(red, green, _ uint32) bool { return green > red+40 }

func TestRowsWithNoCRSAreOnAPlainPlane(t *testing.T) {
	f := newFixture(t)
	f.write("t.csv", "name,x,y\na,500000,6600000\nb,500100,6600100\nc,500200,6600200\n")
	f.write("p.yaml", reading("uri: t.csv", "steps: [{type: filter, where: name = 'b'}]").Text)
	b := f.browse()
	b.click("[data-card=source-0] .title")
	b.choose("X field", "x")
	b.choose("Y field", "y")
	b.waitForMap(3)
	b.waitFor(".banner", "no CRS")
	b.waitFor(".map-tools input:disabled")

	b.click("[data-part=step-0]")
	b.waitForMap(1)
	b.click("label", "Input beneath")
	b.until(`() => !document.querySelector("[aria-busy=true]")`)
	b.click(".canvas") // b lies midway between a and c, if both layers have one scale
	b.waitFor(".popup dd", "b")
}

func TestBasemapIsFetchedOnlyWhenAskedFor(t *testing.T) {
	f := newFixture(t)
	f.write("t.csv", "name,x,y\na,10,60\n")
	f.write("p.yaml", reading("uri: t.csv, x_field: x, y_field: y, crs: 'EPSG:4326'").Text)
	b := f.browse()

	var black bytes.Buffer
	f.must(png.Encode(&black, image.NewPaletted(image.Rect(0, 0, 256, 256), color.Palette{color.Black})))
	var leaksToken atomic.Bool
	requests := chromedp.Events(b.ctx, fetch.RequestPaused)
	_, err := chromedp.Call(b.ctx, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: basemapOrigin + "/*.png"}}})
	f.must(err)
	go func() {
		for r, err := range requests {
			if err != nil {
				return
			}
			if strings.Contains(fmt.Sprint(r.Request.Headers), f.url) {
				leaksToken.Store(true)
			}
			_, _ = chromedp.Call(b.ctx, fetch.FulfillRequest, fetch.FulfillRequestParams{ // the map may have stopped waiting
				RequestID: r.RequestID, ResponseCode: 200, Body: black.Bytes(),
				ResponseHeaders: []*fetch.HeaderEntry{{Name: "Access-Control-Allow-Origin", Value: "*"}},
			})
		}
	}()

	isBasemap := func(red, green, blue uint32) bool { return red+green+blue < 300 && !isRow(red, green, blue) }
	b.waitForMap(1)
	if evaluate[bool](b, `(origin) => performance.getEntriesByType("resource").some((r) => r.name.startsWith(origin))`, basemapOrigin) {
		t.Error("the basemap was fetched unasked")
	}
	b.click("label", "Basemap")
	b.waitFor(".maplibregl-ctrl-attrib", "OpenStreetMap")
	if basemap, rows := b.pixelsOnMap(isBasemap), b.pixelsOnMap(isRow); basemap < 50_000 || rows == 0 {
		t.Errorf("the basemap has %d pixels, and the row above it %d", basemap, rows)
	}
	if leaksToken.Load() {
		t.Error("the basemap's server was sent the token")
	}
}

func TestZoomAndPanInACrowd(t *testing.T) {
	const side = 201 // so that its tiles are crowded until the map zooms in
	var grid strings.Builder
	grid.WriteString("name,x,y\n")
	for i := range side * side {
		fmt.Fprintf(&grid, "%d/%d,%g,%g\n", i%side, i/side, float64(i%side-side/2)/100, float64(i/side-side/2)/100)
	}
	f := newFixture(t)
	f.write("t.csv", grid.String())
	f.write("p.yaml", reading("uri: t.csv, x_field: x, y_field: y, crs: 'EPSG:4326'").Text)
	b := f.browse()
	b.waitFor(".stage .tag", "A sample")
	b.click("label", "All rows")
	b.waitFor(".stage [role=status]", "40,401 rows")
	if crowded := b.pixelsOnMap(isRow); crowded < 8000 {
		t.Errorf("the crowd covers only %d pixels", crowded)
	}

	b.do(chromedp.Focus(".map canvas"))
	for range 2 {
		b.press("+", chromedp.ModifierShift) // two levels
		b.waitFor(".map[aria-busy=false]")
	}
	if apart := b.pixelsOnMap(isRow); apart == 0 || apart > 6000 {
		t.Errorf("from near, the rows cover %d pixels", apart)
	}
	b.click(".canvas")
	b.waitFor(".popup dd", "100/100")
	b.waitFor(".data [aria-selected=true]", "100/100")

	popupLeft := `() => document.querySelector(".popup").getBoundingClientRect().left`
	before := evaluate[float64](b, popupLeft)
	b.do(chromedp.Focus(".map canvas"))
	b.press(kb.ArrowRight)
	b.until(`(before) => (`+popupLeft+`)() < before - 90`, before)
}
