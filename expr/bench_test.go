package expr_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gander-geo/gander/expr"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

const batchRows = 16 << 10

func orders(count int) *rows {
	random := rand.New(rand.NewPCG(5, 6))
	column := func(format string, limit int) []string {
		values := make([]string, count)
		for i := range values {
			values[i] = fmt.Sprintf(format, random.IntN(limit))
		}
		return values
	}
	return new(rows).with("status VARCHAR", column("%d", 10)...).with("amount VARCHAR", column("%d.25", 200)...).
		with("product VARCHAR", column(" steel bolt %d ", 1000)...).with("n INTEGER", column("%d", 1000)...).
		with("x DOUBLE", column("%d.5", 1e6)...)
}

func reportPerRow(b *testing.B, rows int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}

func BenchmarkEval(b *testing.B) {
	r := orders(batchRows)
	for _, src := range []string{
		"status <> '0' AND CAST(amount AS DOUBLE) >= 20", "upper(trim(product))", "product || ' (' || status || ')'",
		"x > 500000", "n * 2 + 1", "x * 2 + 1", "round(x, 1)", "status IN ('1', '2', '3')", "product LIKE '%bolt 1%'",
		"CASE WHEN n < 300 THEN 'low' WHEN n < 600 THEN 'mid' ELSE 'high' END",
		"row_number() OVER (PARTITION BY n ORDER BY x)", "sum(x) OVER (ORDER BY x)",
	} {
		b.Run(src, func(b *testing.B) {
			p, err := expr.Compile(src, r.env())
			for err == nil && b.Loop() {
				_, err = onWorker(b, func(w *work.Worker) (*table.Column, error) { return p.Eval(w, &r.batch) })
			}
			if err != nil {
				b.Fatal(err)
			}
			reportPerRow(b, batchRows)
		})
	}
}

func BenchmarkAggregate(b *testing.B) {
	r := orders(32 * batchRows)
	for _, count := range []int{1, r.batch.Len / 2} {
		groups := make([]int32, r.batch.Len)
		for i := range groups {
			groups[i] = int32(i * 7919 % count)
		}
		for _, src := range []string{
			"count(*)", "sum(x)", "sum(n)", "max(x)", "arg_max(product, x)", "mode(product)", "median(x)",
			"string_agg(DISTINCT product, ', ' ORDER BY product)",
		} {
			b.Run(fmt.Sprintf("%s in %d groups", src, count), func(b *testing.B) {
				for b.Loop() {
					if _, err := r.reduce(b, src, groups, count, batchRows); err != nil {
						b.Fatal(err)
					}
				}
				reportPerRow(b, len(groups))
			})
		}
	}
}
