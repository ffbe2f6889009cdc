package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/internal/memory"
)

// params is the repeatable flag --set.
type params map[string]string

func (p params) String() string { return "" }

func (p params) Type() string { return "NAME=VALUE" }

func (p params) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("write it as NAME=VALUE")
	}
	p[name] = value
	return nil
}

// size is a flag that is a number of bytes.
type size struct{ bytes *int }

func (size) String() string { return "" }

func (size) Type() string { return "SIZE" }

func (s size) Set(text string) error {
	parsed, err := memory.ParseSize(text)
	*s.bytes = int(parsed)
	return err
}

// pipelineFlags adds the flags of any command that plans a pipeline.
func pipelineFlags(cmd *cobra.Command) *engine.Options {
	o := &engine.Options{Params: params{}, OnWarning: func(d *engine.Diagnostic) {
		fmt.Fprintln(cmd.ErrOrStderr(), d.Error())
	}}
	cmd.Flags().Var(params(o.Params), "set", "give a parameter a value")
	cmd.Flags().IntVar(&o.Threads, "threads", 0, "how many cores to use (default all)")
	cmd.Flags().StringVar(&o.TempDir, "temp-dir", "", "`DIR` for scratch files (default the system's)")
	return o
}

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check FILE", Short: "Validate a pipeline file without running it", Args: cobra.ExactArgs(1)}
	options := pipelineFlags(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		pipeline, err := newEngine().Load(args[0])
		if err != nil {
			return err
		}
		report, err := pipeline.Check(cmd.Context(), *options)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "OK: '%s' with %d pipeline(s), output: '%s'\n", report.Name, len(report.Pipelines), report.Output)
		return err
	})
	return cmd
}

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run FILE", Short: "Run a pipeline file", Args: cobra.ExactArgs(1)}
	options := pipelineFlags(cmd)
	cmd.Flags().IntVar(&options.BatchRows, "batch-rows", 0, "most rows in a batch")
	cmd.Flags().BoolVar(&options.Spill, "spill", false, "have every step that can work on disk do so")
	cmd.Flags().Var(size{&options.Memory}, "memory", "the most memory to use, such as 512MB (default three fifths of what there is)")
	profile := cmd.Flags().String("cpu-profile", "", "write a Go CPU profile to `FILE`")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if *profile != "" {
			stop, err := startProfile(*profile)
			if err != nil {
				return err
			}
			defer stop()
		}
		pipeline, err := newEngine().Load(args[0])
		if err != nil {
			return err
		}
		report, err := pipeline.Run(cmd.Context(), *options)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "Wrote", report.Output)
		return err
	})
	return cmd
}

func startProfile(path string) (stop func(), err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		_ = file.Close()
	}, pprof.StartCPUProfile(file)
}
