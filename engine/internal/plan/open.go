package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gander-geo/gander/engine/internal/cache"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
)

// opened is a source in the cache. It may outlive the run that opened it, so it
// has scratch files of its own, and keeps its warnings for each run to collect.
type opened struct {
	format.Source
	identity string
	mu       sync.Mutex
	warnings []string
}

// use is one plan's use of an opened source.
type use struct {
	*opened
	name string
	at   diag.Position
	told int // warnings passed on so far
}

// open opens data once, however many sources ask for it in the same way. It
// gives nil, and says why, if it cannot.
func (b *builder) open(key any, f *format.Format, r format.Request) *opened {
	at := b.places.Of(key)
	if !f.Service {
		r.Where = ""
	}
	r.Name, r.Catalog = r.Path, b.Env.Catalog
	data, err := b.openCached(f, r)
	if err != nil {
		b.report(at, fmt.Errorf("%s: %w", r.Name, err)).Warning = b.Env.Purpose == Checking && errors.Is(err, fs.ErrNotExist)
		return nil
	}
	if b.uses[data] == nil {
		b.uses[data] = &use{opened: data, name: r.Name, at: at}
		b.uses[data].passOnWarnings(b.Env.Warn)
	}
	return data
}

func (b *builder) openCached(f *format.Format, r format.Request) (_ *opened, err error) {
	uri := input.Bare(r.Path)
	if f.Service && !strings.Contains(uri, "://") {
		uri = f.Name + "://" + uri // so that no guard takes a connection string for a path
	}
	if err := b.allow(uri); err != nil {
		return nil, err
	}
	var stamps []string
	if !input.IsRemote(f, r.Path) {
		for _, file := range b.inputs.Files(b.worker.Context(), r.Path) {
			if err := b.allow(file); err != nil {
				return nil, err
			}
			stamps = append(stamps, stamp(file))
		}
	}
	if r.Headers, err = b.expandAll(r.Headers); err != nil {
		return nil, err
	}
	identity := identify(f.Name, b.Env.Dir, r.Path, stamps, r.Options, r.Geometry, r.Where, r.Retyped, fmt.Sprintf("%p", r.CRS))
	data, err := b.lease.Get(b.worker.Context(), identity, func() (_ cache.Item, err error) {
		data, files := &opened{identity: identity}, scratch.New(b.Env.TempDir)
		r.TempDir, r.Warn, r.Allow = files.Dir, data.warn, b.Env.Guard
		if data.Source, err = b.inputs.Open(b.worker, f, r); err != nil {
			return cache.Item{}, errors.Join(err, files.Remove())
		}
		// It was only read, so a failure to close it loses nothing.
		return cache.Item{Value: data, Close: func() { _, _ = data.Close(), files.Remove() }}, nil
	})
	if err != nil {
		return nil, err
	}
	return data.(*opened), nil
}

// allow asks the run's guard, if any, about a URI that is to be read or written.
func (b *builder) allow(uri string) error {
	if b.Env.Guard == nil {
		return nil
	}
	return b.Env.Guard(uri)
}

func identify(parts ...any) string {
	identity, _ := json.Marshal(parts) // parts are plain data
	return string(identity)
}

// stamp changes when the data in a file does.
func stamp(path string) (state string) {
	for _, file := range []string{path, path + "-wal", strings.TrimSuffix(path, filepath.Ext(path)) + ".dbf"} {
		if info, err := os.Stat(file); err == nil {
			state += fmt.Sprintln(file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return state
}

func (o *opened) warn(message string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !slices.Contains(o.warnings, message) {
		o.warnings = append(o.warnings, message)
	}
}

func (u *use) passOnWarnings(warn func(*diag.Diagnostic)) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for ; u.told < len(u.warnings); u.told++ {
		warn(&diag.Diagnostic{Position: u.at, Warning: true, Message: u.name + ": " + u.warnings[u.told]})
	}
}

// PassOnWarnings reports what the readers have warned of since they were opened.
func (p *Plan) PassOnWarnings() {
	for _, u := range p.uses {
		u.passOnWarnings(p.Env.Warn)
	}
}

func (b *builder) expandAll(texts map[string]string) (expanded map[string]string, err error) {
	expanded = map[string]string{}
	for name, text := range texts {
		if expanded[name], err = b.expand(text); err != nil {
			return nil, err
		}
		b.Env.Secrets.AddHeader(expanded[name])
	}
	return expanded, nil
}
