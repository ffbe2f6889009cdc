// Command gander runs geoprocessing pipelines.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/gander-geo/gander/engine"
)

// version is set by the linker in a release.
var version = "0.1.0"

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	tuneAllocators()
	tuneCollector() // first, as its collection would wait for a core that is busy in C
	go engine.Preload()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRoot().ExecuteContext(ctx)
	stop()
	os.Exit(conclude(os.Stderr, err))
}
