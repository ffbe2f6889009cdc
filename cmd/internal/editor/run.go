package editor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/gander-geo/gander/cmd/internal/history"
	"github.com/gander-geo/gander/engine"
)

// event is one line of a run's answer.
type event struct {
	Progress *engine.Report `json:"progress,omitempty"`
	Log      string         `json:"log,omitempty"`
	// End is "finished", "failed" or "cancelled", on the last line.
	End string `json:"end,omitempty"`
}

// run runs a draft, and streams its events. The run ends with the request.
func (s *Server) run(w http.ResponseWriter, r *http.Request) error {
	var d draft
	if err := receive(w, r, &d); err != nil {
		return err
	}
	if err := checkPipelineName(d.Name); err != nil {
		return err
	}
	ctx, done, err := s.startRun(r.Context())
	if err != nil {
		return err
	}
	tell := func(e event) { // a page that has gone cancels the run
		_ = send(w, e)
		_ = http.NewResponseController(w).Flush()
	}
	tell(event{Log: "Running " + d.Name})
	last := s.execute(ctx, d, tell)
	done()
	tell(last)
	return nil
}

func (s *Server) execute(ctx context.Context, d draft, tell func(event)) (last event) {
	run := history.Run{File: d.Name, Text: []byte(d.Text), Trigger: history.Editor, Started: time.Now()}
	o := s.options(d, s.newGuard(true, nil))
	o.Cache = nil // which may hold remote data of some age
	o.OnProgress = func(r *engine.Report) { tell(event{Progress: r}) }
	o.OnWarning = func(d *engine.Diagnostic) {
		run.Log = append(run.Log, d.Error())
		tell(event{Log: d.Error()})
	}
	var pipeline *engine.Pipeline
	if pipeline, run.Err = s.engine.Parse(d.Name, run.Text); run.Err == nil {
		run.Report, run.Err = pipeline.Run(ctx, o)
	}
	switch {
	case run.Err == nil:
		last = event{run.Report, "Wrote " + s.project.relative(run.Report.Output), "finished"}
		run.Log = append(run.Log, last.Log)
	case errors.Is(run.Err, context.Canceled):
		last, run.Err = event{run.Report, "Cancelled. The output is as it was.", "cancelled"}, errors.New("cancelled")
	default:
		last = event{run.Report, run.Err.Error(), "failed"}
	}
	err := s.allowHistory()
	if err == nil {
		_, err = history.Record(s.project.dir, run)
	}
	if err != nil {
		tell(event{Log: "warning: the run is not in the history: " + err.Error()})
	}
	return last
}

// allowHistory refuses a runs folder that is, or holds, a link to the outside.
func (s *Server) allowHistory() error {
	if err := s.newGuard(false, nil).allow(historyFolder); err != nil {
		return fmt.Errorf("%s: %w", historyFolder, err)
	}
	return nil
}

func (s *Server) listHistory(w http.ResponseWriter, r *http.Request) error {
	name := r.FormValue("name")
	if err := errors.Join(checkPipelineName(name), s.allowHistory()); err != nil {
		return err
	}
	entries, err := history.List(s.project.dir, name)
	if err != nil {
		return err
	}
	return send(w, entries)
}

func (s *Server) startRun(ctx context.Context) (_ context.Context, done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel != nil {
		return nil, nil, refuse(http.StatusConflict, "Another run is under way.")
	}
	ctx, s.cancel = context.WithCancel(ctx)
	return ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.cancel()
		s.cancel = nil
	}, nil
}

func (s *Server) cancelRun(w http.ResponseWriter, _ *http.Request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel != nil {
		s.cancel()
	}
	return send(w, nil)
}
