package json

import (
	"errors"
	"iter"
	"math"
	"sync"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/charset"
)

// A loading says how to parse a source.
type loading struct {
	request   format.Request
	features  bool // whether rows are GeoJSON features
	blockSize int
	inMemory  int64 // how many bytes of parts are not kept on disk
}

func newLoading(r format.Request, features bool) loading {
	return loading{request: r, features: features, blockSize: 1 << 20, inMemory: 16 << 20}
}

// load guesses where blocks end. After any fault it starts again without guessing, to see if the fault is real.
func (how loading) load(w *work.Worker, files ...*charset.File) (l *loader, err error) {
	for _, hasty := range []bool{true, false} {
		l = &loader{
			loading: how, hasty: hasty, early: map[int]parsed{}, failedAt: math.MaxInt,
			store: &store{file: scratch.File{Dir: how.request.TempDir}, inMemory: how.inMemory},
		}
		if err = l.parseAll(w, files); err == nil {
			break
		}
	}
	return l, err
}

// A loader parses a whole source.
type loader struct {
	loading
	hasty bool
	store *store
	envelope

	reading sync.Mutex // guards the cutting, and the field below
	started int

	mu       sync.Mutex // guards all below
	total    summary
	parts    []part
	early    map[int]parsed // by number, those that have overtaken another
	failedAt int
	err      error
}

type parsed struct {
	part    part
	summary *summary
}

func (l *loader) parseAll(w *work.Worker, files []*charset.File) error {
	next, stop := iter.Pull2(l.blocks(files))
	defer stop()
	err := w.ForEach(w.Threads(), func(w *work.Worker, _ int) error {
		p := parser{features: l.features}
		for more := true; more && w.Context().Err() == nil; {
			more = l.parseNext(&p, next)
		}
		return w.Context().Err()
	})
	if err = errors.Join(l.err, err); err != nil {
		return errors.Join(err, l.store.file.Close())
	}
	return nil
}

// blocks yields the files' rows, and then any fault outside them.
func (l *loader) blocks(files []*charset.File) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		var buffer []byte
		wanted := true
		for _, file := range files {
			c := cutter{stream: stream{window: min(l.blockSize, 2*int(file.Size)), data: buffer[:0]}, envelope: &l.envelope, file: file, hasty: l.hasty}
			c.emit = func(b block) bool {
				wanted = wanted && yield(b, nil)
				return wanted
			}
			var err error
			if l.features {
				err = c.features()
			} else {
				err = c.records(l.request.Records)
			}
			if buffer = c.data; wanted && err != nil {
				yield(block{}, err)
			}
			if !wanted || err != nil {
				return
			}
		}
	}
}

// parseNext parses one more block, and reports whether to go on.
func (l *loader) parseNext(p *parser, next func() (block, error, bool)) bool {
	number, b, more, err := l.take(p, next)
	if !more {
		return false
	}
	var result parsed
	var data []byte
	if err == nil {
		data, result.summary, err = p.parse(b)
	}
	if err == nil {
		result.part, err = l.store.put(data, result.summary.rows)
	}
	return l.deliver(number, result, err)
}

// take copies the next block into p's memory.
func (l *loader) take(p *parser, next func() (block, error, bool)) (number int, b block, more bool, err error) {
	l.reading.Lock()
	defer l.reading.Unlock()
	b, err, more = next()
	p.text = append(p.text[:0], b.data...)
	b.data = p.text
	l.started++
	return l.started - 1, b, more, err
}

// deliver merges results in the order of the text, and keeps the earliest error.
func (l *loader) deliver(number int, result parsed, err error) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.early[number] = result
	} else if number < l.failedAt {
		l.failedAt, l.err = number, err
	}
	for result, ok := l.early[len(l.parts)]; ok; result, ok = l.early[len(l.parts)] {
		delete(l.early, len(l.parts))
		result.part.first = l.total.rows
		l.parts = append(l.parts, result.part)
		l.total.merge(result.summary)
	}
	if l.err == nil && len(l.total.columns.names) > mostColumns {
		l.err = diag.Errorf("there are more than %d different names, too many to be columns", mostColumns)
	}
	return l.err == nil
}
