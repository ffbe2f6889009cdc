package dissolve

import (
	"slices"
	"sync"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
	"github.com/gander-geo/gander/index"
)

const (
	// mostInRun is the most consecutive edges that share a search for neighbours.
	mostInRun = 32
	// mostPieces is the most pieces that are trimmed together.
	mostPieces = 3 * mostInRun
	// sampleStep is how many times more polygons each sample has than the one before.
	sampleStep = 8
	// crowd is how many neighbours a run tries before it turns to the samples.
	crowd = 48

	polygonsPerLoad = 512
)

// cover is the polygons of a cluster, ready to be searched by any worker.
type cover struct {
	polygons []relate.Prepared
	boxes    []geom.Box
	tree     *index.Tree
	samples  func() []sample
}

// sample is an index of every step-th polygon.
type sample struct {
	tree *index.Tree
	step int32
}

func (s *scratch) loadCover(polygons []geom.WKB) error {
	c, n := &s.cluster.cover, len(polygons)
	c.polygons, c.boxes = resize(c.polygons, n), resize(c.boxes, n)
	err := s.forEach((n+polygonsPerLoad-1)/polygonsPerLoad, func(_ *scratch, load int) error {
		for i := load * polygonsPerLoad; i < min(n, (load+1)*polygonsPerLoad); i++ {
			c.boxes[i] = c.polygons[i].Load(polygons[i]).Box
		}
		return nil
	})
	c.tree, c.samples = index.Build(c.boxes), sync.OnceValue(c.buildSamples)
	return err
}

// buildSamples gives ever denser samples, the last of which has all the polygons.
func (c *cover) buildSamples() []sample {
	samples := []sample{{c.tree, 1}}
	for step := sampleStep; step < len(c.boxes); step *= sampleStep {
		var boxes []geom.Box
		for i := 0; i < len(c.boxes); i += step {
			boxes = append(boxes, c.boxes[i])
		}
		samples = append(samples, sample{index.Build(boxes), int32(step)})
	}
	slices.Reverse(samples)
	return samples
}

// traceUncovered gives the polygons that are bounded by what no other polygon covers
// of the edges of each task; NULL if those are not valid.
func (s *scratch) traceUncovered(tasks int, edgesOf func(s *scratch, task int) []edge) (geom.WKB, error) {
	c := &s.cluster
	if err := s.loadCover(c.polygons); err != nil {
		return nil, err
	}
	left, _, err := s.joinEdges(tasks, func(s *scratch, task int) ([]edge, twins) {
		t := &s.trimmer
		t.bare, t.inPile = t.bare[:0], false
		for rest := edgesOf(s, task); len(rest) > 0; rest = rest[len(t.run):] {
			t.load(firstRun(rest))
			c.cover.trim(t)
		}
		return t.bare, 0
	})
	if err != nil {
		return nil, err
	}
	return s.tracer.polygons(s.worker, left), nil
}

func firstRun(edges []edge) []edge {
	n := 1
	for n < min(len(edges), mostInRun) && edges[n].owner == edges[0].owner && edges[n].A == edges[n-1].B {
		n++
	}
	return edges[:n]
}

// trim has the trimmer keep what no other polygon covers of its pieces.
func (c *cover) trim(t *trimmer) {
	if t.inPile = t.inPile || !c.trimBy(t, sample{c.tree, 1}, crowd); t.inPile {
		// Neighbours come in the order of their places, so in a pile thousands cover the same
		// side of a run before any covers the other. A few from all over cover it at once.
		for _, sample := range c.samples() {
			c.trimBy(t, sample, len(c.boxes))
		}
	}
	if len(t.pieces) <= mostPieces {
		t.keepPieces()
		return
	}
	pieces := slices.Clone(t.pieces)
	for _, half := range [...][]piece{pieces[:len(pieces)/2], pieces[len(pieces)/2:]} {
		t.setPieces(half)
		c.trim(t)
	}
}

// trimBy trims by the polygons of a sample until no pieces are left, or too many.
// It gives up, and reports false, after trying most of them.
func (c *cover) trimBy(t *trimmer, polygons sample, most int) bool {
	owner := t.run[0].owner
	polygons.tree.Visit(t.box, func(id int32) bool {
		if len(t.pieces) == 0 || len(t.pieces) > mostPieces {
			return false
		}
		if id *= polygons.step; id != owner && c.boxes[id].Intersects(t.box) {
			t.subtract(&c.polygons[id], id < owner)
		}
		most--
		return most >= 0
	})
	return most >= 0
}
