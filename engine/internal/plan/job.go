package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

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
	pipeline *Pipeline
	// names gives the rows of each source and derived source, planning them when first asked.
	names    map[string]func() *Node
	branches map[string]*Node
	sources  map[string]*source
	rejects  []*Layer
	working  workingCRS
	codes    map[*step.CRSCode]*crs.CRS
}

func (b *builder) planJob(job *config.Job) *Pipeline {
	s := &scope{
		builder: b, job: job, pipeline: &Pipeline{Name: job.Name}, names: map[string]func() *Node{},
		branches: map[string]*Node{}, sources: map[string]*source{}, codes: map[*step.CRSCode]*crs.CRS{},
	}
	for i := range job.Sources {
		s.declareSource(&job.Sources[i])
	}
	for i := range job.DerivedSources {
		s.declareDerived(&job.DerivedSources[i])
	}
	s.chooseWorkingCRS()
	s.branches[mainChain] = s.find(&job.Base)
	for i := range job.Steps {
		s.planStep(&job.Steps[i], i+1)
	}
	s.planLayers()
	s.link()
	s.reportDegrees()
	return s.pipeline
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

func (s *scope) planStep(entry *config.Step, number int) {
	in := s.branch(&entry.Branch)
	out := unknownRows()
	if entry.Keys != nil && !s.places.Broken(entry) {
		out = s.apply(in, fmt.Sprintf("step %d (%s)", number, entry.Type), &entry.Type, entry.Keys.Plan)
	}
	if s.branches[entry.Branch] != nil {
		s.branches[entry.Branch] = out
	}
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
		label := fmt.Sprintf("derived source %q", keys.ID)
		rows := s.filter(s.find(&keys.From), label, &keys.Where)
		if rows.Schema.Geometry() < 0 && !rows.Schema.Partial {
			return rows
		}
		if keys.Buffer != nil {
			buffer := steps.Buffer{Distance: step.SQL(strconv.FormatFloat(*keys.Buffer, 'e', -1, 64))}
			return s.apply(rows, label, keys.Buffer, buffer.Plan) // a buffer is always valid
		}
		if origin := s.sources[keys.ID]; isFalse(keys.MakeValid) || origin == nil || !isFalse(origin.MakeValid) {
			return rows
		}
		return s.apply(rows, label, &keys.ID, planRepair)
	})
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
