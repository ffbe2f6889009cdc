package engine_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/step"
)

// site is a folder with a pipeline that writes out.parquet.
type site struct {
	*testing.T
	*recorder
	pipeline *engine.Pipeline
	options  engine.Options
}

func newSite(t *testing.T, r *recorder, dir, text string) site {
	pipeline, err := r.engine.Parse("pipeline.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return site{t, r, pipeline, engine.Options{Dir: dir}}
}

func (s site) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

// read gives the rows of files, as gander reads them.
func (s site) read(uri string) string {
	s.Helper()
	layers, _, err := s.run(s, fmt.Sprintf("{sources: [{id: s, uri: %q, make_valid: false}], base: s, output: {path: x.rows, layer: x}}", uri), engine.Options{Dir: s.options.Dir})
	s.must(err)
	return layers["x"].String()
}

// whole runs on one machine, and gives the rows by path.
func (s site) whole() map[string]string {
	report, err := s.pipeline.Run(s.Context(), s.options)
	s.must(err)
	rows := map[string]string{}
	for _, pipeline := range report.Pipelines {
		for _, layer := range pipeline.Layers {
			rows[layer.Path] = s.read(layer.Path)
		}
	}
	return rows
}

func (s site) expect(want map[string]string, suffix string) {
	s.Helper()
	for path, rows := range want {
		if got := s.read(path + suffix); got != rows {
			s.Errorf("%s has\n%.600s\nwant\n%.600s", path, got, rows)
		}
	}
}

func (s site) plan(parts, smallRows int) *engine.ClusterJob {
	planned, err := s.pipeline.PlanCluster(s.Context(), s.options, parts, smallRows)
	s.must(err)
	text, err := json.Marshal(planned)
	s.must(err)
	var job engine.ClusterJob
	s.must(json.Unmarshal(text, &job))
	return &job
}

// schedule runs each stage's tasks backwards, and its first task twice.
func (s site) schedule(job *engine.ClusterJob) error {
	var all []engine.Message
	for number, stage := range job.Stages {
		slices.SortFunc(all, func(a, b engine.Message) int {
			return cmp.Or(cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Sender, b.Sender), cmp.Compare(a.Number, b.Number))
		})
		sent := map[int][]engine.Message{}
		for attempt := range stage.Tasks + 1 {
			task := max(stage.Tasks-1-attempt, 0)
			received := func(yield func(engine.Message, error) bool) {
				for _, m := range all {
					isOwn := slices.Contains(stage.Inputs, int(m.Channel)) && int(m.To) == task
					if (isOwn || slices.Contains(stage.Notes, int(m.Channel))) && !yield(m, nil) {
						return
					}
				}
			}
			sent[task] = nil
			err := s.engine.RunTask(s.Context(), job, s.options, number, task, received, func(m engine.Message) error {
				sent[task] = append(sent[task], m)
				return nil
			})
			if err != nil {
				return err
			}
		}
		all = slices.Concat(append(slices.Collect(maps.Values(sent)), all)...)
	}
	return nil
}

func (s site) onCluster(parts, smallRows int) *engine.ClusterJob {
	job := s.plan(parts, smallRows)
	s.must(s.schedule(job))
	s.must(job.Publish(s.Context()))
	return job
}

// inParts runs the parts, last first, in place of the files of a whole run.
func (s site) inParts(whole map[string]string, parts int) error {
	for path := range whole {
		s.must(os.RemoveAll(filepath.Join(s.options.Dir, path)))
	}
	for part := parts; part > 0; part-- {
		if _, err := s.pipeline.RunPart(s.Context(), s.options, part, parts); err != nil {
			return err
		}
	}
	return nil
}

func TestCasesOnACluster(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/cases/*/*.txtar")
	r, tried := newRecorder(t), 0
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		text := files["pipeline.yaml"]
		varies := slices.ContainsFunc(archive.Files, func(f txtar.File) bool {
			return strings.HasPrefix(f.Name, "want/") && strings.Contains(string(f.Data), "*")
		})
		if files["error"] != "" || files["params"] != "" || varies || strings.Count(text, ".rows") != 1 {
			continue
		}
		tried++
		t.Run(filepath.Base(path), func(t *testing.T) {
			s := newSite(t, r, layOut(t, files), strings.ReplaceAll(text, ".rows", ".parquet"))
			want := s.whole()
			s.onCluster(2, 0)
			s.expect(want, "")
			if err := s.inParts(want, 2); err == nil {
				s.expect(want, "/*.parquet")
			} else {
				checkError(t, err, []string{"cannot be run in parts"})
			}
		})
	}
	if tried < 20 {
		t.Errorf("only %d cases were tried", tried)
	}
}

func scatteredSite(t *testing.T, r *recorder, dir, steps string) site {
	return newSite(t, r, dir, `
working_crs: EPSG:32631
sources: [{id: a, uri: a.csv, geom_field: wkt}, {id: b, uri: b.csv, geom_field: wkt, types: {value: DOUBLE}}]
base: a
steps: [`+steps+`]
output: {path: out.parquet, layer: out}`)
}

func TestAClusterGivesTheRowsOfOneMachine(t *testing.T) {
	const seq = "{type: attributes, columns: [{to: n, func: seq}]}"
	files, r := map[string]string{"a.csv": scatteredRows(1, 600), "b.csv": scatteredRows(2, 600)}, newRecorder(t)
	for _, tt := range []struct{ steps, plan string }{
		{"{type: sort, by: [{from: key, descending: true}]}, {type: limit, offset: 150, count: 300}", "shuffle by range"},
		{"{type: remove_duplicates, by: [key], rejects: rest}, " + seq, "count rows"},
		{"{type: dissolve, by: [key], aggregates: [{from: value, how: sum}, {from: id, how: last}]}", "shuffle by key"},
		{"{type: dissolve, aggregates: [{from: value, how: sum}]}", "step 1 (dissolve) needs all rows at once, and runs in one task"},
		{"{type: attributes, columns: [{to: n, func: seq}, {to: m, expr: 'sum(n) OVER (PARTITION BY key ORDER BY value)'}, {to: o, func: seq}]}", "shuffle by key"},
		{"{type: snapshot, id: s}, {type: attribute_join, source: s, left: key, right: key, match: all, fields: {other: id}}", "shuffle by key"},
		{"{type: spatial_join, source: b, distance: 30, fields: {other: id}, rejects: rest}", "partition in space"},
		{"{type: spatial_join, source: b, match: summarize, fields: {v: {from: value, how: sum}}}", "partition in space"},
		{"{type: nearest_neighbor, source: a, k: 2, exclude_same: key, fields: {other: id}, distance_field: d}", "partition in space"},
		{"{type: intersect_overlay, source: b, keep: base, fields: {other: id}}, {type: dissolve, by: [key], aggregates: [{from: other, how: all}]}", "partition in space"},
		{"{type: intersect_overlay, source: b, keep: both, fields: {other: id}}", "runs in one task"},
		{"{type: filter, where: id % 3 = 0}, {type: merge, source: b}, " + seq, "step 2 (merge)"},
		{"{type: filter, where: id < 0}, {type: erase, source: b}, {type: sort, by: [id]}, " + seq, "partition in space"},
	} {
		t.Run(tt.steps, func(t *testing.T) {
			s := scatteredSite(t, r, layOut(t, files), tt.steps)
			want := s.whole()
			s.options.BatchRows, s.options.Memory = 50, 2<<20
			job := s.onCluster(3, 0)
			if s.expect(want, ""); !slices.ContainsFunc(job.Stages, func(s *engine.Stage) bool { return strings.Contains(fmt.Sprint(s.About), tt.plan) }) {
				t.Errorf("the plan does not say %q", tt.plan)
			}
		})
	}
}

func TestTasksMaySpillAndReadSmallSources(t *testing.T) {
	dir := layOut(t, map[string]string{"a.csv": scatteredRows(1, 1500), "b.csv": scatteredRows(2, 1500)})
	s := scatteredSite(t, newRecorder(t), dir, "{type: intersect_overlay, source: b, fields: {other: id}, rejects: rest}")
	want := s.whole()
	if job := s.onCluster(2, 2000); len(job.Stages) != 1 {
		t.Errorf("a join to a small source took %d stages", len(job.Stages))
	}
	s.expect(want, "")
	s.options.Memory = 200 << 10 // a task's share of either layer takes more when loaded
	s.onCluster(2, 0)
	s.expect(want, "")
}

func TestLaterPipelinesReadEarlierLayers(t *testing.T) {
	s := newSite(t, newRecorder(t), layOut(t, map[string]string{"a.csv": scatteredRows(1, 200)}), `
output: out.parquet
pipelines:
  - name: first
    sources: [{id: a, uri: a.csv, geom_field: wkt, crs: 'EPSG:32631'}]
    base: a
    steps: [{type: snapshot, id: all}, {type: filter, where: value > 0}]
    layers: [{layer: high}, {layer: every, branch: all}]
  - name: second
    sources: [{id: high, uri: out/high.parquet}]
    base: high
    steps: [{type: centroid}]
    layers: [{layer: centres}]`)
	want := s.whole()
	s.onCluster(3, 0)
	s.expect(want, "")
	s.must(s.inParts(want, 3))
	s.expect(want, "/*.parquet")
}

func TestAJobHasOneClockAndOneEnvironment(t *testing.T) {
	s := newSite(t, newRecorder(t), layOut(t, map[string]string{"a.csv": "n\n1\n2\n3\n"}), `
sources: [{id: a, uri: '${NAME}.csv'}]
base: a
mapping: [{to: at, func: now}]
output: {path: out.parquet, layer: out}`)
	s.options.LookupEnv = func(string) (string, bool) { return "a", true }
	job := s.plan(3, 0)
	s.options.LookupEnv = nil
	s.must(s.schedule(job))
	s.must(job.Publish(t.Context()))
	if rows := lines(s.read("out.parquet")); len(rows) != 4 || len(slices.Compact(rows)) != 2 {
		t.Errorf("want three rows with one time, got %q", rows)
	}
}

func TestOnlyACompleteJobIsPublished(t *testing.T) {
	dir := layOut(t, map[string]string{"a.csv": "n\n1\n2\n3\n"})
	s := newSite(t, newRecorder(t), dir, "{sources: [{id: a, uri: a.csv}], base: a, output: {path: out.parquet, layer: out}}")
	s.onCluster(3, 0)
	failing := s.plan(2, 0)
	s.must(os.WriteFile(filepath.Join(dir, "a.csv"), []byte("n\n4\n5\n"), 0o666))
	checkError(t, s.schedule(failing), []string{"differs from the driver's"})
	checkError(t, failing.Publish(t.Context()), []string{"part 1 of 2 is missing"})

	discarded, job := s.plan(2, 0), s.plan(2, 0)
	s.must(s.schedule(discarded))
	s.must(s.schedule(job))
	s.must(discarded.Discard(t.Context()))
	s.expect(map[string]string{"out.parquet": "n\n1\n2\n3"}, "")
	s.must(job.Publish(t.Context()))
	s.expect(map[string]string{"out.parquet": "n\n4\n5"}, "/*.parquet")
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}

	s.must(os.WriteFile(filepath.Join(dir, "out.parquet", "notes.txt"), nil, 0o666))
	_, err := s.pipeline.PlanCluster(t.Context(), s.options, 2, 0)
	checkError(t, err, []string{"notes.txt"})
}

func TestAPartReadsItsFilesAndRowGroups(t *testing.T) {
	const groupRows = 120 << 10 // what the writer starts a new row group after
	var csv strings.Builder
	for n := range groupRows + 20_000 {
		fmt.Fprintln(&csv, n)
	}
	dir, r := layOut(t, map[string]string{"1.csv": "n\n" + csv.String(), "2.csv": "n\n-1\n"}), newRecorder(t)
	copying := func(from, where, to string) site {
		return newSite(t, r, dir, fmt.Sprintf("{sources: [{id: a, uri: %q, where: %q}], base: a, output: {path: %s, layer: out}}", from, where, to))
	}
	for _, name := range []string{"1", "2"} {
		s := copying(name+".csv", "true", "in/"+name+".parquet")
		s.options.BatchRows = 1024
		_, err := s.pipeline.Run(t.Context(), s.options)
		s.must(err)
	}
	s := copying("in/*.parquet", "n % 50000 = 40000 OR n < 0", "out.parquet")
	var read [3]int64
	for i := range read {
		report, err := s.pipeline.RunPart(t.Context(), s.options, i+1, 3)
		s.must(err)
		read[i] = report.Pipelines[0].Steps[0].Out
	}
	if read[0] < groupRows || read[1] == 0 || read[0]+read[1] != groupRows+20_000 || read[2] != 1 {
		t.Errorf("the parts read %v rows, and not a row group each", read)
	}
	s.expect(map[string]string{"out.parquet": "n\n40000\n90000\n140000\n-1"}, "/part-*-of-000003.parquet")
	_, err := s.pipeline.RunPart(t.Context(), s.options, 1, 2)
	checkError(t, err, []string{"other parts"})
}

func TestAPartRefusesStepsThatNeedAllRows(t *testing.T) {
	dir, r := layOut(t, map[string]string{"a.csv": scatteredRows(1, 20), "b.csv": scatteredRows(2, 20)}), newRecorder(t)
	for steps, want := range map[string]string{
		"{type: centroid}, {type: dissolve, by: [key]}":                              "step 2 (dissolve) needs all rows",
		"{type: attributes, columns: [{to: n, func: seq}]}":                          "step 1 (attributes) counts rows",
		"{type: limit, count: 1}":                                                    "step 1 (limit)",
		"{type: remove_duplicates, by: [key]}":                                       "step 1 (remove_duplicates)",
		"{type: sort, by: [key]}":                                                    "step 1 (sort)",
		"{type: centroid}, {type: snapshot, id: s}, {type: spatial_join, source: s}": "step 3 (spatial_join) needs all the rows of step 1",
	} {
		s := scatteredSite(t, r, dir, steps)
		_, err := s.pipeline.RunPart(t.Context(), s.options, 1, 2)
		checkError(t, err, []string{want, "pipeline.yaml:5:"})
	}
}

// secretive depends on earlier batches, and does not say so.
type secretive struct{}

func (*secretive) Plan(_ step.Planner, in step.Schema) (step.Schema, step.Operator) {
	return in, step.RowWise(func(t *step.Task, _ *step.Batch) error { return t.InOrder(func() error { return nil }) })
}

func TestAPartFailsOnUndeclaredOrder(t *testing.T) {
	registry := engine.Builtins()
	registry.Steps = append(registry.Steps, step.Define[secretive](step.Doc{Name: "secretive"}))
	r := &recorder{engine: engine.New(registry)}
	defer r.engine.Close()
	s := scatteredSite(t, r, layOut(t, map[string]string{"a.csv": scatteredRows(1, 20)}), "{type: secretive}")
	_, err := s.pipeline.RunPart(t.Context(), s.options, 1, 2)
	checkError(t, err, []string{"step 1 (secretive)", "depends on earlier rows"})
}
