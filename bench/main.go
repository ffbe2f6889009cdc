// Command bench times gander beside its peers, and checks that they agree.
//
//	go run ./bench [flags] [workload pattern ...] [memory] [prepared] [spill] [editor]
//	go run ./bench [flags] sweep [case pattern ...]
//	go run ./bench publish PAGE.md RESULTS.json ...
//
// It prints Markdown tables, and fails if a program fails or two results
// differ. A missed target is shown, and is no failure: timings are too noisy
// for that. The argument "memory" compares gander's peak at point_join with its
// peak at ten times the trips, and "prepared" times a small call of the library.
// The argument "spill" runs a sort, a dissolve and a join on layers five times as
// large as their memory limit; it needs 20 GB of disk. "editor" times the wait
// from an edit to its preview.
//
// gander and duck soup are timed as whole processes, running the same file of
// pipelines/. The other peers, in peers/, are timed without Python's start-up
// and imports. Memory is the peak resident size of the whole process; for
// geofileops, which starts workers, that of its largest. "Plain copy" is the
// time gander takes to copy the workload's largest input.
//
// "sweep" times gander alone at every step, format and family of functions, at
// two sizes, to find what is slow or grows too fast. "publish" merges saved
// results, and puts their tables in a page, with a chart beside it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gander-geo/gander/bench/testserver"
)

// settings are what the flags choose.
type settings struct {
	Seed    uint64        `json:"seed"`
	Scale   float64       `json:"scale"`
	Runs    int           `json:"runs"`
	Peers   string        `json:"peers"`
	Timeout time.Duration `json:"timeout_ns"`
	Library bool          `json:"library"`

	gander, prefix, data, json string
	generate                   bool
	database                   *testserver.PostGIS // while a workload needs it
	sweep                      sweepSettings
}

func main() {
	var s settings
	flag.StringVar(&s.gander, "gander", "bin/gander", "the `binary` to time")
	flag.StringVar(&s.prefix, "prefix", ".deps/bench", "the `folder` where the peers are installed")
	flag.StringVar(&s.data, "data", "out/bench", "the `folder` that keeps the data between runs")
	flag.StringVar(&s.json, "json", "", "also save the results to this `file`")
	flag.StringVar(&s.Peers, "peers", "contenders", "which peers to run: contenders, all or none")
	flag.Uint64Var(&s.Seed, "seed", 1, "seed of the generated data")
	flag.Float64Var(&s.Scale, "scale", 1, "size of the data, where 1 is full size")
	flag.IntVar(&s.Runs, "runs", 3, fmt.Sprintf("keep the best of this many runs; a program that takes over %d s runs once", slowSeconds))
	flag.DurationVar(&s.Timeout, "timeout", 2*time.Minute, "stop a program after this long")
	flag.BoolVar(&s.Library, "library", false, "time a program that embeds gander, in place of the command")
	flag.BoolVar(&s.generate, "generate", false, "only write the data and pipelines")
	s.sweep.declareFlags()
	flag.Usage = usage
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, &s, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "Usage: go run ./bench [flags] [workload pattern ...] [memory] [prepared] [spill] [editor]\n"+
		"       go run ./bench [flags] sweep [case pattern ...]\n"+
		"       go run ./bench publish PAGE.md RESULTS.json ...\n\nFlags:")
	flag.PrintDefaults()
	fmt.Fprintln(os.Stderr, "\nWorkloads (a pattern may use * and ?):")
	for _, w := range workloads() {
		fmt.Fprintln(os.Stderr, " ", w.name)
	}
}

func run(ctx context.Context, s *settings, patterns []string) error {
	if err := s.resolve(); err != nil {
		return err
	}
	if len(patterns) > 0 {
		switch patterns[0] {
		case "sweep":
			return s.runSweep(ctx, patterns[1:])
		case "publish":
			return publish(patterns[1:])
		}
	}
	selected, memory, err := selectWorkloads(patterns)
	if err != nil {
		return err
	}
	prepared, spills := slices.Contains(patterns, preparedCheck), slices.Contains(patterns, spillCheck)
	editor := slices.Contains(patterns, editorCheck)
	if s.generate && editor {
		if err := s.prepareEditor(ctx); err != nil {
			return err
		}
	}
	if s.generate {
		if err := s.prepare(ctx, selected, memory, prepared); err != nil || !spills {
			return err
		}
		return s.prepareSpills(ctx)
	}
	r := report{Started: time.Now().UTC(), Settings: s, Hardware: hardware()}
	if r.Versions, err = s.versions(ctx); err != nil {
		return err
	}
	if err := prepareInChild(ctx); err != nil {
		return err
	}
	copies := copyTimes{}
	for _, w := range selected {
		r.Workloads = append(r.Workloads, s.race(ctx, w, copies))
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if memory {
		r.Memory = s.measureGrowth(ctx)
	}
	if prepared {
		r.Prepared = s.measureLatency(ctx)
	}
	if spills {
		r.Spills, err = s.measureSpills(ctx)
	}
	if editor {
		r.Editor = s.measureEditor(ctx)
	}
	fmt.Print(r.markdown())
	return errors.Join(err, r.save(s.json), r.failure())
}

// resolve checks the settings, and makes their paths hold in any folder.
func (s *settings) resolve() error {
	switch {
	case !slices.Contains([]string{"contenders", "all", "none"}, s.Peers):
		return fmt.Errorf("-peers must be contenders, all or none, not %q", s.Peers)
	case !(s.Scale >= 0.001 && s.Scale <= 25): // a larger country would leave its UTM zone
		return errors.New("-scale must be from 0.001 to 25")
	case s.Runs < 1:
		return errors.New("-runs must be at least 1")
	case s.Timeout <= 0:
		return errors.New("-timeout must be greater than 0")
	}
	s.data = filepath.Join(s.data, fmt.Sprintf("seed-%d-scale-%g", s.Seed, s.Scale))
	for _, path := range []*string{&s.gander, &s.prefix, &s.data} {
		absolute, err := filepath.Abs(*path)
		if err != nil {
			return err
		}
		*path = absolute
	}
	return nil
}

// peersOf gives the peers that the settings ask for.
func (s *settings) peersOf(w workload) []program {
	switch s.Peers {
	case "none":
		return nil
	case "all":
		return slices.Concat(w.contenders, w.others)
	}
	return w.contenders
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
