package cluster

import (
	"errors"
	"slices"
	"time"

	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/engine/step"
)

// need is which rows a move must see together.
type need int

const (
	oneRow    need = iota
	places         // how many rows come before
	division       // those of a step.Division
	order          // all, in the order of some keys
	appending      // none, but a source's rows follow the chain's
	allRows
)

// move is a stretch of an operator with one need. A mapping may have several.
type move struct {
	need need
	// from and to count the operator's calls of Map, Divide and Sort.
	from, to int
	division step.Division
	order    step.Order
}

// movesOf finds what an operator needs by seeing what it asks for.
func movesOf(w *step.Worker, node *plan.Node) []move {
	p := &probe{worker: w}
	_, err := node.Operator(p, stream.Of())
	needsMore := slices.ContainsFunc(p.moves, func(m move) bool { return m.need != oneRow })
	switch {
	case err != nil || p.whole || p.streamed > 0 && (needsMore || p.streamed > 1 || len(node.Sides) > 1):
		return []move{{need: allRows, to: everyCall}}
	case p.streamed > 0:
		return []move{{need: appending, to: everyCall}}
	}
	return p.moves
}

const everyCall = 1 << 30

var errWhole = errors.New("it needs all its rows")

// probe is a [step.Run] that runs nothing, and notes the moves.
type probe struct {
	worker   *step.Worker
	moves    []move
	calls    int
	next     need // of the Map to come
	streamed int
	whole    bool
}

func (p *probe) add(m move) {
	m.from, m.to = p.calls, p.calls+1
	p.calls, p.next = m.to, oneRow
	if last := len(p.moves) - 1; m.need == oneRow && last >= 0 && p.moves[last].need == oneRow {
		p.moves[last].to = m.to
	} else {
		p.moves = append(p.moves, m)
	}
}

func (p *probe) Map(in step.Stream, _ step.Process, _ ...func() error) step.Stream {
	p.add(move{need: p.next})
	return in
}

func (p *probe) Preceding() int {
	p.next = places
	return 0
}

func (p *probe) Divide(in step.Stream, d step.Division, _ step.Operator) (step.Stream, error) {
	if d.Keyless {
		p.add(move{need: allRows})
	} else {
		p.add(move{need: division, division: d})
	}
	return in, nil
}

func (p *probe) Sort(in step.Stream, keys step.Order) (step.Stream, error) {
	p.add(move{need: order, order: keys})
	return in, nil
}

func (p *probe) Stream(step.Input) (step.Stream, error) {
	p.streamed++
	return stream.Of(), nil
}

func (p *probe) Rows(...*step.Batch) step.Stream {
	p.whole = true
	return stream.Of()
}

func (p *probe) Worker() *step.Worker                                { return p.worker }
func (*probe) Started() time.Time                                    { return time.Time{} }
func (*probe) Warnf(string, ...any)                                  {}
func (*probe) Drop(int)                                              {}
func (*probe) CountAdded(int)                                        {}
func (*probe) CountMerged(int)                                       {}
func (*probe) Spare() int                                            { return 0 }
func (*probe) Spool(step.Schema) step.Spool                          { return noSpool{} }
func (*probe) Reserve(int) error                                     { return nil }
func (*probe) Undivided() error                                      { return errWhole }
func (*probe) TempDir() (string, error)                              { return "", errWhole }
func (*probe) Load(step.Input) (*step.Batch, error)                  { return nil, errWhole }
func (*probe) Drain(step.Stream, step.Process) error                 { return errWhole }
func (*probe) Collect(step.Stream, step.Schema) (*step.Batch, error) { return nil, errWhole }

func (*probe) Shared(step.Input, string, func(*step.Batch) (any, error)) (any, error) {
	return nil, errWhole
}

type noSpool struct{}

func (noSpool) Add(*step.Batch) error     { return errWhole }
func (noSpool) Done() (step.Input, error) { return nil, errWhole }

// moveRun is the [step.Run] of one move. It passes over the operator's other
// calls, and gives it the task's own rows of any source that was shared out.
type moveRun struct {
	step.Run
	move      move
	sides     map[*plan.Node]*plan.Node
	preceding int
	calls     int
}

func (r *moveRun) isOwnCall() bool {
	r.calls++
	return r.move.from < r.calls && r.calls <= r.move.to
}

func (r *moveRun) Preceding() int { return r.preceding }

func (r *moveRun) Map(in step.Stream, process step.Process, ends ...func() error) step.Stream {
	if !r.isOwnCall() {
		return in
	}
	if r.move.need == oneRow || r.move.need == appending {
		process = stream.Apart(process)
	}
	return r.Run.Map(in, process, ends...)
}

func (r *moveRun) Sort(in step.Stream, keys step.Order) (step.Stream, error) {
	if !r.isOwnCall() {
		return in, nil
	}
	return r.Run.Sort(in, keys)
}

func (r *moveRun) Divide(in step.Stream, d step.Division, operator step.Operator) (step.Stream, error) {
	if !r.isOwnCall() {
		return in, nil
	}
	if d.Source != nil {
		d.Source = r.side(d.Source)
	}
	return r.Run.Divide(in, d, func(inner step.Run, in step.Stream) (step.Stream, error) {
		return operator(&moveRun{Run: inner, move: move{need: allRows, to: everyCall}, sides: r.sides}, in)
	})
}

func (r *moveRun) side(source step.Input) step.Input {
	if side, ok := source.(plan.Side); ok && r.sides[side.Node] != nil {
		return plan.Side{Node: r.sides[side.Node]}
	}
	return source
}

func (r *moveRun) Load(source step.Input) (*step.Batch, error) { return r.Run.Load(r.side(source)) }

func (r *moveRun) Stream(source step.Input) (step.Stream, error) { return r.Run.Stream(r.side(source)) }

func (r *moveRun) Shared(source step.Input, name string, build func(*step.Batch) (any, error)) (any, error) {
	return r.Run.Shared(r.side(source), name, build)
}
