package output

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
	"github.com/gander-geo/gander/io/internal/s3"
)

// previous finds the file that `overwrite: false` keeps, as a local path; "" if there is none.
func (o *Output) previous(ctx context.Context, layer string) (string, error) {
	if !o.target.Keep || o.layout.Format.Service {
		return "", nil
	}
	final := o.layout.finalPath(layer)
	if _, isKept := o.kept[final]; !isKept && o.bucket != nil {
		state, err := o.stateOf(ctx, final) // before the download, which is then no older
		if o.kept[final] = state; err != nil {
			return "", err
		}
	}
	path, err := o.inputs.Fetch(ctx, final)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(path)
	}
	if o.bucket == nil {
		o.kept[final] = o.stateOfFiles(final)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0:
		return "", nil
	case err == nil && o.target.Replace && !o.layout.Format.Replaces:
		return "", diag.Errorf("a %s file cannot have only some of its layers replaced", o.layout.Format.Name).Hintf("run all the pipelines")
	case err == nil && o.layout.Format.Open == nil && !o.layout.Format.Layered:
		return "", diag.Errorf("a %s file cannot be added to", o.layout.Format.Name).Hintf("remove `overwrite: false`, or write to another path")
	}
	return path, err
}

// withSidecars lists the files that may hold a file's data. SQLite's shared memory holds none.
func (o *Output) withSidecars(path string) []string {
	paths := []string{path}
	for _, suffix := range o.layout.Format.Sidecars {
		if !strings.HasSuffix(suffix, "-shm") {
			paths = append(paths, files.Stem(path)+suffix)
		}
	}
	return paths
}

// stateOf changes when a file or an object does.
func (o *Output) stateOf(ctx context.Context, path string) (string, error) {
	if _, key, isS3 := s3.Split(path); isS3 {
		return o.bucket.Version(ctx, key)
	}
	return o.stateOfFiles(path), nil
}

func (o *Output) stateOfFiles(path string) (state string) {
	for _, file := range o.withSidecars(path) {
		if info, err := os.Stat(file); err == nil && info.Size() > 0 {
			state += fmt.Sprintln(file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return state
}

// checkKept refuses to replace a file that holds more than was copied from it.
func (o *Output) checkKept(ctx context.Context) error {
	for path, before := range o.kept {
		if state, err := o.stateOf(ctx, path); err != nil {
			return err
		} else if state != before {
			return changedMeanwhile(path)
		}
	}
	return nil
}

func changedMeanwhile(path string) error {
	return diag.Errorf("another program changed %s during the run, and its changes would be lost", filepath.Base(path)).
		Hintf("run again when nothing else is writing to it")
}

// copyPrevious copies a file with its sidecars, among them a GeoPackage's write-ahead log.
func (o *Output) copyPrevious(from, to string) error {
	copies := o.withSidecars(to)
	for i, file := range o.withSidecars(from) {
		if err := copyFile(file, copies[i]); err != nil && (i == 0 || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

func (o *Output) read(w *work.Worker, path string) (format.Source, error) {
	return o.layout.Format.Open(w, format.Request{
		Path: path, Name: filepath.Base(path), Catalog: o.target.Catalog, TempDir: o.target.TempDir, Warn: o.target.Warn,
	})
}

// asStored describes a layer as the format's reader would, by writing one without rows.
func (o *Output) asStored(w *work.Worker, layer format.Layer, name string) (_ format.Info, err error) {
	dir, err := o.target.TempDir()
	if err != nil {
		return format.Info{}, err
	}
	target := o.target
	target.Path, target.Keep = filepath.Join(dir, name), false
	sink, err := o.layout.Format.Create(w, target)
	if err != nil {
		return format.Info{}, err
	}
	writer, err := sink.Layer(w, layer)
	if err == nil {
		err = writer.Finish(w)
	}
	if err == nil {
		err = sink.Finish(w)
	}
	if err := errors.Join(err, sink.Close()); err != nil {
		return format.Info{}, err
	}
	data, err := o.read(w, target.Path)
	if err != nil {
		return format.Info{}, err
	}
	return data.Info(), data.Close()
}
