package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

func newInspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "inspect FILE", Short: "Show a file's layers, columns, CRS, extent and first rows", Args: needs("a file or URL"),
		Example: "  gander inspect roads.gpkg\n  gander inspect huge.parquet --quick\n  gander inspect roads.gpkg --layer bridges --json",
	}
	options, asJSON, what := readingFlags(cmd), jsonFlag(cmd), engine.InspectOptions{Rows: 5}
	sourceFlags(cmd, &what.Source)
	cmd.Flags().VarP(count{&what.Rows, 0}, "rows", "n", "how many rows to show of each layer")
	cmd.Flags().BoolVar(&what.Quick, "quick", false, "leave out the count and extent, which take a scan of every row")
	cmd.RunE = printing(func(cmd *cobra.Command, args []string, e *engine.Engine, out *terminal.Screen) error {
		what.URI = engine.Literal(args[0])
		dataset, err := e.Inspect(cmd.Context(), *options, what)
		if err != nil {
			return err
		}
		if *asJSON {
			out.JSON(dataset)
		} else {
			out.Linef(terminal.Plain, "%s, %s", dataset.Format, terminal.Plural(int64(len(dataset.Layers)), "layer"))
			for _, layer := range dataset.Layers {
				showLayer(out, layer)
			}
		}
		return unreadable(dataset)
	})
	return cmd
}

// sourceFlags adds the flags of any command whose argument is data.
func sourceFlags(cmd *cobra.Command, source *engine.Source) {
	cmd.Flags().StringVar(&source.Layer, "layer", "", "read only the layer of this `NAME`")
	cmd.Flags().StringVar(&source.Format, "format", "", "the `FORMAT` to read, where the suffix does not tell")
	cmd.Flags().StringVar(&source.Encoding, "encoding", "", "the `ENCODING` of its text, such as windows-1252")
	cmd.Flags().StringVar((*string)(&source.CRS), "source-crs", "", "the `CRS` that it is in, where it states none")
	_ = cmd.RegisterFlagCompletionFunc("format", completeFormats) // fails only for a flag that is not there
}

func completeFormats(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, f := range newEngine().Registry().Formats {
		if f.Open != nil {
			names = append(names, f.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// unreadable is the error that lists a dataset's faulty layers; nil if there are none.
func unreadable(dataset *engine.Dataset) error {
	var problems engine.Diagnostics
	for _, layer := range dataset.Layers {
		if layer.Error != "" {
			problems = append(problems, &engine.Diagnostic{Message: fmt.Sprintf("layer %q: %s", layer.Name, layer.Error)})
		}
	}
	if problems == nil {
		return nil
	}
	return problems
}

func showLayer(out *terminal.Screen, layer engine.LayerInfo) {
	if out.Text("\n"); layer.Name != "" {
		out.Linef(terminal.Bold, "layer    %s", layer.Name)
	}
	if layer.Error != "" {
		out.Text("It cannot be read.")
		return
	}
	if layer.Rows != nil {
		out.Linef(terminal.Plain, "rows     %s", terminal.Count(*layer.Rows))
	}
	if layer.HasGeometry {
		out.Linef(terminal.Plain, "crs      %s", cmp.Or(layer.CRS, "none stated"))
	} else if layer.Guess != nil {
		out.Linef(terminal.Plain, "guess    %s", describeGuess(layer.Guess))
	}
	if layer.Extent != nil {
		var numbers []string
		for _, number := range layer.Extent {
			numbers = append(numbers, strconv.FormatFloat(number, 'f', -1, 64))
		}
		out.Linef(terminal.Plain, "extent   [%s]", strings.Join(numbers, ", "))
	}
	out.Linef(terminal.Plain, "columns  %d", len(layer.Columns))
	longest := 0
	for _, column := range layer.Columns {
		longest = max(longest, len(column.Name))
	}
	for _, column := range layer.Columns {
		out.Linef(terminal.Plain, "  %-*s  %s", longest, column.Name, column.Type)
	}
	if layer.Sample.Len() > 0 {
		out.Text("\n")
		showRows(out, layer.Sample, layer.Sample.Len())
	}
}

func describeGuess(guess *engine.Guess) string {
	text := fmt.Sprintf("points from columns %q and %q", guess.XField, guess.YField)
	if guess.GeomField != "" {
		text = fmt.Sprintf("geometry from column %q", guess.GeomField)
	}
	if guess.CRS != "" {
		text += ", in " + guess.CRS
	}
	return text
}
