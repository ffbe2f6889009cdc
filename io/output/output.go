package output

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
	"github.com/gander-geo/gander/io/internal/files"
	"github.com/gander-geo/gander/io/internal/s3"
	"github.com/gander-geo/gander/io/web"
)

// Output is a run's layers, being written aside.
type Output struct {
	layout *Layout
	target format.Target
	sinks  []*lockedSink
	inputs *input.Opener // of previous files

	// For files on disk:
	stages   map[string]*stage // by [Layout.PathOf]
	written  []staged
	made     []string          // the folders that were not there, the deepest first
	kept     map[string]string // the state in which each previous file was found
	discard  func()
	swapping atomic.Bool

	// For files in a bucket:
	client *web.Client
	bucket *s3.Bucket
	outbox string // the folder of files to upload
}

// staged is a file being written.
type staged struct {
	*stage
	path          string
	stopWriteBack func()
}

// Start begins the output, and locks the files of the layers that were prepared.
// Every sink gets target, with a Path of its own.
func (l *Layout) Start(target format.Target) (*Output, error) {
	o := &Output{layout: l, target: target, stages: map[string]*stage{}, kept: map[string]string{}}
	if l.Format.Service {
		return o, nil
	}
	if bucket, _, isS3 := s3.Split(l.Path); isS3 {
		return o, o.startUpload(bucket)
	}
	o.inputs = input.NewOpener(nil, "", "", web.DefaultPolicy())
	for _, layer := range l.layers {
		if _, err := o.stageOf(layer); err != nil {
			return nil, errors.Join(err, o.Close())
		}
	}
	stages, made := maps.Clone(o.stages), slices.Clone(o.made)
	o.discard = func() { _ = closeStages(stages, made) } // else the next run sweeps them up
	return o, nil
}

// IsSwapping reports whether the files have begun to move into place. If it is
// false once the run is cancelled, they never will. Any goroutine may call it.
func (o *Output) IsSwapping() bool { return o.swapping.Load() }

// Discard removes the files of a cancelled run without waiting for their writers,
// for a process that is about to exit. Any goroutine may call it.
func (o *Output) Discard() {
	if o.discard != nil && !o.IsSwapping() {
		o.discard()
	}
}

func closeStages(stages map[string]*stage, made []string) (err error) {
	for _, s := range stages {
		err = errors.Join(err, s.close())
	}
	for _, dir := range made {
		_ = syscall.Rmdir(dir) // only if it is empty
	}
	return err
}

func (o *Output) stageOf(layer string) (*stage, error) {
	path := o.layout.PathOf(layer)
	if s := o.stages[path]; s != nil {
		return s, nil
	}
	final := o.layout.finalPath(layer)
	s, err := startStage(final, &o.made)
	if err == nil {
		o.stages[path] = s
	}
	return s, err
}

// pathAside gives the path that a layer's sink is to write to.
func (o *Output) pathAside(layer string) (string, error) {
	path := o.layout.PathOf(layer)
	if o.layout.Format.Service {
		return path, nil
	} else if o.bucket != nil {
		return filepath.Join(o.outbox, filepath.Base(path)), nil
	}
	s, err := o.stageOf(layer)
	if err != nil {
		return "", err
	}
	// The suffix tells the writer what to write, and a link may lead to a name without it.
	path = filepath.Join(s.newDir(), files.Stem(filepath.Base(s.final))+filepath.Ext(path))
	o.written = append(o.written, staged{s, path, writeBack(s.newDir())})
	return path, nil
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
	if target.Path, err = o.pathAside(layer); err != nil {
		return "", err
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
	if err := o.closeSinks(); err != nil || o.layout.Format.Service {
		return err
	}
	if err := errors.Join(approve(), w.Context().Err()); err != nil {
		return err
	}
	if o.bucket != nil {
		return o.upload(w.Context())
	}
	set, err := o.seal()
	o.swapping.Store(true) // before the last look at the context
	if err := cmp.Or(err, w.Context().Err(), o.checkKept(w.Context())); err != nil {
		return err
	}
	return swap(set)
}

// seal puts on disk all that is to be swapped in, and the folders made for it.
func (o *Output) seal() (set []replacement, err error) {
	for _, file := range o.written {
		if named := filepath.Join(file.newDir(), filepath.Base(file.final)); named != file.path && exists(file.path) {
			if err := os.Rename(file.path, named); err != nil {
				return nil, err
			}
		}
		r, err := file.seal(o.layout.Format.Sidecars)
		if err != nil {
			return nil, err
		}
		set = append(set, r)
	}
	for _, dir := range o.made {
		err = errors.Join(err, syncPath(filepath.Dir(dir)))
	}
	return set, err
}

// Close removes whatever was not committed, and frees the locks.
func (o *Output) Close() error {
	err := errors.Join(o.closeSinks(), os.RemoveAll(o.outbox))
	for _, file := range o.written {
		file.stopWriteBack()
	}
	err = errors.Join(err, closeStages(o.stages, o.made))
	o.written, o.stages, o.made = nil, nil, nil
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
