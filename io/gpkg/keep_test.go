package gpkg_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

// Another program has the output open, and its last change is only in the write-ahead log.
func TestOutputWithALiveLog(t *testing.T) {
	for overwrite, want := range map[bool]string{false: "[edited written]", true: "[written]"} {
		dir, e := t.TempDir(), engine.New(engine.Builtins())
		defer e.Close()
		check := func(err error) {
			if t.Helper(); err != nil {
				t.Fatal(err)
			}
		}
		parse := func(uri string) *engine.Pipeline {
			p, err := e.Parse("p.yaml", fmt.Appendf(nil, "sources: [{id: s, uri: %s}]\nbase: s\nmapping: [{to: n, from: n}]\n"+
				"output: {path: %s, layer: t, overwrite: %t}", uri, map[string]string{"in.csv": "out.gpkg", "out.gpkg": "x.csv"}[uri], overwrite))
			check(err)
			return p
		}
		check(os.WriteFile(filepath.Join(dir, "in.csv"), []byte("n\nwritten"), 0o600))
		_, err := parse("in.csv").Run(t.Context(), engine.Options{Dir: dir})
		check(err)
		other, err := sqlite.Open(t.Context(), filepath.Join(dir, "out.gpkg"), nil)
		check(err)
		defer other.Close()
		check(other.Script("PRAGMA journal_mode = WAL; UPDATE t SET n = 'edited'"))
		if log, err := os.Stat(filepath.Join(dir, "out.gpkg-wal")); err != nil || log.Size() == 0 {
			t.Fatal("the change is not in the log")
		}
		_, err = parse("in.csv").Run(t.Context(), engine.Options{Dir: dir})
		check(err)
		tables, _, err := parse("out.gpkg").Collect(t.Context(), engine.Options{Dir: dir})
		check(err)
		var got []string
		for row := range tables[0].Len() {
			text, _ := tables[0].Text(row, 0)
			got = append(got, text)
		}
		if files, _ := os.ReadDir(dir); fmt.Sprint(got) != want || len(files) != 2 {
			t.Errorf("overwrite: %t gave %v in %v, want %s", overwrite, got, files, want)
		}
	}
}
