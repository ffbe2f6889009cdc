package memory

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]Size{"512MB": 512 << 20, "1.5 g": 3 << 29, "2GiB": 2 << 30, "100": 100, "MB": 0, "-1G": 0, "1e30": 0, "4 kilo": 0} {
		if got, err := ParseSize(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s gives %d, %v", text, got, err)
		}
	}
	if got := Size(3 << 29).String(); got != "1.5 GB" {
		t.Error(got)
	}
}

func TestTheTightestControlGroupCounts(t *testing.T) {
	root := t.TempDir()
	for name, limit := range map[string]string{"jobs/night/memory.max": "max\n", "jobs/memory.max": "700\n", "memory/old/memory.limit_in_bytes": "500\n"} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777)
		if err := os.WriteFile(filepath.Join(root, name), []byte(limit), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for groups, want := range map[string]int{"0::/jobs/night\n": 700, "3:cpu:/old\n4:memory:/old\n": 500, "0::/\n": 1000, "": 1000} {
		if got := groupLimit(root, groups, 1000); got != want {
			t.Errorf("%q gives %d, want %d", groups, got, want)
		}
	}
}
