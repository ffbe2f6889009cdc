package cluster

import (
	"errors"

	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/internal/stream"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// inbox keeps a task's messages, on disk if they are many.
type inbox struct {
	newStore func() *store.Store
	merged   map[int]bool
	// stores has one store for a channel or, if it is merged, one for each sender.
	stores map[int][]*store.Store
	last   map[int32]Message // without their rows
}

func (in *inbox) add(m Message) error {
	b, err := store.Decode(m.Rows)
	if err != nil {
		return err
	}
	c := int(m.Channel)
	last, begun := in.last[m.Channel]
	if begun && (m.Sender < last.Sender || m.Sender == last.Sender && m.Number <= last.Number) {
		return errors.New("its messages came out of order, or twice")
	}
	if !begun || in.merged[c] && m.Sender != last.Sender {
		if begun {
			if err := in.stores[c][len(in.stores[c])-1].Seal(); err != nil {
				return err
			}
		}
		in.stores[c] = append(in.stores[c], in.newStore())
	}
	m.Rows = nil
	in.last[m.Channel] = m
	return in.stores[c][len(in.stores[c])-1].Add(b)
}

func (in *inbox) seal() (err error) {
	for _, stores := range in.stores {
		err = errors.Join(err, stores[len(stores)-1].Seal())
	}
	return err
}

// rows is a channel's rows, in the order of their senders.
func (in *inbox) rows(c channel) *store.Store {
	if stores := in.stores[c.number]; stores != nil {
		return stores[0]
	}
	return in.newStore()
}

// all is a channel's rows as one batch, which has no columns if it has no rows.
func (in *inbox) all(w *work.Worker, c channel) (*table.Batch, error) {
	batches, err := stream.Batches(w, table.DefaultLimits(), stream.Scan(in.rows(c).Scan))
	return table.Concat(table.Schema{}, batches), err
}

// byRank is a merged channel's rows, in order and without their ranks.
func (in *inbox) byRank(c channel) stream.Stream {
	return stream.Scan(func(*work.Worker, table.Limits) (format.Scanner, error) {
		return store.MergeByRank(in.stores[c.number]), nil
	}).Through(&stream.Stage{Process: func(t *stream.Task, b *table.Batch) error { return t.Emit(b.Unranked()) }})
}
