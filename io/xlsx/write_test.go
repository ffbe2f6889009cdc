package xlsx

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
)

const utm = "EPSG:25833"

func TestWrittenCells(t *testing.T) {
	columns := [][]string{
		{"text VARCHAR", "=1+1", " <a&b>\x01\r\n_x0041_\uffff "},
		{"n BIGINT", "-42", "NULL"},
		{"x FLOAT", "0.1", "NULL"},
		{"ok BOOLEAN", "true", "false"},
		{"day DATE", "2024-02-29", "1999-12-31"},
		{"at TIMESTAMPTZ", "2024-02-29 12:30:01+02", "NULL"},
		{"clock TIME", "18:00:00", "NULL"},
		{"list VARCHAR[]", "[a, b]", "NULL"},
		{"geom", "POINT (1 2)", "POINT EMPTY"},
	}
	rows := [][]string{
		{"text", "n", "x", "ok", "day", "at", "clock", "list", "geom"},
		{"=1+1", "-42", "0.1", "TRUE", "2024-02-29", "2024-02-29 10:30:01", "18:00:00", `["a","b"]`, "POINT (1 2)"},
		{columns[0][2], "", "", "FALSE", "1999-12-31", "", "", "", "POINT EMPTY"},
	}
	r := texttest.Request(t, "a.xlsx", "")
	testkit.Equal(t, write(t, r, false, "a & b", utm, columns...), nil)
	testkit.Equal(t, write(t, r, true, "other", utm, columns...), nil)
	testkit.Equal(t, write(t, r, true, "A & B", utm, columns...), nil)
	file := testkit.Must(excelize.OpenFile(r.Path))
	defer file.Close()
	testkit.Equal(t, testkit.Must(file.GetRows("other")), rows)
	testkit.Equal(t, testkit.Must(file.GetRows("a & b")), append(rows, rows[1:]...))
	testkit.Equal(t, testkit.Must(file.GetCellFormula("a & b", "A2"))+testkit.Must(file.GetCellFormula("a & b", "A4")), "")

	for _, sheet := range []string{"other", "a & b"} {
		testkit.Fails(t, write(t, r, true, sheet, "EPSG:4326", columns...), `its CRS is "EPSG:25833"`)
		testkit.Fails(t, write(t, r, true, sheet, utm, columns[1:]...), "its columns are text, n")
	}
}

func TestEarlyDates(t *testing.T) {
	r := texttest.Request(t, "a.xlsx", "")
	testkit.Equal(t, write(t, r, false, "a", utm, []string{"d DATE", "1900-01-01", "1900-02-28", "1900-03-01"}), nil)
	file := testkit.Must(excelize.OpenFile(r.Path))
	defer file.Close()
	testkit.Equal(t, testkit.Must(file.GetRows("a", excelize.Options{RawCellValue: true})), [][]string{{"d"}, {"1"}, {"59"}, {"61"}})
}

func TestLimits(t *testing.T) {
	r := texttest.Request(t, "a.xlsx", "")
	for words, column := range map[string][]string{
		"32,767":     {"a VARCHAR", strings.Repeat("🦆", 16384)},
		"2^53":       {"a BIGINT", "9007199254740993"},
		"finite":     {"a DOUBLE", "nan"},
		"dates from": {"a DATE", "1899-12-31"},
	} {
		testkit.Fails(t, write(t, r, false, "a", utm, column), words)
	}
	for _, name := range []string{"a/b", "'a", strings.Repeat("a", 32)} {
		testkit.Fails(t, write(t, r, false, name, utm, []string{"a INT", "1"}), "cannot be named")
	}
	full := sheetWriter{rows: mostRows - 1}
	testkit.Fails(t, full.putRows(nil, []int{0, 0}), "1,048,576")
}
