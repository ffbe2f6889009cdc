package output

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestStaleSidecarsGo(t *testing.T) {
	stage, home := t.TempDir(), t.TempDir()
	for dir, names := range map[string][]string{
		stage: {"a.shp", "a.dbf"},
		home:  {"a.shp", "a.DBF", "a.qix", "a.shp.xml", "a.txt", "b.qix"},
	} {
		for _, name := range names {
			if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := swap(stage, home, []string{".dbf", ".qix", ".shp.xml"}); err != nil {
		t.Fatal(err)
	}
	got, _ := filepath.Glob(filepath.Join(home, "*"))
	for i := range got {
		got[i] = filepath.Base(got[i])
	}
	if want := []string{"a.dbf", "a.shp", "a.txt", "b.qix"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
