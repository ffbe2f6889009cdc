package output

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
	"github.com/gander-geo/gander/io/web"
)

// scene is a swap: the main files, and the names in the folder before and after.
type scene struct {
	mains, sidecars, before, added, untouched string
}

var scenes = map[string]scene{
	"one file":    {"a.csv", "", "a.csv", "a.csv", "b.csv"},
	"first run":   {"a.shp", ".dbf", "", "a.shp a.dbf", ""},
	"folder":      {"a.csv b.csv c.csv", "", "a.csv c.csv", "a.csv b.csv c.csv", "d.csv"},
	"sidecars":    {"a.shp b.shp", ".dbf .shx .qix .shp.xml", "a.shp a.DBF a.shx a.qix a.shp.xml b.shp b.dbf", "a.shp a.dbf a.shx b.shp b.dbf", "a.txt c.qix"},
	"log":         {"a.gpkg", ".gpkg-wal .gpkg-shm", "a.gpkg a.gpkg-wal a.gpkg-shm", "a.gpkg", "b.gpkg-wal"},
	"orphan log":  {"a.gpkg", ".gpkg-wal", "a.gpkg-wal", "a.gpkg", ""},
	"hot journal": {"a.gpkg", ".gpkg-journal", "a.gpkg a.gpkg-journal", "a.gpkg", ""},
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s scene) files(names, age string) map[string]string {
	files := map[string]string{}
	for _, name := range strings.Fields(s.untouched) {
		files[name] = "other"
	}
	for _, name := range strings.Fields(names) {
		files[name] = age
	}
	return files
}

func (s scene) stage(t *testing.T) (home string, set []replacement) {
	home = t.TempDir()
	for name, content := range s.files(s.before, "old") {
		succeed(t, os.WriteFile(filepath.Join(home, name), []byte(content), 0o666))
	}
	for _, main := range strings.Fields(s.mains) {
		st, err := startStage(filepath.Join(home, main), new([]string))
		succeed(t, err)
		for _, name := range strings.Fields(s.added) {
			if name[0] == main[0] {
				succeed(t, os.WriteFile(filepath.Join(st.newDir(), name), []byte("new"), 0o666))
			}
		}
		r, err := st.seal(strings.Fields(s.sidecars))
		succeed(t, err)
		set = append(set, r)
	}
	return home, set
}

// contents gives every entry of a folder, with no text for a folder.
func contents(t *testing.T, dir string) map[string]string {
	names, err := namesIn(dir)
	succeed(t, err)
	files := map[string]string{}
	for _, name := range names {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
	}
	return files
}

// checkNoticed wants all files old, all new, or every main file refused.
func (s scene) checkNoticed(t *testing.T, home string) (isNew bool) {
	t.Helper()
	got, old, next := contents(t, home), s.files(s.before, "old"), s.files(s.added, "new")
	maps.DeleteFunc(got, func(name, _ string) bool { return name[0] == '.' || strings.HasSuffix(name, format.UnfinishedSuffix) })
	if maps.Equal(got, old) || maps.Equal(got, next) {
		return maps.Equal(got, next)
	}
	opener := input.NewOpener(nil, home, "", web.DefaultPolicy())
	defer opener.Close()
	for _, main := range strings.Fields(s.mains) {
		if _, err := opener.Fetch(t.Context(), main); err == nil || !strings.Contains(err.Error(), "replacing") {
			t.Errorf("reading %s among %v gives %v", main, got, err)
		}
		if matches := opener.Files(t.Context(), "*"+filepath.Ext(main)); !slices.Contains(matches, filepath.Join(home, main)) {
			t.Errorf("a glob misses %s among %v", main, got)
		}
		// Other programs know nothing of journals.
		whole := map[string]map[string]string{"old": old, "new": next}[got[main]]
		for name := range s.files(s.before+" "+s.added, "") {
			if whole != nil && name[0] == main[0] && got[name] != whole[name] {
				t.Errorf("%s stands beside the wrong %s: %v", main, name, got)
			}
		}
	}
	return false
}

func stagesOf(set []replacement) (stages []*stage) {
	for _, r := range set {
		stages = append(stages, r.stage)
	}
	return stages
}

// die ends a run as a kill does, and starts the next, which writes only the last of its files.
func (s scene) die(t *testing.T, home string, set []replacement) map[string]string {
	for _, r := range set {
		r.Release()
	}
	for _, r := range slices.Backward(set) {
		succeed(t, (&Layout{Format: &format.Format{}, Path: r.final}).Prepare([]string{"layer"}))
	}
	return contents(t, home)
}

func TestDeathAfterEveryMove(t *testing.T) {
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for done, more := 0, true; more; done++ {
				home, set := s.stage(t)
				moves := swapping(set, "id")
				succeed(t, perform(moves[:done]))
				more = done < len(moves)
				want := s.files(s.before, "old")
				committed := slices.ContainsFunc(set, func(r replacement) bool { return !r.isUnfinished() })
				if s.checkNoticed(t, home) && committed || !more {
					want = s.files(s.added, "new")
				}
				if got := s.die(t, home, set); !maps.Equal(got, want) {
					t.Errorf("after %d moves, the next run leaves %v, want %v", done, got, want)
				}
			}
		})
	}
}

func TestDeathWhileUndoing(t *testing.T) {
	s := scenes["sidecars"]
	for done, more := 0, true; more; done++ {
		home, set := s.stage(t)
		moves := swapping(set, "id")
		succeed(t, perform(moves[:len(moves)-2*len(set)])) // all but the removal of the journals, and its syncs
		moves, err := undoing(stagesOf(set), "id")
		succeed(t, errors.Join(err, perform(moves[:done])))
		more = done < len(moves)
		s.checkNoticed(t, home)
		if got, want := s.die(t, home, set), s.files(s.before, "old"); !maps.Equal(got, want) {
			t.Errorf("after %d moves, the next run leaves %v, want %v", done, got, want)
		}
	}
}

func TestFailedSwapIsUndoneAtOnce(t *testing.T) {
	s := scenes["folder"]
	home, set := s.stage(t)
	succeed(t, os.Remove(filepath.Join(home, "c.csv"))) // so that moving it aside fails
	if swap(set) == nil {
		t.Fatal("the swap succeeded")
	}
	for _, r := range set {
		succeed(t, r.close())
	}
	if got, want := contents(t, home), s.files("a.csv", "old"); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
