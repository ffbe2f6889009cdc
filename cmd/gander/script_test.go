package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gander-geo/gander/testdata/town"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gander": main}) }

// TestScripts runs each script in a folder that also holds the sample town.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, town.Files) },
	})
}
