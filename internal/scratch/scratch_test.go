package scratch

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestSweepTakesOnlyWhatDeadRunsLeft(t *testing.T) {
	parent := t.TempDir()
	live, dead := New(parent), New(parent)
	liveDir, _ := live.Dir()
	deadDir, _ := dead.Dir()
	dead.root.Release()
	foreign := filepath.Join(parent, prefix+"notes", "mine")
	if err := os.MkdirAll(foreign, 0o777); err != nil {
		t.Fatal(err)
	}
	Sweep(parent)
	for dir, want := range map[string]bool{liveDir: true, foreign: true, filepath.Dir(deadDir): false} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: %v, but should exist: %v", dir, err, want)
		}
	}
}

func TestSweepsRaceWithNewSpaces(t *testing.T) {
	parent := t.TempDir()
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			for range 50 {
				space := New(parent)
				dir, err := space.Dir()
				if Sweep(parent); err == nil {
					err = os.WriteFile(filepath.Join(dir, "file"), nil, 0o666)
				}
				if removeErr := space.Remove(); err != nil || removeErr != nil {
					t.Error(err, removeErr)
				}
			}
		})
	}
	runs.Wait()
}
