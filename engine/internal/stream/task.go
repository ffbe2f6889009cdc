package stream

import (
	"errors"
	"time"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// Task is one stage's view of the chunk that a worker is carrying. Its methods
// are for the goroutine that Process was called on.
type Task struct {
	*work.Worker
	drain   *drain
	node    *node
	chunk   int
	in      *table.Batch
	weighed bool // whether a queued call already counts as keeping in alive
	apart   bool
	out     port
	rejects port
	away    time.Duration // of Process's time, the part spent in other stages or waiting
}

// port passes batches on, always one behind. So the last batch of a chunk
// travels on only after the stage has given up its turn, and the work
// downstream does not hold up other chunks.
type port struct {
	tasks []*Task
	held  *table.Batch
}

// node is a stage in its place in one segment's run.
type node struct {
	*Stage
	next, rejects []*node
	turns         turns
}

// link makes the nodes for a chain of stages that ends in the given nodes.
func link(chain []*Stage, ends []*node) []*node {
	if len(chain) == 0 {
		return ends
	}
	return []*node{{Stage: chain[0], next: link(chain[1:], ends), rejects: link(chain[0].Rejects, nil)}}
}

func (d *drain) port(w *work.Worker, nodes []*node, chunk int) port {
	var p port
	for _, n := range nodes {
		p.tasks = append(p.tasks, &Task{Worker: w, drain: d, node: n, chunk: chunk,
			out: d.port(w, n.next, chunk), rejects: d.port(w, n.rejects, chunk)})
	}
	return p
}

// Limits is the size that emitted batches should keep to.
func (t *Task) Limits() table.Limits { return t.drain.limits }

// Emit passes rows on to the next stage.
func (t *Task) Emit(b *table.Batch) error { return t.send(&t.out, b) }

// Reject takes rows out of the chain: to the rejects layer, or else to nowhere.
func (t *Task) Reject(b *table.Batch, rows []int32) error {
	if len(t.rejects.tasks) == 0 {
		t.Drop(len(rows))
		return nil
	}
	t.node.Counts.Rejected.Add(int64(len(rows)))
	return t.send(&t.rejects, b.Take(rows))
}

// Drop accounts for rows that leave the chain without a trace.
func (t *Task) Drop(rows int) {
	if t.node.Counts != nil {
		t.node.Counts.Dropped.Add(int64(rows))
	}
}

// CountAdded accounts for rows that are emitted beyond one for each that came in.
func (t *Task) CountAdded(rows int) {
	if t.node.Counts != nil {
		t.node.Counts.Added.Add(int64(rows))
	}
}

// Keep emits the given rows, which are in order, and rejects the others.
func (t *Task) Keep(b *table.Batch, rows []int32) error {
	if len(rows) < b.Len {
		if err := t.Reject(b, table.Complement(rows, b.Len)); err != nil {
			return err
		}
	}
	return t.Emit(b.Take(rows))
}

// InOrder waits until every earlier batch has had its turn at this stage, and
// then calls do. No two such calls of a stage overlap.
func (t *Task) InOrder(do func() error) error { return t.queue(do, true) }

// Later is InOrder without the wait: do may be called after Process returns,
// on another goroutine, and so must not use the task or its worker.
func (t *Task) Later(do func() error) error { return t.queue(do, false) }

// Apart is a process that sees only some of the rows, and so may not rely on
// InOrder or Later.
func Apart(process Process) Process {
	return func(t *Task, b *table.Batch) error {
		t.apart = true
		return process(t, b)
	}
}

// AllowApart says that what this batch leaves to InOrder or Later changes no row.
func (t *Task) AllowApart() { t.apart = false }

func (t *Task) queue(do func() error, wait bool) error {
	if t.apart {
		return errors.New("it depends on earlier rows without saying so, and cannot be run in parts")
	}
	defer t.stopClock()()
	stage, b, size := t.node.Stage, t.in, 0
	if !wait && !t.weighed {
		size, t.weighed = b.Size(), true
	}
	return t.drain.queue(t, wait, size, func() error {
		defer stage.spend(time.Now())
		if err := do(); err != nil {
			return stage.Explained(err, b)
		}
		return nil
	})
}

func (t *Task) send(p *port, b *table.Batch) error {
	if b.Len == 0 {
		return nil
	}
	if p.held != nil {
		defer t.stopClock()()
	}
	return p.send(b)
}

func (t *Task) stopClock() (restart func()) {
	stopped := time.Now()
	return func() { t.away += time.Since(stopped) }
}

func (s *Stage) spend(since time.Time) {
	if s.Counts != nil {
		s.Counts.Nanoseconds.Add(int64(time.Since(since)))
	}
}

func (s *Stage) mark(calls int32) {
	if s.Counts != nil {
		s.Counts.Busy.Add(calls)
	}
}

func (p *port) send(b *table.Batch) error {
	held := p.held
	p.held = b
	if held == nil {
		return nil
	}
	return p.deliver(held, false)
}

func (p *port) close() error { return p.deliver(p.held, true) }

func (p *port) deliver(b *table.Batch, last bool) error {
	for _, t := range p.tasks {
		if err := t.receive(b, last); err != nil {
			return err
		}
	}
	return nil
}

// errStopped unwinds a chunk once the drain has recorded why it must stop.
var errStopped = errors.New("stopped")

func (t *Task) receive(b *table.Batch, last bool) error {
	if b != nil {
		if err := t.Context().Err(); err != nil {
			return t.drain.fail(t.chunk, err)
		}
		start := time.Now()
		t.in, t.away, t.weighed = b, 0, false
		t.node.mark(1)
		err := t.node.Process(t, b)
		t.node.mark(-1)
		t.node.spend(start.Add(t.away))
		if errors.Is(err, errStopped) {
			return errStopped
		} else if err != nil {
			return t.drain.fail(t.chunk, t.node.Explained(err, b))
		}
	}
	if !last {
		return nil
	}
	t.drain.endTurn(t)
	if err := t.rejects.close(); err != nil {
		return err
	}
	return t.out.close()
}
