package plan

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/expr"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

func (p *planner) Value(in table.Schema, key any, sql step.SQL) step.Expr {
	return p.compile(expr.Compile, p.exprEnv(in), key, sql)
}

func (p *planner) Condition(in table.Schema, key any, sql step.SQL) step.Expr {
	return p.compile(expr.CompileCondition, p.exprEnv(in), key, sql)
}

func (p *planner) Windowed(in table.Schema, key any, sql step.SQL) step.Expr {
	env := p.exprEnv(in)
	env.Windows = true
	compiled := p.compile(expr.Compile, env, key, sql)
	p.node.Whole = p.node.Whole || compiled.HasWindow()
	return compiled
}

func (p *planner) Aggregate(in, keys table.Schema, key any, sql step.SQL) step.Aggregation {
	compiled, err := expr.CompileAggregate(string(sql), p.exprEnv(in), keys)
	if err != nil {
		p.reportSQL(err, in, key, sql)
		return unknownAggregation{}
	}
	return aggregation{compiled, p.site(key, sql)}
}

func (p *planner) exprEnv(in table.Schema) expr.Env {
	return expr.Env{
		Schema: in, Use: func(column int) { p.Use(in.Fields[column]) },
		Params: p.params, Functions: p.Env.Functions, Catalog: p.Env.Catalog,
		Now: func() time.Time {
			p.node.volatile = true
			return p.Env.Clock()
		},
	}
}

func (p *planner) compile(compile func(string, expr.Env) (*expr.Program, error), env expr.Env, key any, sql step.SQL) step.Expr {
	compiled, err := compile(string(sql), env)
	if err != nil {
		p.reportSQL(err, env.Schema, key, sql)
		return unknownExpr{}
	}
	return program{compiled, p.site(key, sql)}
}

func (p *planner) reportSQL(err error, in table.Schema, key any, sql step.SQL) {
	fault, ok := errors.AsType[*expr.Error](err)
	if !ok {
		p.Errorf(key, "%w", err)
		return
	}
	problem := p.Errorf(key, "%s", fault.Message)
	problem.Hint = fault.Hint
	if p.places.Given(key) {
		problem.Position = p.places.Inside(key, string(sql), fault.Offset, fault.Width)
	}
	if fault.Column != "" {
		p.explainMissing(problem, in, fault.Column)
	}
}

// site is where an expression was written, for its errors at run time.
type site struct {
	at           diag.Position
	subject, sql string
}

func (p *planner) site(key any, sql step.SQL) site {
	return site{p.position(key), p.subject, strings.Join(strings.Fields(string(sql)), " ")}
}

func (s site) explain(err error) error {
	if err == nil {
		return nil
	}
	problem := diag.From(fmt.Errorf("%s%w, in %.200s", s.subject, err, s.sql))
	problem.Position = s.at
	return problem
}

type program struct {
	*expr.Program
	site site
}

func (p program) Eval(w *work.Worker, b *table.Batch) (*table.Column, error) {
	values, err := p.Program.Eval(w, b)
	return values, p.site.explain(err)
}

func (p program) Select(w *work.Worker, b *table.Batch) ([]int32, error) {
	rows, err := p.Program.Select(w, b)
	return rows, p.site.explain(err)
}

func (p program) Partition(w *work.Worker, b *table.Batch) ([]*table.Column, error) {
	keys, err := p.Program.Partition(w, b)
	return keys, p.site.explain(err)
}

type aggregation struct {
	*expr.Aggregation
	site site
}

func (a aggregation) Inputs(w *work.Worker, b *table.Batch, rows []int32) ([]*table.Column, error) {
	inputs, err := a.Aggregation.Inputs(w, b, rows)
	return inputs, a.site.explain(err)
}

func (a aggregation) Start() step.Accumulator { return accumulator{a.Aggregation.Start(), a.site} }

type accumulator struct {
	inner step.Accumulator
	site  site
}

func (a accumulator) Add(inputs []*table.Column, groups []int32) error {
	return a.site.explain(a.inner.Add(inputs, groups))
}

func (a accumulator) Size() int { return a.inner.Size() }

func (a accumulator) Result(w *work.Worker, keys *table.Batch) (*table.Column, error) {
	values, err := a.inner.Result(w, keys)
	return values, a.site.explain(err)
}

// unknownExpr stands in for an expression with an error, and so is never evaluated.
type unknownExpr struct{ step.Expr }

func (unknownExpr) Type() table.Type        { return table.Type{} }
func (unknownExpr) HasWindow() bool         { return false }
func (unknownExpr) Constant() *table.Column { return nil }

type unknownAggregation struct{ step.Aggregation }

func (unknownAggregation) Buffers() bool    { return false }
func (unknownAggregation) Type() table.Type { return table.Type{} }
