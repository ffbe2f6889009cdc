package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

const (
	intervalSize = 12
	wideSize     = 16
	// The most digits that INT32, INT64 and a table.Wide hold.
	int32Digits, int64Digits, wideDigits = 9, 18, 38
)

// outLeaf is a column of the file being written: a field with no fields in it.
type outLeaf struct {
	path           []string
	kind           table.Kind
	physical       pq.Type
	maxDef, maxRep uint8
	covering       bool        // a side of the covering column
	free           chan []byte // buffers of pages that are written
}

// describe gives the Parquet schema of rows, in which every field is optional.
func describe(s table.Schema) ([]pq.SchemaElement, []*outLeaf, error) {
	if len(s.Fields) == 0 {
		return nil, nil, diag.Errorf("Parquet cannot hold rows that have no columns")
	}
	d := describer{elements: []pq.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(s.Fields)))}}}
	for _, f := range s.Fields {
		if err := d.field(f.Name, f.Type, outLeaf{}); err != nil {
			return nil, nil, err
		}
	}
	return d.elements, d.leaves, nil
}

type describer struct {
	elements []pq.SchemaElement
	leaves   []*outLeaf
}

// field adds a field that lies at the path and levels of at.
func (d *describer) field(name string, t table.Type, at outLeaf) error {
	at.path = append(slices.Clip(at.path), name)
	at.maxDef++
	if len(at.path) > maxDepth {
		return diag.Errorf("column %q is nested more than %d levels deep", at.path[0], maxDepth)
	}
	element := pq.SchemaElement{Name: name, RepetitionType: thrift.New(pq.Optional)}
	switch t.Kind {
	case table.List:
		element.NumChildren = thrift.New[int32](1)
		element.LogicalType.Value, element.ConvertedType = &pq.ListType{}, thrift.New(deprecated.List)
		d.elements = append(d.elements, element,
			pq.SchemaElement{Name: "list", RepetitionType: thrift.New(pq.Repeated), NumChildren: thrift.New[int32](1)})
		return d.field("element", t.Item(), outLeaf{path: append(at.path, "list"), maxDef: at.maxDef + 1, maxRep: at.maxRep + 1})
	case table.Struct:
		if len(t.Fields) == 0 {
			return diag.Errorf("column %q has a struct with no members, which Parquet cannot hold", at.path[0]).
				Hintf("leave it out of the mapping, or cast it to VARCHAR")
		}
		element.NumChildren = thrift.New(int32(len(t.Fields)))
		d.elements = append(d.elements, element)
		for _, member := range t.Fields {
			if err := d.field(member.Name, member.Type, at); err != nil {
				return err
			}
		}
	default:
		annotate(&element, t)
		at.kind, at.physical, at.free = t.Kind, element.Type.V, make(chan []byte, mostFree)
		d.elements, d.leaves = append(d.elements, element), append(d.leaves, &at)
	}
	return nil
}

// annotate says how a type is stored, in both the present and the older notation.
func annotate(e *pq.SchemaElement, t table.Type) {
	const none deprecated.ConvertedType = -1
	set := func(physical pq.Type, logical pq.LogicalTypeValue, converted deprecated.ConvertedType) {
		e.Type, e.LogicalType.Value = thrift.New(physical), logical
		if converted != none {
			e.ConvertedType = thrift.New(converted)
		}
	}
	micros := pq.TimeUnit{Value: &pq.MicroSeconds{}}
	switch t.Kind {
	case table.Bool:
		set(pq.Boolean, nil, none)
	case table.Int8, table.Int16, table.Uint8, table.Uint16, table.Uint32, table.Uint64:
		physical := pq.Int32
		if t.Kind == table.Uint64 {
			physical = pq.Int64
		}
		set(physical, integerType(t.Kind),
			deprecated.Uint8+deprecated.ConvertedType(slices.Index(convertedIntegers(), t.Kind)))
	case table.Int32:
		set(pq.Int32, nil, none)
	case table.Int64, table.Int128:
		set(pq.Int64, nil, none)
	case table.Float32:
		set(pq.Float, nil, none)
	case table.Float64:
		set(pq.Double, nil, none)
	case table.Decimal:
		physical := pq.Int32
		if t.Precision > int64Digits {
			physical, e.TypeLength = pq.FixedLenByteArray, thrift.New[int32](wideSize)
		} else if t.Precision > int32Digits {
			physical = pq.Int64
		}
		e.Precision, e.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
		set(physical, &pq.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
	case table.Date:
		set(pq.Int32, &pq.DateType{}, deprecated.Date)
	case table.Time:
		set(pq.Int64, &pq.TimeType{Unit: micros}, deprecated.TimeMicros)
	case table.Timestamp, table.TimestampTZ:
		set(pq.Int64, &pq.TimestampType{Unit: micros, IsAdjustedToUTC: t.Kind == table.TimestampTZ}, deprecated.TimestampMicros)
	case table.TimestampNanos:
		set(pq.Int64, &pq.TimestampType{Unit: pq.TimeUnit{Value: &pq.NanoSeconds{}}}, none)
	case table.Interval:
		e.TypeLength = thrift.New[int32](intervalSize)
		set(pq.FixedLenByteArray, nil, deprecated.Interval)
	case table.JSON:
		set(pq.ByteArray, &pq.JsonType{}, deprecated.Json)
	case table.Blob, table.Geometry:
		set(pq.ByteArray, nil, none)
	default:
		set(pq.ByteArray, &pq.StringType{}, deprecated.UTF8)
	}
}

// convertedIntegers are the kinds of the converted types from UINT_8 to INT_64.
func convertedIntegers() []table.Kind {
	return []table.Kind{table.Uint8, table.Uint16, table.Uint32, table.Uint64, table.Int8, table.Int16, table.Int32, table.Int64}
}

// checkStorable finds a value that its Parquet type cannot hold.
func checkStorable(s table.Schema, b *table.Batch) error {
	for i, c := range b.Columns {
		if !mayMisfit(c.Type) {
			continue
		}
		for row := range c.Len {
			if problem := misfit(c, row); problem != "" {
				return diag.RowErrorf(row, "column %q: Parquet cannot hold %s", s.Fields[i].Name, problem)
			}
		}
	}
	return nil
}

func mayMisfit(t table.Type) bool {
	return t.Kind == table.Int128 || t.Kind == table.Interval ||
		slices.ContainsFunc(t.Fields, func(f table.Field) bool { return mayMisfit(f.Type) })
}

// misfit describes what in a row cannot be stored; nothing if all can.
func misfit(c *table.Column, row int) string {
	if c.IsNull(row) {
		return ""
	}
	from, to := row, row+1
	switch c.Type.Kind {
	case table.Int128:
		if n := table.Values[table.Wide](c)[row]; n.HighBits() != int64(n.LowBits())>>63 {
			return n.BigInt().String() + ", an integer beyond 64 bits"
		}
	case table.Interval:
		if _, fits := intervalParts(table.Values[table.Span](c)[row]); !fits {
			return "an interval with a negative part, or a fraction of a millisecond"
		}
	case table.List:
		from, to = c.Offsets[row], c.Offsets[row+1]
	}
	for _, child := range c.Children {
		for i := from; i < to; i++ {
			if problem := misfit(child, i); problem != "" {
				return problem
			}
		}
	}
	return ""
}

// intervalParts gives months, days and milliseconds. Hours become days only
// when there are too many to count in milliseconds.
func intervalParts(s table.Span) (parts [3]uint32, fits bool) {
	days, micros := int64(s.Days), s.Micros
	if micros/1000 >= 1<<32 {
		days, micros = days+micros/table.MicrosPerDay, micros%table.MicrosPerDay
	}
	return [3]uint32{uint32(s.Months), uint32(days), uint32(micros / 1000)},
		s.Months >= 0 && days >= 0 && micros >= 0 && micros%1000 == 0
}
