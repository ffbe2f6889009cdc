package trials

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/gdal"
)

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

// everything is the registry of the command.
func everything() engine.Registry {
	registry := engine.Builtins()
	registry.Formats = append(registry.Formats, gdal.Formats()...)
	return registry
}

// fileOutputs lists the suffix of every kind of file that can be written.
func fileOutputs() []string {
	suffixes := []string{".geojsonl"}
	for _, f := range everything().Formats {
		if f.Create != nil && !f.Service {
			suffixes = append(suffixes, f.Suffixes[0])
		}
	}
	return suffixes
}

// site is an engine with folders to work in.
type site struct {
	*testing.T
	engine *engine.Engine
	engine.Options
}

func newSite(t *testing.T, registry engine.Registry) *site {
	s := &site{t, engine.New(registry), engine.Options{Dir: t.TempDir(), TempDir: t.TempDir()}}
	t.Cleanup(s.engine.Close)
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.Dir, name) }

func (s *site) write(name, content string) {
	succeed(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	succeed(os.WriteFile(s.path(name), []byte(content), 0o666))
}

// files gives all that lies in a folder, by path. A folder's own content is empty.
func (s *site) files(folder string) map[string]string {
	files := map[string]string{}
	succeed(filepath.WalkDir(s.path(folder), func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		files[testkit.Must(filepath.Rel(s.Dir, path))] = string(content)
		return err
	}))
	return files
}

func (s *site) run(text string) error {
	p, err := s.engine.Parse("p.yaml", []byte(text))
	if err == nil {
		_, err = p.Run(s.Context(), s.Options)
	}
	return err
}

// collect runs a flow: the sources, base, steps and mapping of a pipeline.
func (s *site) collect(flow string) (*engine.Table, error) {
	p, err := s.engine.Parse("p.yaml", []byte(flow+"\noutput: {layer: out}"))
	if err != nil {
		return nil, err
	}
	tables, _, err := p.Collect(s.Context(), s.Options)
	if err != nil {
		return nil, err
	}
	return tables[0], nil
}

func reading(keys string) string { return "sources: [{id: s, " + keys + "}]\nbase: s\n" }

func spell(rows *engine.Table) string {
	var text strings.Builder
	for row := range rows.Len() {
		for column := range rows.Columns() {
			cell, _ := rows.Text(row, column)
			text.WriteString(cell + "|")
		}
		text.WriteString("\n")
	}
	return text.String()
}

// points is a CSV file of some rows, which pointSource reads.
func points(rows int, label string) string {
	text := []byte("n,label,x,y\n")
	for n := range rows {
		text = fmt.Appendf(text, "%d,%s %x,10.%04d,60.%04d\n", n, label, n*2654435761, n*37%10000, n*91%10000)
	}
	return string(text)
}

const pointSource = "x_field: x, y_field: y, crs: 'EPSG:4326', types: {n: INTEGER}"

// isClear reports whether an error is one short message, and no bug.
func isClear(err error) bool {
	_, isBug := errors.AsType[*work.Bug](err)
	problems, _ := errors.AsType[engine.Diagnostics](err)
	return !isBug && len(problems) == 1 && len(problems[0].Message) < 1000 && !strings.Contains(err.Error(), "internal error")
}

const childVariable = "GANDER_TRIAL"

// child is a command that runs just this test again, with a task in its environment.
func child(t *testing.T, task string) *exec.Cmd {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	c := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+pattern, "-test.timeout=5m")
	c.Env = append(os.Environ(), childVariable+"="+task)
	return c
}

// capped moves a test to a process of its own, with 1 GiB more to allocate and a minute
// of processor time, and reports whether this is that process.
func capped(t *testing.T) bool {
	if os.Getenv(childVariable) == "" {
		t.Parallel()
		if output, err := child(t, "capped").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%.20000s", err, output)
		}
		return false
	}
	succeed(syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: 60 * slowdown, Max: 60 * slowdown}))
	status, _ := os.ReadFile("/proc/self/status") // only Linux has this, and enforces the cap
	if used := regexp.MustCompile(`VmData:\s*(\d+)`).FindSubmatch(status); used != nil {
		most := uint64(testkit.Must(strconv.Atoi(string(used[1]))))<<10 + slowdown<<30
		succeed(syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: most, Max: most}))
	}
	return true
}
