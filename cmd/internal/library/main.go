// Command library uses gander as an embedder does, for bench to time.
//
//	library run FILE        runs a pipeline file through engine.Run
//	library prepared FILE   prints the median seconds of a prepared call
//
// It is a program of its own so that bench, whose peak memory its children
// inherit, need not load the engine.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/io/gdal" //nolint:depguard // some workloads need these formats, and this is how an embedder adds them
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 2 {
		return errors.New("usage: library run|prepared FILE")
	}
	registry := engine.Builtins()
	registry.Formats = append(registry.Formats, gdal.Formats()...)
	e := engine.New(registry)
	defer e.Close()
	pipeline, err := e.Load(args[1])
	if err != nil {
		return err
	}
	if args[0] == "run" {
		_, err = pipeline.Run(ctx, engine.Options{})
		return err
	}
	median, err := timePrepared(ctx, pipeline)
	if err == nil {
		fmt.Println(median.Seconds())
	}
	return err
}
