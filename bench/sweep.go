package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type sweepSettings struct {
	real    string
	timeout time.Duration
}

func (s *sweepSettings) declareFlags() {
	flag.StringVar(&s.real, "real", "", "sweep the files under this `folder` too, tiled to size")
	flag.DurationVar(&s.timeout, "case-timeout", 10*time.Second, "stop a case of the sweep after this long")
}

// sweepScale is the larger of the sweep's sizes, as a share of the workloads'.
const sweepScale = 0.1

// leastForGrowth is the least CPU time, in seconds, that is sure enough to divide by.
const leastForGrowth = 0.01

// A cost is what a case took at one size, beyond gander's start-up.
type cost struct {
	cpu   float64
	cores float64 // that were busy on average, start-up included
	units float64 // vertices read, and rows that have none
}

// A finding is how a case did at both sizes.
type finding struct {
	name         string
	small, large cost
	err          error
}

// A sweeper times cases at one size.
type sweeper struct {
	*settings
	startUp  finished
	surveyed map[string]survey
}

func (s *settings) sweeperAt(ctx context.Context, share float64) (*sweeper, error) {
	own := *s
	own.Scale, own.Timeout = s.Scale*share, s.sweep.timeout
	own.data = filepath.Join(s.data, fmt.Sprintf("sweep-%g", share))
	w := &sweeper{settings: &own, surveyed: map[string]survey{}}
	if err := errors.Join(os.MkdirAll(w.data, 0o750), w.writeScripts(), os.WriteFile(filepath.Join(w.data, "idle.csv"), []byte("x,y\n1,2\n"), 0o600)); err != nil {
		return nil, err
	}
	idle, err := w.pipelineJob("idle", "out/idle.parquet", []source{{"id": "idle", "uri": "idle.csv", "x_field": "x", "y_field": "y", "crs": dataCRS}}, "")
	if err == nil {
		w.startUp, err = w.cheapest(ctx, idle)
	}
	return w, err
}

func (s *settings) runSweep(ctx context.Context, patterns []string) error {
	small, errSmall := s.sweeperAt(ctx, sweepScale/10)
	large, err := s.sweeperAt(ctx, sweepScale)
	if err := errors.Join(errSmall, err); err != nil {
		return err
	}
	cases, err := large.realCases(ctx)
	if err != nil {
		return err
	}
	cases = slices.DeleteFunc(append(sweepCases(), cases...), func(c sweepCase) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, c.name) })
	})
	if len(cases) == 0 {
		return errors.New("no case matches; they are named LAYER.JOB, as in roads.buffer")
	}
	var findings []finding
	for _, c := range cases {
		f := finding{name: c.name}
		if f.small, f.err = small.measure(ctx, c); f.err == nil {
			f.large, f.err = large.measure(ctx, c)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		progress("%s", strings.TrimSpace(f.row()))
		findings = append(findings, f)
		if f.err != nil && !errors.Is(f.err, context.DeadlineExceeded) {
			progress("%v", f.err)
			err = errors.New("some cases failed")
		}
	}
	fmt.Print(sweepTable(findings))
	return err
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // a malformed pattern matches nothing, which is reported
	return ok
}

func (w *sweeper) measure(ctx context.Context, c sweepCase) (cost, error) {
	stop, err := w.serve(ctx, c.conversion)
	defer stop()
	if err != nil {
		return cost{}, err
	}
	j, err := w.caseJob(ctx, c)
	if err != nil {
		return cost{}, err
	}
	var units float64
	for _, input := range j.sources {
		found, err := w.survey(ctx, input)
		if err != nil {
			return cost{}, err
		}
		units += found.units
	}
	done, err := w.cheapest(ctx, j)
	const resolution = 0.002 // seconds; less is lost in the start-up's noise
	return cost{max(resolution, done.cpuSeconds-w.startUp.cpuSeconds), done.cpuSeconds / max(resolution, done.seconds), units}, err
}

// cheapest repeats a job that is brief enough for noise to matter.
func (w *sweeper) cheapest(ctx context.Context, j job) (best finished, err error) {
	const brief = 0.1 // seconds
	for n := 0; n < w.Runs && best.cpuSeconds < brief; n++ {
		done, err := w.runOnce(ctx, gander, j)
		if err != nil {
			return finished{}, err
		}
		if n == 0 || done.cpuSeconds < best.cpuSeconds {
			best = done
		}
	}
	return best, nil
}

func (c cost) nanosecondsEach() float64 { return 1e9 * c.cpu / max(1, c.units) }

// sweepTable lists the cases that did not finish, then the costliest.
func sweepTable(findings []finding) string {
	slices.SortStableFunc(findings, func(a, b finding) int {
		switch {
		case a.err != nil && b.err == nil:
			return -1
		case a.err == nil && b.err != nil:
			return 1
		}
		return cmp.Compare(b.large.nanosecondsEach(), a.large.nanosecondsEach())
	})
	text := header("Case", "Rows or vertices", "CPU", "ns each", "Growth", "Cores busy")
	for _, f := range findings {
		text += f.row()
	}
	return text + "\nGrowth is the CPU time over that at a tenth of the size: 10x is linear, 100x quadratic.\n"
}

func (f finding) row() string {
	if errors.Is(f.err, context.DeadlineExceeded) {
		return row(f.name, "", "**timed out**", "", "", "")
	} else if f.err != nil {
		return row(f.name, "", "**failed**", "", "", "")
	}
	c := f.large
	return row(f.name, fmt.Sprintf("%.0f", c.units), fmt.Sprintf("%.3f s", c.cpu), fmt.Sprintf("%.0f", c.nanosecondsEach()),
		fmt.Sprintf("%.0fx", c.cpu/max(f.small.cpu, leastForGrowth)), fmt.Sprintf("%.1f", c.cores))
}
