package main

import (
	"cmp"
	"os"
	"runtime/pprof"
	"time"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/history"
	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run FILE", Short: "Run a pipeline file",
		Long: "Check a pipeline file, run it, and swap its output into place. If the run fails,\nthe previous output stays as it was.",
		Example: `  gander run pipeline.yaml
  gander run pipeline.yaml --set year=2025 --only roads
  gander run pipeline.yaml --strict --quiet --history-dir logs`,
	}
	r := newRunner(cmd, pipelineFlags(cmd))
	onlyFlag(cmd, r.options)
	cmd.Flags().Var(&r.part, "part", "run share I of N of the base source, from 1, and write that part of the output")
	historyDir := cmd.Flags().String("history-dir", "", "record the run under `DIR`/runs (default $GANDER_ROOT, if set)")
	noHistory := cmd.Flags().Bool("no-history", false, "do not record the run")
	cmd.Flags().Var(count{&r.options.BatchRows, 0}, "batch-rows", "most rows in a batch")
	cmd.Flags().BoolVar(&r.options.Spill, "spill", false, "have every step that can work on disk do so")
	profile := cmd.Flags().String("cpu-profile", "", "write a Go CPU profile to `FILE`")
	cmd.RunE = printing(func(cmd *cobra.Command, args []string, e *engine.Engine, out *terminal.Screen) error {
		stop, err := startProfile(*profile)
		if err != nil {
			return err
		}
		defer stop()
		run := history.Run{File: args[0], Trigger: history.CLI, Started: time.Now()}
		var pipeline *engine.Pipeline
		if run.Text, run.Err = engine.ReadFile(run.File); run.Err == nil {
			pipeline, run.Err = e.Parse(run.File, run.Text)
		}
		if run.Err == nil {
			run.Report, run.Err = r.run(pipeline)
		}
		if root := cmp.Or(*historyDir, history.ProjectFolder()); root != "" && !*noHistory {
			run.Log = logOf(run.Report, run.Err)
			if _, err := history.Record(root, run); err != nil {
				r.options.OnWarning(&engine.Diagnostic{Warning: true, Message: "the run was not recorded in the history: " + err.Error()})
			}
		}
		return r.finish(out, run.Report, run.Err)
	})
	return cmd
}

func startProfile(path string) (stop func(), err error) {
	if path == "" {
		return func() {}, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		_ = file.Close()
	}, pprof.StartCPUProfile(file)
}
