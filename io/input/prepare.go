package input

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
)

// openFunc opens one file. Only its first call may use the [Opener].
type openFunc func(w *work.Worker, r format.Request) (format.Source, error)

// prepare fetches and unpacks a file, and finds its reader.
func (o *Opener) prepare(ctx context.Context, f *format.Format, at file) (openFunc, error) {
	if err := at.checkFinished(ctx); err != nil {
		return nil, err
	}
	inside, inArchive := at.store.(*archive)
	switch {
	case inArchive && inside.folders[at.name] != nil && !isFolderFormat(at.name):
		return o.prepareFolder(ctx, f, inside, at)
	case files.HasSuffix(at.name, ".zip") && (at.store != disk{} || !isDir(at.name)), f.Name == unknownFormat && !inArchive:
		return o.prepareArchive(ctx, f, at)
	case f.Name == unknownFormat:
		return o.prepareMember(ctx, at)
	}
	if sparse, err := o.openSparse(ctx, f, at); err != nil {
		return nil, err
	} else if sparse != nil {
		return func(w *work.Worker, r format.Request) (format.Source, error) {
			return f.OpenAt(w, r, sparseReader{sparse, w.Context()}, sparse.size)
		}, nil
	}
	local, err := o.local(ctx, at)
	if err == nil && files.HasSuffix(at.name, ".gz") {
		local, err = o.gunzip(ctx, at, local)
	}
	if err != nil {
		return nil, err
	}
	head, err := signature(local)
	if err != nil {
		return nil, err
	}
	if _, isSite := at.store.(site); isSite && byName(o.formats, local) == nil {
		// A download link has no name to go by, for us or for a reader.
		if bytes.HasPrefix(head, []byte("PK\x03\x04")) && f.Recognize != nil && !f.Recognize(head) {
			return o.prepareArchive(ctx, f, at)
		}
		if local, err = o.withSuffix(local, f.Suffixes[0]); err != nil {
			return nil, err
		}
	}
	f = recognize(o.formats, f, head)
	return func(w *work.Worker, r format.Request) (format.Source, error) {
		r.Path = local
		return f.Open(w, r)
	}, nil
}

func (o *Opener) withSuffix(local, suffix string) (string, error) {
	return o.once(local+suffix, files.Stem(path.Base(local))+suffix, func(to string) error { return os.Link(local, to) })
}

func (o *Opener) prepareArchive(ctx context.Context, f *format.Format, zip file) (openFunc, error) {
	inside, err := o.openArchive(ctx, zip)
	if err != nil {
		return nil, err
	}
	return o.prepareFolder(ctx, f, inside, file{store: inside})
}

// prepareMember goes by the name of a zip file's member, which the plan could not check the keys against.
func (o *Opener) prepareMember(ctx context.Context, member file) (openFunc, error) {
	f := byName(o.formats, member.name)
	if f == nil {
		if _, err := o.local(ctx, member); err != nil {
			return nil, err
		}
		return nil, diag.Errorf("the name %q does not tell its format", member.name).Hintf("set `format`")
	}
	open, err := o.prepare(ctx, f, member)
	return func(w *work.Worker, r format.Request) (_ format.Source, err error) {
		if CheckKeys(f, &r.Options, func(_ any, problem error) { err = problem }); err != nil {
			return nil, err
		}
		return open(w, r)
	}, err
}

// prepareFolder reads the one data set in a zip file's folder, or the one that `layer` names.
func (o *Opener) prepareFolder(ctx context.Context, f *format.Format, inside *archive, folder file) (openFunc, error) {
	all := inside.dataSets(folder)
	names := o.readable(f, all)
	if len(names) == 0 {
		return nil, diag.Errorf("the zip file holds no data set that gander knows by its name").
			Hintf("it holds %s; add one to the path, and set `format`", listing(all))
	}
	var open openFunc
	return func(w *work.Worker, r format.Request) (format.Source, error) {
		name, err := pickMember(r.Layer, names)
		if err == nil && open == nil {
			open, err = o.prepare(ctx, f, file{store: inside, name: name})
		}
		if err != nil {
			return nil, err
		}
		data, err := open(w, r)
		if _, unknown := errors.AsType[*format.LayerError](err); unknown && len(names) > 1 {
			r.Layer = "" // it named the member, and nothing inside
			if data, err = open(w, r); err != nil {
				return nil, diag.From(err).Hintf("add /%s to the path, and name a layer of that with `layer`", name)
			}
		}
		return data, (&part{name: name}).explain(err)
	}, nil
}

// readable keeps the names of the wanted format or, if there are none, those of any.
func (o *Opener) readable(f *format.Format, all []string) []string {
	for _, formats := range [][]format.Format{{*f}, o.formats} {
		names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return byName(formats, name) == nil })
		if len(names) > 0 {
			return names
		}
	}
	if len(all) == 1 && f.Name != unknownFormat {
		return all
	}
	return nil
}

// pickMember finds a data set by its stem or, where stems repeat, by its path.
func pickMember(layer string, names []string) (string, error) {
	if len(names) == 1 {
		return names[0], nil
	}
	layers, count := make([]string, len(names)), map[string]int{}
	for i, name := range names {
		layers[i] = files.Stem(strings.TrimSuffix(path.Base(name), ".gz"))
		count[strings.ToLower(layers[i])]++
	}
	for i, name := range names {
		if count[strings.ToLower(layers[i])] > 1 || name == layer {
			layers[i] = name
		}
	}
	at, err := format.PickLayer(layer, layers)
	return names[at], err
}
