// Package input finds the data that a source's URI names, and the format that reads it.
//
// [Choose] picks a format without reading anything. An [Opener] then expands
// globs, fetches http(s):// and s3:// files and unpacks .gz and .zip, each once
// in its life, so that a reader sees only a local file. Several files are
// combined into one source.
package input

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/s3"
	"github.com/gander-geo/gander/io/web"
)

var errEmpty = errors.New("the file is empty")

// Opener opens the inputs of one run. One goroutine at a time may use it.
type Opener struct {
	formats []format.Format
	dir     string
	policy  web.Policy
	scratch *scratch.Space
	users   atomic.Int64 // its maker, and each open source

	client   *web.Client            // made when first needed
	copies   map[string]string      // the local paths of what has been fetched or unpacked
	sparse   map[string]*sparseCopy // the same for files that are read by ranges
	archives map[string]*archive    // by local path
}

// NewOpener makes an opener, which the caller closes. Relative paths start at
// dir, and copies go in tempDir, or the system's temporary folder if it is empty.
func NewOpener(formats []format.Format, dir, tempDir string, policy web.Policy) *Opener {
	o := &Opener{
		formats: readersOf(formats), dir: dir, scratch: scratch.New(tempDir), policy: policy,
		copies: map[string]string{}, sparse: map[string]*sparseCopy{}, archives: map[string]*archive{},
	}
	o.users.Add(1)
	return o
}

// Close removes the copies, once every source has been closed too.
func (o *Opener) Close() error {
	if o.users.Add(-1) > 0 {
		return nil
	}
	if o.client != nil {
		o.client.Close()
	}
	return o.scratch.Remove()
}

// heldSource keeps its opener's copies for as long as it is open.
type heldSource struct {
	format.Source
	opener *Opener
}

func (s heldSource) Close() error { return errors.Join(s.Source.Close(), s.opener.Close()) }

// Open describes the source whose URI is r.Path, in a format from [Choose].
// A missing file is an error that is [fs.ErrNotExist].
func (o *Opener) Open(w *work.Worker, f *format.Format, r format.Request) (format.Source, error) {
	if f.Service {
		return f.Open(w, r)
	}
	data, err := o.openFiles(w, f, r)
	if err != nil {
		if pattern := o.partsIn(w.Context(), r.Path); pattern != "" {
			r.Path = pattern
			data, err = o.openFiles(w, f, r)
		}
	}
	if err != nil {
		return nil, err
	}
	o.users.Add(1)
	return heldSource{data, o}, nil
}

func (o *Opener) openFiles(w *work.Worker, f *format.Format, r format.Request) (format.Source, error) {
	files, err := o.find(w.Context(), r)
	if err != nil {
		return nil, err
	}
	here, _ := filepath.Abs(o.dir) // without it, names are only longer
	parts := make([]*part, len(files))
	for i, file := range files {
		if parts[i] = (&part{}); file.matched {
			parts[i].name = strings.TrimPrefix(file.String(), here+"/")
		}
		if parts[i].open, err = o.prepare(w.Context(), f, file); err != nil {
			return nil, parts[i].explain(err)
		}
	}
	// A part is opened afresh for each scan, so ranges are fetched under that scan's context.
	if !files[0].matched && o.sparse[files[0].key()] == nil {
		return parts[0].open(w, r)
	}
	return combine(w, r, parts)
}

// Files lists the paths or s3:// URIs that a URI stands for: a glob's matches,
// the zip file that it leads into, or just itself. It leaves errors to [Opener.Open].
func (o *Opener) Files(ctx context.Context, uri string) (uris []string) {
	if isHTTP(Bare(uri)) {
		return nil
	}
	files, _ := o.find(ctx, format.Request{Path: uri})
	for _, file := range files {
		if inside, ok := file.store.(*archive); ok {
			file = inside.file
		}
		uris = append(uris, file.String())
	}
	return slices.Compact(uris)
}

// Fetch gives a local path for exactly the file at uri, with its sidecars beside it.
func (o *Opener) Fetch(ctx context.Context, uri string) (string, error) {
	from, name, err := o.storeOf(uri, format.Request{})
	if err != nil {
		return "", err
	}
	f := file{store: from, name: name}
	if err := f.checkFinished(ctx); err != nil {
		return "", err
	}
	return o.local(ctx, f)
}

// storeOf splits a URI into a store and a name in it.
func (o *Opener) storeOf(uri string, r format.Request) (_ store, name string, err error) {
	bucket, key, isS3 := s3.Split(uri)
	if !isS3 && !isHTTP(uri) {
		if scheme, _, isURL := strings.Cut(uri, "://"); isURL {
			return nil, "", diag.Errorf("files cannot be read from %s://", scheme).Hintf("use a path, or http://, https:// or s3://")
		}
		if name = format.Resolve(o.dir, uri); !filepath.IsAbs(name) {
			here, err := os.Getwd() // not joined, since .. after a link is not the folder before it
			return disk{}, here + "/" + strings.TrimRight(name, "/"), err
		}
		return disk{}, "/" + strings.Trim(name, "/"), nil
	}
	if o.client == nil {
		if o.client, err = web.New(o.policy); err != nil {
			return nil, "", err
		}
	}
	if isS3 {
		objects, err := s3.Open(o.client, bucket)
		return bucketStore{objects, bucket}, strings.TrimSuffix(key, "/"), err
	}
	address, query := splitQuery(uri)
	return site{client: o.client, query: query, headers: r.Headers, allow: r.Allow}, address, nil
}

// withoutPath leaves the naming of a file to the caller.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// missing is an [fs.ErrNotExist] in other words.
type missing string

func missingf(text string, args ...any) error { return missing(fmt.Sprintf(text, args...)) }

func (m missing) Error() string { return string(m) }

func (missing) Is(target error) bool { return target == fs.ErrNotExist }
