package cluster

import (
	"slices"

	"github.com/gander-geo/gander/engine/internal/partition"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
)

// mostCells bounds the table of what each part needs of each cell. A task whose
// part is too large for its memory divides it further.
const mostCells = 1024

// inSpace samples both sides for the cells, routes the chain's rows to them,
// and then sends the source's features to wherever those rows reach.
func (p *placed) inSpace(rows flow, parts int) (chain, source channel) {
	whole := func(_ *step.Worker, b *table.Batch) (*table.Batch, error) { return b, nil }
	side := p.rows(p.side())
	samples := []channel{p.sample(rows, whole), p.sample(side, whole)}

	rows = p.again(rows, samples...)
	rows.say("partition in space")
	var space *partition.Space
	chain = p.sendRanked(rows, func() (_ router, err error) {
		if space, err = p.newSpace(samples, parts); err != nil {
			return nil, err
		}
		return among(space.RouteChain), nil
	})
	// The ends of outlets are called once every row has been through all of them.
	reached := p.newChannel(rows.Stage)
	rows.leave(outlet{nodes: []*plan.Node{helper(p.node, func(r step.Run, in step.Stream) (step.Stream, error) {
		return r.Map(in, (*step.Task).Emit, func() error { return p.tell(reached, 0, listNeeds(space.Needs)) }), nil
	})}})

	needs := slices.Repeat([]geom.Box{geom.EmptyBox()}, parts*parts)
	gathering := p.receive(p.newStage(1), p.node, reached)
	gathering.say("find what each part of %s needs", p.node.Label)
	united := p.note(gathering, func(t *step.Task, b *table.Batch) error {
		return t.Later(func() error {
			uniteNeeds(needs, b)
			return nil
		})
	}, func() *table.Batch { return listNeeds(needs) })

	side = p.again(side, append(samples, united)...)
	side.say("partition in space")
	return chain, p.send(side, func() (router, error) {
		space, err := p.newSpace(samples, parts)
		if err != nil {
			return nil, err
		}
		listed, err := p.inbox.all(p.worker, united)
		if err != nil {
			return nil, err
		}
		uniteNeeds(space.Needs, listed)
		return among(space.SourceRouter()), nil
	})
}

// newSpace makes the same cells in every task.
func (p *placed) newSpace(samples []channel, parts int) (_ *partition.Space, err error) {
	near := p.division.Near
	var sites []partition.Site
	var sample *table.Batch
	for i, geometry := range []step.Column{near.Chain, near.Source} {
		if sample, err = p.inbox.all(p.worker, samples[i]); err != nil {
			return nil, err
		}
		for row := range sample.Len {
			one := sample.Slice(row, row+1)
			sites = partition.AppendSites(sites, one, geometry, one.Size()*int(one.Origin.Ranks[0]))
		}
	}
	return partition.NewSpace(p.worker, near, partition.NewCells(sites, parts), sample)
}

// listNeeds has a row for each box that is not empty: its place, and its sides.
func listNeeds(needs []geom.Box) *table.Batch {
	var places []int64
	var sides [4][]float64
	for at, box := range needs {
		if !box.IsEmpty() {
			places = append(places, int64(at))
			for i, side := range [...]float64{box.MinX, box.MinY, box.MaxX, box.MaxY} {
				sides[i] = append(sides[i], side)
			}
		}
	}
	listed := numbers(places...)
	for _, side := range sides {
		listed = listed.Append(table.FromValues(table.Float64.Type(), side, nil))
	}
	return listed
}

func uniteNeeds(needs []geom.Box, listed *table.Batch) {
	for row := range listed.Len {
		side := func(i int) float64 { return table.Values[float64](listed.Columns[i])[row] }
		need := &needs[table.Values[int64](listed.Columns[0])[row]]
		*need = need.Union(geom.Box{MinX: side(1), MinY: side(2), MaxX: side(3), MaxY: side(4)})
	}
}
