package expr_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gander-geo/gander/expr"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// rows is a batch with its schema.
type rows struct {
	schema table.Schema
	batch  table.Batch
}

// with adds a column, declared as "name TYPE", whose values are spelt as text.
func (r *rows) with(declaration string, values ...string) *rows {
	name, typeName, _ := strings.Cut(declaration, " ")
	t, err := cast.ParseType(typeName)
	if err != nil {
		panic(err)
	}
	texts := table.TextColumn()
	for _, value := range values {
		if value == "NULL" {
			texts.AppendNull()
		} else {
			texts.AppendText(value)
		}
	}
	convert, _ := cast.New(texts.Type, t, cast.Options{})
	column, _ := convert(texts)
	r.schema = r.schema.Append(table.Field{Name: name, Type: t})
	r.batch.Len, r.batch.Columns = len(values), append(r.batch.Columns, column)
	return r
}

// sample has the columns n and s that functions' examples read, and others.
func sample() *rows {
	return new(rows).
		with("n INTEGER", "1", "2", "2").
		with("s VARCHAR", "b", "a", "NULL").
		with("x DOUBLE", "-1.5", "NULL", "nan").
		with("cost DECIMAL(6,2)", "1.25", "-0.50", "NULL").
		with("ok BOOLEAN", "true", "false", "NULL").
		with("digits VARCHAR", " 12 ", "", "9007199254740993").
		with("mixed VARCHAR", "4", "none", "6").
		with("built DATE", "2020-01-31", "1969-12-31", "NULL").
		with("lanes INTEGER[]", "[3, NULL, 1]", "NULL", "[]").
		with("site STRUCT(town VARCHAR, code INTEGER)", "{town: Vik, code: 7}", "NULL", "{town: NULL, code: 9}").
		with("doc VARCHAR", `{"a": {"b": [1, "x,]"]}}`, "null", "NULL")
}

func (r *rows) env() expr.Env {
	return expr.Env{
		Schema: r.schema, Functions: expr.NewFunctions(expr.Builtins()...), Now: sync.OnceValue(time.Now), Windows: true, Catalog: crs.NewCatalog(),
		Params: map[string]*table.Column{"limit": table.FromValues(table.Int64.Type(), []int64{2}, nil), "quote": table.TextColumn("' OR '")},
	}
}

func onWorker(t testing.TB, task func(w *work.Worker) (*table.Column, error)) (out *table.Column, err error) {
	err = work.Run(t.Context(), 2, func(w *work.Worker) (err error) {
		out, err = task(w)
		return err
	})
	return out, err
}

func (r *rows) eval(t testing.TB, src string) (*table.Column, error) {
	p, err := expr.Compile(src, r.env())
	if err != nil {
		return nil, err
	}
	out, err := onWorker(t, func(w *work.Worker) (*table.Column, error) { return p.Eval(w, &r.batch) })
	if err == nil && (out.Len != r.batch.Len || !out.Type.Equal(p.Type())) {
		t.Errorf("%s gave %d values of %s, want %d of %s", src, out.Len, out.Type, r.batch.Len, p.Type())
	}
	return out, err
}

// reduce aggregates the rows, a few at a time, into count groups.
func (r *rows) reduce(t testing.TB, src string, groups []int32, count, atOnce int) (*table.Column, error) {
	keys := table.Schema{Fields: []table.Field{{Name: "key", Type: table.Int32.Type()}}}
	a, err := expr.CompileAggregate(src, r.env(), keys)
	if err != nil {
		return nil, err
	}
	return onWorker(t, func(w *work.Worker) (*table.Column, error) {
		acc := a.Start()
		for from := 0; from < len(groups); from += atOnce {
			to := min(from+atOnce, len(groups))
			inputs, err := a.Inputs(w, r.batch.Slice(from, to), nil)
			if err == nil {
				err = acc.Add(inputs, groups[from:to])
			}
			if err != nil {
				return nil, err
			}
		}
		return acc.Result(w, table.NewBatch(count, table.FromValues(table.Int32.Type(), table.Sequence(count), nil)))
	})
}

func spell(c *table.Column, separator string) string {
	values := make([]string, c.Len)
	for row := range values {
		if values[row] = string(cast.AppendText(nil, c, row)); c.IsNull(row) {
			values[row] = "NULL"
		}
	}
	return strings.Join(values, separator)
}
