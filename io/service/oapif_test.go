package service

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/io/format"
)

func next(href string) string { return `"links":[{"rel":"next","href":"` + href + `"}],` }

func TestOAPIFFollowsLinksPastShortAndEmptyPages(t *testing.T) {
	m := script(t,
		collection(`"numberMatched":3,"links":[{"rel":"next","type":"text/html","href":"no"},{"rel":"next","type":"application/geo+json","href":"?at=b"}],`, 1),
		collection(next("../c")), "\ufeff"+collection("", 2, 3))
	r := request(t, m.URL+"/api/?LIMIT=9&colour=a,b", "old wells")
	r.CRS = lookUp(t, r, "OGC:CRS84")
	if result := expectColumn(t, readOAPIF, r, "n BIGINT", "1,2,3"); result.CRS.String() != "EPSG:4326" || OAPIF().Filters {
		t.Errorf("%+v", result.Info)
	}
	m.expect(t, "/api/collections/old%20wells/items?colour=a,b&limit=3", "/api/collections/old%20wells/items?at=b", "/api/collections/c")
	if got := m.requests[2].Header.Get("Accept"); got != "application/geo+json, application/json" {
		t.Error(got)
	}
}

func TestOAPIFRefusesPartOfALayer(t *testing.T) {
	for want, bodies := range map[string][]string{
		"reported 3 features, but sent 2":            {collection(`"numberMatched":3,`, 1, 2)},
		"reported 1 feature, but sent 2":             {collection(`"numberMatched":1,`+next("b"), 1, 2)},
		"reported 4 features, but sent 3":            {collection(`"numberMatched":4,`+next("b"), 1, 2), collection(`"numberMatched":3,`, 4)},
		"page 2: the server repeats an earlier page": {collection(next("b"), 1), collection(`"timeStamp":2,`+next("c"), 1)},
		"page 3: the server repeats an earlier page": {collection(next("b"), 1), collection(next("b"))},
		"the server sent: The disk is full":          {collection(next("b"), 1), `{"code":"Oops","description":"The disk is full"}`},
		`the server sent: {"status":"down"}`:         {`{"status":"down"}`},
		"the server sent: Please log in":             {"<html><style>p {}</style>\n<p>Please\x1b log in</p></html>"},
		"the server sent: nothing":                   {""},
		"not valid JSON":                             {collection("", 1)[:60]},
	} {
		t.Run(want, func(t *testing.T) { _ = expectError(t, readOAPIF, request(t, script(t, bodies...).URL, "wells"), want) })
	}
}

func TestEndlessEmptyPagesEnd(t *testing.T) {
	members := ""
	m := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, collection(members+next(fmt.Sprint("?at=", number(r, "at")+1))))
	})
	_ = expectError(t, readOAPIF, request(t, m.URL, "wells"), "1000 empty pages")
	members = `"numberMatched":0,`
	expectColumn(t, readOAPIF, request(t, m.URL, "wells"), "geom", "")
}

func TestAPageIsAskedForAgainAfterAFailure(t *testing.T) {
	attempts := 0
	m := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		switch attempts++; attempts {
		case 1:
			fmt.Fprint(w, collection(next("b"), 1))
		case 2:
			w.WriteHeader(http.StatusTooManyRequests)
		case 3:
			w.Header().Set("Content-Length", "999")
			fmt.Fprint(w, collection("", 7))
		default:
			fmt.Fprint(w, collection("", 2))
		}
	})
	expectColumn(t, readOAPIF, request(t, m.URL, "wells"), "n BIGINT", "1,2")
}

func TestSecretsStayWithTheirHost(t *testing.T) {
	other := script(t, `{"description":"neither hunter22 nor sesame99 is known"}`)
	m := script(t, collection(next("b?api_key=hunter22"), 1), collection(next(other.URL+"/c?api_key=hunter22&pageToken=2"), 2))
	r := request(t, strings.Replace(m.URL, "//", "//me:swordfish@", 1)+"?api_key=hunter22", "wells")
	r.Headers = map[string]string{"X-Pass": "Bearer sesame99"}
	_ = expectError(t, readOAPIF, r, "neither *** nor *** is known")
	m.expect(t, "/collections/wells/items?api_key=hunter22&limit=3", "/collections/wells/b?api_key=hunter22")
	other.expect(t, "/c?pageToken=2")
	if own := m.requests[1].Header; own.Get("X-Pass") != "Bearer sesame99" || own.Get("Authorization") == "" {
		t.Errorf("the user's host got %v", own)
	}
	if foreign := other.requests[0].Header; foreign.Get("X-Pass")+foreign.Get("Authorization") != "" {
		t.Errorf("another host got %v", foreign)
	}
}

func TestTheGuardSeesLinksAndRedirects(t *testing.T) {
	other := script(t, collection("", 2))
	for _, m := range []*mock{script(t, collection(next(other.URL), 1)), serve(t, http.RedirectHandler(other.URL, http.StatusFound).ServeHTTP)} {
		r := request(t, m.URL, "wells")
		r.Allow = func(url string) error {
			if strings.HasPrefix(url, m.URL+"/") {
				return nil
			}
			return errors.New("out of bounds")
		}
		_ = expectError(t, readOAPIF, r, "out of bounds")
	}
	other.expect(t)
}

func expectLayers(t *testing.T, p protocol, r format.Request, want ...string) (hint string) {
	t.Helper()
	_, err := read(t, p, r)
	unknown, ok := errors.AsType[*format.LayerError](err)
	if !ok || !slices.Equal(unknown.Layers, want) {
		t.Fatalf("got %#v, want a list of %v", err, want)
	}
	return unknown.Hint
}

func TestOAPIFFindsItsCollection(t *testing.T) {
	m := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/collections":
			fmt.Fprint(w, `{"collections":[{"id":"wells"},{"id":"catalogue","itemType":"record"}]}`)
		case "/collections/wells/items":
			fmt.Fprint(w, collection("", 1))
		default:
			http.NotFound(w, r)
		}
	})
	for _, r := range []format.Request{request(t, m.URL, ""), request(t, m.URL, "Wells"), request(t, m.URL+"/collections/wells/items", "")} {
		expectColumn(t, readOAPIF, r, "n BIGINT", "1")
	}
	expectLayers(t, readOAPIF, request(t, m.URL, "ponds"), "wells")
	_ = expectError(t, readOAPIF, request(t, m.URL+"/elsewhere", "wells"), "404 Not Found")
}

func TestGeoJSONServicesAreLonLat(t *testing.T) {
	m := script(t, "")
	r := request(t, m.URL, "0")
	r.CRS = lookUp(t, r, "EPSG:25833")
	_ = expectError(t, readOAPIF, r, "`crs` is EPSG:25833")
	_ = expectError(t, readArcGIS, r, "`crs` is EPSG:25833")
	_ = expectError(t, readOAPIF, request(t, m.URL+"?crs=EPSG:4326", "0"), "another `crs`")
	m.expect(t)
}
