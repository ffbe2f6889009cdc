// Package editor serves the page on which a pipeline is built while its result is shown.
//
// [New] makes the handler for one project folder. All of its URLs start with a
// random token, which [Server.Path] gives. It keeps no pipeline: each request
// brings the text that it is about. It reads and writes only inside the folder,
// and a preview reaches only the hosts that its request grants.
//
// The page's sources are in page/, and make builds them into assets/bundle/.
package editor

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"sync"

	"github.com/gander-geo/gander/engine"
)

const (
	maxBody    = 8 << 20
	cacheBytes = 2 << 30
)

// Server is the editor of one project folder.
type Server struct {
	engine   *engine.Engine
	cache    *engine.Cache
	project  *project
	previews previews
	host     string
	token    string
	nonce    string // lets the text editor add its styles
	routes   http.Handler

	mu     sync.Mutex
	cancel context.CancelFunc // of the run under way
}

// New makes the editor of the folder dir, which the caller closes. Requests
// must name host, localhost or an IP address as their host.
func New(e *engine.Engine, dir, host string) (*Server, error) {
	p, err := openProject(dir)
	if err != nil {
		return nil, err
	}
	s := &Server{engine: e, cache: engine.NewCache(cacheBytes), project: p, host: host, token: rand.Text(), nonce: rand.Text()}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET /{$}":                                 s.servePage,
		"GET /bundle/{name}":                       serveBundle,
		"GET /api/catalog":                         s.serveCatalog,
		"GET /api/files":                           s.listFiles,
		"GET /api/pipeline":                        s.readPipeline,
		"POST /api/save":                           exchange(s.savePipeline),
		"POST /api/upload":                         s.upload,
		"POST /api/check":                          exchange(s.check),
		"POST /api/columns":                        exchange(s.columns),
		"POST /api/counts":                         exchange(s.counts),
		"POST /api/preview":                        exchange(s.preview),
		"GET /api/previews/{id}/rows":              s.previews.with(serveRows),
		"GET /api/previews/{id}/rows/{row}":        s.previews.with(serveRow),
		"GET /api/previews/{id}/csv":               s.previews.with(serveCSV),
		"GET /api/previews/{id}/tiles/{z}/{x}/{y}": s.previews.with(serveTile),
		"POST /api/inspect":                        exchange(s.inspect),
		"GET /api/history":                         s.listHistory,
		"POST /api/run":                            s.run,
		"POST /api/cancel":                         s.cancelRun,
	} {
		mux.Handle(pattern, handle)
	}
	s.routes = http.StripPrefix("/"+s.token, mux)
	return s, nil
}

// Path is the path of the page's URL, which holds the token.
func (s *Server) Path() string { return "/" + s.token + "/" }

// Close frees the cached sources.
func (s *Server) Close() error {
	s.cache.Close()
	return s.project.root.Close()
}

// refusal is an error with an HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

// handler sends its error as plain text.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h(w, r)
	if err == nil {
		return
	}
	status := http.StatusBadRequest
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	} else if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		status, err = http.StatusRequestEntityTooLarge, fmt.Errorf("the editor takes at most %d MB at once", large.Limit>>20)
	} else if errors.Is(err, fs.ErrNotExist) {
		status = http.StatusNotFound
	}
	http.Error(w, err.Error(), status)
}

// exchange makes a handler that takes and gives JSON.
func exchange[In, Out any](answer func(context.Context, In) (Out, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var in In
		if err := receive(w, r, &in); err != nil {
			return err
		}
		out, err := answer(r.Context(), in)
		if err != nil {
			return err
		}
		return send(w, out)
	}
}

func receive(w http.ResponseWriter, r *http.Request, into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func send(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(value)
}
