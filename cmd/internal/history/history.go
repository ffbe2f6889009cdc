// Package history keeps a record of runs, a JSON file each, in <root>/runs/<file stem>/.
//
// [Record] writes one, with its secrets masked, and keeps the newest 200 of that
// pipeline file. [List] and [Read] give them back.
package history

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gander-geo/gander/engine"
)

const keptRuns = 200

// What started a run.
const (
	CLI    = "cli"
	Editor = "editor"
)

// Run is what there is to record.
type Run struct {
	File    string // the pipeline file's path
	Text    []byte // and what it held
	Trigger string
	Started time.Time
	Report  *engine.Report // nil if the file could not be parsed
	Err     error
	Log     []string
}

// Entry is a recorded run.
type Entry struct {
	ID         string    `json:"id"`
	Config     string    `json:"config"`
	Trigger    string    `json:"trigger"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	Duration   float64   `json:"duration_s"`
	OK         bool      `json:"ok"`
	Error      *string   `json:"error"`
	Output     *string   `json:"output"`
	Layers     []Layer   `json:"layers"`
	ConfigHash string    `json:"config_hash"`
	Log        []string  `json:"log"`
	YAML       string    `json:"yaml"`
}

// Layer is a layer that a run wrote.
type Layer struct {
	Pipeline string `json:"pipeline"`
	Layer    string `json:"layer"`
	Rows     int64  `json:"rows"`
	Kind     string `json:"kind"` // layer or rejects
	Path     string `json:"path"`
}

// ProjectFolder is the folder that the environment names; empty if it names none.
func ProjectFolder() string { return cmp.Or(os.Getenv("GANDER_ROOT"), os.Getenv("DUCK_SOUP_ROOT")) }

// Record writes the entry of a run that has just ended.
func Record(root string, run Run) (*Entry, error) {
	entry := newEntry(run)
	text, err := json.MarshalIndent(entry, "", "  ")
	if err != nil {
		return nil, err
	}
	folder := folderOf(root, run.File)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	// Written aside, so that a reader never meets half an entry.
	path := filepath.Join(folder, entry.ID+".json")
	if err := os.WriteFile(path+".part", append(text, '\n'), 0o666); err != nil {
		return nil, errors.Join(err, removeAny(path+".part"))
	}
	if err := os.Rename(path+".part", path); err != nil {
		return nil, err
	}
	ids, err := idsIn(folder)
	for _, id := range ids[min(len(ids), keptRuns):] {
		err = errors.Join(err, removeAny(filepath.Join(folder, id+".json")))
	}
	return entry, err
}

func newEntry(run Run) *Entry {
	started, finished, hash := run.Started.UTC(), time.Now(), sha256.Sum256(run.Text)
	report := cmp.Or(run.Report, &engine.Report{})
	entry := &Entry{
		ID: strings.Replace(started.Format("20060102-150405.000000"), ".", "-", 1), Config: stemOf(run.File), Trigger: run.Trigger,
		StartedAt: started, FinishedAt: finished.UTC(), Duration: finished.Sub(run.Started).Seconds(), OK: run.Err == nil,
		Layers: []Layer{}, ConfigHash: hex.EncodeToString(hash[:6]), Log: []string{}, YAML: report.Mask(engine.MaskFile(run.Text)),
	}
	for _, line := range run.Log {
		entry.Log = append(entry.Log, report.Mask(line))
	}
	if report.Output != "" {
		entry.Output = &report.Output
	}
	if run.Err != nil {
		entry.Error = new(report.Mask(run.Err.Error()))
		return entry
	}
	for _, pipeline := range report.Pipelines {
		for _, layer := range pipeline.Layers {
			kind := "layer"
			if layer.Rejects {
				kind = "rejects"
			}
			entry.Layers = append(entry.Layers, Layer{pipeline.Name, layer.Name, layer.Out, kind, layer.Path})
		}
	}
	return entry
}

// List gives a pipeline file's runs, the newest first. It passes over damaged entries.
func List(root, file string) ([]*Entry, error) {
	ids, err := idsIn(folderOf(root, file))
	entries := []*Entry{}
	for _, id := range ids {
		if entry, err := Read(root, file, id); err == nil {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// Read gives one of a pipeline file's runs.
func Read(root, file, id string) (*Entry, error) {
	if !idShape.MatchString(id) {
		return nil, fmt.Errorf("%q is not the id of a run", id)
	}
	text, err := os.ReadFile(filepath.Join(folderOf(root, file), id+".json"))
	if err != nil {
		return nil, err
	}
	entry := &Entry{}
	if err := json.Unmarshal(text, entry); err != nil {
		return nil, fmt.Errorf("run %s: %w", id, err)
	}
	return entry, nil
}

var idShape = regexp.MustCompile(`^\d{8}-\d{6}-\d{6}$`)

// idsIn lists a folder's runs, the newest first.
func idsIn(folder string) (ids []string, err error) {
	files, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range slices.Backward(files) {
		if id, ok := strings.CutSuffix(file.Name(), ".json"); ok && idShape.MatchString(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func folderOf(root, file string) string { return filepath.Join(root, "runs", stemOf(file)) }

// stemOf keeps the suffix of a name that is only dots without it, and so no folder's name.
func stemOf(file string) string {
	name := filepath.Base(file)
	if stem := strings.TrimSuffix(name, filepath.Ext(name)); strings.Trim(stem, ".") != "" {
		return stem
	}
	return name
}

// removeAny does not mind if another run removed the file first.
func removeAny(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
