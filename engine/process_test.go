package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/step"
)

// custom is a step that runs a test's own operator.
type custom struct{ operator step.Operator }

func (c *custom) Plan(_ step.Planner, in step.Schema) (step.Schema, step.Operator) {
	return in, c.operator
}

// runCustom runs an operator on wards.csv, in a folder that has a previous output.
// It gives the names of all that is there afterwards, and the output's text.
func runCustom(ctx context.Context, t *testing.T, options engine.Options, operator step.Operator) (left []string, output string, _ error) {
	registry := engine.Builtins()
	registry.Steps = append(registry.Steps, step.Definition{Doc: step.Doc{Name: "custom"}, New: func() step.Step { return &custom{operator} }})
	e := engine.New(registry)
	defer e.Close()
	pipeline, err := e.Parse("p.yaml", []byte("sources: [{id: w, uri: wards.csv}]\nbase: w\nsteps: [{type: custom}]\noutput: {path: out.csv, layer: out}"))
	if err != nil {
		t.Fatal(err)
	}
	options.Dir = layOut(t, map[string]string{"wards.csv": wards, "out.csv": "previous"})
	options.TempDir = options.Dir
	_, err = pipeline.Run(ctx, options)
	text, _ := os.ReadFile(filepath.Join(options.Dir, "out.csv"))
	left, _ = fs.Glob(os.DirFS(options.Dir), "*")
	return left, string(text), err
}

func TestACancelledRunDoesNotWaitForAStuckStep(t *testing.T) {
	for _, owns := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		left, output, err := runCustom(ctx, t, engine.Options{OwnsProcess: owns}, func(r step.Run, in step.Stream) (step.Stream, error) {
			dir, err := r.TempDir()
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, "scratch"), nil, 0o600))
			cancel()
			<-t.Context().Done() // as a call into C would, which cannot be interrupted
			return in, err
		})
		if !errors.Is(err, context.Canceled) || output != "previous" {
			t.Errorf("owning the process %t: error %v, output %q", owns, err, output)
		}
		if owns && !slices.Equal(left, []string{"out.csv", "wards.csv"}) {
			t.Errorf("left %v", left)
		}
	}
}

func TestARunThatOutgrowsItsMemoryIsStopped(t *testing.T) {
	var mapped, resident int
	statm, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(statm), &mapped, &resident); err != nil {
		t.Fatal(err)
	}
	const chunk = 4 << 20
	options := engine.Options{OwnsProcess: true, Memory: resident*os.Getpagesize() + 16*chunk}
	left, output, err := runCustom(t.Context(), t, options, func(r step.Run, in step.Stream) (step.Stream, error) {
		var hoard []string
		for ctx := r.Worker().Context(); ctx.Err() == nil && len(hoard)*chunk < 2*options.Memory; {
			hoard = append(hoard, strings.Repeat("x", chunk))
		}
		select {
		case <-r.Worker().Context().Done():
		case <-time.After(time.Minute):
		}
		return in, fmt.Errorf("held %d chunks of %d", len(hoard), len(hoard[0]))
	})
	if !strings.Contains(fmt.Sprint(err), "step 1 (custom): out of memory") || output != "previous" || len(left) != 2 {
		t.Errorf("left %v and output %q, with error %v", left, output, err)
	}
}

func TestRowsThatVanishFailTheRun(t *testing.T) {
	for _, counted := range []int{0, 1} {
		_, output, err := runCustom(t.Context(), t, engine.Options{}, step.RowWise(func(task *step.Task, b *step.Batch) error {
			task.Drop(counted)
			return task.Emit(b.Slice(1, b.Len))
		}))
		if failed := strings.Contains(fmt.Sprint(err), "step 1 (custom): internal error"); failed != (counted == 0) || failed != (output == "previous") {
			t.Errorf("with %d rows counted as dropped: output %q, error %v", counted, output, err)
		}
	}
}

func TestALateWarningFailsOnlyAStrictRun(t *testing.T) {
	for _, strict := range []bool{false, true} {
		_, output, err := runCustom(t.Context(), t, engine.Options{Strict: strict}, func(r step.Run, in step.Stream) (step.Stream, error) {
			return r.Map(in, (*step.Task).Emit, func() error {
				r.Warnf("something was lost")
				return nil
			}), nil
		})
		if strings.Contains(fmt.Sprint(err), "something was lost") != strict || (output == "previous") != strict {
			t.Errorf("strict %t: output %q, error %v", strict, output, err)
		}
	}
}
