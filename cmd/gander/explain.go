package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "explain FILE", Short: "Show a pipeline file's plan, with each step's columns",
		Long: "List the sources and steps that would run, in order, with the columns that each\n" +
			"gives. A + marks those that a step adds. Like check, it opens no URL or database.",
		Example: "  gander explain pipeline.yaml\n  gander explain pipeline.yaml --only roads --json",
	}
	options, asJSON := pipelineFlags(cmd), jsonFlag(cmd)
	onlyFlag(cmd, options)
	cmd.RunE = printing(func(cmd *cobra.Command, args []string, e *engine.Engine, out *terminal.Screen) error {
		report, err := check(cmd.Context(), e, args[0], *options)
		if *asJSON {
			out.JSON(outcomeOf(report, err))
		} else if err == nil {
			for _, pipeline := range report.Pipelines {
				explain(out, pipeline)
			}
		}
		return err
	})
	return cmd
}

func explain(out *terminal.Screen, pipeline engine.PipelineReport) {
	out.Linef(terminal.Bold, "pipeline %s, working CRS %s", pipeline.Name, cmp.Or(pipeline.WorkingCRS, "not known"))
	for _, step := range pipeline.Steps {
		heading, before := step.Label, step.Columns
		if step.Expected > 0 {
			heading += ", about " + terminal.Plural(step.Expected, "row")
		}
		if len(step.Reads) > 0 && step.Reads[0] >= 0 {
			before = pipeline.Steps[step.Reads[0]].Columns
		}
		out.Linef(terminal.Plain, "  %s%s", heading, readsOf(pipeline, step.Reads...))
		listColumns(out, step.Columns, before)
	}
	for _, layer := range pipeline.Layers {
		heading := fmt.Sprintf("%s%s, to %s", labelOf(layer), readsOf(pipeline, layer.From), layer.Path)
		if layer.CRS != "" {
			heading += " in " + layer.CRS
		}
		out.Linef(terminal.Plain, "  %s", heading)
		listColumns(out, layer.Columns, layer.Columns)
	}
}

func readsOf(pipeline engine.PipelineReport, reads ...int) string {
	var labels []string
	for _, read := range reads {
		if read >= 0 { // a source that was not opened is in no plan
			labels = append(labels, pipeline.Steps[read].Label)
		}
	}
	if labels == nil {
		return ""
	}
	return ", from " + strings.Join(labels, " and ")
}

func listColumns(out *terminal.Screen, columns, before []engine.Column) {
	const margin, width = "     ", 80
	line := margin
	for i, column := range columns {
		entry := column.Name + " " + column.Type
		if !slices.Contains(before, column) {
			entry = "+" + entry
		}
		if i < len(columns)-1 {
			entry += ","
		}
		if line != margin && len(line+entry) >= width {
			out.Linef(terminal.Dim, "%s", line)
			line = margin
		}
		line += " " + entry
	}
	if line != margin {
		out.Linef(terminal.Dim, "%s", line)
	}
}
