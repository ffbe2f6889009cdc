package steps

import (
	"cmp"
	"slices"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/shapes"
	"github.com/gander-geo/gander/internal/table"
)

// spatialSummary is `spatial_join` with `match: summarize`. It indexes the smaller
// side and streams the other. Either way a row's matches are added in source
// order, so the results are the same.
type spatialSummary struct {
	spatialJoin
	summaries summaries
	chain     step.Schema
}

func (s spatialSummary) run(r step.Run, in step.Stream) (step.Stream, error) {
	if s.source.Larger() {
		return s.streamSource(r, in)
	}
	return s.streamChain(r, in)
}

func (s *spatialSummary) streamChain(r step.Run, in step.Stream) (step.Stream, error) {
	source, layer, err := s.source.load(r)
	if err != nil {
		return in, err
	}
	var queries work.Local[relate.Query]
	return r.Map(in, func(t *step.Task, b *step.Batch) error {
		span := max(64, b.Len/(4*t.Threads())+1)
		parts := make([]*step.Batch, (b.Len+span-1)/span)
		err := t.ForSpans(b.Len, span, func(w *step.Worker, from, to int) error {
			sums := s.start(to - from)
			pending := pendingPairs{flush: func(features, groups []int32) error {
				sums.mark(groups)
				return sums.add(w, source, features, groups)
			}}
			q, rows := queries.Get(w), s.geometry.Of(b)
			for row := from; row < to; row++ {
				q.Expect(layer, s.condition, rows, row, b.Len)
				features, err := q.All(w, layer, rows.Geometry(row), s.condition)
				if err != nil {
					return &diag.RowError{Row: row, Err: err}
				}
				for _, feature := range features {
					if err := pending.add(feature, layer.Shape(feature), int32(row-from)); err != nil {
						return err
					}
				}
			}
			err := pending.close()
			if err == nil {
				parts[from/span], err = s.finish(w, sums)
			}
			return err
		})
		if err != nil {
			return err
		}
		return s.emit(t, b.Append(concatParts(parts)...))
	}), nil
}

func concatParts(parts []*step.Batch) []*table.Column {
	columns, pieces := make([]*table.Column, len(parts[0].Columns)), make([]*table.Column, len(parts))
	for i := range columns {
		for j, part := range parts {
			pieces[j] = part.Columns[i]
		}
		columns[i] = table.ConcatColumns(pieces)
	}
	return columns
}

func (s *spatialSummary) streamSource(r step.Run, in step.Stream) (step.Stream, error) {
	chain, err := r.Collect(in, s.chain)
	if err != nil {
		return in, err
	}
	layer, err := relate.NewLayer(r.Worker(), shapes.List(s.geometry.Of(chain)))
	if err != nil {
		return in, err
	}
	source, err := r.Stream(s.source.Input)
	if err != nil {
		return in, err
	}
	sums := s.start(chain.Len)
	var queries work.Local[relate.Query]
	if err := r.Drain(source, func(t *step.Task, b *step.Batch) error {
		return s.addSourceBatch(r, t, queries.Get(t.Worker), layer, b, sums)
	}); err != nil {
		return in, err
	}
	columns, err := s.finish(r.Worker(), sums)
	if err != nil {
		return in, err
	}
	return r.Map(r.Rows(chain.Append(columns.Columns...)), s.emit), nil
}

func (s *spatialSummary) addSourceBatch(r step.Run, t *step.Task, q *relate.Query, chain *relate.Layer, b *step.Batch, sums rowSums) error {
	pending := pendingPairs{expected: b.Len, flush: func(features, groups []int32) error {
		inputs, err := sums.inputs(t.Worker, b, features)
		if err != nil {
			return err
		}
		return t.Later(func() error {
			sums.mark(groups)
			return cmp.Or(sums.addAll(inputs, groups), r.Reserve(sums.growth()))
		})
	}}
	features, condition := s.source.geometry.Of(b), s.condition.Converse()
	for feature := range b.Len {
		q.Expect(chain, condition, features, feature, b.Len)
		shape := features.Geometry(feature)
		rows, err := q.All(t.Worker, chain, shape, condition)
		if err != nil {
			return &diag.RowError{Row: feature, Err: err}
		}
		for _, row := range rows {
			if err := pending.add(int32(feature), shape, row); err != nil {
				return err
			}
		}
	}
	return pending.close()
}

// rowSums is a tally with a group for each of some rows of the chain.
type rowSums struct {
	*tally
	matched []bool
}

func (s *spatialSummary) start(rows int) rowSums {
	return rowSums{s.summaries.start(), make([]bool, rows)}
}

func (s rowSums) mark(groups []int32) {
	for _, group := range groups {
		s.matched[group] = true
	}
}

// finish gives the fields, and a last column of whether each row had a match.
func (s *spatialSummary) finish(w *step.Worker, sums rowSums) (*step.Batch, error) {
	columns, err := s.summaries.finish(w, sums.tally, len(sums.matched), rowsWhere(sums.matched))
	return table.NewBatch(len(sums.matched), append(columns, table.FromValues(table.Bool.Type(), sums.matched, nil))...), err
}

// emit passes on rows that have the chain's columns, and then those of finish.
func (s *spatialSummary) emit(t *step.Task, b *step.Batch) error {
	own, last := len(s.chain.Fields), len(b.Columns)-1
	return emitJoined(t, b.WithColumns(slices.Clip(b.Columns[:own])...), b.Columns[own:last], rowsWhere(table.Values[bool](b.Columns[last])), s.rejects)
}

func rowsWhere(flags []bool) []int32 {
	rows := make([]int32, 0, len(flags))
	for row, set := range flags {
		if set {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// pendingPairs passes matches on in lots, so that they are never all in memory.
// An aggregate may copy each feature's shape, so those count towards a lot's size.
type pendingPairs struct {
	flush            func(features, groups []int32) error // may keep the slices
	expected         int
	features, groups []int32
	bytes            int
}

func (p *pendingPairs) add(feature int32, shape geom.WKB, group int32) error {
	const bytesPerPair, mostBytes = 64, 4 << 20
	if p.features == nil {
		p.features, p.groups = make([]int32, 0, p.expected), make([]int32, 0, p.expected)
	}
	p.features, p.groups = append(p.features, feature), append(p.groups, group)
	if p.bytes += bytesPerPair + len(shape); p.bytes < mostBytes {
		return nil
	}
	return p.close()
}

// close passes on what is pending.
func (p *pendingPairs) close() error {
	features, groups := p.features, p.groups
	if len(features) == 0 {
		return nil
	}
	p.features, p.groups, p.expected, p.bytes = nil, nil, len(features), 0
	return p.flush(features, groups)
}
