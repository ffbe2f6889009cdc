package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/io/format"
)

const stageSuffix = ".gander-stage"

// stage is the hidden folder beside a file in which its successor is written.
// Claiming it is the lock on that file.
type stage struct {
	*scratch.Claim
	final string
}

func stagePath(final string) string {
	return filepath.Join(filepath.Dir(final), "."+filepath.Base(final)+stageSuffix)
}

func (s *stage) home() string { return filepath.Dir(s.final) }

// newDir holds the files being written, and oldDir those that they have displaced.
func (s *stage) newDir() string { return filepath.Join(s.Path, "new") }
func (s *stage) oldDir() string { return filepath.Join(s.Path, "old") }

// takeStage outwaits a run that is only clearing the stage, but not one that is writing.
func takeStage(final string) (*stage, error) {
	const tries, pause = 25, 20 * time.Millisecond
	for range tries {
		claim, err := scratch.Take(stagePath(final))
		if !errors.Is(err, scratch.ErrClaimed) {
			return &stage{claim, final}, err
		}
		time.Sleep(pause)
	}
	return nil, errBusy(final)
}

func errBusy(final string) error {
	return diag.Errorf("another run is writing %s", filepath.Base(final)).Hintf("run again when it has ended")
}

// startStage locks a file, and gives an empty stage for it. It adds the folders that it makes to made.
func startStage(final string, made *[]string) (s *stage, err error) {
	for range 3 { // another run that fails removes the folder, if it made it
		for dir := filepath.Dir(final); !exists(dir); dir = filepath.Dir(dir) {
			*made = append(*made, dir)
		}
		if err = os.MkdirAll(filepath.Dir(final), 0o777); err == nil {
			s, err = takeStage(final)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, diag.Errorf("no file can be made in %s: %w", filepath.Dir(final), failure.Err)
	} else if err != nil {
		return nil, err
	}
	if s.isUnfinished() { // by a run that died since the folder was cleared
		s.Release()
		return nil, errBusy(final)
	}
	if err := errors.Join(s.Empty(), os.Mkdir(s.newDir(), 0o700), os.Mkdir(s.oldDir(), 0o700)); err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	return s, nil
}

func (s *stage) isUnfinished() bool { return exists(s.final + format.UnfinishedSuffix) }

// close removes the stage, unless it is needed to undo a swap.
func (s *stage) close() error {
	if s.isUnfinished() {
		s.Release()
		return nil
	}
	return s.Remove()
}

// Prepare readies the places of some layers for a run, before its sources are opened.
// It undoes what dead runs left there, and refuses a path that cannot be replaced.
func (l *Layout) Prepare(layers []string) error {
	if l.Format.Service || strings.Contains(l.Path, "://") {
		return nil
	}
	l.layers = layers
	var homes []string
	for _, layer := range layers {
		final := l.finalPath(layer)
		if err := errors.Join(undoUnfinished(final), checkReplaceable(final)); err != nil {
			return diag.Errorf("cannot write %s: %w", l.PathOf(layer), err)
		}
		if home := filepath.Dir(final); !slices.Contains(homes, home) {
			homes = append(homes, home)
			sweep(home)
		}
	}
	return nil
}

func checkReplaceable(path string) error {
	const writable = 2
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return errors.Unwrap(err)
	case info.IsDir():
		return errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return errors.New("it is not an ordinary file")
	}
	return syscall.Access(path, writable)
}

// sweep removes the stages of dead runs from a folder, as far as it may.
func sweep(home string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		name, isStage := strings.CutSuffix(entry.Name(), stageSuffix)
		if !isStage || !strings.HasPrefix(name, ".") {
			continue
		}
		if dead := scratch.Abandoned(filepath.Join(home, entry.Name())); dead != nil {
			_ = (&stage{dead, filepath.Join(home, name[1:])}).close() // the next sweep tries again
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func namesIn(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}
