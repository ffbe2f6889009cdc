package cluster

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/gander-geo/gander/engine/internal/partition"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

// placed is one move of a node, while it is given a stage.
type placed struct {
	*Job
	move
	node      *plan.Node
	sides     map[*plan.Node]*plan.Node // what stands in for the node's sources
	preceding func() (int, error)
}

// apply plans a node's moves on some rows.
func (j *Job) apply(rows flow, node *plan.Node) flow {
	moves := movesOf(j.worker, node)
	if len(moves) != 1 && node.Rejects != nil {
		moves = []move{{need: allRows, to: everyCall}} // rejects are in order only within a move
	}
	for _, m := range moves {
		p := &placed{Job: j, move: m, node: node, sides: map[*plan.Node]*plan.Node{}}
		rows = p.place(rows)
	}
	return rows
}

func (p *placed) place(rows flow) flow {
	large := slices.DeleteFunc(slices.Clone(p.node.Sides), p.isSmall)
	byRow := p.need == oneRow || p.need == division && p.division.Source != nil
	switch {
	case p.Alone:
		return p.alone(rows, large, byRow)
	case len(large) == 0 && (byRow || rows.Tasks == 1 && p.need != allRows):
		return p.here(rows)
	case p.need == places && len(large) == 0:
		return p.counted(rows)
	case p.need == order && len(large) == 0:
		return p.sorted(rows)
	case p.need == appending:
		return p.appended(rows)
	case p.need == division && (len(large) == 0 || p.division.Source != nil && len(p.node.Sides) == 1):
		return p.divided(rows)
	}
	return p.gathered(rows, large)
}

// isSmall reports whether each task makes all of a node's rows for itself.
func (j *Job) isSmall(node *plan.Node) bool {
	if j.Alone {
		return node.ID != "" && node.Root().Earlier == nil
	}
	return node.Identity != "" && node.Rows <= j.SmallRows
}

func (p *placed) alone(rows flow, large []*plan.Node, byRow bool) flow {
	switch {
	case len(large) > 0:
		p.refuse(p.node, "needs all the rows of %s at once", large[0].Label)
	case p.need == appending && p.Task < p.Parts-1:
		side := p.node.Sides[0]
		p.sides[side] = rows.start(side, func() step.Stream { return stream.Of() }).node
	case p.need == places:
		p.refuse(p.node, "counts rows from the first, and needs all rows at once")
	case !byRow && p.need != appending:
		p.refuse(p.node, "needs all rows at once")
	}
	return p.here(rows)
}

// operate adds the move to the stage that has its rows.
func (p *placed) operate(rows flow) flow {
	own := copyOf(p.node)
	own.Input = rows.node
	own.Operator = func(r step.Run, in step.Stream) (_ step.Stream, err error) {
		run := &moveRun{Run: r, move: p.move, sides: p.sides}
		if p.preceding != nil {
			if run.preceding, err = p.preceding(); err != nil {
				return in, err
			}
		}
		return p.node.Operator(run, in)
	}
	rows.say("%s", p.node.Label)
	for _, side := range p.node.Sides {
		if p.sides[side] == nil {
			rows.say("each task reads all of %s", side.Label)
		}
	}
	return rows.add(own)
}

// here is operate for rows that are in order, whose rejects can be written at once.
func (p *placed) here(rows flow) flow {
	rows = p.operate(rows)
	if layer := p.node.Rejects; layer != nil {
		o := p.writing(rows.Stage, layer)
		for i, node := range layer.Stages {
			o.nodes = slices.Insert(o.nodes, i, copyOf(node))
		}
		rows.reject(o)
	}
	return rows
}

// gathered runs the move in one task.
func (p *placed) gathered(rows flow, large []*plan.Node) flow {
	if rows.Tasks > 1 || len(large) > 0 {
		chain, sides := p.send(rows, to(0)), make([]channel, len(large))
		for i, side := range large {
			sides[i] = p.send(p.rows(side), to(0))
		}
		s := p.newStage(1)
		for i, side := range large {
			p.sides[side] = p.receive(s, side, sides[i]).node
		}
		rows = p.receive(s, p.node, chain)
	}
	rows = p.here(rows)
	rows.say("%s needs all rows at once, and runs in one task", p.node.Label)
	return rows
}

// appended gives the source's tasks the numbers after the chain's.
func (p *placed) appended(rows flow) flow {
	side := p.node.Sides[0]
	more := p.rows(side)
	chain, source := p.send(rows, to(p.Task)), p.send(more, to(rows.Tasks+p.Task))
	s := p.newStage(rows.Tasks + more.Tasks)
	p.sides[side] = p.receive(s, side, source).node
	return p.here(p.receive(s, p.node, chain))
}

// counted tells each task how many rows the earlier ones have.
func (p *placed) counted(rows flow) flow {
	var count atomic.Int64
	counts := p.note(rows, func(_ *step.Task, b *step.Batch) error {
		count.Add(int64(b.Len))
		return nil
	}, func() *table.Batch { return numbers(count.Load()) })
	rows.say("count rows")
	rows = p.again(rows, counts)
	var promised, seen atomic.Int64
	p.preceding = func() (before int, err error) {
		all, err := p.inbox.all(p.worker, counts)
		if err != nil {
			return 0, err
		}
		own := table.Values[int64](all.Columns[0])
		for _, count := range own[:p.Task] {
			before += int(count)
		}
		promised.Store(own[p.Task])
		return before, nil
	}
	check := helper(p.node, func(r step.Run, in step.Stream) (step.Stream, error) {
		return r.Map(in.Counted(&seen), (*step.Task).Emit, func() error {
			if seen.Load() != promised.Load() {
				return errors.New("its rows have changed since they were counted")
			}
			return nil
		}), nil
	})
	check.Input = rows.node
	return p.here(rows.add(check))
}

// again is the same rows in a later stage, which gets some notes. A source is read afresh.
func (p *placed) again(rows flow, notes ...channel) flow {
	if source := rows.node.Original; rows.node.Source != nil {
		rows = p.read(source)
	} else {
		kept := p.send(rows, to(p.Task))
		rows = p.receive(p.newStage(rows.Tasks), rows.node, kept)
	}
	for _, note := range notes {
		rows.Notes = append(rows.Notes, note.number)
	}
	return rows
}

// sorted gives each task a range of the keys.
func (p *placed) sorted(rows flow) flow {
	sample := p.sample(rows, func(w *step.Worker, b *table.Batch) (*table.Batch, error) {
		keys, err := p.order(w, b)
		columns := make([]*table.Column, len(keys))
		for i, key := range keys {
			columns[i] = key.Column
		}
		return b.WithColumns(columns...), err
	})
	rows = p.again(rows, sample)
	rows.say("shuffle by range")
	ranges := p.send(rows, func() (router, error) {
		keys, err := p.inbox.all(p.worker, sample)
		return byRange(p.order, keys, p.Parts), err
	})
	return p.here(p.receive(p.newStage(p.Parts), p.node, ranges))
}

// divided runs the move on rows that belong together, and puts its results back in order.
func (p *placed) divided(rows flow) flow {
	var chain, source channel
	tasks := p.Parts
	if p.division.Near != nil {
		tasks = min(tasks, mostCells)
		chain, source = p.inSpace(rows, tasks)
	} else {
		chain, source = p.byKey(rows)
	}
	s := p.newStage(tasks)
	if s.ranked = true; p.division.Source != nil {
		p.sides[p.side()] = p.receive(s, p.side(), source).node
	}
	made := p.operate(p.receive(s, p.node, chain))
	if layer := p.node.Rejects; layer != nil {
		rejected := p.newChannel(s)
		made.reject(outlet{nodes: []*plan.Node{p.sender(p.node, rejected, false, home)}})
		p.write(p.throughLayer(p.restore(rows.Tasks, rejected), layer), layer)
	}
	return p.restore(rows.Tasks, p.send(made, home))
}

func (p *placed) side() *plan.Node { return p.division.Source.(plan.Side).Node }

func (p *placed) byKey(rows flow) (chain, source channel) {
	keyed := func(keys step.KeyFunc) route {
		return func() (router, error) { return among(partition.ByKey(keys, p.Parts, 0)), nil }
	}
	rows.say("shuffle by key")
	if chain = p.sendRanked(rows, keyed(p.division.Keys)); p.division.Source != nil {
		side := p.rows(p.side())
		side.say("shuffle by key")
		source = p.send(side, keyed(p.division.SourceKeys))
	}
	return chain, source
}

func (p *placed) restore(tasks int, c channel) flow {
	s := p.newStage(tasks)
	s.say("put the rows of %s back in order", p.node.Label)
	s.Inputs = append(s.Inputs, c.number)
	p.merged[c.number] = true
	return s.start(p.node, func() step.Stream { return p.inbox.byRank(c) })
}

func (p *placed) send(rows flow, r route) channel {
	c := p.newChannel(rows.Stage)
	rows.leave(outlet{nodes: []*plan.Node{p.sender(p.node, c, false, r)}})
	return c
}

func (p *placed) sendRanked(rows flow, r route) channel {
	c := p.newChannel(rows.Stage)
	rows.leave(outlet{nodes: []*plan.Node{p.sender(p.node, c, true, r)}})
	return c
}

func (p *placed) receive(s *Stage, of *plan.Node, c channel) flow {
	s.Inputs = append(s.Inputs, c.number)
	return s.start(of, func() step.Stream { return stream.Scan(p.inbox.rows(c).Scan) })
}

// note shows rows to see, and then tells every task of a later stage the result.
func (p *placed) note(rows flow, see step.Process, result func() *table.Batch) channel {
	c := p.newChannel(rows.Stage)
	rows.leave(outlet{nodes: []*plan.Node{helper(p.node, func(r step.Run, in step.Stream) (step.Stream, error) {
		return r.Map(in, func(t *step.Task, b *step.Batch) error {
			if err := see(t, b); err != nil {
				return err
			}
			return t.Emit(b)
		}, func() error { return p.tell(c, Everyone, result()) }), nil
	})}})
	return c
}
