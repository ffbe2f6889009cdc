package gdal

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/arrowconv"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
)

// source is one layer of a file. Its first column is the feature id.
type source struct {
	reporter
	path             string
	drivers, options []string
	layerNames       []string // all that GDAL shows
	layer            int      // -1 if the file has none
	info             format.Info
	// streamed is the columns as they are copied from GDAL, with text and times as bytes.
	streamed table.Schema
	size     int64 // of the files, in bytes; 0 if unknown
	// encoding is that of a Shapefile's text; nil for UTF-8.
	encoding encoding.Encoding

	mu   sync.Mutex
	idle []*dataset // kept, since opening may parse the whole file
}

// describe completes a source that has its path, drivers and options.
func describe(w *work.Worker, r format.Request, s *source) (format.Source, error) {
	s.dir, s.warn = filepath.Dir(s.path), r.Warn
	if info, err := os.Stat(s.path); err == nil && s.size == 0 && !info.IsDir() {
		s.size = info.Size()
	}
	d := &dataset{}
	s.idle = []*dataset{d}
	err := s.call(func(c *arena) error {
		if err := d.open(c, s.path, s.drivers, s.options); err != nil {
			return err
		}
		if s.drivers = []string{d.driver()}; s.is("DGN") {
			if err := checkDesignFile(s.path); err != nil {
				return err
			}
		}
		if err := s.pickLayer(c, d, r.Layer); err != nil || s.layer < 0 {
			return err
		}
		s.info.Rows = max(0, d.count(c, false))
		if err := s.readColumns(c, d); err != nil {
			return err
		}
		return s.readCRS(r, d.crsText(c))
	})
	if err == nil {
		err = s.findZones(w)
	}
	if err != nil {
		_ = s.Close() // the first error is the one that matters
		return nil, err
	}
	return s, nil
}

func (s *source) is(drivers ...string) bool { return slices.Contains(drivers, s.drivers[0]) }

func (s *source) pickLayer(c *arena, d *dataset, wanted string) error {
	names := d.layerNames()
	s.layerNames = names
	if len(names) == 0 && s.is(gmlDriver) { // a collection of no features
		id := table.Field{Name: table.FeatureIDName, Type: table.Int64.Type(), Hidden: true}
		s.layer, s.info.Schema.Fields = -1, []table.Field{id, table.GeometryField()}
		return nil
	}
	var positions []int
	for i, name := range names {
		if len(names) > 1 && !strings.EqualFold(name, wanted) {
			// These formats show layers that nobody made.
			empty := s.is("GPX", "ODS") && d.useLayer(c, i) == nil && d.count(c, true) == 0
			if empty || name == "layer_styles" {
				continue
			}
		}
		s.info.Layers, positions = append(s.info.Layers, name), append(positions, i)
	}
	picked, err := format.PickLayer(wanted, s.info.Layers)
	if err != nil {
		return err
	}
	s.layer = positions[picked]
	return d.useLayer(c, s.layer)
}

func (s *source) readColumns(c *arena, d *dataset) error {
	if err := d.startStream(c, nil, nil, 1); err != nil {
		return err
	}
	defer d.endStream()
	schema, err := arrowconv.FromSchema(d.storedSchema())
	if err != nil {
		return err
	}
	if s.is(shapefileDriver) && s.encoding == nil {
		if s.encoding, err = codePage(d.metadata(c, "SHAPEFILE", "ENCODING_FROM_LDID")); err != nil {
			return err
		}
	}
	s.streamed.Fields = slices.Clone(schema.Fields)
	hasGeometry := false
	for i := range schema.Fields {
		field := &schema.Fields[i]
		if field.Type.Kind.IsBytes() {
			s.streamed.Fields[i].Type = table.Blob.Type()
		}
		name, bad := s.decode(rawText(field.Name))
		if bad >= 0 {
			return s.errEncoding("the name of a column")
		}
		switch field.Name = name.Text(0); {
		case d.holdsTimestamps(i):
			field.Type = table.Timestamp.Type()
		case field.Type.Kind == table.Geometry && hasGeometry:
			field.Type = table.Blob.Type()
		case field.Type.Kind == table.Geometry:
			hasGeometry = true
		}
	}
	id, others := &schema.Fields[0], table.Schema{Fields: schema.Fields[1:]}
	id.Hidden = d.idName() == "" || others.Index(id.Name) >= 0
	id.Name = others.FreeName(id.Name)
	s.info.Schema = schema
	return nil
}

func (s *source) readCRS(r format.Request, text string) (err error) {
	if s.info.CRS == nil {
		s.info.CRS, err = parseCRS(r, text)
	}
	return err
}

// parseCRS gives nil for a definition that is blank, or unusable but overruled.
func parseCRS(r format.Request, text string) (*crs.CRS, error) {
	if cast.IsBlank(text) {
		return nil, nil
	}
	own, err := r.Catalog.Parse(text)
	if err != nil && r.CRS == nil {
		return nil, diag.Errorf("its CRS cannot be read: %w", err).Hintf("set the source's `crs`")
	}
	return own, nil
}

// findZones lets each timestamp column's first value say whether it holds instants.
func (s *source) findZones(w *work.Worker) error {
	fields := s.info.Schema.Fields
	wanted := make([]bool, len(fields))
	for i, field := range fields {
		wanted[i] = field.Type.Kind == table.Timestamp
	}
	undecided := slices.Clone(wanted)
	if !slices.Contains(undecided, true) {
		return nil
	}
	scan, err := s.scanInTurn(s.newScan(w, format.Selection{Columns: wanted, Limits: table.DefaultLimits()}))
	if err != nil {
		return err
	}
	defer scan.Close()
	for slices.Contains(undecided, true) {
		b, err := scan.read()
		if b == nil {
			return err
		}
		for i, column := range b.Columns {
			for row := 0; undecided[i] && row < b.Len; row++ {
				_, zoned, ok := cast.ParseTimestamp(column.Text(row))
				if undecided[i] = !ok; zoned {
					fields[i].Type = table.TimestampTZ.Type()
				}
			}
		}
	}
	return nil
}

func (s *source) Info() format.Info { return s.info }

// borrow gives a dataset that nothing else is using.
func (s *source) borrow() (*dataset, error) {
	s.mu.Lock()
	if last := len(s.idle) - 1; last >= 0 {
		defer s.mu.Unlock()
		d := s.idle[last]
		s.idle = s.idle[:last]
		return d, nil
	}
	s.mu.Unlock()
	d := &dataset{}
	err := s.call(func(c *arena) error {
		if err := d.open(c, s.path, s.drivers, s.options); err != nil {
			return err
		}
		return d.useLayer(c, s.layer)
	})
	if err != nil {
		d.close()
	}
	return d, err
}

func (s *source) giveBack(d *dataset) {
	d.endStream()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, d)
}

func (s *source) Close() error {
	return s.call(func(*arena) error {
		for _, d := range s.idle {
			d.close()
		}
		s.idle = nil
		return nil
	})
}

var linkedTable = regexp.MustCompile(`(?im)^\s*(?:create\s+view|open\s+table|"\\IsSeamless"\s*=\s*"TRUE")`)

// refuseLinkedTable stops the MapInfo files that only name other tables.
func refuseLinkedTable(path string) error {
	if !files.HasSuffix(path, ".tab") {
		return nil
	}
	const largest = 1 << 20
	text, size, err := files.Head(path, largest)
	switch {
	case size > largest:
		return diag.Errorf("it is over 1 MB, so it is not the .tab file of a MapInfo table").Hintf("for tab-separated text, set `format: csv`")
	case linkedTable.Match(text):
		return diag.Errorf("it is a MapInfo view or seamless table, which only names other files").Hintf("use those files as sources")
	}
	return err
}
