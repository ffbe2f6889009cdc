package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

// runner runs a pipeline while showing its progress, and then sums it up.
type runner struct {
	cmd           *cobra.Command
	options       *engine.Options
	quiet, asJSON *bool
	part          part
}

// newRunner adds the flags of any command that writes an output.
func newRunner(cmd *cobra.Command, options *engine.Options) *runner {
	cmd.Flags().Var(size{&options.Memory}, "memory", "the most memory to use, such as 512MB (default three fifths of what there is)")
	return &runner{cmd: cmd, options: options, quiet: cmd.Flags().BoolP("quiet", "q", false, "print only warnings and errors"), asJSON: jsonFlag(cmd)}
}

func (r *runner) run(pipeline *engine.Pipeline) (*engine.Report, error) {
	options, progress := *r.options, terminal.New(r.cmd.ErrOrStderr()).Progress()
	defer progress.Clear()
	options.OwnsProcess = true
	options.OnWarning = func(d *engine.Diagnostic) {
		progress.Clear()
		r.options.OnWarning(d)
	}
	if !*r.quiet {
		options.OnProgress = progress.Update
	}
	if r.part.count > 0 {
		return pipeline.RunPart(r.cmd.Context(), options, r.part.number, r.part.count)
	}
	return pipeline.Run(r.cmd.Context(), options)
}

// finish passes err on. Report is nil if the run never started.
func (r *runner) finish(out *terminal.Screen, report *engine.Report, err error) error {
	if *r.asJSON {
		out.JSON(outcomeOf(report, err))
	} else if err == nil && !*r.quiet {
		summarize(out, report)
	}
	return err
}

func summarize(out *terminal.Screen, report *engine.Report) {
	table := terminal.Table{Headings: []string{"", "in", "out", "rejected", "dropped", "time"}, Numbers: []int{1, 2, 3, 4, 5}}
	margin := ""
	add := func(label string, c engine.Counts) {
		table.Rows = append(table.Rows, []string{
			margin + label, terminal.Count(c.In), terminal.Count(c.Out), unlessZero(c.Rejected), unlessZero(c.Dropped), terminal.Duration(c.Time),
		})
	}
	for _, pipeline := range report.Pipelines {
		if len(report.Pipelines) > 1 {
			table.Rows, margin = append(table.Rows, []string{"pipeline " + pipeline.Name}), "  "
		}
		for _, step := range pipeline.Steps {
			add(step.Label, step.Counts)
		}
		for _, layer := range pipeline.Layers {
			add(labelOf(layer), layer.Counts)
		}
	}
	out.Table(table)
	out.Linef(terminal.Dim, "Done in %s", terminal.Duration(report.Duration))
	out.Linef(terminal.Bold, "Wrote %s", report.Output)
}

func unlessZero(n int64) string {
	if n == 0 {
		return ""
	}
	return terminal.Count(n)
}

func labelOf(layer engine.LayerReport) string {
	if layer.Rejects {
		return fmt.Sprintf("rejects %q", layer.Name)
	}
	return fmt.Sprintf("layer %q", layer.Name)
}

// logOf is the lines that a run has printed, whatever its flags left out.
func logOf(report *engine.Report, err error) []string {
	var text strings.Builder
	log := terminal.New(&text)
	if report != nil {
		log.Problem(report.Warnings)
	}
	if log.Problem(err); err == nil {
		summarize(log, report)
	}
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}
