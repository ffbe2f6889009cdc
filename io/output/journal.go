package output

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

// journal lies beside a file during a swap of several, for people and for the next run.
type journal struct {
	Note string `json:"note"`
	ID   string `json:"id"`
	// Set is the main files of the swap, as paths from this folder.
	Set []string `json:"set"`
	// Added is the names of this file and its new sidecars.
	Added []string `json:"added"`
}

const journalNote = "gander is replacing these files, or was stopped while doing so. Do not use them. " +
	"The next run that writes them first puts the previous ones back."

func (r replacement) writeJournal(id string, set []replacement) error {
	j := journal{Note: journalNote, ID: id, Added: r.added}
	for _, other := range set {
		path, err := filepath.Rel(r.home(), other.final)
		if err != nil {
			return err
		}
		j.Set = append(j.Set, path)
	}
	text, _ := json.MarshalIndent(j, "", "  ") // it is plain data
	draft := filepath.Join(r.Path, "journal")
	if err := os.WriteFile(draft, text, 0o666); err != nil {
		return err
	}
	if err := errors.Join(syncPath(draft), syncPath(r.newDir()), syncPath(r.Path)); err != nil {
		return err
	}
	return os.Rename(draft, r.final+format.UnfinishedSuffix)
}

func (s *stage) removeJournal() error { return os.Remove(s.final + format.UnfinishedSuffix) }

// readJournal gives nil if a file has none.
func readJournal(final string) (*journal, error) {
	if !exists(final + format.UnfinishedSuffix) {
		return nil, nil
	}
	text, err := os.ReadFile(final + format.UnfinishedSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	j := &journal{}
	if json.Unmarshal(text, j) != nil || !slices.Contains(j.Set, filepath.Base(final)) ||
		slices.ContainsFunc(j.Added, func(name string) bool { return name != filepath.Base(name) || !filepath.IsLocal(name) }) {
		return nil, errCannotUndo(final)
	}
	return j, nil
}

func errCannotUndo(final string) error {
	return diag.Errorf("an earlier run was stopped while replacing %s, and the previous files cannot be put back", filepath.Base(final)).
		Hintf("delete %s, and write the whole output again", final+format.UnfinishedSuffix)
}

// undoUnfinished puts back what a dead run had begun to replace along with a file.
func undoUnfinished(final string) (err error) {
	j, err := readJournal(final)
	if j == nil {
		return err
	}
	var stages []*stage
	defer func() {
		for _, s := range stages {
			err = errors.Join(err, s.close())
		}
	}()
	for _, path := range j.Set {
		s, err := takeStage(filepath.Join(filepath.Dir(final), path))
		if err != nil {
			return err
		}
		stages = append(stages, s)
	}
	if now, err := readJournal(final); now == nil || now.ID != j.ID {
		return err // its run was alive after all
	}
	return undo(stages, j.ID)
}

func undo(stages []*stage, id string) error {
	moves, err := undoing(stages, id)
	return errors.Join(err, perform(moves))
}

// undoing lists the moves that end an unfinished swap. If a journal is missing, the files
// had not begun to move or had all arrived, so only the other journals have to go.
func undoing(stages []*stage, id string) ([]move, error) {
	var restore, settle, conclude []move
	for _, s := range stages {
		j, err := readJournal(s.final)
		if err != nil {
			return nil, err
		} else if j == nil || j.ID != id {
			continue
		}
		moves, err := s.restoring(j.Added)
		if err != nil {
			return nil, errCannotUndo(s.final)
		}
		restore, settle, conclude = append(restore, moves...), append(settle, syncing(s.home())), append(conclude, s.removeJournal)
	}
	if len(conclude) < len(stages) {
		restore = nil
	}
	return slices.Concat(restore, settle, conclude, settle), nil
}

// restoring returns the new files that have arrived to the stage, and the old ones to their home.
func (s *stage) restoring(added []string) (moves []move, err error) {
	for _, name := range added {
		if staged := filepath.Join(s.newDir(), name); !exists(staged) {
			moves = append(moves, func() error {
				if !exists(filepath.Join(s.home(), name)) { // someone has deleted it
					return os.WriteFile(staged, nil, 0o600)
				}
				return renaming(name, s.home(), s.newDir())()
			})
		}
	}
	displaced, err := namesIn(s.oldDir())
	s.mainFirst(displaced)
	for _, name := range slices.Backward(displaced) {
		moves = append(moves, renaming(name, s.oldDir(), s.home()))
	}
	return moves, err
}
