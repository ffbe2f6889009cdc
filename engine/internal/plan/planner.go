package plan

import (
	"fmt"
	"strings"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/load"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
)

// planner is the [step.Planner] of one node, and its methods are documented there.
type planner struct {
	*scope
	node    *Node
	subject string // starts every message
}

func (p *planner) position(key any) diag.Position {
	if p.places.Given(key) {
		return p.places.Of(key)
	}
	return p.node.Position
}

func (p *planner) Errorf(key any, format string, args ...any) *diag.Diagnostic {
	return p.report(p.position(key), fmt.Errorf("%s%w", p.subject, fmt.Errorf(format, args...)))
}

func (p *planner) Warnf(key any, format string, args ...any) *diag.Diagnostic {
	warning := p.Errorf(key, format, args...)
	warning.Warning = true
	return warning
}

func (p *planner) Given(key any) bool { return p.places.Given(key) }

func (p *planner) Within(subject string) step.Planner {
	return &planner{p.scope, p.node, p.subject + subject + ": "}
}

func (p *planner) Column(in table.Schema, key any, name string) step.Column {
	if at := in.Index(name); at >= 0 {
		p.Use(in.Fields[at])
		return step.Column{Field: in.Fields[at], Index: at}
	}
	if !in.Partial {
		p.explainMissing(p.Errorf(key, "unknown column %q", name), in, name)
	}
	return step.Column{Field: table.Field{Name: name}, Index: -1}
}

// explainMissing names the step that dropped a column, or else the nearest name.
func (p *planner) explainMissing(problem *diag.Diagnostic, in table.Schema, name string) {
	const mostListed = 30
	names := in.Names()
	if problem.Hint == "" && len(names) > 0 && len(names) <= mostListed {
		problem.Hintf("the columns here are %s", strings.Join(names, ", "))
	}
	problem.Suggest(name, names)
	for n := p.node.Input; n != nil && n.Input != nil && n.Schema.Index(name) < 0; n = n.Input {
		if n.Input.Schema.Index(name) >= 0 {
			problem.Hintf("%s, on line %d, dropped it", n.Label, n.Position.Line)
			return
		}
	}
}

func (p *planner) Geometry(in table.Schema) step.Column {
	if in.Geometry() >= 0 {
		return p.Column(in, nil, table.GeometryName)
	}
	if !in.Partial {
		rows := "its rows have"
		if p.node.Input != nil && p.node.Input.Schema.Geometry() >= 0 {
			rows = "its source has"
		}
		p.Errorf(nil, "%s needs geometry, but %s none", p.node.Label, rows).
			Hintf("add a make_points step, or give the source `x_field` and `y_field`, or `geom_field`")
	}
	return step.Column{Field: table.GeometryField(), Index: -1}
}

func (p *planner) Use(fields ...table.Field) {
	for _, field := range fields {
		p.used[field.Origin] = true
	}
}

// Side is a [step.Input].
type Side struct {
	Node  *Node
	chain *Node
}

// Schema implements [step.Input].
func (s Side) Schema() table.Schema { return s.Node.Schema }

// Larger implements [step.Input].
func (s Side) Larger() bool { return s.chain != nil && s.Node.Rows > s.chain.Rows }

func (p *planner) Source(id *step.SourceID) step.Input {
	side := p.find(id)
	p.node.Sides = append(p.node.Sides, side)
	return Side{side, p.node.Input}
}

func (p *planner) Snapshot(id *string) {
	if p.isFree(id) {
		p.branches[*id] = p.node.Input
	}
}

func (p *planner) Rejects(name *step.LayerName, rows table.Schema) bool {
	if strings.TrimSpace(string(*name)) == "" {
		return false
	}
	p.node.Rejects = &Layer{Layer: format.Layer{Name: string(*name), Schema: rows}, IsRejects: true, From: p.node}
	p.rejects = append(p.rejects, p.node.Rejects)
	return true
}

func (p *planner) Expand(text string) (string, error) { return p.expand(text) }

func (p *planner) Allow(url string) error { return p.allow(url) }

func (p *planner) Previewing() bool { return p.Env.Purpose == Previewing }

func (p *planner) Table(key any, path, formatName string) (table.Schema, *table.Batch) {
	unknown := table.Schema{Partial: true}
	f, err := input.Choose(p.Env.Formats, formatName, path)
	if err != nil {
		p.Errorf(key, "%w", err)
		return unknown, &table.Batch{}
	}
	for _, name := range p.Config.LayerNames {
		if p.Output != nil && p.Output.Holds(string(*name), path) {
			p.Errorf(key, "%s is both an input and the output", path)
		}
	}
	if p.Env.Purpose == Checking && input.IsRemote(f, path) {
		return unknown, &table.Batch{}
	}
	data := p.open(key, f, format.Request{Path: path})
	if data == nil {
		return unknown, &table.Batch{}
	}
	loader := load.Plan(p, &config.Source{ID: path}, path, data)
	rows, err := loader.All(p.worker)
	if err != nil {
		p.Errorf(key, "%w", err)
	}
	return loader.Schema, rows
}
