package cast

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

const deepestType = 64

// typeNames has each kind's own name, and the others that SQL knows it by.
func typeNames() map[string]table.Kind {
	names := map[string]table.Kind{
		"BOOL": table.Bool, "LOGICAL": table.Bool,
		"INT1": table.Int8, "INT2": table.Int16, "INT16": table.Int16, "SHORT": table.Int16,
		"INT": table.Int32, "INT4": table.Int32, "INT32": table.Int32, "SIGNED": table.Int32,
		"INT8": table.Int64, "INT64": table.Int64, "LONG": table.Int64, "INT128": table.Int128,
		"UINT8": table.Uint8, "UINT16": table.Uint16, "UINT32": table.Uint32, "UINT64": table.Uint64,
		"REAL": table.Float32, "FLOAT4": table.Float32, "FLOAT8": table.Float64, "DOUBLE PRECISION": table.Float64,
		"NUMERIC": table.Decimal, "DEC": table.Decimal,
		"DATETIME": table.Timestamp, "TIMESTAMP WITHOUT TIME ZONE": table.Timestamp, "TIMESTAMPTZ": table.TimestampTZ,
		"TEXT": table.Text, "STRING": table.Text, "CHAR": table.Text, "CHARACTER": table.Text,
		"CHARACTER VARYING": table.Text, "NVARCHAR": table.Text, "BPCHAR": table.Text,
		"BYTEA": table.Blob, "BINARY": table.Blob, "VARBINARY": table.Blob,
	}
	for kind := table.Bool; kind <= table.Geometry; kind++ {
		names[kind.String()] = kind
	}
	return names
}

// ParseType reads a type as SQL spells it, in any case: INT, DECIMAL(9,2),
// VARCHAR[], STRUCT(a INT, "b c" TEXT).
func ParseType(text string) (table.Type, error) { return parseType(text, 0) }

func parseType(text string, depth int) (table.Type, error) {
	if depth > deepestType {
		return table.Type{}, diag.Errorf("a type may nest at most %d deep", deepestType)
	}
	text = trim(text)
	if item, ok := strings.CutSuffix(text, "[]"); ok {
		t, err := parseType(item, depth+1)
		return table.ListOf(t), err
	}
	name, _, hasArguments := strings.Cut(text, "(")
	arguments, enclosed := splitEnclosed(text[len(name):], '(', ')')
	name = strings.ToUpper(strings.Join(strings.Fields(name), " "))
	names := typeNames()
	kind, known := names[name]
	switch {
	case name == "STRUCT" && len(arguments) > 0:
		return parseStruct(arguments, depth)
	case kind == table.Decimal && enclosed == hasArguments:
		return parseDecimalType(text, arguments)
	case known && !hasArguments:
		return kind.Type(), nil
	case kind == table.Text && len(arguments) == 1 && strings.Trim(arguments[0], "0123456789") == "":
		return kind.Type(), nil // a length is allowed, and means nothing
	}
	return table.Type{}, diag.Errorf("unknown type %q", text).
		Hintf("common types are VARCHAR, INTEGER, BIGINT, DOUBLE, DECIMAL(p,s), BOOLEAN, DATE and TIMESTAMP").
		Suggest(name, slices.Sorted(maps.Keys(names)))
}

func parseDecimalType(text string, arguments []string) (table.Type, error) {
	if len(arguments) == 0 {
		return table.DecimalOf(18, 3), nil
	}
	arguments = append(arguments, "0")
	precision, badPrecision := strconv.Atoi(arguments[0])
	scale, badScale := strconv.Atoi(arguments[1])
	if badPrecision != nil || badScale != nil || len(arguments) > 3 ||
		precision < 1 || precision > MaxPrecision || scale < 0 || scale > precision {
		return table.Type{}, diag.Errorf("type %q needs a precision from 1 to %d, and a scale from 0 to the precision", text, MaxPrecision)
	}
	return table.DecimalOf(precision, scale), nil
}

func parseStruct(members []string, depth int) (table.Type, error) {
	var fields table.Schema
	for _, member := range members {
		end := indexOutside(member, ' ')
		t, err := parseType(member[end:], depth+1)
		if err != nil {
			return t, err
		}
		name := member[:end]
		if len(name) > 1 && name[0] == '"' {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
		if fields.Index(name) >= 0 {
			return t, diag.Errorf("a struct cannot have two members named %q", name)
		}
		fields.Fields = append(fields.Fields, table.Field{Name: name, Type: t})
	}
	return table.StructOf(fields.Fields...), nil
}
