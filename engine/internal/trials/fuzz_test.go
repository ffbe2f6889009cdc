package trials

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/testdata/town"
)

func FuzzPipelineFile(f *testing.F) {
	e, dir := engine.New(engine.Builtins()), f.TempDir()
	defer e.Close()
	succeed(os.CopyFS(dir, town.Files))
	for _, d := range e.Registry().Steps {
		f.Add(town.Flow(d.Example) + "output: {path: out.gpkg, layer: out}")
	}
	for _, folder := range []string{"config", "mapping"} {
		for _, path := range testkit.Must(filepath.Glob("../../../testdata/cases/" + folder + "/*")) {
			for _, file := range testkit.Must(txtar.ParseFile(path)).Files {
				if file.Name == "pipeline.yaml" {
					f.Add(string(file.Data))
				}
			}
		}
	}
	options := engine.Options{Dir: dir, Threads: 1, LookupEnv: func(string) (string, bool) { return "", false }, Guard: func(uri string) error {
		if uri = strings.TrimPrefix(uri, dir+"/"); !filepath.IsLocal(uri) || strings.ContainsAny(uri, ":=") {
			return errors.New("it is outside the test's folder")
		}
		return nil
	}}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := e.Parse("p.yaml", []byte(text))
		if err == nil {
			_, err = p.Check(t.Context(), options)
		}
		if _, isBug := errors.AsType[*work.Bug](err); isBug {
			t.Fatal(err)
		} else if err != nil && err.Error() == "" {
			t.Error("the error is blank")
		}
	})
}
