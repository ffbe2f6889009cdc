package service

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/gdal"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
	"github.com/gander-geo/gander/io/web"
)

var readWFS = GMLReader(gdal.OpenGMLPages).readWFS

// mock is a server that remembers what it was asked.
type mock struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
}

func serve(t *testing.T, handle http.HandlerFunc) *mock {
	m := &mock{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.requests = append(m.requests, r)
		handle(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

// script answers with the bodies in turn, and then repeats the last.
func script(t *testing.T, bodies ...string) *mock {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if fmt.Fprint(w, bodies[0]); len(bodies) > 1 {
			bodies = bodies[1:]
		}
	})
}

func (m *mock) expect(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, r := range m.requests {
		got = append(got, r.RequestURI)
	}
	if !slices.Equal(got, want) {
		t.Errorf("requests:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func request(t *testing.T, uri, layer string) format.Request {
	r := texttest.Request(t, "unused", "")
	r.Path, r.Layer, r.PageSize = uri, layer, 3
	r.TempDir = func() (string, error) { return t.TempDir(), nil }
	return r
}

func lookUp(t *testing.T, r format.Request, code string) *crs.CRS {
	found, err := r.Catalog.Lookup(code)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func read(t *testing.T, p protocol, r format.Request) (texttest.Result, error) {
	policy := web.DefaultPolicy()
	policy.Backoff, policy.MaxWait = time.Millisecond, time.Millisecond
	return texttest.Read(t, opener(policy, p), r, 1<<20)
}

// expectColumn reads a source, and compares the column that has the given name and type.
func expectColumn(t *testing.T, p protocol, r format.Request, column, want string) texttest.Result {
	t.Helper()
	result, err := read(t, p, r)
	at := slices.IndexFunc(result.Columns, func(c string) bool { return strings.Contains(c, column) })
	if err != nil || at < 0 {
		t.Fatalf("no column %s among %v: %v", column, result.Columns, err)
	}
	var got []string
	for _, row := range result.Values {
		got = append(got, row[at])
	}
	if strings.Join(got, ",") != want {
		t.Errorf("%s is %v, want %s", column, got, want)
	}
	return result
}

func expectError(t *testing.T, p protocol, r format.Request, want string) error {
	t.Helper()
	_, err := read(t, p, r)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
	return err
}

// collection is GeoJSON with the given other members, and a feature for each n.
func collection(members string, ns ...int) string {
	var features []string
	for _, n := range ns {
		features = append(features, fmt.Sprintf(`{"type":"Feature","id":%d,"properties":{"n":%[1]d},"geometry":{"type":"Point","coordinates":[15,%[1]d]}}`, n))
	}
	return `{"type":"FeatureCollection",` + members + `"features":[` + strings.Join(features, ",") + "]}"
}

func number(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.FormValue(name))
	return n
}
