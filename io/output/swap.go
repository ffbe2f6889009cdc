package output

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// swap moves every file of the stage into home, once all are on disk.
func swap(stage, home string, sidecars []string) error {
	files, err := os.ReadDir(stage)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := syncPath(filepath.Join(stage, file.Name())); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(home, 0o777); err != nil {
		return err
	}
	// First, so that an old index never stands beside new data.
	if err := removeStale(home, files, sidecars); err != nil {
		return err
	}
	for _, file := range files {
		if err := os.Rename(filepath.Join(stage, file.Name()), filepath.Join(home, file.Name())); err != nil {
			return err
		}
	}
	return syncPath(home)
}

// removeStale removes those sidecars of the new files that none of them replaces.
func removeStale(home string, files []os.DirEntry, sidecars []string) error {
	if len(sidecars) == 0 {
		return nil
	}
	replaced, stems := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		replaced[file.Name()], stems[strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))] = true, true
	}
	present, err := os.ReadDir(home)
	for _, file := range present {
		name := file.Name()
		belongs := func(suffix string) bool {
			stem := max(0, len(name)-len(suffix))
			return stems[name[:stem]] && strings.EqualFold(name[stem:], suffix)
		}
		if !replaced[name] && slices.ContainsFunc(sidecars, belongs) {
			err = errors.Join(err, os.Remove(filepath.Join(home, name)))
		}
	}
	return err
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
