// Package arrowconv converts between the tables of internal/table and Arrow's
// schemas and record batches.
//
// [ToSchema] and [ToRecord] go to Arrow; [FromSchema] with [FromRecord] or
// [CopyRecord] come back, and accept any common Arrow type. Buffers are shared
// wherever the layouts agree, so neither side may change them afterwards.
// Geometry is a binary field marked geoarrow.wkb, and is not checked here.
package arrowconv

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gander-geo/gander/internal/table"
)

const (
	extensionKey = "ARROW:extension:name"
	// traitKey holds what Arrow's types cannot say, and hiddenKey marks a hidden field.
	traitKey, hiddenKey = "gander:trait", "gander:hidden"

	wkbExtension, oldWKBExtension = "geoarrow.wkb", "ogc.wkb"
	jsonExtension, uuidExtension  = "arrow.json", "arrow.uuid"
	hugeTrait, commaTrait         = "hugeint", "decimal_comma"

	wideDigits = 38
)

// ToSchema describes a schema in Arrow's terms, from which [FromSchema] gives it
// back but for the fields' origins.
func ToSchema(s table.Schema) *arrow.Schema { return arrow.NewSchema(toFields(s.Fields), nil) }

func toFields(fields []table.Field) []arrow.Field {
	out := make([]arrow.Field, len(fields))
	for i, f := range fields {
		metadata := map[string]string{}
		switch {
		case f.Type.Kind == table.Geometry:
			metadata[extensionKey], metadata["ARROW:extension:metadata"] = wkbExtension, "{}"
		case f.Type.Kind == table.JSON:
			metadata[extensionKey] = jsonExtension
		case f.Type.Kind == table.Int128:
			metadata[traitKey] = hugeTrait
		case f.Type.DecimalComma:
			metadata[traitKey] = commaTrait
		}
		if f.Hidden {
			metadata[hiddenKey] = "true"
		}
		out[i] = arrow.Field{Name: f.Name, Type: toType(f.Type), Nullable: true, Metadata: arrow.MetadataFrom(metadata)}
	}
	return out
}

func toType(t table.Type) arrow.DataType {
	switch t.Kind {
	case table.Int128:
		return &arrow.Decimal128Type{Precision: wideDigits}
	case table.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case table.JSON:
		return arrow.BinaryTypes.LargeString
	case table.Geometry:
		return arrow.BinaryTypes.LargeBinary
	case table.List:
		return arrow.LargeListOfField(toFields(t.Fields)[0])
	case table.Struct:
		return arrow.StructOf(toFields(t.Fields)...)
	}
	return plainTypes()[t.Kind]
}

// plainTypes has, by kind, the Arrow type that stands for that kind alone.
func plainTypes() []arrow.DataType {
	numbers := arrow.PrimitiveTypes
	return []arrow.DataType{
		table.Null: arrow.Null, table.Bool: arrow.FixedWidthTypes.Boolean,
		table.Int8: numbers.Int8, table.Int16: numbers.Int16, table.Int32: numbers.Int32, table.Int64: numbers.Int64,
		table.Uint8: numbers.Uint8, table.Uint16: numbers.Uint16, table.Uint32: numbers.Uint32, table.Uint64: numbers.Uint64,
		table.Float32: numbers.Float32, table.Float64: numbers.Float64,
		table.Date: numbers.Date32, table.Time: arrow.FixedWidthTypes.Time64us,
		table.Timestamp:      &arrow.TimestampType{Unit: arrow.Microsecond},
		table.TimestampTZ:    &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
		table.TimestampNanos: &arrow.TimestampType{Unit: arrow.Nanosecond},
		table.Interval:       arrow.FixedWidthTypes.MonthDayNanoInterval,
		table.Text:           arrow.BinaryTypes.LargeString, table.Blob: arrow.BinaryTypes.LargeBinary,
	}
}

// FromSchema gives the types that an Arrow schema's fields are read as. Every
// field that is marked as WKB has the kind Geometry, under its own name.
func FromSchema(s *arrow.Schema) (table.Schema, error) {
	fields, err := fromFields(s.Fields())
	return table.Schema{Fields: fields}, err
}

func fromFields(fields []arrow.Field) ([]table.Field, error) {
	out := make([]table.Field, len(fields))
	for i, f := range fields {
		t, err := fromField(f)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
		out[i] = table.Field{Name: f.Name, Type: t, Hidden: f.Metadata.FindKey(hiddenKey) >= 0}
	}
	return out, nil
}

func fromField(f arrow.Field) (table.Type, error) {
	extension, _ := f.Metadata.GetValue(extensionKey)
	if t, ok := f.Type.(arrow.ExtensionType); ok {
		extension, f.Type = t.ExtensionName(), t.StorageType()
	}
	t, err := fromType(f.Type)
	trait, _ := f.Metadata.GetValue(traitKey)
	switch {
	case t.Kind == table.Blob && (extension == wkbExtension || extension == oldWKBExtension):
		t.Kind = table.Geometry
	case extension == uuidExtension && arrow.TypeEqual(f.Type, &arrow.FixedSizeBinaryType{ByteWidth: 16}):
		t.Kind = table.Text
	case t.Kind == table.Text && extension == jsonExtension:
		t.Kind = table.JSON
	case t.Kind == table.Text:
		t.DecimalComma = trait == commaTrait
	case t.Kind == table.Decimal && trait == hugeTrait:
		t = table.Int128.Type()
	}
	return t, err
}

func fromType(from arrow.DataType) (table.Type, error) {
	switch t := from.(type) {
	case *arrow.DictionaryType:
		return fromField(arrow.Field{Type: t.ValueType})
	case *arrow.RunEndEncodedType:
		return fromField(arrow.Field{Type: t.Encoded()})
	case *arrow.StructType:
		members, err := fromFields(t.Fields())
		return table.StructOf(members...), err
	case arrow.ListLikeType:
		item, err := fromField(t.ElemField())
		return table.ListOf(item), err
	case arrow.DecimalType:
		if t.GetPrecision() > wideDigits || t.GetScale() < 0 || t.GetScale() > t.GetPrecision() {
			return table.Float64.Type(), nil
		}
		return table.DecimalOf(int(t.GetPrecision()), int(t.GetScale())), nil
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return table.TimestampTZ.Type(), nil
		}
		if t.Unit == arrow.Nanosecond {
			return table.TimestampNanos.Type(), nil
		}
	}
	kind, err := fromID(from)
	return kind.Type(), err
}

func fromID(t arrow.DataType) (table.Kind, error) {
	switch t.ID() {
	case arrow.FLOAT16:
		return table.Float32, nil
	case arrow.DATE64:
		return table.Date, nil
	case arrow.TIME32:
		return table.Time, nil
	case arrow.DURATION, arrow.INTERVAL_MONTHS, arrow.INTERVAL_DAY_TIME:
		return table.Interval, nil
	case arrow.STRING, arrow.STRING_VIEW:
		return table.Text, nil
	case arrow.BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return table.Blob, nil
	}
	for kind, plain := range plainTypes() {
		if plain != nil && plain.ID() == t.ID() {
			return table.Kind(kind), nil
		}
	}
	return table.Null, fmt.Errorf("gander cannot read the Arrow type %s", t)
}
