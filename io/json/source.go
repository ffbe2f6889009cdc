package json

import (
	"cmp"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

type source struct {
	info     format.Info
	features bool
	store    *store
	parts    []part
	// The fields that the sections of a part fill; -1 for none.
	properties            map[string]int
	rowID, textID, shapes int
}

func (s *source) Info() format.Info { return s.info }

func (s *source) Close() error { return s.store.file.Close() }

// source describes what has been loaded, and checks the request's layer against layers, if any.
func (l *loader) source(layers []string) (_ format.Source, err error) {
	s := &source{features: l.features, store: l.store, parts: l.parts, properties: map[string]int{}, rowID: -1, textID: -1, shapes: -1}
	s.info = format.Info{Rows: l.total.rows, Layers: layers}
	if layers != nil {
		_, err = format.PickLayer(l.request.Layer, layers)
	}
	if err == nil && l.features {
		s.info.CRS, err = findCRS(l.request, slices.Concat(l.crs, l.total.crs))
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	properties := l.total.columns.fields(!l.features)
	if l.features {
		properties = s.addIDs(&l.total, properties)
	}
	for i, f := range properties {
		if l.request.GeomField != "" && strings.EqualFold(f.Name, l.request.GeomField) {
			f.Type = table.Text.Type()
		}
		s.properties[f.Name] = s.add(table.Field{Name: cmp.Or(f.Name, fmt.Sprintf("field_%d", i+1)), Type: f.Type})
	}
	if l.features {
		s.shapes = s.add(table.GeometryField())
	}
	return s, nil
}

func (s *source) add(f table.Field) int {
	s.info.Schema.Fields = append(s.info.Schema.Fields, f)
	return len(s.info.Schema.Fields) - 1
}

// addIDs adds the columns of the features' ids, and gives the properties that are still needed.
func (s *source) addIDs(total *summary, properties []table.Field) []table.Field {
	// A property with the name, as in a file that GDAL wrote, keeps it.
	name := table.Schema{Fields: properties}.FreeName(table.FeatureIDName)
	s.rowID = s.add(table.Field{Name: name, Type: table.Int64.Type(), Hidden: true})
	if total.id.seen&^isInteger == 0 {
		return properties
	}
	s.textID = s.add(table.Field{Name: "id", Type: table.Text.Type()})
	return slices.DeleteFunc(properties, func(f table.Field) bool { return f.Name == "id" && !total.idDiffers })
}

// findCRS gives the CRS that the crs members state. Where the request declares
// one, that is the cure for any fault in them, and lon/lat is not implied.
func findCRS(r format.Request, members []string) (*crs.CRS, error) {
	if len(members) == 0 && r.CRS == nil {
		return r.Catalog.Lookup(crs.LonLat)
	}
	var found *crs.CRS
	for _, member := range members {
		stated, err := parseCRS(r.Catalog, member)
		if err == nil && found != nil && !r.Catalog.Equivalent(found, stated) {
			err = fmt.Errorf("its crs members name both %s and %s", found, stated)
		}
		if err != nil && r.CRS != nil {
			r.Warn(fmt.Sprintf("%v; `crs` is used", err))
			return nil, nil
		}
		if err != nil {
			return nil, diag.From(err).Hintf("set the source's `crs`")
		}
		found = stated
	}
	return found, nil
}

// parseCRS reads a crs member as GeoJSON had them before RFC 7946.
func parseCRS(catalog *crs.Catalog, text string) (*crs.CRS, error) {
	var member struct {
		Type       string
		Properties struct {
			Name, URN, Href string
			Code            stdjson.Number
		}
	}
	var definition string
	if stdjson.Unmarshal([]byte(text), &definition) != nil && stdjson.Unmarshal([]byte(text), &member) == nil {
		definition = cmp.Or(member.Properties.Name, member.Properties.URN, member.Properties.Href)
		if code := member.Properties.Code; code != "" {
			definition = member.Type + ":" + code.String()
		}
	}
	if definition == "" {
		return nil, fmt.Errorf("its crs member names no CRS: %.100s", text)
	}
	if strings.HasSuffix(definition, "CRS84") {
		return catalog.Lookup(crs.LonLat)
	}
	stated, err := catalog.Parse(definition)
	if err != nil {
		return nil, fmt.Errorf("its crs member: %w", err)
	}
	return stated, nil
}
