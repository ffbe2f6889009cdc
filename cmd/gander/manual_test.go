package main

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gander-geo/gander/cmd/internal/manual"
)

var updateDocs = flag.Bool("update-docs", false, "write the generated parts of docs/")

const projectRoot = "../.."

func tutorialFolder(t *testing.T) string {
	dir := t.TempDir()
	if err := writeTutorial(dir, false); err != nil {
		t.Fatal(err)
	}
	return dir
}

// projectFiles reads the files with a suffix, by their paths from the project's root.
func projectFiles(t *testing.T, suffix string) map[string]string {
	root, files := os.DirFS(projectRoot), map[string]string{}
	built := regexp.MustCompile(`^(bin|dist|out)$|(^|/)(\.\w.*|node_modules)$`)
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && built.MatchString(path) {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(path, suffix) {
			var content []byte
			content, err = fs.ReadFile(root, path)
			files[path] = string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestManualIsCurrent(t *testing.T) {
	e, docs := newEngine(), filepath.Join(projectRoot, "docs")
	defer e.Close()
	files, err := manual.Generate(t.Context(), e, os.DirFS(docs), tutorialFolder(t))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		path := filepath.Join(docs, name)
		if got, _ := os.ReadFile(path); bytes.Equal(got, want) {
			continue
		} else if !*updateDocs {
			t.Errorf("docs/%s is stale: run make docs", name)
		} else if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Error(err)
		} else if err := os.WriteFile(path, want, 0o666); err != nil {
			t.Error(err)
		}
	}
	entries, _ := os.ReadDir(filepath.Join(docs, "steps"))
	for _, entry := range entries {
		if files["steps/"+entry.Name()] == nil {
			t.Errorf("docs/steps/%s belongs to no step: remove it", entry.Name())
		}
	}
}

func TestManualLinks(t *testing.T) {
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\pL\d _-]`)
	pages := projectFiles(t, ".md")
	hasHeading := func(page, anchor string) (found bool) {
		for _, parts := range heading.FindAllStringSubmatch(pages[page], -1) {
			found = found || anchor == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(parts[1]), ""), " ", "-")
		}
		return found
	}
	for page, text := range pages {
		for _, parts := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := page
			if parts[1] != "" {
				target = filepath.Join(filepath.Dir(page), parts[1])
			}
			if _, err := os.Stat(filepath.Join(projectRoot, target)); err != nil || parts[2] != "" && !hasHeading(target, parts[2]) {
				t.Errorf("%s: the link %s leads nowhere", page, parts[0][1:])
			}
		}
	}
}

func TestTutorialKeepsExistingFiles(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, "tutorial.yaml")
	if err := os.WriteFile(mine, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	err := writeTutorial(dir, false)
	if entries, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "--force") || len(entries) != 1 {
		t.Fatalf("got %v, and %d files", err, len(entries))
	}
	err = writeTutorial(dir, true)
	if text, _ := os.ReadFile(mine); err != nil || !bytes.Contains(text, []byte("type: buffer")) {
		t.Fatalf("with force: %v\n%s", err, text)
	}
}
