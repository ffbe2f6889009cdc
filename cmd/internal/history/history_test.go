package history

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTheNewest200Stay(t *testing.T) {
	root, start := t.TempDir(), time.Date(2026, 3, 4, 6, 6, 7, 0, time.FixedZone("", 3600))
	for i := range 202 {
		run := Run{File: "pipelines/roads.yaml", Text: []byte("abc"), Trigger: Editor, Started: start.Add(time.Duration(i) * time.Microsecond)}
		if _, err := Record(root, run); err != nil {
			t.Fatal(err)
		}
	}
	entries, err := List(root, "roads.yaml")
	if err != nil || len(entries) != 200 {
		t.Fatalf("%d entries, %v", len(entries), err)
	}
	// The hash of "abc" is the first example in the SHA-256 standard.
	if first, last := entries[0], entries[199]; first.ID != "20260304-050607-000201" || last.ID != "20260304-050607-000002" || first.ConfigHash != "ba7816bf8f01" {
		t.Errorf("from %+v to %+v", first, last)
	}
}

func TestReadTakesOnlyAnID(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "other.json"), []byte("{}"), 0o666); err != nil {
		t.Fatal(err)
	}
	if entry, err := Read(root, "roads.yaml", "../../other"); err == nil {
		t.Errorf("read %+v", entry)
	}
}
