package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/paulmach/orb/encoding/wkb"
	"github.com/paulmach/orb/geojson"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// FromFeatures supplies orb features, in the CRS that the source's `crs` key
// names. The columns are their properties, by name. Each is BOOLEAN, BIGINT,
// DOUBLE, TIMESTAMPTZ or VARCHAR by its Go values, widened as in `merge` where
// those differ; any other value is JSON text.
func FromFeatures(features []*geojson.Feature) Input {
	return Input{func(*crs.Catalog) (format.Source, error) {
		types := map[string]table.Type{}
		shapes := table.NewColumn(table.Geometry.Type(), len(features))
		for i, feature := range features {
			for name, value := range feature.Properties {
				types[name] = cast.Merged(types[name], kindOf(value).Type())
			}
			data, err := wkb.Marshal(feature.Geometry)
			if err != nil {
				return nil, fmt.Errorf("feature %d: %w", i+1, err)
			}
			shapes.Data = append(shapes.Data, data...)
			shapes.EndGeometry()
		}
		schema, rows := table.Schema{}, table.NewBatch(len(features))
		for _, name := range slices.Sorted(maps.Keys(types)) {
			column, err := propertyColumn(features, name, types[name])
			if err != nil {
				return nil, fmt.Errorf("property %q: %w", name, err)
			}
			schema, rows = schema.Append(table.Field{Name: name, Type: column.Type}), rows.Append(column)
		}
		return format.FromBatches(format.Info{Schema: schema.Append(table.GeometryField())}, rows.Append(shapes)), nil
	}}
}

func kindOf(value any) table.Kind {
	switch value.(type) {
	case nil:
		return table.Null
	case bool:
		return table.Bool
	case int, int8, int16, int32, int64, uint8, uint16, uint32:
		return table.Int64
	case float32, float64:
		return table.Float64
	case time.Time:
		return table.TimestampTZ
	}
	return table.Text
}

func propertyColumn(features []*geojson.Feature, name string, t table.Type) (*table.Column, error) {
	column := table.NewColumn(t, len(features))
	for _, feature := range features {
		value := feature.Properties[name]
		own := column
		if kind := kindOf(value); kind != t.Kind && kind != table.Null {
			own = table.NewColumn(kind.Type(), 1)
		}
		if err := appendValue(own, value); err != nil {
			return nil, err
		}
		if own != column {
			widen, err := cast.New(own.Type, t, cast.Options{})
			if err != nil {
				return nil, err
			}
			own, _ = widen(own)
			column.AppendRows(own, 0, 1)
		}
	}
	return column, nil
}

func appendValue(c *table.Column, value any) error {
	switch v := reflect.ValueOf(value); kindOf(value) {
	case table.Null:
		c.AppendNull()
	case table.Bool:
		table.Append(c, v.Bool())
	case table.Int64:
		table.Append(c, v.Convert(reflect.TypeFor[int64]()).Int())
	case table.Float64:
		table.Append(c, v.Float())
	case table.TimestampTZ:
		table.Append(c, value.(time.Time).UnixMicro())
	default:
		if v.Kind() == reflect.String {
			c.AppendText(v.String())
			return nil
		}
		text, err := json.Marshal(value)
		c.AppendBytes(text)
		return err
	}
	return nil
}

// Features gives the rows as orb features, which have no Z or M. A property is
// nil, a bool, an int64, a float64, a time.Time for an instant, or else its text.
func (t *Table) Features() ([]*geojson.Feature, error) {
	features := make([]*geojson.Feature, t.Len())
	for row := range features {
		features[row] = &geojson.Feature{Type: "Feature", Properties: geojson.Properties{}}
		if g := geom.WKB(t.WKB(row)); !g.IsNull() {
			var err error
			if features[row].Geometry, err = wkb.Unmarshal(geom.AppendFlat(nil, g, geom.XY)); err != nil {
				return nil, fmt.Errorf("row %d: %w", row+1, err)
			}
		}
	}
	for i, field := range t.layer.Schema.Fields {
		if i == t.layer.Schema.Geometry() {
			continue
		}
		plain, err := cast.New(field.Type, plainKind(field.Type.Kind).Type(), cast.Options{})
		if err != nil {
			return nil, err
		}
		for at, b := range t.batches {
			column, _ := plain(b.Columns[i])
			for row, feature := range features[t.ends[at]-b.Len : t.ends[at]] {
				feature.Properties[field.Name] = valueAt(column, b.Columns[i], row)
			}
		}
	}
	return features, nil
}

func plainKind(kind table.Kind) table.Kind {
	switch {
	case kind.IsInteger():
		return table.Int64
	case kind.IsNumber():
		return table.Float64
	case kind == table.Bool || kind == table.TimestampTZ:
		return kind
	}
	return table.Text
}

// valueAt reads a column of a plain kind. What did not fit that is the original's text.
func valueAt(plain, original *table.Column, row int) any {
	switch kind := plain.Type.Kind; {
	case original.IsNull(row):
		return nil
	case plain.IsNull(row) || kind == table.Text:
		return string(cast.AppendText(nil, original, row))
	case kind == table.Bool:
		return table.Values[bool](plain)[row]
	case kind == table.Float64:
		return table.Values[float64](plain)[row]
	case kind == table.TimestampTZ:
		return time.UnixMicro(table.Values[int64](plain)[row]).UTC()
	}
	return table.Values[int64](plain)[row]
}
