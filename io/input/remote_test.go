package input_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/internal/testkit"
)

type server struct {
	url            string
	requests, sent atomic.Int64
}

type countingWriter struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.sent.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

// serve lets meddle change each request, numbered from 1, and its answer's header.
func (f files) serve(t *testing.T, meddle func(n int64, h http.Header, r *http.Request)) *server {
	s := &server{}
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		if n := s.requests.Add(1); meddle != nil {
			meddle(n, w.Header(), r)
		}
		if content, ok := f[r.URL.Path[1:]]; ok {
			http.ServeContent(countingWriter{w, &s.sent}, r, "", time.Time{}, strings.NewReader(content))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(running.Close)
	s.url = running.URL
	return s
}

func TestURLs(t *testing.T) {
	site := converted(t, "n,wkt\na,POINT (1 2)", "p.shp", "EPSG:32631")
	site["download"], site["lone.shp"] = site.zip(), site["p.shp"]
	delete(site, "p.cpg")
	site["a b.csv"], site["export"], site["a.csv.gz"] = "n\n1", "n\n2", gzipped("n\n3")
	site["two.zip"], site["empty.parquet"] = files{"a.csv": "n\na", "b.csv": "n\nb"}.zip(), ""
	s := site.serve(t, func(_ int64, h http.Header, r *http.Request) {
		if r.Header.Get("X-Key") != "hush-hush" || r.URL.RawQuery != "v=1" {
			t.Errorf("%s came with the header %q", r.URL, r.Header.Get("X-Key"))
		}
		if strings.HasSuffix(r.URL.Path, ".gz") {
			h.Set("Content-Encoding", "gzip")
		}
	})
	keys := func(name string) string { return "headers: {X-Key: hush-hush}, uri: '" + s.url + "/" + name + "?v=1'" }
	for _, tt := range [][3]string{
		{"a b.csv", "", "n=1 |"}, {"a%20b.csv", ", layer: a b", "n=1 |"}, {"export", ", format: csv", "n=2 |"}, {"a.csv.gz", "", "n=3 |"},
		{"p.shp", "", "n=a geom=POINT (1 2) |"}, {"download", ", format: shp", "n=a geom=POINT (1 2) |"}, {"two.zip/b.csv", "", "n=b |"},
		{"lone.shp", "", "its .shx file: the server answered 404"}, {"gone.csv", "", "404"}, {"empty.parquet", "", "empty"},
	} {
		expect(t, read(t, "", keys(tt[0])+tt[1], ""), tt[2])
	}
	s.requests.Store(0)
	expect(t, read(t, "", keys("two.zip/a.csv"), "- {id: b, layer: b, "+keys("two.zip")+"}\nsteps: [{type: merge, source: b}]"), "n=a |n=b |")
	if s.requests.Load() != 1 {
		t.Errorf("one file took %d requests", s.requests.Load())
	}
}

func TestTheGuardSeesRedirects(t *testing.T) {
	private := files{"a.csv": "n\n1"}.serve(t, nil)
	public := httptest.NewServer(http.RedirectHandler(private.url+"/a.csv", http.StatusFound))
	defer public.Close()
	for _, name := range []string{"a.csv", "a.parquet", "a.zip/a.csv"} {
		_, _, err := pipeline(t, "sources: [{id: s, uri: '"+public.URL+"/"+name+"'}]\nbase: s\noutput: {layer: out}").
			Collect(t.Context(), engine.Options{Guard: func(uri string) error {
				if strings.HasPrefix(uri, private.url+"/") {
					return errors.New("out of bounds")
				}
				return nil
			}})
		if expect(t, fmt.Sprint(err), "out of bounds"); private.requests.Load() > 0 {
			t.Errorf("%s was fetched", name)
		}
	}
}

func TestErrorsHoldNoSecrets(t *testing.T) {
	t.Setenv("FOLDER", "hush-folder")
	address := strings.Replace(files{}.serve(t, nil).url, "//", "//ann:hush-password@", 1)
	got := read(t, "", "uri: '"+address+"/${FOLDER}/a.csv?key=hush-key', headers: {A: hush-header}", "")
	if strings.Contains(got, "hush") || !strings.Contains(got, "/***/a.csv?key=***: the server answered 404") {
		t.Error(got)
	}
}

func TestParquetByRanges(t *testing.T) {
	const rows = 2000
	var csv strings.Builder
	csv.WriteString("n,noise,wkt\n")
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 2000)
	for i := range rows {
		testkit.Must(random.Read(noise))
		fmt.Fprintf(&csv, "%d,%x,POINT (500000 %d)\n", i, noise, i)
	}
	site := converted(t, csv.String(), "a.parquet", "EPSG:32631")
	size := int64(len(site["a.parquet"]))
	const narrow = "steps: [{type: filter, where: \"n = '1999'\"}]\nmapping: [{to: n, from: n}]"
	const wide = "steps: [{type: filter, where: \"noise = '%x'\"}]\nmapping: [{to: n, from: n}]"
	const last = "n=1999 geom=POINT (500000 1999) |"
	for name, tt := range map[string]struct {
		meddle     func(int64, http.Header, *http.Request)
		more, want string
		mostBytes  int64
	}{
		"few columns": {nil, narrow, last, size / 3},
		"all columns": {nil, fmt.Sprintf(wide, noise), last, size},
		"no ranges":   {func(_ int64, _ http.Header, r *http.Request) { r.Header.Del("Range") }, narrow, last, size},
		"no version":  {func(_ int64, h http.Header, _ *http.Request) { h.Del("ETag") }, narrow, last, 2 * size},
		"changes":     {func(n int64, h http.Header, _ *http.Request) { h.Set("ETag", fmt.Sprint(n > 2)) }, fmt.Sprintf(wide, noise), "changed on the server", size},
		"short ranges": {func(_ int64, _ http.Header, r *http.Request) {
			var from, to int
			testkit.Must(fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &from, &to))
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", from, min(to, from+99_999)))
		}, fmt.Sprintf(wide, noise), last, 2 * size},
	} {
		s := site.serve(t, tt.meddle)
		expect(t, read(t, "", "uri: '"+s.url+"/a.parquet'", tt.more), tt.want)
		if s.sent.Load() > tt.mostBytes {
			t.Errorf("%s: fetched %d bytes of %d", name, s.sent.Load(), size)
		}
	}
}
