package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/testdata/town"
)

// TestSnippets tries every fenced block in the project, as testdata/README.md describes.
func TestSnippets(t *testing.T) {
	bin := t.TempDir()
	if output, err := exec.Command("go", "build", "-o", filepath.Join(bin, "gander"), ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	goCode := squeeze(strings.Join(slices.Collect(maps.Values(projectFiles(t, ".go"))), "\n"))
	for name, text := range projectFiles(t, ".md") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := reader{dir: tutorialFolder(t), home: t.TempDir(), bin: bin, goCode: goCode, page: text}
			for _, s := range snippetsOf(text) {
				if err := r.try(s); err != nil {
					t.Errorf("%s:%d: %v", name, s.line, err)
				}
			}
		})
	}
}

type snippet struct {
	line           int
	language, text string
}

func snippetsOf(page string) (all []snippet) {
	fence := regexp.MustCompile("^( *)```(\\w*)")
	var open *snippet
	var margin string
	for i, line := range strings.Split(page, "\n") {
		switch parts := fence.FindStringSubmatch(line); {
		case parts != nil && open == nil:
			open, margin = &snippet{line: i + 1, language: parts[2]}, parts[1]
		case parts != nil:
			all, open = append(all, *open), nil
		case open != nil:
			open.text += strings.TrimPrefix(line, margin) + "\n"
		}
	}
	return all
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// reader follows one page.
type reader struct{ dir, home, bin, goCode, page string }

var cannotRun = regexp.MustCompile(`(?m)# Needs|://|^(\$ )?(git|go|make|sudo|gander serve)\b`)

func (r reader) try(s snippet) error {
	switch s.language {
	case "yaml":
		return r.tryYAML(s.text)
	case "sh", "console":
		if cannotRun.MatchString(s.text) {
			return r.checkCommands(s)
		} else if s.language == "console" {
			return r.tryConsole(s.text)
		}
		_, err := r.shell(s.text)
		return err
	case "sql":
		return r.trySQL(s.text)
	case "go":
		if !strings.Contains(r.goCode, squeeze(s.text)) {
			return fmt.Errorf("no Go file holds this code")
		}
	case "text", "json":
	default:
		return fmt.Errorf("no test for a block of language %q: mark it `text` if it is not for running", s.language)
	}
	return nil
}

func (r reader) shell(script string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", script)
	command.Dir, command.WaitDelay = r.dir, time.Second
	command.Env = append(os.Environ(), "PATH="+r.bin+":"+os.Getenv("PATH"), "HOME="+r.home,
		"XDG_CACHE_HOME=", "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "GANDER_ROOT=", "DUCK_SOUP_ROOT=")
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.TrimSpace(script), err, output)
	}
	return string(output), err
}

var prompt = regexp.MustCompile(`(?m)^\$ `)

func (r reader) tryConsole(text string) error {
	for _, exchange := range prompt.Split(text, -1)[1:] {
		command, shown, _ := strings.Cut(exchange, "\n")
		output, err := r.shell(command)
		if squeeze(shown) == "" && err != nil {
			return err
		}
		rest := squeeze(output)
		for _, part := range strings.FieldsFunc(shown, func(r rune) bool { return r == '\n' || r == '…' }) {
			var found bool
			if _, rest, found = strings.Cut(rest, squeeze(part)); !found {
				return fmt.Errorf("%s did not print %q:\n%s", command, part, output)
			}
		}
	}
	return nil
}

// checkCommands runs nothing but gander's help, and make's dry run.
func (r reader) checkCommands(s snippet) error {
	root, err := filepath.Abs(projectRoot)
	if err != nil {
		return err
	}
	script := strings.ReplaceAll(s.text, "\\\n", "")
	if s.language == "console" {
		script = prompt.ReplaceAllString(strings.Join(regexp.MustCompile(`(?m)^\$ .*\n`).FindAllString(script, -1), ""), "")
	}
	if output, err := exec.Command("bash", "-n", "-c", script).CombinedOutput(); err != nil {
		return fmt.Errorf("%s", output)
	}
	for _, parts := range regexp.MustCompile(`(?m)(?:^|&& )(?:\w+=\S* )*(?:\S*/)?(gander|make) ([^|&;<>#\n]*)`).FindAllStringSubmatch(script, -1) {
		line := "gander " + parts[2] + " --help"
		if parts[1] == "make" {
			line = fmt.Sprintf("make --dry-run -C %q %s", root, parts[2])
		}
		if _, err := r.shell(line); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) save(name, text string) error {
	return os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o666)
}

func (r reader) tryYAML(text string) error {
	name := regexp.MustCompile(`^# ([\w-]+\.yaml)\b`).FindStringSubmatch(text)
	if name != nil && regexp.MustCompile(`gander .*`+regexp.QuoteMeta(name[1])).MatchString(r.page) && !cannotRun.MatchString(text) {
		return r.save(name[1], text)
	}
	whole, err := complete(text)
	if err = cmp.Or(err, r.save("snippet.yaml", whole)); err != nil {
		return err
	}
	command := "gander run snippet.yaml"
	if cannotRun.MatchString(text) {
		command = "gander check snippet.yaml"
		for _, variable := range regexp.MustCompile(`\$\{([A-Z_\d]+)\}`).FindAllStringSubmatch(text, -1) {
			command = variable[1] + "=x " + command
		}
	}
	_, err = r.shell(command)
	return err
}

// complete makes a fragment a whole pipeline file.
func complete(text string) (string, error) {
	if yaml.Unmarshal([]byte(text), new([]any)) == nil {
		text = "steps:\n" + text
	}
	var keys map[string]any
	if err := yaml.Unmarshal([]byte(text), &keys); err != nil || keys["pipelines"] != nil {
		return text, err
	}
	base := any("buildings")
	if sources, ok := keys["sources"].([]any); ok && len(sources) > 0 {
		first, _ := sources[0].(map[string]any)
		base = first["id"]
	} else {
		text += "sources:\n"
		entries, _ := town.Files.ReadDir("data") // embedded, so it is there
		for _, entry := range entries {
			text += "  - " + town.Source(strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))) + "\n"
		}
	}
	if keys["base"] == nil {
		text += fmt.Sprintf("base: %v\n", base)
	}
	if keys["output"] == nil && keys["outputs"] == nil {
		text += "output: {path: snippet.gpkg, layer: snippet}\n"
	}
	return text, nil
}

func (r reader) trySQL(text string) error {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	pipeline := "output: {path: values.csv, layer: values}\nmapping:\n"
	for i, line := range lines {
		expression, _, _ := strings.Cut(line, " -- ")
		pipeline += fmt.Sprintf("  - {to: c%d, expr: %q}\n", i, "coalesce(CAST(("+expression+") AS VARCHAR), 'NULL')")
	}
	if err := r.tryYAML(pipeline); err != nil {
		return err
	}
	file, err := os.Open(filepath.Join(r.dir, "values.csv"))
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return err
	}
	for i, line := range lines {
		if _, want, stated := strings.Cut(line, " -- "); stated && rows[1][i] != want {
			return fmt.Errorf("%s, but it gives %s", line, rows[1][i])
		}
	}
	return nil
}
