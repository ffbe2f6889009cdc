package service

import (
	"slices"

	"github.com/gander-geo/gander/internal/table"
)

// A description is what ArcGIS says of a layer, or of a whole service.
type description struct {
	ObjectIDField             string
	Fields                    []struct{ Name, Type string }
	MaxRecordCount            int
	SupportsPagination        bool
	AdvancedQueryCapabilities struct{ SupportsPagination bool }

	Layers, Tables []sublayer
}

type sublayer struct {
	ID          int
	Name        string
	SubLayerIDs []int // of a group, which has no rows of its own
}

func (s *session) describe(path []string) (*description, error) {
	var d description
	_, err := s.getJSON(s.address(path, "f", "json"), "a description", &d)
	return &d, err
}

func (d *description) isService() bool {
	return d.Fields == nil && (d.Layers != nil || d.Tables != nil)
}

func (d *description) sublayers(label func(sublayer) string) (labels []string) {
	for _, l := range slices.Concat(d.Layers, d.Tables) {
		if len(l.SubLayerIDs) == 0 {
			labels = append(labels, label(l))
		}
	}
	return labels
}

// idField also looks among the fields, since a map service does not name it.
func (d *description) idField() string {
	for _, field := range d.Fields {
		if d.ObjectIDField == "" && field.Type == "esriFieldTypeOID" {
			return field.Name
		}
	}
	return d.ObjectIDField
}

// addColumns gives a result of no rows the layer's columns, so that a pipeline
// that names them still runs.
func (d *description) addColumns(s table.Schema) table.Schema {
	for _, field := range d.Fields {
		kind := table.Text
		switch field.Type {
		case "esriFieldTypeGeometry":
			continue
		case "esriFieldTypeOID", "esriFieldTypeSmallInteger", "esriFieldTypeInteger", "esriFieldTypeBigInteger", "esriFieldTypeDate":
			kind = table.Int64
		case "esriFieldTypeSingle", "esriFieldTypeDouble":
			kind = table.Float64
		}
		s = s.Append(table.Field{Name: field.Name, Type: kind.Type()})
	}
	return s
}
