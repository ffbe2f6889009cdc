// This program runs the pipeline file that it is given.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gander-geo/gander/engine"
)

func main() {
	e := engine.New(engine.Builtins())
	defer e.Close()
	pipeline, err := e.Load(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	report, err := pipeline.Run(context.Background(), engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Wrote", report.Output)
}
