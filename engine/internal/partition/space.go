package partition

import (
	"math"
	"slices"
	"sync"

	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
	"github.com/gander-geo/gander/internal/table"
)

// A sample has at most so many rows, and about so many bytes.
const (
	sampleRows  = 32 << 10
	sampleBytes = 8 << 20
)

// Space routes each row of the chain to the cell of its centre, and notes where
// that part's rows reach. A long row thus widens its part only along its own box.
type Space struct {
	near  *step.Nearness
	cells *Cells
	reach func(*work.Worker, *table.Batch) ([]float64, error) // nil if it is the same for all

	mu sync.Mutex
	// Needs has, for each part and then each cell, the box in that cell that the part's rows reach.
	Needs []geom.Box
}

func inSpace(w *work.Worker, near *step.Nearness, count int, chain, source *store.Store) (Parts, error) {
	chainSample, err := sample(w, chain)
	if err != nil {
		return Parts{}, err
	}
	sourceSample, err := sample(w, source)
	if err != nil {
		return Parts{}, err
	}
	sites := AppendSites(AppendSites(nil, chainSample, near.Chain, chain.Bytes), sourceSample, near.Source, source.Bytes)
	space, err := NewSpace(w, near, NewCells(sites, count), sourceSample)
	if err != nil {
		return Parts{}, err
	}
	return Parts{space.RouteChain, space.SourceRouter}, nil
}

// sample takes rows at even steps through a store.
func sample(w *work.Worker, rows *store.Store) (*table.Batch, error) {
	if rows.Rows == 0 {
		return &table.Batch{}, nil
	}
	stride := 1 + max(rows.Rows/sampleRows, rows.Bytes/sampleBytes)
	taken := make([]*table.Batch, rows.Pages())
	err := w.ForEach(len(taken), func(_ *work.Worker, i int) error {
		page, err := rows.Page(i)
		if err != nil {
			return err
		}
		var picks []int32
		for row := i % stride; row < page.Len; row += stride {
			picks = append(picks, int32(row))
		}
		taken[i] = page.Take(picks)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return table.Join(taken), nil
}

// AppendSites adds the places of a sample that stands for rows of so many bytes.
func AppendSites(sites []Site, sample *table.Batch, geometry step.Column, bytes int) []Site {
	scale := float64(bytes) / float64(max(sample.Size(), 1))
	for row := range sample.Len {
		if centre, ok := Centre(geometry.Of(sample).Geometry(row).Bounds()); ok {
			sites = append(sites, Site{centre, scale * float64(sample.SizeOf(row, row+1))})
		}
	}
	return sites
}

// NewSpace starts with no rows routed.
func NewSpace(w *work.Worker, near *step.Nearness, cells *Cells, sourceSample *table.Batch) (s *Space, err error) {
	s = &Space{near: near, cells: cells, Needs: slices.Repeat([]geom.Box{geom.EmptyBox()}, len(cells.Boxes)*len(cells.Boxes))}
	if near.Bound != nil && sourceSample.Len > 0 {
		s.reach, err = near.Bound(w, sourceSample)
	}
	return s, err
}

// RouteChain is the chain's [Router].
func (s *Space) RouteChain(w *work.Worker, b *table.Batch) (members [][]int32, err error) {
	reaches := slices.Repeat([]float64{s.near.Reach}, b.Len)
	if s.reach != nil {
		if reaches, err = s.reach(w, b); err != nil {
			return nil, err
		}
	}
	count, needs := len(s.cells.Boxes), map[int]geom.Box{}
	members = make([][]int32, count)
	var cells []int32
	for row := range b.Len {
		box := s.near.Chain.Of(b).Geometry(row).Bounds()
		part := s.cells.Home(box, &cells)
		if members[part] = append(members[part], int32(row)); box.IsEmpty() {
			continue
		}
		box = widen(box, min(reaches[row], s.near.Reach))
		cells = s.cells.tree.Search(cells[:0], box)
		for _, cell := range cells {
			need := overlap(box, s.cells.Boxes[cell])
			if before, ok := needs[part*count+int(cell)]; ok {
				need = need.Union(before)
			}
			needs[part*count+int(cell)] = need
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for at, need := range needs {
		s.Needs[at] = s.Needs[at].Union(need)
	}
	return members, nil
}

// widen grows a box by a distance, and by more than rounding can take from that.
func widen(box geom.Box, distance float64) geom.Box {
	const rounding = 1e-12
	return box.Grow(distance + rounding*(distance+max(math.Abs(box.MinX), math.Abs(box.MinY), math.Abs(box.MaxX), math.Abs(box.MaxY))))
}

func overlap(a, b geom.Box) geom.Box {
	return geom.Box{MinX: max(a.MinX, b.MinX), MinY: max(a.MinY, b.MinY), MaxX: min(a.MaxX, b.MaxX), MaxY: min(a.MaxY, b.MaxY)}
}

// SourceRouter sends each feature to the parts whose rows reach its box.
func (s *Space) SourceRouter() Router {
	count, needs := len(s.cells.Boxes), index.Build(s.Needs)
	return func(_ *work.Worker, b *table.Batch) ([][]int32, error) {
		members := make([][]int32, count)
		var hits []int32
		for row := range int32(b.Len) {
			hits = needs.Search(hits[:0], s.near.Source.Of(b).Geometry(int(row)).Bounds())
			for _, hit := range hits {
				if own := &members[int(hit)/count]; len(*own) == 0 || (*own)[len(*own)-1] != row {
					*own = append(*own, row)
				}
			}
		}
		return members, nil
	}
}
