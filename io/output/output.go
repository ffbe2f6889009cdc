package output

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Output is a run's layers, being written aside.
type Output struct {
	layout *Layout
	target format.Target
	stage  string // the private folder; empty for a service
	home   string // the folder that its files belong in
	sinks  []*lockedSink
}

// Start begins the output. Every sink gets target, with a Path of its own.
func (l *Layout) Start(target format.Target) (*Output, error) {
	o := &Output{layout: l, target: target}
	if l.Format.Service {
		return o, nil
	}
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
	return realPath(format.Resolve(o.layout.dir, o.layout.PathOf(layer)))
}

// Layer starts a layer. Its writer may be used beside those of other layers.
func (o *Output) Layer(w *work.Worker, layer format.Layer) (format.LayerWriter, error) {
	if o.layout.folder || len(o.sinks) == 0 {
		target := o.target
		if target.Path = o.layout.Path; o.stage != "" {
			target.Path = filepath.Join(o.stage, filepath.Base(o.finalPath(layer.Name)))
		}
		sink, err := o.layout.Format.Create(w, target)
		if err != nil {
			return nil, err
		}
		o.sinks = append(o.sinks, &lockedSink{Sink: sink})
	}
	sink := o.sinks[len(o.sinks)-1]
	writer, err := sink.Layer(w, layer)
	return lockedLayer{writer, sink}, err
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
	if err := errors.Join(approve(), w.Context().Err()); err != nil {
		return err
	}
	return swap(o.stage, o.home, o.layout.Format.Sidecars)
}

// Close removes whatever was not committed.
func (o *Output) Close() error { return errors.Join(o.closeSinks(), os.RemoveAll(o.stage)) }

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
