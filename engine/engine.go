// Package engine runs gander pipelines from Go.
//
// [New] makes an [Engine], [Engine.Load] reads a pipeline file, and
// [Pipeline.Run] runs it. The package prints nothing and keeps no global state;
// its values are safe to use from many goroutines. Problems in a pipeline or its
// data come back as [Diagnostics].
package engine

import (
	"bytes"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/engine/steps"
	"github.com/gander-geo/gander/expr"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

type (
	// Diagnostic is one error or warning, with its place in the pipeline file.
	Diagnostic = diag.Diagnostic
	// Diagnostics is the error that lists every problem found.
	Diagnostics = diag.List
)

// Registry is the steps, functions and formats that an engine knows.
type Registry struct {
	Steps     []step.Definition
	Functions []expr.Func
	Formats   []format.Format
}

// Builtins is gander's own registry, to which a program may add.
func Builtins() Registry {
	return Registry{Steps: steps.All(), Functions: expr.Builtins(), Formats: builtinFormats()}
}

// Engine reads and runs pipelines. It keeps the CRSs and transformations that they use.
type Engine struct {
	registry  Registry
	functions *expr.Functions
	catalog   *crs.Catalog
	users     atomic.Int64 // its maker, and each run
	close     func()
}

// New makes an engine, which the caller closes.
func New(registry Registry) *Engine {
	e := &Engine{registry: registry, functions: expr.NewFunctions(registry.Functions...), catalog: crs.NewCatalog()}
	e.close = sync.OnceFunc(e.hold())
	return e
}

// Close frees the engine's memory in PROJ, once the runs under way have ended.
// Its pipelines and tables cannot be used afterwards.
func (e *Engine) Close() { e.close() }

// Registry is what the engine was made with.
func (e *Engine) Registry() Registry { return e.registry }

func (e *Engine) hold() (release func()) {
	e.users.Add(1)
	return func() {
		if e.users.Add(-1) == 0 {
			e.catalog.Close()
		}
	}
}

// Pipeline is a pipeline file that has been read. It can be run many times.
type Pipeline struct {
	engine *Engine
	config *config.Config
	text   []byte
}

// Load reads a pipeline file, as [Engine.Parse] does.
func (e *Engine) Load(path string) (*Pipeline, error) {
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return e.Parse(path, text)
}

// ReadFile gives the text of a pipeline file, but no more than it takes for
// [Engine.Parse] to refuse one that is too large.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, config.MaxFileSize+1))
}

// Parse reads the text of a pipeline file, which messages call filename. It
// fails only if the text is not a YAML map: [Pipeline.Check] and [Pipeline.Run]
// report all other problems together.
func (e *Engine) Parse(filename string, text []byte) (*Pipeline, error) {
	c, err := config.Parse(filename, text, e.registry.Steps)
	if err != nil {
		return nil, asDiagnostics(err, secretsOf(text[:min(len(text), config.MaxFileSize)]))
	}
	return &Pipeline{e, c, bytes.Clone(text)}, nil
}

// NumberOf is the number, from 1, of the pipeline that writes a layer; 0 if none does.
func (p *Pipeline) NumberOf(layer string) int {
	for i, job := range p.config.Jobs {
		for _, name := range job.LayerNames {
			if strings.EqualFold(string(*name), layer) {
				return i + 1
			}
		}
	}
	return 0
}
