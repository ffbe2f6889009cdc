package engine_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gander-geo/gander/engine"
)

// geocoder knows every street but "lost", and counts its requests.
func geocoder(t *testing.T) (url string, requests *atomic.Int32) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/lost" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, `{"hits": [{"uri": %q, "at": [1.50]}]}`, r.RequestURI)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func lookupFiles(url, keys string) map[string]string {
	return map[string]string{
		"in.csv": strings.ReplaceAll("street,n,link\nMill Rd,1,URL/a b\nlost,2,URL/lost\nMill Rd,1,URL/a b\nA/B,,\n", "URL", url),
		"pipeline.yaml": "sources: [{id: in, uri: in.csv, types: {n: INTEGER}}]\nbase: in\noutput: {path: out.rows, layer: out}\n" +
			"steps: [{type: http_lookup, max_rate: 1e6, records: hits, " + strings.ReplaceAll(keys, "URL", url) + "}]\n",
	}
}

func TestLookupFillsAndRejectsRows(t *testing.T) {
	url, requests := geocoder(t)
	files := lookupFiles(url, "url: 'URL/{STREET}', params: {twice: n * 2, k: \"'a&b'\"}, fields: {uri: uri, x: at.0}, status_field: code, rejects: misses")
	files["want/out"] = "street | n | link | uri | x:VARCHAR | code:INTEGER\n" + strings.Repeat("Mill Rd | 1 | * | /Mill%20Rd?twice=2&k=a%26b | 1.5 | 200\n", 2)
	files["want/misses"] = "street | n | link | code\nlost | 2 | * | 404\nA/B | NULL | '' | 0\n"
	if runCase(t, newRecorder(t), files); requests.Load() != 2 {
		t.Errorf("%d requests for two URLs", requests.Load())
	}
}

func TestLookupByAColumnNeedsNoHome(t *testing.T) {
	url, requests := geocoder(t)
	t.Setenv("HOME", "")
	files := lookupFiles(url, "url_column: link, fields: {uri: uri}")
	files["want/out"] = "street | n | link | uri\n* | 1 | * | /a%20b\n* | 2 | * | NULL\n* | 1 | * | /a%20b\n* | NULL | '' | NULL\n"
	if runCase(t, newRecorder(t), files); int(requests.Load()) != 2*len(modes) {
		t.Errorf("%d requests for two URLs in each of %d runs", requests.Load(), len(modes))
	}
}

func TestLookupAnswersExpire(t *testing.T) {
	url, requests := geocoder(t)
	for i, tt := range []struct {
		keys string
		want int32
	}{{"", 2}, {"", 0}, {"max_age_hours: 0", 2}, {"max_age_hours: null", 0}, {"max_age_hours: 1e30", 0}, {"headers: {A: b}", 2}} {
		files := lookupFiles(url, "url_column: link, "+tt.keys)
		_, _, err := newRecorder(t).run(t, files["pipeline.yaml"], engine.Options{Dir: layOut(t, files)})
		if got := requests.Swap(0); err != nil || got != tt.want {
			t.Errorf("run %d: %d requests, want %d; %v", i+1, got, tt.want, err)
		}
	}
}

func TestLookupSparesTheServerInAPreview(t *testing.T) {
	url, requests := geocoder(t)
	files := lookupFiles(url, "url_column: link, status_field: code, preview_limit: 1")
	preview, _, err := parse(t, strings.Replace(files["pipeline.yaml"], ".rows", ".csv", 1)).
		Preview(t.Context(), engine.Options{Dir: layOut(t, files)}, engine.PreviewOptions{})
	if err != nil || column(preview.Table, 3) != "200,0,200,0" || requests.Load() != 1 {
		t.Error(preview, requests.Load(), err)
	}
}

func TestARefusedLookupSendsNothing(t *testing.T) {
	url, requests := geocoder(t)
	for keys, want := range map[string]string{
		"fields: {}":                            "needs `url` or `url_column`",
		"url: URL, url_column: link":            "and not both",
		"url_column: link, params: {a: n}":      "only with `url`",
		"url: 'URL/{stret}'":                    `unknown column "stret"`,
		"url: 'URL{street}'":                    "another host",
		"url: URL, headers: {A: '${NOT_SET_}'}": "${NOT_SET_} is neither",
		"url: URL/private":                      "out of bounds",
	} {
		files := lookupFiles(url, keys)
		_, _, err := newRecorder(t).run(t, files["pipeline.yaml"], engine.Options{Dir: layOut(t, files), Guard: func(uri string) error {
			if strings.HasSuffix(uri, "private") {
				return errors.New("out of bounds")
			}
			return nil
		}})
		if checkError(t, err, []string{want}); requests.Load() != 0 {
			t.Fatalf("%s sent a request", keys)
		}
	}
}
