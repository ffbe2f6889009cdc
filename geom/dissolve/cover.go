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

	edgesPerShare   = 2048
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

// uncovered replaces edges by their stretches that bound the union of polygons.
func (s *scratch) uncovered(polygons []geom.WKB, edges []edge) ([]edge, error) {
	if err := s.loadCover(polygons); err != nil {
		return nil, err
	}
	c := &s.cluster
	c.ends = c.ends[:0]
	for from := 0; from < len(edges); from += edgesPerShare {
		c.ends = append(c.ends, min(from+edgesPerShare, len(edges)))
	}
	left, _, err := s.inShares(func(s *scratch, i int, out *share) {
		for rest := span(edges, c.ends, i); len(rest) > 0; {
			n := 1
			for n < min(len(rest), mostInRun) && rest[n].owner == rest[0].owner && rest[n].A == rest[n-1].B {
				n++
			}
			s.trimmer.load(rest[:n])
			out.edges, rest = c.cover.appendUncovered(out.edges, &s.trimmer), rest[n:]
		}
	})
	return left, err
}

// appendUncovered appends what no other polygon covers of the trimmer's pieces.
func (c *cover) appendUncovered(dst []edge, t *trimmer) []edge {
	if !c.trimBy(t, sample{c.tree, 1}, crowd) {
		// Neighbours come in the order of their places, so in a pile thousands cover the same
		// side of a run before any covers the other. A few from all over cover it at once.
		for _, sample := range c.samples() {
			c.trimBy(t, sample, len(c.boxes))
		}
	}
	if len(t.pieces) <= mostPieces {
		return t.appendPieces(dst)
	}
	pieces := slices.Clone(t.pieces)
	for _, half := range [...][]piece{pieces[:len(pieces)/2], pieces[len(pieces)/2:]} {
		t.setPieces(half)
		dst = c.appendUncovered(dst, t)
	}
	return dst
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
