package output

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gander-geo/gander/io/internal/files"
)

// move is one step of a swap, or of undoing one. The process may die after any.
type move func() error

func perform(moves []move) error {
	for _, move := range moves {
		if err := move(); err != nil {
			return err
		}
	}
	return nil
}

// replacement is a stage whose files are complete.
type replacement struct {
	*stage
	// The names of the files that come and go, each with the main file first.
	added, displaced []string
}

// seal readies the files of a stage to replace those at home, and puts them on disk.
func (s *stage) seal(sidecars []string) (r replacement, err error) {
	r.stage = s
	if r.added, err = namesIn(s.newDir()); err != nil {
		return r, err
	}
	present := r.added
	if len(sidecars) > 0 {
		if present, err = namesIn(s.home()); err != nil {
			return r, err
		}
	}
	for _, name := range present {
		suffix, related := strings.CutPrefix(name, files.Stem(filepath.Base(s.final)))
		belongs := slices.Contains(r.added, name) || related && slices.Contains(sidecars, strings.ToLower(suffix))
		if path := filepath.Join(s.home(), name); belongs && exists(path) {
			if err := checkReplaceable(path); err != nil {
				return r, &fs.PathError{Op: "replace", Path: name, Err: err}
			}
			r.displaced = append(r.displaced, name)
		}
	}
	s.mainFirst(r.added)
	s.mainFirst(r.displaced)
	for _, name := range r.added {
		path := filepath.Join(s.newDir(), name)
		inherit(path, filepath.Join(s.home(), name), s.final)
		if err := syncPath(path); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (s *stage) mainFirst(names []string) {
	if at := slices.Index(names, filepath.Base(s.final)); at > 0 {
		names[0], names[at] = names[at], names[0]
	}
}

// inherit gives a file the owner, group and permissions of the first of some others that
// exists, as far as the user and the file system allow.
func inherit(path string, from ...string) {
	for _, other := range from {
		if info, err := os.Stat(other); err == nil {
			owner := info.Sys().(*syscall.Stat_t)
			_, _ = os.Chown(path, -1, int(owner.Gid)), os.Chmod(path, info.Mode().Perm())
			_ = os.Chown(path, int(owner.Uid), -1)
			return
		}
	}
}

// standsAlone reports whether one rename does it all.
func (r replacement) standsAlone() bool {
	return len(r.added) == 1 && (len(r.displaced) == 0 || slices.Equal(r.displaced, r.added))
}

// swap puts the new files in place, all or none.
func swap(set []replacement) error {
	id := rand.Text()
	err := perform(swapping(set, id))
	if err != nil {
		stages := make([]*stage, len(set))
		for i, r := range set {
			stages[i] = r.stage
		}
		err = errors.Join(err, undo(stages, id))
	}
	return err
}

// swapping lists the moves of a swap. If it takes more than one rename, each main file
// has a journal beside it meanwhile, and files move only while all the journals are there.
func swapping(set []replacement, id string) []move {
	var announce, exchange, settle, conclude []move
	for _, r := range set {
		announce = append(announce, func() error { return r.writeJournal(id, set) })
		exchange = append(exchange, r.exchanging()...)
		settle = append(settle, syncing(r.home()))
		conclude = append(conclude, r.removeJournal)
	}
	if len(set) == 1 && set[0].standsAlone() {
		return []move{renaming(set[0].added[0], set[0].newDir(), set[0].home()), settle[0]}
	}
	return slices.Concat(announce, settle, exchange, settle, conclude, settle)
}

// exchanging takes the main file away first and brings it back last, so that no
// program ever finds it beside the sidecars of another.
func (r replacement) exchanging() (moves []move) {
	for _, name := range r.displaced {
		moves = append(moves, func() error {
			// A link keeps a lone file in place until its successor comes.
			if r.standsAlone() && os.Link(filepath.Join(r.home(), name), filepath.Join(r.oldDir(), name)) == nil {
				return nil
			}
			return renaming(name, r.home(), r.oldDir())()
		})
	}
	if r.standsAlone() {
		moves = append(moves, syncing(r.oldDir()))
	}
	for _, name := range slices.Backward(r.added) {
		moves = append(moves, renaming(name, r.newDir(), r.home()))
	}
	return moves
}

func renaming(name, from, to string) move {
	return func() error { return os.Rename(filepath.Join(from, name), filepath.Join(to, name)) }
}

func syncing(path string) move { return func() error { return syncPath(path) } }

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = file.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // some network file systems cannot sync a folder
	}
	return errors.Join(err, file.Close())
}
