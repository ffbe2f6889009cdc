package steps

import (
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// joinKey is a pair of values that must be equal, with the casts that give them one type.
type joinKey struct {
	left                step.Expr
	right               step.Column
	castLeft, castRight cast.Func
}

func planJoinKey(p step.Planner, key any, left step.Expr, right step.Column) joinKey {
	k := joinKey{left: left, right: right}
	common, ok := joinKeyType(left.Type(), right.Type)
	var errLeft, errRight error
	if ok {
		k.castLeft, errLeft = cast.New(left.Type(), common, cast.Options{})
		k.castRight, errRight = cast.New(right.Type, common, cast.Options{})
	}
	if !ok || errLeft != nil || errRight != nil {
		p.Errorf(key, "`left` is %s, which cannot be compared with column %q of type %s", left.Type(), right.Name, right.Type).
			Hintf("convert `left` with CAST(… AS %s)", right.Type)
	}
	return k
}

func joinKeyType(a, b table.Type) (table.Type, bool) {
	if b.Kind == table.Text {
		a, b = b, a
	}
	switch {
	case a.Kind != table.Text || b.Kind == table.Null:
		return cast.Common(a, b)
	case b.Kind.IsInteger() && b.Kind != table.Int128:
		// Holds any 64-bit integer exactly, and keeps '2.5' from being rounded to one.
		return table.DecimalOf(38, 18), true
	case b.Kind.IsNumber() && !b.Kind.IsFloat():
		return table.Float64.Type(), true
	}
	return b, true
}

type joinKeys []joinKey

// keyIndex groups a source's rows by key.
type keyIndex struct {
	*table.Grouper
	keys joinKeys
}

func (k joinKeys) newIndex() keyIndex { return keyIndex{table.NewGrouper(), k} }

func (k joinKeys) ofChain(w *step.Worker, b *step.Batch) ([]*table.Column, error) {
	columns := make([]*table.Column, len(k))
	for i, key := range k {
		values, err := key.left.Eval(w, b)
		if err != nil {
			return nil, err
		}
		columns[i], _ = key.castLeft(values) // what does not convert is NULL
	}
	return columns, nil
}

func (k joinKeys) ofSource(source *step.Batch) []*table.Column {
	columns := make([]*table.Column, len(k))
	for i, key := range k {
		columns[i], _ = key.castRight(key.right.Of(source))
	}
	return columns
}

func (k joinKeys) division(source step.Input) step.Division {
	return step.Division{Source: source, Keys: k.ofChain, SourceKeys: func(_ *step.Worker, b *step.Batch) ([]*table.Column, error) {
		return k.ofSource(b), nil
	}}
}

func (x keyIndex) sourceKeys(source *step.Batch) table.Keys {
	return x.Keys(source.Len, x.keys.ofSource(source)...)
}

// find gives each of the chain's rows the group that it matches, or none.
func (x keyIndex) find(w *step.Worker, b *step.Batch) ([]int32, error) {
	columns, err := x.keys.ofChain(w, b)
	if err != nil {
		return nil, err
	}
	groups := x.Find(x.Keys(b.Len, columns...))
	for _, column := range columns {
		for row := range column.Nulls.Rows {
			groups[row] = table.NoRow
		}
	}
	return groups, nil
}
