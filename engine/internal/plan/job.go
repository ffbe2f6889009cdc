package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/engine/steps"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

// mainChain is the name of the branch that has none.
const mainChain = ""

// scope is the planning of one pipeline.
type scope struct {
	*builder
	job      *config.Job
	point    *Point // where a preview of this pipeline looks; else nil
	pipeline *Pipeline
	// names gives the rows of each source and derived source, planning them when first asked.
	names    map[string]func() *Node
	branches map[string]*Node
	sources  map[string]*source
	rejects  []*Layer
	// seen holds the keys of the sources, derived sources and mappings that were planned.
	seen    map[any]bool
	working workingCRS
	codes   map[*step.CRSCode]*crs.CRS
}

func (b *builder) planJob(index int) *Pipeline {
	job := &b.Config.Jobs[index]
	s := &scope{
		builder: b, job: job, pipeline: &Pipeline{Name: job.Name, Number: index + 1}, names: map[string]func() *Node{},
		branches: map[string]*Node{}, sources: map[string]*source{}, codes: map[*step.CRSCode]*crs.CRS{}, seen: map[any]bool{},
	}
	if b.Env.Purpose == Previewing && index+1 == max(b.Env.Point.Pipeline, 1) {
		s.point = &b.Env.Point
	}
	for i := range job.Sources {
		s.declareSource(&job.Sources[i])
	}
	for i := range job.DerivedSources {
		s.declareDerived(&job.DerivedSources[i])
	}
	s.chooseWorkingCRS()
	s.pipeline.WorkingCRS = s.working.CRS
	if s.point != nil {
		s.planPreview()
		return s.pipeline
	}
	s.planSteps(len(job.Steps))
	s.planLayers()
	s.planRejects()
	s.checkUnused()
	s.link()
	s.reportDegrees()
	return s.pipeline
}

// planSteps plans the first few steps, and gives the rows that the last leaves.
func (s *scope) planSteps(count int) *Node {
	last := s.find(&s.job.Base)
	s.branches[mainChain], s.pipeline.Base = last, last.Root()
	for i := range count {
		last = s.planStep(&s.job.Steps[i], i+1)
	}
	return last
}

// checkUnused checks what nothing reads, as far as that needs no data.
func (s *scope) checkUnused() {
	for i := range s.job.Sources {
		keys := &s.job.Sources[i]
		if src := s.sources[keys.ID]; !s.seen[keys] && src != nil && src.Source == keys {
			s.filterSource(unknownRows(), src)
		}
	}
	for i := range s.job.DerivedSources {
		if keys := &s.job.DerivedSources[i]; !s.seen[keys] && !s.places.Broken(keys) {
			s.derive(unknownRows(), keys)
		}
	}
	if items := &s.job.Mapping; !s.seen[items] {
		s.mapRows(unknownRows(), "the pipeline's mapping", items, items)
	}
}

// unknownRows stands in for rows that a problem keeps from being described.
func unknownRows() *Node { return &Node{Schema: table.Schema{Partial: true}} }

// isFree reports whether an id can be given to something new.
func (s *scope) isFree(id *string) bool {
	switch {
	case *id == "" && s.places.Set(id):
		s.errorf(id, "an id cannot be blank")
	case *id == "":
	case s.names[*id] != nil || s.branches[*id] != nil:
		s.errorf(id, "the id %q is already used in this pipeline", *id)
	default:
		return true
	}
	return false
}

// isDefined reports whether an id names something by now.
func (s *scope) isDefined(id *step.SourceID) bool {
	name := string(*id)
	if name != mainChain && (s.names[name] != nil || s.branches[name] != nil) {
		return true
	}
	if s.places.Set(id) && !s.places.Broken(id) {
		known := slices.AppendSeq(slices.Sorted(maps.Keys(s.names)), maps.Keys(s.branches))
		s.errorf(id, "there is no source or earlier snapshot %q", name).Suggest(name, known)
	}
	return false
}

func (s *scope) find(id *step.SourceID) *Node {
	switch {
	case !s.isDefined(id):
		return unknownRows()
	case s.branches[string(*id)] != nil:
		return s.branches[string(*id)]
	}
	return s.names[string(*id)]()
}

func (s *scope) branch(name *string) *Node {
	if rows := s.branches[*name]; rows != nil {
		return rows
	}
	s.errorf(name, "there is no earlier snapshot %q", *name).
		Hintf("start a branch with {type: snapshot, id: %s}", *name).Suggest(*name, slices.Sorted(maps.Keys(s.branches)))
	return unknownRows()
}

func (s *scope) planStep(entry *config.Step, number int) *Node {
	in := s.branch(&entry.Branch)
	out := unknownRows()
	if entry.Keys != nil && !s.places.Broken(entry) {
		out = s.apply(in, fmt.Sprintf("step %d (%s)", number, entry.Type), &entry.Type, entry.Keys.Plan)
	}
	if out != in {
		out.Step = number
	}
	if s.branches[entry.Branch] != nil {
		s.branches[entry.Branch] = out
	}
	return out
}

// apply plans an operation on rows, which was written at key.
func (s *scope) apply(in *Node, label string, key any, plan func(step.Planner, step.Schema) (step.Schema, step.Operator)) *Node {
	node := &Node{Label: label, Position: s.places.Of(key), Input: in, Rows: in.Rows}
	failures := len(s.problems.Errors())
	node.Schema, node.Operator = plan(&planner{scope: s, node: node}, in.Schema)
	if len(s.problems.Errors()) > failures {
		// One mistake should not be reported again by every step that follows.
		node.Schema.Partial = true
	} else if node.Operator == nil {
		return in
	}
	return node
}

func (s *scope) declareDerived(keys *config.DerivedSource) {
	defined := s.isDefined(&keys.From)
	if !s.isFree(&keys.ID) {
		return
	}
	s.sources[keys.ID] = s.sources[string(keys.From)]
	s.names[keys.ID] = once(func() *Node {
		if !defined || s.places.Broken(keys) {
			return unknownRows()
		}
		from := s.find(&keys.From)
		return s.name(s.derive(from, keys), from, keys.ID, keys)
	})
}

func (s *scope) derive(from *Node, keys *config.DerivedSource) *Node {
	s.seen[keys] = true
	label := fmt.Sprintf("derived source %q", keys.ID)
	rows := s.filter(from, label, &keys.Where)
	if rows.Schema.Geometry() < 0 && !rows.Schema.Partial {
		return rows
	}
	if keys.Buffer != nil {
		return s.apply(rows, label, keys.Buffer, steps.BufferBy(*keys.Buffer).Plan) // a buffer is always valid
	}
	if origin := s.sources[keys.ID]; isFalse(keys.MakeValid) || origin == nil || !isFalse(origin.MakeValid) {
		return rows
	}
	return s.apply(rows, label, &keys.ID, planRepair)
}

// name marks the nodes that lead from one source's rows to another's.
func (s *scope) name(rows, from *Node, id string, keys any) *Node {
	for n := rows; n != from; n = n.Input {
		n.ID, n.recipe = id, identify(keys, s.Env.Set, s.Config.Params, n == rows)
	}
	return rows
}

// filter keeps the rows for which a condition, if there is one, is true.
func (s *scope) filter(in *Node, label string, where *step.SQL) *Node {
	return s.apply(in, label, where, func(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
		if where.IsBlank() {
			return in, nil
		}
		condition := p.Condition(in, where, *where)
		if c := condition.Constant(); c != nil && c.Type.Kind == table.Bool && !c.IsNull(0) && table.Values[bool](c)[0] {
			return in, nil
		}
		return in, step.Filter(condition)
	})
}

func planRepair(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	geometry := p.Geometry(in)
	return in, step.RowWise(func(t *step.Task, b *step.Batch) error {
		repaired, _, err := shapes.Repair(t.Worker, geometry.Of(b))
		if err != nil {
			return err
		}
		return t.Emit(b.Replace(geometry.Index, repaired))
	})
}

func isFalse(flag *bool) bool { return flag != nil && !*flag }

func once[T any](build func() *T) func() *T {
	var value *T
	return func() *T {
		if value == nil {
			value = build()
		}
		return value
	}
}
