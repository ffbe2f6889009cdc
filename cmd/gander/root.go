package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/io/gdal"
	"github.com/gander-geo/gander/io/service"
)

func newRoot() *cobra.Command {
	var dir string
	root := &cobra.Command{
		Use: "gander", Short: "Run geoprocessing pipelines", Version: version, SilenceUsage: true, SilenceErrors: true,
		Long: "gander reads, joins, cleans and writes vector data, as a YAML pipeline file says.",
		Example: `  gander tutorial town                     write sample data to try it on
  gander inspect roads.gpkg                see what a file holds
  gander init roads.gpkg                   start a pipeline.yaml that reads it
  gander run pipeline.yaml                 run that
  gander convert roads.gpkg roads.parquet  change format, with no pipeline
  gander help buffer                       explain a step or function`,
		PersistentPreRunE: action(func(*cobra.Command, []string) error {
			if dir == "" {
				return nil
			}
			return os.Chdir(dir)
		}),
		RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Fprintln(cmd.ErrOrStderr(), cmd.UsageString())
			return errors.New("name a command")
		},
	}
	root.SetVersionTemplate("gander {{.Version}}\n")
	root.PersistentFlags().StringVarP(&dir, "directory", "C", "", "change to `DIR` before anything else")
	_ = root.MarkPersistentFlagDirname("directory") // fails only for a flag that is not there
	root.SetHelpCommand(newHelpCommand())
	root.AddCommand(
		newRunCommand(), newCheckCommand(), newExplainCommand(), newPreviewCommand(),
		newInspectCommand(), newInitCommand(), newConvertCommand(), newSchemaCommand(),
		newTutorialCommand(), newStageCommand(), newServeCommand(),
	)
	return root
}

// failure is an error in a command's work, rather than in how it was called.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// action makes a command's errors failures.
func action(do func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := do(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// printing is an action that uses an engine and writes to standard output.
func printing(do func(cmd *cobra.Command, args []string, e *engine.Engine, out *terminal.Screen) error) func(*cobra.Command, []string) error {
	return action(func(cmd *cobra.Command, args []string) error {
		out := terminal.New(cmd.OutOrStdout())
		err := do(cmd, args, newEngine(), out)
		return cmp.Or(err, out.Err())
	})
}

// conclude reports a command's error, if any, and gives the exit code.
func conclude(stderr io.Writer, err error) int {
	screen := terminal.New(stderr)
	screen.Problem(err)
	if _, failed := errors.AsType[failure](err); failed {
		return exitFailure
	} else if err != nil {
		screen.Text("See gander --help.")
		return exitUsage
	}
	return 0
}

func newEngine() *engine.Engine {
	registry := engine.Builtins()
	registry.Formats = append(registry.Formats, gdal.Formats()...)
	registry.Formats = append(registry.Formats, service.WFS(gdal.OpenGMLPages))
	return engine.New(registry)
}
