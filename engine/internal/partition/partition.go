// Package partition cuts a step's rows into parts that can be worked on alone.
//
// Each row of the chain goes to exactly one part, and each row of the source to
// every part that may need it. So a part's rows meet all their matches, in
// source order, and no pair is found twice.
package partition

import (
	"hash/crc64"
	"math/bits"

	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// Router lists the rows of a batch that go to each part. Any worker may call it.
type Router func(w *work.Worker, b *table.Batch) ([][]int32, error)

// Parts is a way to cut one step's rows.
type Parts struct {
	Chain Router
	// Source may be called once all the chain's rows have been routed.
	Source func() Router
}

// New makes count parts of similar size. Parts of a part need another round.
// The source is nil if the step has none.
func New(w *work.Worker, d step.Division, count, round int, chain, source *store.Store) (Parts, error) {
	if d.Near == nil {
		return Parts{ByKey(d.Keys, count, round), func() Router { return ByKey(d.SourceKeys, count, round) }}, nil
	}
	return inSpace(w, d.Near, count, chain, source)
}

// ByKey sends equal keys to one part, the same in every process.
func ByKey(keys step.KeyFunc, count, round int) Router {
	const golden = 0x9E3779B97F4A7C15 // spreads the checksum over the high bits
	polynomial := crc64.MakeTable(crc64.ECMA)
	return func(w *work.Worker, b *table.Batch) ([][]int32, error) {
		columns, err := keys(w, b)
		if err != nil {
			return nil, err
		}
		members := make([][]int32, count)
		var key []byte
		for row := range b.Len {
			key = key[:0]
			for _, column := range columns {
				key = column.AppendKey(key, row)
			}
			part, _ := bits.Mul64(bits.RotateLeft64(crc64.Checksum(key, polynomial), 16*round)*golden, uint64(count))
			members[part] = append(members[part], int32(row))
		}
		return members, nil
	}
}
