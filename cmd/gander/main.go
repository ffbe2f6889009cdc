// Command gander runs geoprocessing pipelines.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/io/gdal"
	"github.com/gander-geo/gander/io/service"
)

// version is set by the linker in a release.
var version = "0.1.0"

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRoot().ExecuteContext(ctx)
	stop()
	if failed, ok := errors.AsType[failure](err); ok {
		fmt.Fprintln(os.Stderr, failed)
		os.Exit(exitFailure)
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "%v\nSee gander --help.\n", err)
		os.Exit(exitUsage)
	}
}

// failure is an error in a command's work, rather than in how it was called.
type failure struct{ error }

// action makes a command's errors failures.
func action(do func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := do(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func newRoot() *cobra.Command {
	var dir string
	root := &cobra.Command{
		Use: "gander", Short: "Run geoprocessing pipelines", Version: version, SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: action(func(*cobra.Command, []string) error {
			if dir == "" {
				return nil
			}
			return os.Chdir(dir)
		}),
	}
	root.SetVersionTemplate("gander {{.Version}}\n")
	root.PersistentFlags().StringVarP(&dir, "directory", "C", "", "change to `DIR` before anything else")
	root.AddCommand(newRunCommand(), newCheckCommand(), newTutorialCommand())
	return root
}

func newEngine() *engine.Engine {
	registry := engine.Builtins()
	registry.Formats = append(registry.Formats, gdal.Formats()...)
	registry.Formats = append(registry.Formats, service.WFS(gdal.OpenGMLPages))
	return engine.New(registry)
}
