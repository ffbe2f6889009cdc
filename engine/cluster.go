package engine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gander-geo/gander/engine/internal/cluster"
	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/output"
)

type (
	// Stage is work that the tasks of a cluster share.
	Stage = cluster.Stage
	// Message is rows on their way from one task to another.
	Message = cluster.Message
)

// ClusterJob is one run of a pipeline on a cluster. It has all that a task needs, so
// that the run has one file, one clock and one set of parameters, and it goes
// to the tasks as JSON. It may hold secrets.
//
// A scheduler calls [Engine.RunTask] for each task of each stage, as often as
// it likes, carries the messages, and ends with [ClusterJob.Publish] or [ClusterJob.Discard].
type ClusterJob struct {
	Stages []*Stage `json:"stages"`
	Output string   `json:"output"`

	ID          string            `json:"id"`
	Started     time.Time         `json:"started"`
	Filename    string            `json:"filename"`
	Text        []byte            `json:"text"`
	Dir         string            `json:"dir"`
	Params      map[string]string `json:"params"`
	Environment map[string]string `json:"environment"` // the variables that the file names
	Only        []string          `json:"only"`
	Strict      bool              `json:"strict"`
	Parts       int               `json:"parts"`
	SmallRows   int               `json:"small_rows"`
	// Folders says how many parts each layer's folder gets.
	Folders map[string]int `json:"folders"`
	// Fingerprint shows that a task sees the same data as the driver.
	Fingerprint string `json:"fingerprint"`
}

// PlanCluster cuts the pipeline into stages of up to so many tasks. A source of at
// most smallRows that a step joins to is read by every task.
func (p *Pipeline) PlanCluster(ctx context.Context, o Options, parts, smallRows int) (*ClusterJob, error) {
	if parts < 1 || parts > output.MostParts {
		return nil, fmt.Errorf("the number of parts must be from 1 to %d", output.MostParts)
	}
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	j := &ClusterJob{
		ID: strings.ToLower(rand.Text()[:12]), Filename: p.config.Places.Of(nil).File, Text: p.text, Dir: dir, Params: o.Params,
		Environment: map[string]string{}, Only: o.Only, Strict: o.Strict, Parts: parts, SmallRows: smallRows,
	}
	r := p.newPartRun(o)
	var mu sync.Mutex
	lookUp := r.env.LookupEnv
	j.Started, r.env.LookupEnv = r.env.Started, func(name string) (string, bool) {
		value, ok := lookUp(name)
		if ok {
			mu.Lock()
			defer mu.Unlock()
			j.Environment[name] = value
		}
		return value, ok
	}
	report, err := r.do(ctx, func(w *work.Worker, e *exec.Execution) error {
		cut, err := j.cut(w, e.Plan(), 0)
		if err != nil {
			return err
		}
		j.Stages, j.Fingerprint = cut.Stages, fingerprint(e.Plan(), cut)
		if j.Folders, err = e.Plan().Output.Folders(cut.Layers(), e.Plan().Config.Keep); err != nil {
			return err
		}
		return j.draft().Check(w.Context())
	})
	if err != nil {
		return nil, err
	}
	j.Output = report.Output
	return j, nil
}

func (j *ClusterJob) cut(w *work.Worker, p *plan.Plan, task int) (*cluster.Job, error) {
	return cluster.New(w, p, cluster.Settings{Parts: j.Parts, SmallRows: j.SmallRows, Task: task})
}

// fingerprint sums up what must be the same in every process.
func fingerprint(p *plan.Plan, cut *cluster.Job) string {
	sum := sha256.New()
	fmt.Fprintln(sum, p.Env.Started.Local().Format(time.RFC3339))
	for _, s := range cut.Stages {
		fmt.Fprintln(sum, s.Tasks, s.About, s.Inputs, s.Notes)
	}
	for _, pipeline := range p.Pipelines {
		for _, node := range pipeline.Nodes {
			fmt.Fprintln(sum, node.Rows, node.Schema.Fields)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// RunTask runs one task of a stage, both counted from 0. It reads all of
// received before it posts anything. Of the options, it heeds those that never
// change the result.
func (e *Engine) RunTask(ctx context.Context, j *ClusterJob, o Options, stage, task int, received iter.Seq2[Message, error], post func(Message) error) error {
	p, err := e.Parse(j.Filename, j.Text)
	if err != nil {
		return err
	}
	o.Dir, o.Params, o.Only, o.Strict, o.Inputs = j.Dir, j.Params, j.Only, j.Strict, nil
	o.LookupEnv = func(name string) (string, bool) {
		value, ok := j.Environment[name]
		return value, ok
	}
	r := p.newPartRun(o)
	r.env.Started = j.Started.Local()
	_, err = r.do(ctx, func(w *work.Worker, e *exec.Execution) (err error) {
		cut, err := j.cut(w, e.Plan(), task)
		if err != nil {
			return err
		}
		if fingerprint(e.Plan(), cut) != j.Fingerprint {
			return diag.Errorf("this task's plan differs from the driver's").
				Hintf("every machine needs the same gander and time zone (TZ), and sources must not change during the run")
		}
		target, err := e.Target()
		if err != nil {
			return err
		}
		out := j.draft().StartPart(e.Plan().Output, target, task)
		defer func() { err = errors.Join(err, out.Close()) }()
		if err := cut.RunTask(e, stage, received, post, out); err != nil {
			return err
		}
		return out.Commit(w, r.approve)
	})
	return err
}

// Publish puts the parts in the place of the previous output, once every task has succeeded.
func (j *ClusterJob) Publish(ctx context.Context) error { return j.draft().Publish(ctx) }

// Discard removes what the tasks have written, and leaves the previous output as it was.
func (j *ClusterJob) Discard(ctx context.Context) error { return j.draft().Discard(ctx) }

func (j *ClusterJob) draft() output.Draft { return output.Draft{ID: j.ID, Parts: j.Folders} }
