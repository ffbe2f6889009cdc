package mapping

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

// Item is one column of a mapping.
type Item struct {
	To       string          `yaml:"to,required" doc:"The column's name, used as written."`
	From     step.ColumnName `yaml:"from" doc:"Copy this column, with its type. It is a name, not SQL."`
	Const    yaml.Node       `yaml:"const" doc:"The same value, or list, on every row."`
	Expr     step.SQL        `yaml:"expr" doc:"Calculate the value in SQL. Window functions are allowed."`
	Func     string          `yaml:"func" doc:"A built-in value, such as seq, lon or area."`
	Codelist *Codelist       `yaml:"codelist" doc:"Translate a column's values, by rules or a CSV file."`
	Cast     string          `yaml:"cast" doc:"Convert to this SQL type. A value that does not convert becomes NULL, and is reported."`
	Format   string          `yaml:"format" doc:"The strptime pattern for a cast to DATE or TIMESTAMP, such as %d/%m/%Y."`
}

// plan gives the operator that appends the item's column.
func (item *Item) plan(p step.Planner, in step.Schema) (step.Field, step.Operator) {
	if isBlank(item.To) {
		p.Errorf(&item.To, "`to` cannot be blank")
	}
	t, operator := item.planValue(p, in)
	if !isBlank(item.Cast) {
		var convert step.Operator
		t, convert = item.planCast(p, t)
		operator = inTurn([]step.Operator{operator, convert})
	} else if item.Format != "" {
		p.Errorf(&item.Format, "`format` needs `cast: DATE` or `cast: TIMESTAMP`")
	}
	return step.Field{Name: item.To, Type: t}, operator
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// choice is a key of which, among some others, exactly one must be given.
type choice struct {
	key   string
	given bool
}

// chosen reports an error, and gives "", unless exactly one key is given.
func chosen(p step.Planner, at any, choices ...choice) string {
	var keys, given []string
	for _, c := range choices {
		if keys = append(keys, c.key); c.given {
			given = append(given, c.key)
		}
	}
	switch list := "`" + strings.Join(keys, "`, `") + "`"; len(given) {
	case 1:
		return given[0]
	case 0:
		p.Errorf(at, "one of %s is needed", list)
	default:
		p.Errorf(at, "`%s` cannot be used together", strings.Join(given, "` and `")).Hintf("keep exactly one of %s", list)
	}
	return ""
}

func (item *Item) planValue(p step.Planner, in step.Schema) (table.Type, step.Operator) {
	from, expr, fn, codelist := item.From != "", !isBlank(string(item.Expr)), item.Func != "", item.Codelist != nil
	constant := item.Const.Kind != 0 && (!isNull(&item.Const) || !from && !expr && !fn && !codelist)
	switch chosen(p, item, choice{"from", from}, choice{"const", constant}, choice{"expr", expr},
		choice{"func", fn}, choice{"codelist", codelist}) {
	case "from":
		column := p.Column(in, &item.From, string(item.From))
		return column.Type, appending(func(_ *step.Task, b *step.Batch) (*table.Column, error) { return column.Of(b), nil })
	case "const":
		value, err := Literal(&item.Const)
		if err == nil {
			return value.Type, repeating(value)
		}
		p.Errorf(&item.Const, "%w", err)
	case "expr":
		return item.planExpr(p, in)
	case "func":
		return item.planFunc(p, in)
	case "codelist":
		return table.Text.Type(), item.Codelist.plan(p, in)
	}
	return table.Type{}, nil
}

func (item *Item) planExpr(p step.Planner, in step.Schema) (table.Type, step.Operator) {
	expr := p.Windowed(in, &item.Expr, item.Expr)
	if expr.HasWindow() {
		return expr.Type(), step.Divisible(step.Division{Keys: expr.Partition, Keyless: !expr.IsPartitioned()}, step.Global(in, func(r step.Run, all *step.Batch) (*step.Batch, error) {
			if all.Len == 0 {
				return all.Append(table.NewColumn(expr.Type(), 0)), nil
			}
			c, err := expr.Eval(r.Worker(), all)
			return all.Append(c), err
		}))
	}
	return expr.Type(), appending(func(t *step.Task, b *step.Batch) (*table.Column, error) { return expr.Eval(t.Worker, b) })
}
