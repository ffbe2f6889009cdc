package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/picture"
	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

const (
	shownRows = 10
	// A map of as few rows as a table shows would say little.
	mappedRows = 10_000
)

func newPreviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "preview FILE", Short: "Show the first rows at some point of a pipeline",
		Long: "Run as much of a pipeline as it takes to show the first rows of a layer, a step or\n" +
			"a source. The output is not written, and problems further on do not stop it.",
		Example: `  gander preview pipeline.yaml
  gander preview pipeline.yaml --step 2 --rows 30
  gander preview pipeline.yaml --source roads --map roads.png`,
	}
	options, at := pipelineFlags(cmd), engine.PreviewOptions{}
	cmd.Flags().Var(count{&at.Pipeline, 1}, "pipeline", "which of the file's pipelines, from 1 (default the first, or that of --layer)")
	cmd.Flags().Var(count{&at.Step, 1}, "step", "show the rows that this step gives, from 1")
	cmd.Flags().StringVar(&at.Layer, "layer", "", "show the layer or rejects of this `NAME` (default the first layer)")
	cmd.Flags().StringVar(&at.Source, "source", "", "show the source with this `ID`")
	cmd.MarkFlagsMutuallyExclusive("step", "layer", "source")
	rows := new(0)
	cmd.Flags().VarP(count{rows, 1}, "rows", "n", "how many rows to show (default 10, and 10000 on a map)")
	cmd.Flags().Var(count{&at.Sample, 1}, "sample", "read only this many rows of the base source, for speed")
	mapFile := cmd.Flags().String("map", "", "also draw the rows to `FILE`, a .png or .svg")
	cmd.RunE = printing(func(cmd *cobra.Command, args []string, e *engine.Engine, out *terminal.Screen) error {
		pipeline, err := e.Load(args[0])
		if err != nil {
			return err
		}
		at.Pipeline = cmp.Or(at.Pipeline, pipeline.NumberOf(at.Layer))
		if at.Rows = cmp.Or(*rows, shownRows); *mapFile != "" {
			at.Rows = cmp.Or(*rows, mappedRows)
		}
		preview, _, err := pipeline.Preview(cmd.Context(), *options, at)
		if err != nil {
			return err
		}
		showPreview(out, preview, min(preview.Len(), cmp.Or(*rows, shownRows)))
		if *mapFile == "" {
			return nil
		}
		return drawPreview(out, preview, *mapFile)
	})
	return cmd
}

func showPreview(out *terminal.Screen, preview *engine.Preview, rows int) {
	showRows(out, preview.Table, rows)
	note := countShown(rows, preview.More || rows < preview.Len())
	if preview.CRS() != "" {
		note += ", in " + preview.CRS()
	}
	if out.Linef(terminal.Dim, "%s", note); preview.Distorted {
		out.Linef(terminal.Plain, "A step that needs all rows got only the sample, so a full run may give other values.")
	}
}

func countShown(rows int, more bool) string {
	if more {
		return "the first " + terminal.Plural(int64(rows), "row")
	}
	return terminal.Plural(int64(rows), "row")
}

func drawPreview(out *terminal.Screen, preview *engine.Preview, path string) error {
	if !preview.HasGeometry() {
		return &engine.Diagnostic{Message: "the rows have no geometry to draw"}
	}
	layer, err := picture.Rows(preview.Table)
	if err != nil {
		return err
	}
	if err := (picture.Picture{Maps: []picture.Map{{Layers: []picture.Layer{layer}}}, Degrees: preview.InDegrees()}).Save(path); err != nil {
		return err
	}
	out.Linef(terminal.Plain, "Drew %s in %s", countShown(preview.Len(), preview.More), path)
	return nil
}

func showRows(out *terminal.Screen, rows *engine.Table, count int) {
	table := terminal.Table{Rows: make([][]string, count)}
	for i, column := range rows.Columns() {
		if table.Headings = append(table.Headings, column.Name); rows.IsNumber(i) {
			table.Numbers = append(table.Numbers, i)
		}
		for row := range count {
			text, ok := rows.Text(row, i)
			if !ok {
				text = "NULL"
			}
			table.Rows[row] = append(table.Rows[row], text)
		}
	}
	out.Table(table)
}
