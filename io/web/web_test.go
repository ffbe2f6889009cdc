package web

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func newClient(t *testing.T, change func(*Policy)) *Client {
	policy := DefaultPolicy()
	if policy.Backoff = time.Millisecond; change != nil {
		change(&policy)
	}
	c, err := New(policy)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// serve numbers its requests from 1.
func serve(t *testing.T, handle func(n int32, w http.ResponseWriter, r *http.Request)) (string, *atomic.Int32) {
	count := &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(count.Add(1), w, r) }))
	t.Cleanup(server.Close)
	return server.URL, count
}

func start(w http.ResponseWriter, text string) {
	fmt.Fprint(w, text)
	w.(http.Flusher).Flush()
}

func TestRetriesEndInTheWholeBody(t *testing.T) {
	url, _ := serve(t, func(n int32, w http.ResponseWriter, r *http.Request) {
		switch n % 5 {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		case 3:
			start(w, "a start that is longer than the whole")
			panic(http.ErrAbortHandler)
		case 4:
			start(w, "wh")
			<-r.Context().Done()
		default:
			fmt.Fprint(w, "whole")
		}
	})
	c := newClient(t, func(p *Policy) { p.Silence = time.Second })
	if got, err := c.Get(t.Context(), Request{URL: url}); err != nil || string(got.Body) != "whole" {
		t.Errorf("got %v, %v", got, err)
	}
	path := filepath.Join(t.TempDir(), "f")
	_, err := c.Download(t.Context(), Request{URL: url}, path)
	if got, _ := os.ReadFile(path); err != nil || string(got) != "whole" {
		t.Errorf("downloaded %q, %v", got, err)
	}
}

func TestFailures(t *testing.T) {
	for _, tt := range []struct {
		want     string
		requests int32
		handle   http.HandlerFunc
	}{
		{"404 Not Found", 1, http.NotFound},
		{"503 Service Unavailable, after 5 attempts", 5, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(503) }},
		{"dropped", 5, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9"); start(w, "half") }},
		{"limit of 1 MiB", 1, func(w http.ResponseWriter, _ *http.Request) { start(w, strings.Repeat("x", 1<<20+1)) }},
		{"redirects", 11, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.RequestURI, http.StatusFound) }},
	} {
		url, count := serve(t, func(_ int32, w http.ResponseWriter, r *http.Request) { tt.handle(w, r) })
		_, err := newClient(t, func(p *Policy) { p.MaxBody = 1 << 20 }).Get(t.Context(), Request{URL: url + "/?token=hush"})
		if text := fmt.Sprint(err); !strings.Contains(text, tt.want) || strings.Contains(text, "hush") || count.Load() != tt.requests {
			t.Errorf("want %q after %d requests, got %v after %d", tt.want, tt.requests, err, count.Load())
		}
	}
}

func TestWaits(t *testing.T) {
	for _, tt := range []struct {
		after string
		want  time.Duration
	}{{"", 2 * time.Second}, {"7", 7 * time.Second}, {"-1", 2 * time.Second}, {"9999", 5 * time.Minute}, {"Fri, 01 Jan 2100 00:00:00 GMT", 5 * time.Minute}} {
		refusal := &StatusError{Response{Status: 429, Header: http.Header{"Retry-After": {tt.after}}}}
		if got, again := DefaultPolicy().wait(2, refusal); got != tt.want || !again {
			t.Errorf("Retry-After %q: waits %s, want %s", tt.after, got, tt.want)
		}
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := newClient(t, func(p *Policy) { p.Backoff = time.Hour }).Retry(ctx, func() error {
		time.AfterFunc(10*time.Millisecond, cancel)
		return connectionError("refused")
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestHeadersStayWithTheirHost(t *testing.T) {
	echo := func(_ int32, w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_, password, _ := r.BasicAuth()
		fmt.Fprint(w, r.Header.Get("X-Key"), "|", password, "|", r.Referer(), "|", r.Header.Get("Accept"))
	}
	home, _ := serve(t, echo)
	other, _ := serve(t, echo)
	for url, want := range map[string]string{
		home: "k|pw||a/b", home + "?to=/next": "k|pw||a/b", home + "?to=" + other: "|||a/b", other: "|||a/b",
	} {
		got, err := newClient(t, nil).Get(t.Context(), Request{
			URL: url, Origin: strings.Replace(home, "//", "//ann:pw@", 1),
			Headers: map[string]string{"X-Key": "k"}, Public: http.Header{"Accept": {"a/b"}},
		})
		if err != nil || string(got.Body) != want {
			t.Errorf("%s: got %v, %v, want %s", url, got, err, want)
		}
	}
	if _, err := newClient(t, nil).Get(t.Context(), Request{URL: home, Headers: map[string]string{"X-Key": "k\nMore: 1"}}); err == nil {
		t.Error("a line break went into a header")
	}
}

func TestCABundles(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	if _, err := newClient(t, nil).Get(t.Context(), Request{URL: server.URL}); !strings.Contains(fmt.Sprint(err), "SSL_CERT_FILE") {
		t.Errorf("an unknown authority gave %v", err)
	}
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, variable := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, bundle)
			if _, err := newClient(t, nil).Get(t.Context(), Request{URL: server.URL}); err != nil {
				t.Error(err)
			}
		})
	}
}
