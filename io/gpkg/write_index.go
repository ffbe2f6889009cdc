package gpkg

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/index"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/gpkg/internal/sqlite"
)

const (
	indexExtension = "http://www.geopackage.org/spec/#extension_rtree"
	version14      = 10400 // of GeoPackage, which changed the triggers
)

// SQLite keeps an R-tree in three tables: its nodes, the leaf of each key, and
// the parent of each node. A node is a depth (in the root only), a count, and
// entries of an id and a box, all big-endian.
const (
	nodeHeaderSize = 2 + 2
	entrySize      = 8 + 4*4
	rootNode       = 1
)

// box is a box as the R-tree stores it.
type box struct{ minX, maxX, minY, maxY float32 }

// boxAround rounds outwards.
func boxAround(b geom.Box) box {
	return box{roundDown(b.MinX), -roundDown(-b.MaxX), roundDown(b.MinY), -roundDown(-b.MaxY)}
}

func roundDown(v float64) float32 {
	if near := float32(v); float64(near) <= v {
		return near
	}
	return math.Nextafter32(float32(v), float32(math.Inf(-1)))
}

func (b box) wide() geom.Box {
	return geom.Box{MinX: float64(b.minX), MinY: float64(b.minY), MaxX: float64(b.maxX), MaxY: float64(b.maxY)}
}

// boxList keeps all but its latest boxes on disk, until the index needs them.
type boxList struct {
	latest []box
	blocks []scratch.Block
	count  int
}

func (l *boxList) add(file *scratch.File, boxes ...box) error {
	const mostHeld = 1 << 15
	if l.latest, l.count = append(l.latest, boxes...), l.count+len(boxes); len(l.latest) < mostHeld {
		return nil
	}
	block, err := file.Put(table.View[byte](l.latest))
	l.latest, l.blocks = l.latest[:0], append(l.blocks, block)
	return err
}

func (l *boxList) all(file *scratch.File) ([]box, error) {
	boxes := make([]box, l.count)
	rest := table.View[byte](boxes)
	for _, block := range l.blocks {
		if _, err := file.Get(block, rest); err != nil {
			return nil, err
		}
		rest = rest[block.Size:]
	}
	copy(boxes[l.count-len(l.latest):], l.latest)
	return boxes, nil
}

// writeIndex packs the R-tree along a Hilbert curve, and writes its tables directly.
func (l *layerWriter) writeIndex(w *work.Worker) error {
	if l.boxes.count > math.MaxInt32 {
		return errors.New("it has more than 2,147,483,647 rows")
	}
	boxes, err := l.boxes.all(&l.aside)
	if err != nil {
		return err
	}
	name := l.table.indexName()
	if err := l.db.Exec("CREATE VIRTUAL TABLE " + sqlite.Quote(name) + " USING rtree(id, minx, maxx, miny, maxy)"); err != nil {
		return err
	}
	if order := index.HilbertOrderFunc(len(boxes), func(i int) geom.Box { return boxes[i].wide() }); len(order) > 0 {
		if err := l.packIndex(w, boxes, order); err != nil {
			return err
		}
	}
	version, err := l.db.Integer("PRAGMA user_version")
	if err != nil {
		return err
	}
	if err := l.db.Script(cmp.Or(l.triggers, indexTriggers(l.table, version))); err != nil {
		return err
	}
	return declareExtension(l.db, l.table.name, l.table.columns[l.table.geometry].name, "gpkg_rtree_index", indexExtension, "write-only")
}

func (l *layerWriter) packIndex(w *work.Worker, boxes []box, order []int32) error {
	name := l.table.indexName()
	size, err := l.db.Integer("DELETE FROM " + sqlite.Quote(name+"_node") + " RETURNING length(data)")
	if err != nil {
		return err
	}
	p := &packer{
		nodeSize: int(size),
		nodes:    newPairs(w, l.db.Inserter(name+"_node", "nodeno", "data")),
		parents:  newPairs(w, l.db.Inserter(name+"_parent", "nodeno", "parentnode")),
		next:     rootNode + 1,
	}
	leafOf := make([]int32, len(boxes))
	level := p.packLevel(len(order), 0, func(entries []entry, from int, leaf int64) {
		// Rows lie all over memory, and a loop this short has many on their way at once.
		for i, row := range order[from:][:len(entries)] {
			entries[i], leafOf[row] = entry{l.keys.at(int(row)), boxes[row]}, int32(leaf)
		}
	})
	for depth := 1; len(level) > 1; depth++ {
		children := level
		level = p.packLevel(len(children), depth, func(entries []entry, from int, parent int64) {
			for _, child := range entries[:copy(entries, children[from:])] {
				p.parents.add(sqlite.IntegerCell(child.id), sqlite.IntegerCell(parent))
			}
		})
	}
	leaves := newPairs(w, l.db.Inserter(name+"_rowid", "rowid", "nodeno"))
	counting := true // whether the keys have been 1, 2, 3, which SQLite appends without a search if given none
	for row, leaf := range leafOf {
		key := sqlite.IntegerCell(l.keys.at(row))
		if counting = counting && leaf != 0 && key.Integer() == int64(row)+1; counting {
			key = sqlite.Cell{}
		}
		if leaf != 0 {
			leaves.add(key, sqlite.IntegerCell(int64(leaf)))
		}
	}
	return cmp.Or(p.nodes.finish(), p.parents.finish(), leaves.finish())
}

// entry is a row or a node, as the node above it knows it.
type entry struct {
	id int64
	box
}

type packer struct {
	nodeSize       int
	nodes, parents *pairs
	next           int64 // the number of the next node
}

// packLevel spreads entries evenly over the fewest nodes that hold them, and returns those.
func (p *packer) packLevel(count, depth int, fill func(entries []entry, from int, node int64)) []entry {
	capacity := (p.nodeSize - nodeHeaderSize) / entrySize
	nodes := make([]entry, (count+capacity-1)/capacity)
	if len(nodes) == 1 {
		p.next = rootNode
	} else {
		depth = 0
	}
	order, rows, entries := binary.BigEndian, &p.nodes.rows, make([]entry, capacity)
	for n := range nodes {
		from, to := n*count/len(nodes), (n+1)*count/len(nodes)
		start := len(rows.Data)
		data := order.AppendUint16(order.AppendUint16(rows.Data, uint16(depth)), uint16(to-from))
		fill(entries[:to-from], from, p.next)
		bounds := entries[0].box
		for _, e := range entries[:to-from] {
			bounds = box{min(bounds.minX, e.minX), max(bounds.maxX, e.maxX), min(bounds.minY, e.minY), max(bounds.maxY, e.maxY)}
			data = order.AppendUint64(data, uint64(e.id))
			for _, side := range [...]float32{e.minX, e.maxX, e.minY, e.maxY} {
				data = order.AppendUint32(data, math.Float32bits(side))
			}
		}
		data = append(data, make([]byte, start+p.nodeSize-len(data))...)
		rows.Data = data
		p.nodes.add(sqlite.IntegerCell(p.next), rows.Since(sqlite.Blob, start))
		nodes[n] = entry{p.next, bounds}
		p.next++
	}
	return nodes
}

// pairs fills a table of a key and a value, and keeps its first error.
type pairs struct {
	w        *work.Worker
	inserter *sqlite.Inserter
	rows     sqlite.Rows
	err      error
}

func newPairs(w *work.Worker, inserter *sqlite.Inserter) *pairs {
	return &pairs{w: w, inserter: inserter, rows: sqlite.Rows{Width: 2}}
}

func (p *pairs) add(key, value sqlite.Cell) {
	const mostCells, mostBytes = 1 << 14, 1 << 20
	if p.rows.Cells = append(p.rows.Cells, key, value); len(p.rows.Cells) >= mostCells || len(p.rows.Data) >= mostBytes {
		p.flush()
	}
}

func (p *pairs) flush() {
	if p.err = cmp.Or(p.err, p.w.Context().Err()); p.err == nil {
		p.err = p.inserter.Insert(&p.rows)
	}
	p.rows.Reset(0, 2)
}

func (p *pairs) finish() error {
	p.flush()
	p.inserter.Close()
	return p.err
}

// indexTriggers are those that the file's version asks for. They keep the index
// right when another program, which supplies the ST_ functions, edits the table.
func indexTriggers(t *layout, version int64) string {
	const (
		hasShape = "(NEW.{geom} NOT NULL AND NOT ST_IsEmpty(NEW.{geom}))"
		noShape  = "(NEW.{geom} IS NULL OR ST_IsEmpty(NEW.{geom}))"
		reshaped = "AFTER UPDATE OF {geom} ON {table} WHEN OLD.{key} = NEW.{key} AND "
		rekeyed  = "AFTER UPDATE ON {table} WHEN OLD.{key} != NEW.{key} AND "
		values   = " INTO {index} VALUES (NEW.{key}, ST_MinX(NEW.{geom}), ST_MaxX(NEW.{geom}), ST_MinY(NEW.{geom}), ST_MaxY(NEW.{geom}));"
		remove   = "DELETE FROM {index} WHERE id = OLD.{key}; "
		replace  = "INSERT OR REPLACE" + values
		resize   = "UPDATE {index} SET minx = ST_MinX(NEW.{geom}), maxx = ST_MaxX(NEW.{geom}), " +
			"miny = ST_MinY(NEW.{geom}), maxy = ST_MaxY(NEW.{geom}) WHERE id = NEW.{key};"
	)
	names := strings.NewReplacer("{table}", sqlite.Quote(t.name), "{index}", sqlite.Quote(t.indexName()),
		"{key}", sqlite.Quote(t.columns[t.key].name), "{geom}", sqlite.Quote(t.columns[t.geometry].name))
	type trigger struct{ name, when, action string }
	triggers := []trigger{
		{"insert", "AFTER INSERT ON {table} WHEN " + hasShape, replace},
		{"update2", reshaped + noShape, remove},
		{"update4", rekeyed + noShape, "DELETE FROM {index} WHERE id IN (OLD.{key}, NEW.{key});"},
		{"delete", "AFTER DELETE ON {table} WHEN OLD.{geom} NOT NULL", remove},
	}
	if version < version14 {
		triggers = append(triggers, trigger{"update1", reshaped + hasShape, replace}, trigger{"update3", rekeyed + hasShape, remove + replace})
	} else {
		triggers = append(triggers,
			trigger{"update5", rekeyed + hasShape, remove + replace},
			trigger{"update6", reshaped + hasShape + " AND (OLD.{geom} NOT NULL AND NOT ST_IsEmpty(OLD.{geom}))", resize},
			trigger{"update7", reshaped + hasShape + " AND (OLD.{geom} IS NULL OR ST_IsEmpty(OLD.{geom}))", "INSERT" + values})
	}
	var script strings.Builder
	for _, trigger := range triggers {
		script.WriteString("CREATE TRIGGER " + sqlite.Quote(t.indexName()+"_"+trigger.name) + " ")
		script.WriteString(names.Replace(trigger.when + " BEGIN " + trigger.action + " END;\n"))
	}
	return script.String()
}
