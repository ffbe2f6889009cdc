package stream

import (
	"errors"
	"math"
	"runtime"
	"sync"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

const (
	// chunksPerThread bounds memory: no chunk starts further than this ahead of
	// the earliest one that is unfinished.
	chunksPerThread = 4
	// mostQueued is how much work one chunk may leave for its turn at a stage.
	mostQueued = 16
)

// drain is one segment's run.
type drain struct {
	limits table.Limits
	roots  []*node
	more   func() bool

	reading sync.Mutex // guards the scanner and the two fields below
	scanner format.Scanner
	started int
	ended   bool

	mu       sync.Mutex // guards all below, and every node's turns
	changed  sync.Cond
	owed     map[int]int // by chunk: its worker, and each call left for its turn
	finished int         // chunks before this one owe nothing
	queued   int         // bytes of the batches whose calls are left for their turn
	failedAt int
	err      error
}

// turns lets chunks through one stage in order.
type turns struct {
	current int
	running bool
	waiting map[int]*turn
}

type turn struct {
	calls []queuedCall
	busy  int // calls queued or running
	ended bool
}

type queuedCall struct {
	do   func() error
	size int
}

func drainSegment(w *work.Worker, limits table.Limits, s segment, outlets [][]*Stage) (err error) {
	d := &drain{limits: limits, more: s.more, owed: map[int]int{}, failedAt: math.MaxInt}
	d.changed.L = &d.mu
	for _, outlet := range outlets {
		d.roots = append(d.roots, link(outlet, nil)...)
	}
	d.roots = link(s.stages, d.roots)
	if d.scanner, err = s.open(w, limits); err != nil {
		return err
	}
	err = w.ForEach(w.Threads(), func(w *work.Worker, _ int) error {
		for d.carryNext(w) {
			runtime.Gosched() // lets a collection finish now, rather than keep write barriers on
		}
		return nil
	})
	closing := d.scanner.Close()
	for _, err := range []error{d.err, err} {
		if err != nil {
			return err
		}
	}
	return closing
}

// carryNext takes the next chunk through every stage, if there is one.
func (d *drain) carryNext(w *work.Worker) bool {
	number, chunk := d.next(w)
	if chunk == nil {
		return false
	}
	if err := work.Guard(func() error { return d.carry(w, number, chunk) }); err != nil {
		_ = d.fail(number, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.settle(number)
	return true
}

func (d *drain) next(w *work.Worker) (number int, chunk format.Chunk) {
	d.reading.Lock()
	defer d.reading.Unlock()
	if d.ended || !d.admit(w, d.started) {
		return 0, nil
	}
	number = d.started
	d.started++
	err := work.Guard(func() (err error) {
		if err = w.Context().Err(); err == nil {
			chunk, err = d.scanner.Next()
		}
		return err
	})
	if err != nil {
		chunk, _ = nil, d.fail(number, err)
	}
	if chunk != nil && d.more != nil && !d.more() {
		chunk = nil
	}
	d.ended = chunk == nil
	return number, chunk
}

func (d *drain) admit(w *work.Worker, chunk int) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.owed[chunk] = 1
	return d.await(w, chunk, func() bool { return chunk < d.finished+chunksPerThread*w.Threads() })
}

func (d *drain) carry(w *work.Worker, number int, chunk format.Chunk) error {
	b, err := chunk(w)
	if err != nil {
		return err
	}
	// A reader may overshoot the bytes, rather than split a page or a line.
	slack := table.Limits{Rows: d.limits.Rows, Bytes: 4 * d.limits.Bytes}
	p := d.port(w, d.roots, number)
	for from := 0; from < b.Len; {
		to := slack.End(b, from)
		if err := p.send(b.Slice(from, to)); err != nil {
			return err
		}
		from = to
	}
	return p.close()
}

// fail stops a chunk and all after it. Earlier ones go on, so that the error
// reported is the first in row order.
func (d *drain) fail(chunk int, err error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if chunk < d.failedAt && !errors.Is(err, errStopped) {
		d.failedAt, d.err = chunk, err
		d.changed.Broadcast()
	}
	return errStopped
}

// await blocks until ready, and reports whether the chunk may go on. The caller holds mu.
func (d *drain) await(w *work.Worker, chunk int, ready func() bool) bool {
	for !ready() && chunk < d.failedAt {
		w.Idle(d.changed.Wait)
	}
	return chunk < d.failedAt
}

func (d *drain) settle(chunk int) {
	d.owed[chunk]--
	for owed, ok := d.owed[d.finished]; ok && owed == 0; owed, ok = d.owed[d.finished] {
		delete(d.owed, d.finished)
		d.finished++
	}
	d.changed.Broadcast()
}

func (d *drain) queue(t *Task, wait bool, size int, call func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	own := t.node.turns.of(t.chunk)
	own.calls, d.queued = append(own.calls, queuedCall{call, size}), d.queued+size
	own.busy++
	d.owed[t.chunk]++
	d.takeTurns(&t.node.turns)
	room := 2 * chunksPerThread * t.Threads() * d.limits.Bytes
	if !d.await(t.Worker, t.chunk, func() bool { return own.busy == 0 || !wait && own.busy < mostQueued && d.queued <= room }) {
		return errStopped
	}
	return nil
}

func (d *drain) endTurn(t *Task) {
	d.mu.Lock()
	defer d.mu.Unlock()
	t.node.turns.of(t.chunk).ended = true
	d.takeTurns(&t.node.turns)
}

// takeTurns makes every call whose turn has come, unless another worker is
// doing so. The caller holds mu.
func (d *drain) takeTurns(ts *turns) {
	for !ts.running && ts.current < d.failedAt {
		chunk, own := ts.current, ts.of(ts.current)
		if len(own.calls) == 0 {
			if !own.ended {
				return
			}
			delete(ts.waiting, chunk)
			ts.current++
			continue
		}
		call := own.calls[0]
		own.calls[0], own.calls, ts.running = queuedCall{}, own.calls[1:], true
		d.mu.Unlock()
		if err := work.Guard(call.do); err != nil {
			_ = d.fail(chunk, err)
		}
		d.mu.Lock()
		ts.running = false
		own.busy--
		d.queued -= call.size
		d.settle(chunk)
	}
}

func (ts *turns) of(chunk int) *turn {
	if ts.waiting[chunk] == nil {
		if ts.waiting == nil {
			ts.waiting = map[int]*turn{}
		}
		ts.waiting[chunk] = &turn{}
	}
	return ts.waiting[chunk]
}
