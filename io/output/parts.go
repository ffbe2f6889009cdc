package output

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

const partPrefix = "part-"

// partName numbers parts from 1, so that their names sort in their order.
func partName(index, count int) string {
	return fmt.Sprintf("%s%06d-of-%06d", partPrefix, index+1, count)
}

// MostParts is as many parts as their names have digits for.
const MostParts = 999_999

// Part is one process's rows of some layers. Each file of the output is a
// folder, in which every part has a file.
type Part struct {
	layout  *Layout
	target  format.Target
	pathOf  func(layer string) string
	outputs map[string]*Output // by path
}

// StartPart begins one of count parts, from 0, which goes straight to its place.
// It refuses a folder that has parts of another count, which a reader would mix up.
func (l *Layout) StartPart(ctx context.Context, target format.Target, layers []string, index, count int) (*Part, error) {
	if err := l.checkParts(target.Keep && !target.Replace); err != nil {
		return nil, err
	}
	folders, err := foldersOf(l.Path)
	if err != nil {
		return nil, err
	}
	defer folders.close()
	name := partName(index, count)
	_, ending, _ := strings.Cut(name, "-of-")
	for _, layer := range layers {
		names, err := folders.list(ctx, l.place(layer))
		if err != nil {
			return nil, diag.Errorf("cannot put parts in %s: %v", l.PathOf(layer), err).Hintf("it must be a folder, or not be there yet")
		}
		for _, other := range names {
			if other == format.Manifest || strings.HasPrefix(other, partPrefix) && !strings.Contains(other, "-of-"+ending+".") {
				return nil, diag.Errorf("%s holds %s, from a run with other parts", l.PathOf(layer), other).Hintf("remove the folder first")
			}
		}
	}
	return l.newPart(target, func(layer string) string { return l.PathOf(layer) + "/" + name + filepath.Ext(l.PathOf(layer)) }), nil
}

func (l *Layout) newPart(target format.Target, pathOf func(layer string) string) *Part {
	return &Part{layout: l, target: target, pathOf: pathOf, outputs: map[string]*Output{}}
}

func (l *Layout) checkParts(keep bool) error {
	switch {
	case l.Format.Service:
		return diag.Errorf("only files can be written in parts").Hintf("write GeoParquet, and load that in a second run")
	case keep:
		return diag.Errorf("an output in parts cannot be added to").Hintf("remove `overwrite: false`")
	}
	return nil
}

// place is where a layer's file or folder really is.
func (l *Layout) place(layer string) string {
	if uri := l.PathOf(layer); strings.Contains(uri, "://") {
		return uri
	}
	return realPath(format.Resolve(l.dir, l.PathOf(layer)))
}

// Layer starts the part's rows of a layer.
func (p *Part) Layer(w *work.Worker, layer format.Layer) (format.LayerWriter, error) {
	file := p.pathOf(layer.Name)
	if p.outputs[file] == nil {
		out, err := (&Layout{Format: p.layout.Format, Path: file, dir: p.layout.dir, layers: []string{layer.Name}}).Start(p.target)
		if err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", path.Base(file), err)
		}
		p.outputs[file] = out
	}
	return p.outputs[file].Layer(w, layer)
}

// Commit is [Output.Commit] for each of the part's files.
func (p *Part) Commit(w *work.Worker, approve func() error) error {
	for file, out := range p.outputs {
		if err := out.Commit(w, approve); err != nil {
			return fmt.Errorf("cannot write %s: %w", file, err)
		}
	}
	return approve()
}

// Close removes whatever was not committed.
func (p *Part) Close() (err error) {
	for _, out := range p.outputs {
		err = errors.Join(err, out.Close())
	}
	return err
}
