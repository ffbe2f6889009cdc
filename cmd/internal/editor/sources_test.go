package editor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/gander-geo/gander/bench/testserver"
)

func TestListADatabasesLayers(t *testing.T) {
	database, err := testserver.StartPostGIS()
	f := newFixture(t)
	f.must(err)
	t.Cleanup(func() { f.must(database.Stop()) })
	f.must(database.Psql(`CREATE EXTENSION IF NOT EXISTS postgis;
		CREATE TABLE wells AS SELECT 'deep' AS name, ST_Point(10, 60, 4326)::geometry(Point, 4326) AS geom;
		CREATE TABLE springs AS SELECT 'cold' AS name, geom FROM wells`).Run())
	b := f.browse()
	b.click("button", "Add source")
	b.click("[aria-label=Address]")
	b.paste(database.URL() + "?sslmode=disabl")
	b.press(kb.Enter)
	b.waitFor("dialog [role=alert]", "sslmode")
	b.press("e" + kb.Enter)
	b.click(".choices button", "wells")
	b.waitForTable("deep")
	b.waitForMap(1)
	b.click("button", "List its layers")
	b.click(".choices button", "springs")
	b.waitForTable("cold")
}

func TestListAServicesLayersWithItsParametersAndHeaders(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/collections", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"collections": [{"id": "wells"}, {"id": "springs"}]}`)
	})
	mux.HandleFunc("/collections/springs/items", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"type": "FeatureCollection", "features": [
			{"type": "Feature", "properties": {"name": "cold"}, "geometry": {"type": "Point", "coordinates": [10, 60]}}]}`)
	})
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "open" {
			http.Error(w, "no key", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(service.Close)
	f := newFixture(t)
	f.write("p.yaml", reading("uri: '${api}', format: oapif, headers: {X-Key: '${key}'}", "params: {key: open, api: '"+service.URL+"'}").Text)
	b := f.browse()
	b.click("[data-card=source-0] .title")
	b.click("button", "List its layers")
	b.waitFor(".choices button", "wells")
	b.click(".choices button", "springs")
	b.waitFor(".data td", "cold")
	b.waitForMap(1)
}
