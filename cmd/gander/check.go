package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "check FILE", Short: "Validate a pipeline file without running it",
		Long:    "Report every problem in a pipeline file, and in how it uses its local files.\nNo URL or database is opened, and nothing is written.",
		Example: "  gander check pipeline.yaml\n  gander check pipeline.yaml --strict --json",
	}
	options, asJSON := pipelineFlags(cmd), jsonFlag(cmd)
	onlyFlag(cmd, options)
	cmd.RunE = printing(func(cmd *cobra.Command, args []string, e *engine.Engine, out *terminal.Screen) error {
		report, err := check(cmd.Context(), e, args[0], *options)
		if *asJSON {
			out.JSON(outcomeOf(report, err))
		} else if err == nil {
			out.Linef(terminal.Plain, "OK: '%s' with %d pipeline(s), output: '%s'", report.Name, len(report.Pipelines), report.Output)
		}
		return err
	})
	return cmd
}

// check gives no report if the file cannot be parsed.
func check(ctx context.Context, e *engine.Engine, file string, options engine.Options) (*engine.Report, error) {
	pipeline, err := e.Load(file)
	if err != nil {
		return nil, err
	}
	return pipeline.Check(ctx, options)
}

// outcome is what --json prints of a check or a run.
type outcome struct {
	OK     bool               `json:"ok"`
	Errors engine.Diagnostics `json:"errors"`
	engine.Report
}

// outcomeOf has empty lists rather than nulls, which scripts need not test for.
func outcomeOf(report *engine.Report, err error) outcome {
	o := outcome{OK: err == nil, Errors: terminal.Diagnostics(err)}
	if report != nil {
		o.Report = *report
	}
	o.Warnings = append(engine.Diagnostics{}, o.Warnings...)
	o.Pipelines = append([]engine.PipelineReport{}, o.Pipelines...)
	return o
}
