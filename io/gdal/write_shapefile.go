package gdal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/scratch"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// The limits of a DBF table.
const (
	mostFields  = 255
	widestField = 254
	longestName = 10
	// Readers take an integer field wider than these for the next larger type, and then for a double.
	int32Width, int64Width = 9, 18
)

// shapefileDialect keeps rows as Arrow streams, since a record's layout depends on the widest values.
type shapefileDialect struct {
	runs   []run
	ranges ranges
}

// run is some rows of a batch that is waiting.
type run struct {
	scratch.Block
	from, to int
}

func newShapefileDialect() *shapefileDialect { return &shapefileDialect{ranges: noRanges()} }

func (*shapefileDialect) admit(l format.Layer) error {
	attributes := l.Schema.Select(l.Schema.Except(l.Schema.Geometry())).Fields
	if len(attributes) > mostFields {
		return diag.Errorf("a Shapefile holds at most %d columns, and the layer has %d", mostFields, len(attributes))
	}
	for _, field := range attributes {
		if storedKind(field.Type.Kind) == table.Blob {
			return diag.Errorf("a Shapefile cannot hold column %q, which is %s", field.Name, field.Type).Hintf("convert it to text, or leave it out, in `mapping`")
		}
	}
	if l.CRS != nil && l.CRS.ESRIWKT() == "" {
		return diag.Errorf("a Shapefile cannot state the CRS %s", l.CRS).Hintf("set the layer's `crs` to another")
	}
	return nil
}

func (*shapefileDialect) mixes(a, b geom.Type) bool {
	return a.Multi() == b.Multi() && a != geom.TypeCollection
}

func (*shapefileDialect) measure(c *table.Column, _ table.Kind) (extent, error) {
	switch c.Type.Kind {
	case table.Text:
		var e extent
		err := firstRow(c, func(row int) bool {
			e.width = max(e.width, len(c.Bytes(row)))
			return e.width > widestField
		}, fmt.Sprintf("a Shapefile cannot hold text of over %d bytes", widestField))
		return e, err
	case table.Int32:
		return measureIntegers[int32](c)
	case table.Int64:
		return measureIntegers[int64](c)
	case table.Float32:
		return measureFloats[float32](c)
	case table.Float64:
		return measureFloats[float64](c)
	}
	return extent{}, nil
}

func measureIntegers[T int32 | int64](c *table.Column) (extent, error) {
	values, least, most := table.Values[T](c), int64(0), int64(0)
	err := firstRow(c, func(row int) bool {
		least, most = min(least, int64(values[row])), max(most, int64(values[row]))
		return least <= -1e17 || most >= 1e18
	}, fmt.Sprintf("a Shapefile cannot hold an integer of over %d characters", int64Width))
	return extent{width: max(len(strconv.FormatInt(least, 10)), len(strconv.FormatInt(most, 10)))}, err
}

// measureFloats finds the digits with which every value reads back as it was.
func measureFloats[T float32 | float64](c *table.Column) (e extent, err error) {
	values, digits := table.Values[T](c), []byte{}
	err = firstRow(c, func(row int) bool {
		value := float64(values[row])
		if !geom.IsFinite(value) {
			return true
		}
		digits = geom.AppendDigits(digits[:0], value)
		whole, fraction, _ := bytes.Cut(digits, []byte{'.'})
		e.cover(extent{width: len(whole), decimals: len(fraction)})
		return len(digits) > widestField
	}, fmt.Sprintf("a Shapefile holds only finite numbers of up to %d digits", widestField))
	return e, err
}

func planShapefile(s *sink) (filePlan, error) {
	p := filePlan{
		driver: shapefileDriver, layer: s.layer.Name,
		shape: s.shapes.first, layout: s.shapes.layout, options: []string{"ENCODING=UTF-8"},
	}
	if s.shapes.mixed {
		p.shape = p.shape.Multi()
	}
	names := shortNames(s.columns)
	for i, c := range s.columns {
		field := fieldPlan{name: names[i], kind: c.stored}
		switch c.stored {
		case table.Text:
			field.width = max(1, c.width)
		case table.Int16, table.Int32:
			field.width = max(int32Width, c.width)
		case table.Int64:
			field.width = int64Width
		case table.Float32, table.Float64:
			field.decimals = max(1, c.decimals) // with none it would read as an integer
			if field.width = max(1, c.width) + 1 + field.decimals; field.width > widestField {
				return p, diag.Errorf("column %q needs %d digits, and a Shapefile holds %d", c.Name, field.width, widestField).Hintf("round it in `mapping`")
			}
		}
		p.fields = append(p.fields, field)
	}
	return p, nil
}

// shortNames cuts names to length and keeps them unique. Those that fit stay as they are.
func shortNames(columns []column) []string {
	cut := func(name string, size int) string {
		// GDAL would make these changes itself, after which names might clash.
		name = strings.ReplaceAll(strings.ToValidUTF8(name[:min(len(name), size)], ""), ":", "_")
		return strings.TrimSpace(name)
	}
	names, taken := make([]string, len(columns)), map[string]bool{"": true}
	for i, c := range columns {
		if cut(c.Name, longestName) == c.Name && !taken[strings.ToLower(c.Name)] {
			names[i], taken[strings.ToLower(c.Name)] = c.Name, true
		}
	}
	for i, c := range columns {
		for n, number := 1, ""; names[i] == ""; n, number = n+1, fmt.Sprint("_", n) {
			if name := cut(c.Name, longestName-len(number)) + number; !taken[strings.ToLower(name)] {
				names[i], taken[strings.ToLower(name)] = name, true
			}
		}
	}
	return names
}

func (d *shapefileDialect) keep(s *sink, b *table.Batch) (func(), error) {
	stream := bytes.NewBuffer(make([]byte, 0, b.Size()+b.Size()/8))
	writer := ipc.NewWriter(stream, ipc.WithSchema(s.schema))
	if err := errors.Join(writer.Write(arrowconv.ToRecord(s.schema, b)), writer.Close()); err != nil {
		return nil, err
	}
	own := noRanges()
	if at := s.layer.Schema.Geometry(); at >= 0 {
		own.addShapes(b.Columns[at])
	}
	block, err := s.waiting.Put(stream.Bytes())
	return func() {
		d.runs = append(d.runs, run{block, 0, b.Len})
		for axis := range own {
			d.ranges[axis].cover(own[axis])
		}
	}, err
}

func (r run) read(s *sink) (*table.Batch, error) {
	if r.to == 0 {
		return nil, nil
	}
	stream, err := s.waiting.Get(r.Block, nil)
	if err != nil {
		return nil, err
	}
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return nil, err
	}
	record, err := reader.Read()
	if err != nil {
		return nil, err
	}
	b, err := arrowconv.FromRecord(s.stored, record)
	if err != nil {
		return nil, err
	}
	return b.Slice(r.from, r.to), nil
}

// pieces cuts the runs so that none grows large when its values are padded. There is always one.
func (d *shapefileDialect) pieces(plan filePlan) (pieces []run) {
	const largest = 2 << 20
	width := 1
	for _, field := range plan.fields {
		width += max(field.width, int32Width)
	}
	for _, r := range d.runs {
		for from := 0; from < r.to; from += largest / width {
			pieces = append(pieces, run{r.Block, from, min(r.to, from+largest/width)})
		}
	}
	if pieces == nil {
		return []run{{}}
	}
	return pieces
}

func (d *shapefileDialect) finish(w *work.Worker, s *sink) (err error) {
	plan, err := planShapefile(s)
	if err != nil {
		return err
	}
	joiner := shapefileJoiner{numbered: len(plan.fields) == 0}
	defer func() { err = errors.Join(err, joiner.close()) }()
	if err := joiner.open(s.target.Path); err != nil {
		return err
	}
	pieces := d.pieces(plan)
	err = inTurns(w, len(pieces), func(i int, awaitTurn func()) error {
		rows, err := pieces[i].read(s)
		if err != nil {
			return err
		}
		return s.render(plan, ".shp", rows, func(p piece) error {
			awaitTurn()
			return joiner.add(p)
		})
	})
	if err != nil {
		return err
	}
	if s.layer.CRS != nil {
		err = os.WriteFile(withSuffix(s.target.Path, ".prj"), []byte(s.layer.CRS.ESRIWKT()), 0o666)
	}
	return cmp.Or(err, os.WriteFile(withSuffix(s.target.Path, ".cpg"), []byte("UTF-8"), 0o666), joiner.finish(d.ranges))
}

// inTurns runs tasks side by side. What a task does after awaitTurn comes after all earlier tasks.
func inTurns(w *work.Worker, count int, task func(i int, awaitTurn func()) error) error {
	var mu sync.Mutex
	next, last := 0, make(chan struct{})
	close(last)
	return w.ForEach(count, func(*work.Worker, int) error {
		// Numbers are taken here, so that no task waits for one that was cancelled before it began.
		mu.Lock()
		i, previous, own := next, last, make(chan struct{})
		next, last = next+1, own
		mu.Unlock()
		awaitTurn := func() { <-previous }
		defer close(own)
		defer awaitTurn()
		return task(i, awaitTurn)
	})
}
