package xlsx

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// timeFormats are the number formats of written times. A cell's style is its place here, from 1.
func timeFormats() []string { return []string{"yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "hh:mm:ss"} }

// cellColumn is a column as Excel holds it: of Text, Bool or Float64.
type cellColumn struct {
	*table.Column
	style int // 0 for none
}

// toCells converts a batch, and refuses the values that Excel cannot hold.
func toCells(b *table.Batch, schema table.Schema, from1904 bool) ([]cellColumn, error) {
	columns := make([]cellColumn, len(b.Columns))
	for i, c := range b.Columns {
		var bad func(row int) bool
		var problem string
		switch kind := c.Type.Kind; {
		case kind == table.Bool:
			columns[i].Column = c
			continue
		case kind.IsNumber():
			columns[i].Column, bad = toNumbers(c)
			problem = "Excel holds only finite numbers, and integers up to 2^53"
		case table.Date <= kind && kind <= table.TimestampNanos:
			columns[i], bad = toSerials(c, from1904)
			problem = "Excel holds only dates from 1900 (or 1904, in a workbook that counts from then) to 9999"
		default:
			texts := toTexts(c)
			columns[i].Column, bad = texts, func(row int) bool { return isLonger(texts.Text(row), longestText) }
			problem = "an Excel cell holds at most 32,767 characters"
		}
		for row := range c.Len {
			if !c.IsNull(row) && bad(row) {
				return nil, &diag.RowError{Row: row, Err: diag.Errorf("column %q holds %.40q, but %s", schema.Fields[i].Name, cast.AppendText(nil, c, row), problem).
					Hintf("change or leave out the column in `mapping`, or write another format")}
			}
		}
	}
	return columns, nil
}

func isLonger(text string, units int) bool {
	return len(text) > units && len(utf16.Encode([]rune(text))) > units
}

func convert(c *table.Column, to table.Kind) (*table.Column, table.Mask) {
	change, _ := cast.New(c.Type, to.Type(), cast.Options{}) // only a Format can fail
	return change(c)
}

func toNumbers(c *table.Column) (*table.Column, func(row int) bool) {
	if c.Type.Kind.IsInteger() {
		whole, lost := convert(c, table.Int64)
		out, _ := convert(c, table.Float64)
		values := table.Values[int64](whole)
		return out, func(row int) bool {
			return lost.Has(row) || values[row] > largestExactInteger || values[row] < -largestExactInteger
		}
	}
	if c.Type.Kind == table.Float32 { // so that 0.1 does not show as 0.100000001
		c = toTexts(c)
	}
	out, _ := convert(c, table.Float64)
	values := table.Values[float64](out)
	return out, func(row int) bool { return !geom.IsFinite(values[row]) }
}

func toSerials(c *table.Column, from1904 bool) (cellColumn, func(row int) bool) {
	style, lost := 2, table.Mask(nil)
	switch c.Type.Kind {
	case table.Date:
		style = 1
		c, lost = convert(c, table.Timestamp)
	case table.TimestampNanos:
		c, lost = convert(c, table.Timestamp)
	case table.Time:
		style = 3
	}
	serials := make([]float64, c.Len)
	for row, micros := range table.Values[int64](c) {
		var ok bool
		if c.Type.Kind == table.Time {
			serials[row] = float64(micros) / table.MicrosPerDay
		} else if serials[row], ok = serialOf(micros, from1904); !ok {
			lost.Add(row)
		}
	}
	return cellColumn{table.FromValues(table.Float64.Type(), serials, c.Nulls), style}, lost.Has
}

func toTexts(c *table.Column) *table.Column {
	if c.Type.Kind == table.Text {
		return c
	}
	return cast.Spell(c)
}

// checkLayer refuses a layer that no sheet can be. Taken has the lower-case names so far.
func checkLayer(l format.Layer, taken map[string]bool) error {
	const longestName = 31
	forbidden := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(`[]:*?/\`, r) }
	key := strings.ToLower(l.Name)
	switch {
	case l.Name == "" || isLonger(l.Name, longestName) || strings.ContainsFunc(l.Name, forbidden) || strings.Trim(l.Name, "'") != l.Name:
		return diag.Errorf("an Excel sheet cannot be named %q", l.Name).
			Hintf(`set `+"`layer`"+` to at most %d characters, with none of [ ] : * ? / \ and no ' at either end`, longestName)
	case taken[key]:
		return diag.Errorf("two sheets cannot both be named %q, even in other letter case", l.Name)
	case len(l.Schema.Fields) > mostColumns:
		return diag.Errorf("an Excel sheet holds at most %d columns, and layer %q has %d", mostColumns, l.Name, len(l.Schema.Fields))
	}
	taken[key] = true
	return nil
}

func checkRows(layer string, rows int) error {
	if rows > mostRows {
		return diag.Errorf("layer %q has more rows than the 1,048,576 of an Excel sheet, its header included", layer).
			Hintf("filter it, or write CSV or Parquet")
	}
	return nil
}

// headerOf is a row of the column names.
func headerOf(l format.Layer) *table.Batch {
	header := table.NewBatch(1)
	for _, name := range l.Schema.Names() {
		header.Columns = append(header.Columns, table.TextColumn(name))
	}
	return header
}

// crsName is a name in the scope of a sheet, whose value is the CRS of its geometry.
const crsName = "geom_crs"

// crsFormula is the value of crsName for a layer; "" if it has none.
func crsFormula(l format.Layer) string {
	if l.CRS == nil || l.Schema.Geometry() < 0 {
		return ""
	}
	return `"` + strings.ReplaceAll(l.CRS.String(), `"`, `""`) + `"`
}
