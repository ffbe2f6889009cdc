// Package load turns what a reader decodes into a pipeline's rows: numbered,
// typed, with one geometry column that is checked, reprojected and repaired.
// Those rules are the same for every format, and stand only here.
package load

import (
	"slices"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// Source is the way from one source's reader to its rows.
type Source struct {
	// Schema is the loaded columns, with any geometry last.
	Schema table.Schema
	// Used says, for each field of Schema, whether anything needs it.
	Used []bool
	// CRS is that of the coordinates as they are read; nil if unknown.
	CRS *crs.CRS
	// Assumed is set if CRS is only the working CRS, for want of any other.
	Assumed bool
	// Transformer leads to the working CRS; nil if none is needed.
	Transformer *crs.Transformer
	// Service is set if two scans may give the rows in different orders.
	Service bool

	keys *config.Source
	name string
	data format.Source
	// read is the reader's columns, after the row number if there is one.
	read      table.Schema
	numbered  bool
	columns   []int // of read, for each field of Schema but the geometry
	casts     map[int]cast.Func
	shapeFrom []int // of read: the geometry's one column, or its x and y
	toXY      []cast.Func
	box       *geom.Box
	share     share
}

// Plan checks a source's keys against its data. Name is what the user calls the data.
func Plan(p step.Planner, keys *config.Source, name string, data format.Source) *Source {
	info := data.Info()
	s := &Source{keys: keys, name: name, data: data, CRS: info.CRS, numbered: info.NumberRows}
	var own int
	s.read, own = info.Columns()
	if s.numbered {
		id := table.Field{Name: s.read.FreeName(table.FeatureIDName), Type: table.Int64.Type(), Hidden: true}
		if info.NumberName != "" {
			id.Name, id.Hidden = info.NumberName, false
		}
		s.read.Fields = slices.Insert(s.read.Fields, 0, id)
		if own >= 0 {
			own++
		}
	}
	s.planColumns(p, own)
	s.planTypes(p)
	s.planBox(p)
	return s
}

func (s *Source) planColumns(p step.Planner, own int) {
	removed := []int{own}
	switch keys := s.keys; {
	case keys.Geometry != nil && !*keys.Geometry:
	case keys.GeomField != "":
		s.shapeFrom = []int{s.shapeColumn(p, &keys.GeomField)}
	case keys.XField != "" && keys.YField != "":
		s.shapeFrom = []int{s.ordinateColumn(p, &keys.XField), s.ordinateColumn(p, &keys.YField)}
	case own >= 0:
		s.shapeFrom = []int{own}
	case keys.Geometry != nil:
		p.Errorf(keys.Geometry, "%s has no geometry", s.name).Hintf("give it some with `x_field` and `y_field`, or `geom_field`")
	}
	if s.shapeFrom != nil && !slices.Equal(s.shapeFrom, removed) {
		removed = append(append(removed, s.shapeFrom...), s.read.Index(table.GeometryName))
		s.CRS = nil // it was that of the geometry now left out
	}
	s.columns = s.read.Except(removed...)
	s.Schema = s.read.Select(s.columns)
	if s.shapeFrom != nil {
		if taken := s.Schema.Index(table.GeometryName); taken >= 0 {
			s.Schema.Fields[taken].Name = s.Schema.FreeName(s.Schema.Fields[taken].Name)
		}
		s.Schema = s.Schema.Append(table.GeometryField())
	}
}

func (s *Source) shapeColumn(p step.Planner, name *string) int {
	column := p.Column(s.read, name, *name)
	if kind := column.Type.Kind; !kind.IsBytes() && kind != table.Null {
		p.Errorf(name, "column %q is %s, which cannot hold a geometry", column.Name, column.Type)
	}
	return column.Index
}

func (s *Source) ordinateColumn(p step.Planner, name *string) int {
	column := p.Column(s.read, name, *name)
	toDouble, err := cast.New(column.Type, table.Float64.Type(), cast.Options{})
	if err != nil {
		p.Errorf(name, "column %q is %s, which cannot hold a coordinate", column.Name, column.Type)
	}
	s.toXY = append(s.toXY, toDouble)
	return column.Index
}

func (s *Source) planTypes(p step.Planner) {
	s.casts = map[int]cast.Func{}
	before := s.Schema
	for i := range s.keys.Types {
		entry := &s.keys.Types[i]
		column := p.Column(before, &entry.Key, entry.Key)
		to, err := cast.ParseType(entry.Value)
		if err == nil {
			s.casts[column.Index], err = cast.New(column.Type, to, cast.Options{DayFirst: true})
		}
		switch {
		case err != nil:
			p.Errorf(&entry.Value, "type of column %q: %w", entry.Key, err)
		case column.Type.Kind == table.Geometry:
			p.Errorf(&entry.Key, "`types` cannot convert the geometry")
		case column.Index >= 0:
			column.Type = to
			s.Schema = s.Schema.Replace(column.Index, column.Field)
		}
	}
}

func (s *Source) planBox(p step.Planner) {
	switch box := s.keys.BBox; {
	case box == nil:
	case len(box) != 4 || box[0] > box[2] || box[1] > box[3]:
		p.Errorf(&s.keys.BBox, "`bbox` must be four numbers: [xmin, ymin, xmax, ymax]")
	case s.shapeFrom == nil:
		p.Errorf(&s.keys.BBox, "`bbox` needs geometry, and %s has none", s.name)
	default:
		s.box = &geom.Box{MinX: box[0], MinY: box[1], MaxX: box[2], MaxY: box[3]}
	}
}

// Rows is the number of rows that the source is likely to have; 0 if unknown.
func (s *Source) Rows() int { return s.data.Info().Rows }

// Layers lists all that the source's file or service holds, where it has layers.
func (s *Source) Layers() []string { return s.data.Info().Layers }
