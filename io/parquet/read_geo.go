package parquet

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// lonLat is the CRS of a geometry column that says nothing of one.
const lonLat = "EPSG:4326"

// describeGeometry finds the geometry columns, and makes one of them the active one.
func (s *source) describeGeometry(r format.Request) error {
	var geo geoMetadata
	if text, ok := s.lookUp(geoKey); ok {
		if err := json.Unmarshal([]byte(text), &geo); err != nil {
			return damaged("its `geo` metadata is not valid: %v", err)
		}
	}
	active := -1
	var shapes []int
	for i, f := range s.fields {
		column, listed := geo.Columns[f.name]
		if _, native := nativeCRS(f); !listed && !native {
			continue
		}
		if err := checkEncoding(f, column.Encoding); err != nil {
			return err
		}
		s.info.Schema.Fields[i].Type = table.Blob.Type()
		s.hideCovering(column)
		if shapes = append(shapes, i); active < 0 || f.name == geo.PrimaryColumn {
			active = i
		}
	}
	named := s.info.Schema.Index(r.GeomField)
	chosen := r.GeomField != "" && slices.Contains(shapes, named)
	if chosen {
		active = named
	}
	if active < 0 {
		return nil
	}
	s.info.Schema.Fields[active].Type = table.Geometry.Type()
	if !chosen && r.GeomField+r.XField != "" {
		return nil // the file's CRS and boxes are not those of the columns named
	}
	s.geometry = s.fields[active]
	column := geo.Columns[s.geometry.name]
	s.covering = s.findCovering(column)
	return s.describeCRS(r, column)
}

func (s *source) lookUp(key string) (string, bool) {
	for _, entry := range s.footer.KeyValueMetadata {
		if entry.Key == key {
			return entry.Value, true
		}
	}
	return "", false
}

// nativeCRS reports whether a field has one of Parquet's own geometry types.
func nativeCRS(f *node) (crs string, native bool) {
	if f.element != nil && f.typ.Kind == table.Blob {
		switch t := f.element.LogicalType.Value.(type) {
		case *pq.GeometryType:
			return t.CRS, true
		case *pq.GeographyType:
			return t.CRS, true
		}
	}
	return "", false
}

func (s *source) describeCRS(r format.Request, column geoColumn) (err error) {
	definition := s.crsDefinition(column)
	if definition == "" {
		return nil
	}
	if s.info.CRS, err = r.Catalog.Parse(definition); err != nil && r.CRS == nil {
		return diag.Errorf("the CRS of column %q cannot be read: %w", s.geometry.name, err).Hintf("set `crs` on the source")
	}
	return nil
}

// crsDefinition is empty if the file says that there is no CRS.
func (s *source) crsDefinition(column geoColumn) string {
	var text string
	if column.CRS == nil {
		text, _ = nativeCRS(s.geometry)
		if text == "" {
			return lonLat
		}
	} else if json.Unmarshal(column.CRS, &text) != nil {
		return string(column.CRS)
	}
	scheme, rest, _ := strings.Cut(text, ":")
	switch strings.ToLower(scheme) {
	case "srid":
		if rest == "0" {
			return ""
		}
		return "EPSG:" + rest
	case "projjson":
		if stored, ok := s.lookUp(rest); ok {
			return stored
		}
	}
	return text
}

// hideCovering hides a column that is nothing but a geometry column's boxes.
func (s *source) hideCovering(column geoColumn) {
	for _, path := range column.Covering.BBox {
		for i, f := range s.fields {
			if len(path) == 2 && f.name == path[0] {
				s.info.Schema.Fields[i].Hidden = true
			}
		}
	}
}

// findCovering gives the leaves that bound the geometry: those of its covering
// column, or the coordinates themselves if it is not WKB.
func (s *source) findCovering(column geoColumn) []*node {
	if leaves := s.geometry.leaves(); len(leaves) > 1 {
		return []*node{leaves[0], leaves[1], leaves[0], leaves[1]}
	}
	var sides []*node
	for _, side := range boxSides() {
		found := &node{children: s.fields}
		for _, name := range column.Covering.BBox[side] {
			i := slices.IndexFunc(found.children, func(n *node) bool { return n.name == name })
			if i < 0 {
				return nil
			}
			found = found.children[i]
		}
		if !found.typ.Kind.IsFloat() || found.convert != nil {
			return nil
		}
		sides = append(sides, found)
	}
	return sides
}

// mayReach reports whether a row group's statistics allow it a geometry in box.
func (s *source) mayReach(group *pq.RowGroup, box geom.Box) bool {
	sides := [4]float64{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	for i, leaf := range s.covering {
		statistics := &group.Columns[leaf.index].MetaData.Statistics
		bound := statistics.MinValue
		if i >= 2 {
			bound = statistics.MaxValue
		}
		if len(bound) == 4 && leaf.typ.Kind == table.Float32 {
			sides[i] = float64(table.View[float32](bound)[0])
		} else if len(bound) == 8 {
			sides[i] = table.View[float64](bound)[0]
		}
	}
	if s.geometry.element != nil {
		// A geography's box need not hold its edges once they are made straight.
		_, planar := s.geometry.element.LogicalType.Value.(*pq.GeometryType)
		if b := group.Columns[s.geometry.index].MetaData.GeospatialStatistics.BBox; planar && b != (pq.BoundingBox{}) {
			sides = [4]float64{b.XMin, b.YMin, b.XMax, b.YMax}
		}
	}
	// An empty box is one not known, or one that wraps around the antimeridian.
	known := geom.Box{MinX: sides[0], MinY: sides[1], MaxX: sides[2], MaxY: sides[3]}
	return known.IsEmpty() || known.Intersects(box)
}

// checkEncoding checks that a geometry column is laid out as its encoding says.
// If that is GeoArrow's, it records the type of the shapes.
func checkEncoding(f *node, encoding string) error {
	if f.typ.Kind == table.Blob && (encoding == "" || strings.EqualFold(encoding, "WKB")) {
		return nil
	}
	for shape := geom.TypePoint; shape < geom.TypeCollection; shape++ {
		if _, fits := coordinateLayout(f.typ, shape); fits && strings.EqualFold(encoding, shape.String()) {
			f.shape = shape
			return nil
		}
	}
	return fmt.Errorf("geometry column %q is %s, which gander cannot read as the encoding %q", f.name, f.typ, encoding)
}
