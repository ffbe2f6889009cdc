package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gander-geo/gander/bench/testserver"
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

// TestOtherReaders has GDAL and the formats' own validators judge the outputs.
func TestOtherReaders(t *testing.T) {
	tools := filepath.Dir(testserver.Program(t, "readers", "geoparquet-validator"))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/readers", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", tools+string(filepath.ListSeparator)+env.Getenv("PATH"))
			return nil
		},
	})
}
