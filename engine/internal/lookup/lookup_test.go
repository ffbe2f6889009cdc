package lookup

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// api answers /404 and the like with that status, and counts requests by path.
type api struct {
	Config
	url    string
	mu     sync.Mutex
	counts map[string]int
}

func newAPI(t *testing.T) *api {
	a := &api{counts: map[string]int{}, Config: Config{
		Picker: Picker{Fields: []string{"query"}}, Policy: Policy(time.Minute), Concurrency: 4, CacheDir: filepath.Join(t.TempDir(), "cache"),
		Expand:  func(text string) (string, error) { return strings.ReplaceAll(text, "${KEY}", "sesame99"), nil },
		Allow:   func(string) error { return nil },
		TempDir: func() (string, error) { return t.TempDir(), nil },
	}}
	a.Policy.MaxWait = time.Millisecond
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Path[1:]
		a.mu.Lock()
		a.counts[name]++
		a.mu.Unlock()
		switch status, err := strconv.Atoi(name); {
		case err == nil:
			w.WriteHeader(status)
		case name == "drop":
			fmt.Fprint(w, "{")
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		case name == "silent":
			<-r.Context().Done()
		case name == "echo":
			r.URL.RawQuery = r.Header.Get("Authorization")
		case name == "redirect":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
			return
		}
		fmt.Fprintf(w, `{"query": %q}`, r.URL.RawQuery)
	}))
	t.Cleanup(server.Close)
	a.url = server.URL
	return a
}

// run looks up each batch of paths in one run, and gives the results and any complaint.
func (a *api) run(t *testing.T, batches ...string) string {
	client, err := New(a.Config)
	if err != nil {
		return err.Error()
	}
	defer client.Close()
	var shown []string
	for _, batch := range batches {
		results, err := client.Get(t.Context(), strings.Fields(strings.ReplaceAll(" "+batch, " ", " "+a.url+"/")))
		if err != nil {
			return err.Error()
		}
		for _, result := range results {
			shown = append(shown, show(result))
		}
		client.recentBytes = mostRecentBytes + 1 // as in a long run
	}
	warnings, err := client.Finish()
	if err != nil {
		return err.Error()
	}
	return strings.Join(append(shown, warnings...), ", ")
}

func (a *api) expect(t *testing.T, got, want string, counts map[string]int) {
	t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if !strings.HasPrefix(got, want) || !maps.Equal(a.counts, counts) {
		t.Errorf("got %s after %v\nwant %s after %v", got, a.counts, want, counts)
	}
	clear(a.counts)
}

func TestOnlyFailuresAreAskedForAgainByTheNextRun(t *testing.T) {
	a := newAPI(t)
	const paths = "ok?a 404 401 403 429 503 drop ok?a"
	const once = "200 a, 404 no hit, 401 no hit, 403 no hit, 429 no hit, 503 no hit, 0 no hit, 200 a, "
	counts := map[string]int{"ok": 1, "404": 1, "401": 1, "403": 1, "429": 3, "503": 3, "drop": 3}
	a.expect(t, a.run(t, paths, paths), once+once+"5 URLs failed", counts)
	delete(counts, "ok")
	delete(counts, "404")
	a.expect(t, a.run(t, paths), once+"5 URLs failed", counts)
}

func TestARunAsksOnceWithoutAUsableCache(t *testing.T) {
	a := newAPI(t)
	a.expect(t, a.run(t, "ok?a"), "200 a", map[string]int{"ok": 1})
	a.NotBefore = time.Now()
	a.expect(t, a.run(t, "ok?a", "ok?a"), "200 a, 200 a", map[string]int{"ok": 1})
	file := cacheFiles(t, a.CacheDir)[0]
	if err := os.Truncate(file, 30); err != nil {
		t.Fatal(err)
	}
	for _, a.CacheDir = range []string{a.CacheDir, "", file} { // damaged, missing, unwritable
		a.expect(t, a.run(t, "ok?a", "ok?a"), "200 a, 200 a", map[string]int{"ok": 1})
	}
}

func cacheFiles(t *testing.T, dir string) (files []string) {
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		if err == nil && !info.IsDir() {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestTheCacheHoldsNoSecret(t *testing.T) {
	a := newAPI(t)
	a.Headers = map[string]string{"Authorization": "Bearer ${KEY}"}
	a.expect(t, a.run(t, "ok?key=hunter22 echo"), "200 key=hunter22, 200 Bearer sesame99", map[string]int{"ok": 1, "echo": 1})
	files := cacheFiles(t, a.CacheDir)
	if text, err := os.ReadFile(files[0]); err != nil || len(files) != 1 || strings.Contains(files[0]+string(text), "hunter22") {
		t.Errorf("%v: %q, %v", files, text, err)
	}

	a.Expand = func(string) (string, error) { return "", errors.New("KEY is unset") }
	a.expect(t, a.run(t, "ok?key=hunter22"), "200 key=hunter22", nil)
	a.Headers = map[string]string{"Authorization": "Token ${KEY}"}
	a.expect(t, a.run(t, "ok?key=hunter22"), `header "Authorization": KEY is unset`, nil)
}

func TestRunsShareACacheAtTheSameTime(t *testing.T) {
	a := newAPI(t)
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			if got := a.run(t, "ok?a ok?b", "ok?b ok?a"); got != "200 a, 200 b, 200 b, 200 a" {
				t.Error(got)
			}
		})
	}
	if runs.Wait(); len(cacheFiles(t, a.CacheDir)) != 2 {
		t.Error(cacheFiles(t, a.CacheDir))
	}
}

func TestARedirectToAnotherHostLosesTheHeadersAndMeetsTheGuard(t *testing.T) {
	a, other := newAPI(t), newAPI(t)
	a.Headers = map[string]string{"Authorization": "mine"}
	a.expect(t, a.run(t, "redirect?"+other.url+"/echo redirect?/echo"), "200 , 200 mine", map[string]int{"redirect": 2, "echo": 1})
	a.Allow = func(url string) error {
		if !strings.HasPrefix(url, a.url+"/") {
			return errors.New("out of bounds")
		}
		return nil
	}
	other.expect(t, a.run(t, "redirect?"+other.url+"/ok"), "out of bounds", map[string]int{"echo": 1})
}

func TestARunFailsIfEveryURLDoes(t *testing.T) {
	a := newAPI(t)
	a.expect(t, a.run(t, "401?a 401?b"), "every lookup failed (2 URLs); the first: the server answered 401", map[string]int{"401": 2})
	a.expect(t, a.run(t, "404 401"), "404 no hit, 401 no hit, 1 URL failed", map[string]int{"401": 1, "404": 1})
	a.Policy.Silence = 10 * time.Millisecond
	if got := a.run(t, "silent"); !strings.Contains(got, "sent nothing for 10ms, after 3 attempts") {
		t.Error(got)
	}
}

func TestAttemptsKeepTheirDistance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, start := &Client{config: Config{Interval: time.Second}}, time.Now()
		var attempts sync.WaitGroup
		for range 5 {
			attempts.Go(func() { _ = client.awaitTurn(t.Context()) })
		}
		if attempts.Wait(); time.Since(start) != 4*time.Second {
			t.Error(time.Since(start))
		}
	})
}

func TestConcurrencyIsReachedAndKept(t *testing.T) {
	a := newAPI(t)
	a.Concurrency = 3
	arrived, leave := make(chan bool, 9), make(chan bool)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		arrived <- true
		<-leave
	}))
	defer server.Close()
	a.url = server.URL
	var run sync.WaitGroup
	run.Go(func() { a.run(t, "a b c d e f g h i") })
	for range 3 {
		_, _, _ = <-arrived, <-arrived, <-arrived
		if len(arrived) > 0 {
			t.Error("over three at a time")
		}
		for range 3 {
			leave <- true
		}
	}
	run.Wait()
}
