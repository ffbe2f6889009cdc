package mapping

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// planCast gives the operator that converts the last column of each batch.
func (item *Item) planCast(p step.Planner, from table.Type) (table.Type, step.Operator) {
	to, err := cast.ParseType(item.Cast)
	if err != nil {
		p.Errorf(&item.Cast, "%w", err).Hint = diag.From(err).Hint
		return table.Type{}, nil
	}
	to.DecimalComma = from.DecimalComma && to.Kind == table.Text
	convert, err := cast.New(from, to, cast.Options{DayFirst: true, Format: item.Format})
	if err != nil {
		p.Errorf(&item.Format, "`format` cannot be used: %w", err)
	}
	return to, func(r step.Run, in step.Stream) (step.Stream, error) {
		var all losses
		process := func(t *step.Task, b *step.Batch) error {
			last := len(b.Columns) - 1
			out, lost := convert(b.Columns[last])
			if some := lossesOf(b.Columns[last], lost); some.count > 0 {
				t.AllowApart() // only the warning depends on other batches
				if err := t.Later(func() error { all.merge(some); return nil }); err != nil {
					return err
				}
			}
			return t.Emit(b.Replace(last, out))
		}
		return r.Map(in, process, func() error {
			if all.count > 0 {
				r.Warnf("column %q: the cast to %s lost %s", item.To, to, all)
			}
			return nil
		}), nil
	}
}

// losses are values that did not convert, blank ones aside.
type losses struct {
	count   int
	samples []string // the first few that differ
}

func lossesOf(c *table.Column, lost table.Mask) (l losses) {
	var text []byte
	for row := range lost.Rows {
		if text = cast.AppendText(text[:0], c, row); !cast.IsBlank(cast.View(text)) {
			l.count++
			l.sample(cast.View(text))
		}
	}
	return l
}

func (l *losses) sample(value string) {
	const most = 3
	if len(l.samples) < most && !slices.Contains(l.samples, value) {
		l.samples = append(l.samples, strings.Clone(value))
	}
}

func (l *losses) merge(later losses) {
	l.count += later.count
	for _, value := range later.samples {
		l.sample(value)
	}
}

func (l losses) String() string {
	const longest = 60
	quoted := make([]string, len(l.samples))
	for i, value := range l.samples {
		quoted[i] = fmt.Sprintf("%.*q", longest, value)
	}
	if l.count == 1 {
		return "1 value: " + quoted[0]
	}
	return fmt.Sprintf("%d values, such as %s", l.count, strings.Join(quoted, ", "))
}
