package output

import (
	"errors"
	"os"
	"path/filepath"
)

// swap moves every file of the stage into home, once all are on disk.
func swap(stage, home string) error {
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
	for _, file := range files {
		if err := os.Rename(filepath.Join(stage, file.Name()), filepath.Join(home, file.Name())); err != nil {
			return err
		}
	}
	return syncPath(home)
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
