package gdal

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"slices"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
	"github.com/gander-geo/gander/internal/scratch"
)

// The index is a packed R-tree, stored a level at a time from the root. A node is a box and
// the number of its first child or, in a leaf, where its feature starts among the features.
const (
	nodeSize     = 4*8 + 8
	nodeChildren = 16
)

// feature is an encoded row that waits in the scratch file.
type feature struct {
	geom.Box
	scratch.Block
}

// writeIndexed writes the index and then the features, from an offset on and along a Hilbert curve.
// GDAL's own sort takes longer than all the rest, as it finds two places on the curve for each comparison.
func writeIndexed(w *work.Worker, file *os.File, offset int, features []feature, from *scratch.File) error {
	order := index.HilbertOrderFunc(len(features), func(i int) geom.Box { return features[i].Box })
	leaf := func(i int) geom.Box { return features[order[i]].Box }
	branches := packBranches(len(order), leaf)
	const share = 2048 // features that a worker copies at a time
	var starts []int
	size := 0
	for i, at := range order {
		if i%share == 0 {
			starts = append(starts, size)
		}
		size += features[at].Size
	}
	if err := writeAt(file, branches, offset); err != nil {
		return err
	}
	leavesAt := offset + len(branches)
	var copiers work.Local[copier]
	return w.ForSpans(len(order), share, func(w *work.Worker, first, end int) (err error) {
		c, start := copiers.Get(w), starts[first/share]
		if c.out == nil {
			c.out = bufio.NewWriterSize(nil, 1<<20)
		}
		c.out.Reset(io.NewOffsetWriter(file, int64(leavesAt+len(order)*nodeSize+start)))
		c.leaves = c.leaves[:0]
		for _, at := range order[first:end] {
			f := &features[at]
			c.leaves, start = appendNode(c.leaves, f.Box, start), start+f.Size
			if c.record, err = from.Get(f.Block, c.record); err != nil {
				return err
			}
			_, _ = c.out.Write(c.record) // Flush reports any fault
		}
		if err := c.out.Flush(); err != nil {
			return err
		}
		return writeAt(file, c.leaves, leavesAt+first*nodeSize)
	})
}

// copier is a worker's buffers.
type copier struct {
	out            *bufio.Writer
	leaves, record []byte
}

// packBranches makes the levels above the leaves, of which there is always one.
func packBranches(count int, box func(i int) geom.Box) (nodes []byte) {
	var levels [][]geom.Box
	for len(levels) == 0 || count > 1 {
		level := slices.Repeat([]geom.Box{geom.EmptyBox()}, (count+nodeChildren-1)/nodeChildren)
		for i := range count {
			level[i/nodeChildren] = level[i/nodeChildren].Union(box(i))
		}
		levels, count, box = append(levels, level), len(level), func(i int) geom.Box { return level[i] }
	}
	for _, level := range slices.Backward(levels) {
		below := len(nodes)/nodeSize + len(level)
		for i, b := range level {
			nodes = appendNode(nodes, b, below+i*nodeChildren)
		}
	}
	return nodes
}

func appendNode(dst []byte, b geom.Box, offset int) []byte {
	return binary.LittleEndian.AppendUint64(geom.AppendOrdinates(dst, b.MinX, b.MinY, b.MaxX, b.MaxY), uint64(offset))
}
