// Package cluster cuts a plan into stages, whose tasks run in separate processes.
//
// Every process makes the same [Job] of the same plan, and runs one task of it.
// Tasks exchange [Message]s, which a scheduler such as Spark carries without
// looking inside them.
//
// Between steps, the tasks' rows in turn are always those of one machine, in the
// same order. A step that regroups its rows gets them with ranks, and what it
// makes of them goes back to the task that they came from, to be merged by rank.
// So a task's result depends only on its messages, and it may be run again.
package cluster

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Settings say how a plan is cut, and for which task.
type Settings struct {
	// Parts is the most tasks that share a source or a step.
	Parts int
	// SmallRows is the most rows in a source that each task reads for itself.
	SmallRows int
	// Task is the task's number in its stage, from 0.
	Task int
	// Alone is set if tasks cannot exchange messages. Each then runs every stage.
	Alone bool
}

// Stage is work that some tasks share. It can start once all before it have ended.
type Stage struct {
	Tasks int `json:"tasks"`
	// About says what it does, in order.
	About []string `json:"about"`
	// Each task gets its own messages on the channels in Inputs, and all that are on those in Notes.
	Inputs []int `json:"inputs"`
	Notes  []int `json:"notes"`
	// Outputs are the channels that it sends on.
	Outputs []int `json:"outputs"`

	graph  plan.Pipeline
	ranked bool
	copies map[*plan.Layer]channel // the earlier layers that it reads
}

// Job is the stages of a plan. It can be run once.
type Job struct {
	Stages []*Stage

	Settings
	plan     *plan.Plan
	worker   *work.Worker
	flows    map[*plan.Node]flow
	copies   map[*plan.Layer]channel
	merged   map[int]bool // the channels whose rows are merged by rank
	channels int
	refusal  error

	inbox   *inbox
	post    func(Message) error
	posting sync.Mutex    // guards post and posted
	posted  map[int]int32 // by channel
}

// flow is rows that the tasks of a stage share, in order.
type flow struct {
	*Stage
	node *plan.Node
}

// channel carries rows from one stage to a later one.
type channel struct {
	number  int
	senders int
}

// New cuts a plan into stages.
func New(w *work.Worker, p *plan.Plan, s Settings) (*Job, error) {
	j := &Job{Settings: s, plan: p, worker: w, flows: map[*plan.Node]flow{}, copies: map[*plan.Layer]channel{}, merged: map[int]bool{}, posted: map[int]int32{}}
	for _, pipeline := range p.Pipelines {
		for _, layer := range pipeline.Layers {
			if rows := j.rows(layer.From); !layer.IsRejects {
				j.write(j.throughLayer(rows, layer), layer)
			}
		}
	}
	return j, j.refusal
}

// rows plans a node of the original graph, once.
func (j *Job) rows(node *plan.Node) flow {
	if _, planned := j.flows[node]; !planned && node.Source != nil {
		j.flows[node] = j.read(node)
	} else if !planned {
		j.flows[node] = j.apply(j.rows(node.Input), node)
	}
	return j.flows[node]
}

// read starts a stage whose tasks each read a share of a source.
func (j *Job) read(source *plan.Node) flow {
	own := copyOf(source)
	tasks := min(j.Parts, source.Source.Shares())
	if j.Alone {
		tasks = j.Parts
	}
	var s *Stage
	if source.Earlier != nil {
		rows := j.copies[source.Earlier]
		s = j.newStage(rows.senders)
		s.Inputs, s.copies = []int{rows.number}, map[*plan.Layer]channel{source.Earlier: rows}
	} else if s = j.newStage(tasks); j.Task < tasks {
		own.Source = source.Source.Share(j.Task, tasks)
	}
	s.say("read %s", source.Label)
	return s.add(own)
}

func (j *Job) newStage(tasks int) *Stage {
	s := &Stage{Tasks: tasks, Inputs: []int{}, Notes: []int{}, Outputs: []int{}}
	j.Stages = append(j.Stages, s)
	return s
}

func (s *Stage) say(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.About, text) {
		s.About = append(s.About, text)
	}
}

func (s *Stage) add(node *plan.Node) flow {
	s.graph.Nodes = append(s.graph.Nodes, node)
	return flow{s, node}
}

func copyOf(node *plan.Node) *plan.Node {
	own := *node
	own.Original, own.Identity, own.Rejects, own.Whole, own.Held = node, "", nil, false, false
	return &own
}

// helper is a node that moves rows on behalf of another, under its name.
func helper(of *plan.Node, operator step.Operator) *plan.Node {
	return &plan.Node{Label: of.Label, Position: of.Position, Schema: of.Schema, Operator: operator}
}

// start adds rows that come from outside the stage.
func (s *Stage) start(of *plan.Node, rows func() step.Stream) flow {
	node := helper(of, func(r step.Run, _ step.Stream) (step.Stream, error) {
		return r.Map(rows(), func(t *step.Task, b *step.Batch) error {
			r.CountAdded(b.Len)
			return t.Emit(b)
		}), nil
	})
	node.Input = s.add(&plan.Node{}).node
	return s.add(node)
}

// outlet is where rows leave a stage: through some nodes, and perhaps into a file.
type outlet struct {
	nodes []*plan.Node
	layer *plan.Layer // nil if the rows are not written
}

func (o outlet) planned(from *plan.Node) *plan.Layer {
	layer := &plan.Layer{From: from, Stages: o.nodes, Original: o.layer}
	if o.layer != nil {
		layer.Layer = o.layer.Layer
	}
	return layer
}

func (f flow) leave(o outlet) { f.graph.Layers = append(f.graph.Layers, o.planned(f.node)) }

func (f flow) reject(o outlet) {
	f.node.Rejects = o.planned(f.node)
	f.node.Rejects.IsRejects = true
	f.graph.Layers = append(f.graph.Layers, f.node.Rejects)
}

func (j *Job) throughLayer(rows flow, layer *plan.Layer) flow {
	for _, node := range layer.Stages {
		rows = j.apply(rows, node)
	}
	return rows
}

func (j *Job) write(rows flow, layer *plan.Layer) { rows.leave(j.writing(rows.Stage, layer)) }

// writing is the outlet into a layer's file, and to any pipeline that reads it later.
func (j *Job) writing(s *Stage, layer *plan.Layer) (o outlet) {
	s.say("write layer %q", layer.Name)
	if o.layer = layer; layer.Reread {
		j.copies[layer] = j.newChannel(s)
		o.nodes = append(o.nodes, j.sender(layer.From, j.copies[layer], false, to(j.Task)))
	}
	return o
}

func (j *Job) newChannel(from *Stage) channel {
	j.channels++
	from.Outputs = append(from.Outputs, j.channels)
	return channel{j.channels, from.Tasks}
}

// hold marks the nodes whose rows several others read.
func (s *Stage) hold() {
	readers := map[*plan.Node]int{}
	for _, layer := range s.graph.Layers {
		if !layer.IsRejects {
			readers[layer.From] = 1 // layers read a node together
		}
	}
	for _, node := range s.graph.Nodes {
		readers[node.Input]++
	}
	for _, node := range s.graph.Nodes {
		node.Held = readers[node] > 1 && node.Source == nil
	}
}

// refuse notes the first step that tasks on their own cannot do.
func (j *Job) refuse(node *plan.Node, format string, args ...any) {
	if j.refusal == nil {
		problem := diag.Errorf("%s %s, so it cannot be run in parts", node.Label, fmt.Sprintf(format, args...)).
			Hintf("run the pipeline whole, or on a cluster with gander-spark")
		problem.Position = node.Position
		j.refusal = diag.List{problem}
	}
}

// numbers is a batch of one column.
func numbers(values ...int64) *table.Batch {
	return table.NewBatch(len(values), table.FromValues(table.Int64.Type(), values, nil))
}
