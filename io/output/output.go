package output

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
	"github.com/gander-geo/gander/io/internal/s3"
	"github.com/gander-geo/gander/io/web"
)

// Output is a run's layers, being written aside.
type Output struct {
	layout *Layout
	target format.Target
	stage  string // the private folder; empty for a service
	home   string // the folder that its files belong in
	sinks  []*lockedSink

	client *web.Client
	bucket *s3.Bucket        // nil unless the output is in one
	inputs *input.Opener     // of previous files
	kept   map[string]string // the state in which each local one was found
}

// Start begins the output. Every sink gets target, with a Path of its own.
func (l *Layout) Start(target format.Target) (*Output, error) {
	o := &Output{layout: l, target: target, kept: map[string]string{}}
	if l.Format.Service {
		return o, nil
	}
	if bucket, _, isS3 := s3.Split(l.Path); isS3 {
		return o, o.startUpload(bucket)
	}
	o.inputs = input.NewOpener(nil, "", "", web.DefaultPolicy())
	o.home = filepath.Dir(o.finalPath("layer"))
	// The nearest folder that exists is on the right disk, and a failed run adds no other.
	parent := o.home
	for _, err := os.Stat(parent); errors.Is(err, os.ErrNotExist); _, err = os.Stat(parent) {
		parent = filepath.Dir(parent)
	}
	var err error
	o.stage, err = os.MkdirTemp(parent, ".gander-")
	return o, err
}

func (o *Output) finalPath(layer string) string {
	if o.bucket != nil {
		return o.layout.PathOf(layer)
	}
	return realPath(format.Resolve(o.layout.dir, o.layout.PathOf(layer)))
}

// Layer starts a layer. Its writer may be used beside those of other layers.
func (o *Output) Layer(w *work.Worker, layer format.Layer) (format.LayerWriter, error) {
	previous, err := "", error(nil)
	if o.layout.folder || len(o.sinks) == 0 {
		if previous, err = o.startSink(w, layer.Name); err != nil {
			return nil, err
		}
	}
	sink := o.sinks[len(o.sinks)-1]
	if previous == "" {
		writer, err := sink.Layer(w, layer)
		return lockedLayer{writer, sink}, err
	}
	writer, err := o.appendTo(w, previous, sink, layer)
	return lockedLayer{writer, sink}, o.explainKept(layer.Name, err)
}

// startSink gives the previous file, if its rows are still to be copied.
func (o *Output) startSink(w *work.Worker, layer string) (previous string, err error) {
	target := o.target
	if target.Path = o.layout.Path; o.stage != "" {
		target.Path = filepath.Join(o.stage, filepath.Base(o.finalPath(layer)))
	}
	if previous, err = o.previous(w.Context(), layer); previous != "" && err == nil && o.layout.Format.Layered {
		previous, err = "", o.copyPrevious(previous, target.Path)
	}
	if err != nil {
		return "", o.explainKept(layer, err)
	}
	sink, err := o.layout.Format.Create(w, target)
	if err != nil {
		return "", err
	}
	o.sinks = append(o.sinks, &lockedSink{Sink: sink})
	return previous, nil
}

func (o *Output) explainKept(layer string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot add to %s: %w", o.layout.PathOf(layer), err)
}

// Commit completes every file, and swaps them all into place unless approve
// objects. It is asked again once the files are complete, as that may bring warnings.
func (o *Output) Commit(w *work.Worker, approve func() error) error {
	if err := approve(); err != nil {
		return err
	}
	for _, sink := range o.sinks {
		if err := sink.Finish(w); err != nil {
			return err
		}
	}
	if err := o.closeSinks(); err != nil || o.stage == "" {
		return err
	}
	if err := errors.Join(approve(), w.Context().Err(), o.checkKept()); err != nil {
		return err
	}
	if o.bucket != nil {
		return o.upload(w.Context())
	}
	return swap(o.stage, o.home, o.layout.Format.Sidecars)
}

// Close removes whatever was not committed.
func (o *Output) Close() error {
	err := errors.Join(o.closeSinks(), os.RemoveAll(o.stage))
	if o.client != nil {
		o.client.Close()
	}
	if o.inputs != nil {
		err = errors.Join(err, o.inputs.Close())
	}
	return err
}

func (o *Output) closeSinks() (err error) {
	for _, sink := range o.sinks {
		err = errors.Join(err, sink.Close())
	}
	o.sinks = nil
	return err
}

type lockedSink struct {
	format.Sink
	mu sync.Mutex
}

// lockedLayer keeps the writes of one sink's layers from overlapping.
type lockedLayer struct {
	format.LayerWriter
	sink *lockedSink
}

func (l lockedLayer) Encode(w *work.Worker, b *table.Batch) (func() error, error) {
	write, err := l.LayerWriter.Encode(w, b)
	return func() error {
		l.sink.mu.Lock()
		defer l.sink.mu.Unlock()
		return write()
	}, err
}
