// Package input finds the data that a source's URI names, and the format that reads it.
package input

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

// Choose picks the format that is named or, with no name, the one that the URI
// suggests. It reads nothing.
func Choose(formats []format.Format, name, uri string) (*format.Format, error) {
	readers := slices.DeleteFunc(slices.Clone(formats), func(f format.Format) bool { return f.Open == nil })
	var names []string
	for i, f := range readers {
		if f.Name == name {
			return &readers[i], nil
		}
		names = append(names, f.Name)
	}
	if name != "" {
		return nil, diag.Errorf("unknown format %q", name).Hintf("the formats are %s", strings.Join(names, ", ")).Suggest(name, names)
	}
	if f := format.For(readers, uri); f != nil {
		return f, nil
	}
	return nil, diag.Errorf("the name %q does not tell its format", uri).Hintf("set `format` to one of: %s", strings.Join(names, ", "))
}

// IsRemote reports whether opening the URI needs a network or a database.
func IsRemote(f *format.Format, uri string) bool { return f.Service || strings.Contains(uri, "://") }

// Open describes the source at r.Path, which is a URI whose relative paths start
// at dir. A missing file is an error that is [fs.ErrNotExist].
func Open(w *work.Worker, formats []format.Format, f *format.Format, dir string, r format.Request) (format.Source, error) {
	if f.Service {
		return f.Open(w, r)
	}
	r.Path = format.Resolve(dir, r.Path)
	head, err := readHead(r.Path)
	if err != nil {
		return nil, err
	}
	if f.Recognize != nil && !f.Recognize(head) {
		if at := slices.IndexFunc(formats, func(f format.Format) bool { return f.Recognize != nil && f.Recognize(head) }); at >= 0 {
			f = &formats[at]
		}
	}
	return f.Open(w, r)
}

// readHead reads the start of a file; a folder has none.
func readHead(path string) ([]byte, error) {
	const headSize = 4096
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.IsDir() {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	if err == nil && len(head) == 0 {
		return nil, errors.New("the file is empty")
	}
	return head, err
}
