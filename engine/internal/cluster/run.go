package cluster

import (
	"fmt"
	"iter"

	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// RunTask runs the job's task of one stage. It reads all of received before it
// posts anything, and gives out the task's rows of the layers that the stage writes.
func (j *Job) RunTask(e *exec.Execution, stage int, received iter.Seq2[Message, error], post func(Message) error, out exec.Output) error {
	if stage < 0 || stage >= len(j.Stages) || j.Task < 0 || j.Task >= j.Stages[stage].Tasks {
		return fmt.Errorf("there is no task %d of stage %d", j.Task, stage)
	}
	j.open(e)
	j.post = post
	for m, err := range received {
		if err == nil {
			err = j.inbox.add(m)
		}
		if err != nil {
			return fmt.Errorf("cannot read the task's input: %w", err)
		}
	}
	return j.run(e, j.Stages[stage], out)
}

// RunAlone runs the job's task of every stage. Its only messages are to itself.
func (j *Job) RunAlone(e *exec.Execution, out exec.Output) error {
	j.open(e)
	j.post = j.inbox.add
	for _, s := range j.Stages {
		if err := j.run(e, s, out); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) open(e *exec.Execution) {
	j.inbox = &inbox{newStore: e.NewStore, merged: j.merged, stores: map[int][]*store.Store{}, last: map[int32]Message{}}
}

func (j *Job) run(e *exec.Execution, s *Stage, out exec.Output) error {
	if err := j.inbox.seal(); err != nil {
		return err
	}
	for layer, c := range s.copies {
		layer.Copy = j.inbox.rows(c)
	}
	s.hold()
	return e.RunPart(j.worker, &s.graph, namedOnly{out}, s.ranked)
}

// Layers says how many parts each layer is written in.
func (j *Job) Layers() map[string]int {
	parts := map[string]int{}
	for _, s := range j.Stages {
		for _, layer := range s.graph.Layers {
			if layer.Original != nil {
				parts[layer.Name] = s.Tasks
			}
		}
	}
	return parts
}

// namedOnly is an output that writes nothing for the outlets that are no layer.
type namedOnly struct{ exec.Output }

func (o namedOnly) Layer(w *work.Worker, layer format.Layer) (format.LayerWriter, error) {
	if layer.Name == "" {
		return unwritten{}, nil
	}
	return o.Output.Layer(w, layer)
}

type unwritten struct{}

func (unwritten) Encode(*work.Worker, *table.Batch) (func() error, error) {
	return func() error { return nil }, nil
}

func (unwritten) Finish(*work.Worker) error { return nil }
