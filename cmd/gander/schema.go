package main

import (
	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of pipeline files", Args: needs(), ValidArgsFunction: cobra.NoFileCompletions,
		Long: "Print a JSON Schema that gives completion and checking in a YAML editor. Save it,\n" +
			"and start a pipeline file with this line:\n\n  # yaml-language-server: $schema=gander.schema.json",
		Example: "  gander schema > gander.schema.json",
		RunE: printing(func(_ *cobra.Command, _ []string, e *engine.Engine, out *terminal.Screen) error {
			out.Text(string(e.Schema()))
			return nil
		}),
	}
}
