package plan

import (
	"github.com/gander-geo/gander/engine/internal/load"
	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Pipeline is the graph of one pipeline.
type Pipeline struct {
	Name       string
	Number     int      // in the file, from 1
	WorkingCRS *crs.CRS // nil if there is none
	// Base is the source that the main chain's rows start from.
	Base *Node
	// Nodes are the sources and steps that run, each after those that it reads.
	Nodes []*Node
	// Layers are in the order of writing: the pipeline's own, then its rejects.
	Layers []*Layer
}

// Node is rows at one point of a pipeline: a source's, or what a step makes of
// those of other nodes.
type Node struct {
	Label    string // for messages: `step 2 (buffer)`
	Position diag.Position
	Schema   table.Schema
	Rows     int // a guess at how many

	Source   *load.Source // set for a source, and Input and Operator for all others
	Input    *Node
	Sides    []*Node
	Operator step.Operator
	Rejects  *Layer
	// Earlier is the layer of an earlier pipeline that a source reads, if it does.
	Earlier *Layer
	// Original, in a part of a run, is the node that this one does the work of.
	Original *Node

	// Held rows are kept for the several nodes that read them. Others stream
	// by, and a source is scanned again for each.
	Held bool
	// Whole is set if the operator needs all rows at once for a window function.
	Whole bool
	// Identity is the same for nodes with the same rows, in any plan that shares
	// the cache. It is empty if the rows must be made afresh.
	Identity string

	// Step is the number of the step, from 1; 0 for any other node.
	Step int
	// ID is that of the source or derived source whose rows these are, if any.
	ID string

	recipe   string // all that decides the rows, beside those of Input
	volatile bool   // the rows also depend on the clock
	once     bool   // the source cannot be scanned again
}

// Layer is an output layer, and the nodes that only it needs.
type Layer struct {
	format.Layer
	IsRejects bool
	// From is the rows that it is made of; for rejects, the step that rejects them.
	From *Node
	// Stages filter, map and reproject those rows, in this order.
	Stages []*Node
	// Reread is set if a later pipeline reads the rows. The run then keeps them in Copy.
	Reread bool
	Copy   *store.Store
	// Original, in a part of a run, is the layer that this one has rows of.
	Original *Layer
}

// Repeatable reports whether the rows can be read again without running a step twice.
func (n *Node) Repeatable() bool { return n.Held || n.Source != nil && !n.once }

// Root is the source that the rows start from.
func (n *Node) Root() *Node {
	for n.Input != nil {
		n = n.Input
	}
	return n
}
