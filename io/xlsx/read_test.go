package xlsx

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
)

func number(style int, value string) string {
	return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, value)
}

func TestColumnTypes(t *testing.T) {
	for _, c := range []struct {
		properties string
		cells      []string
		want       string
	}{
		{"", []string{number(0, "12"), number(4, "1E3"), number(0, "9007199254740993")}, "BIGINT|12|1000|9007199254740993"},
		{"", []string{number(0, "12"), number(0, "0.5")}, "DOUBLE|12.0|0.5"},
		{"", []string{number(1, "1"), number(1, "59"), number(1, "61"), number(1, "36526")}, "DATE|1900-01-01|1900-02-28|1900-03-01|2000-01-01"},
		{`date1904="1"`, []string{number(1, "0"), number(1, "366")}, "DATE|1904-01-01|1905-01-01"},
		{"", []string{number(1, "36526"), number(1, "36526.49999999999"), number(2, "36526.25")}, "TIMESTAMP|2000-01-01 00:00:00|2000-01-01 12:00:00|2000-01-01 06:00:00"},
		{"", []string{number(2, "0.75")}, "TIME|18:00:00"},
		{"", []string{number(3, "0.75"), number(3, "1.5")}, "INTERVAL|18:00:00|36:00:00"},
		{"", []string{`<c t="b"><v>1</v></c>`, `<c t='b'><v>0</v></c>`}, "BOOLEAN|true|false"},
		{"", []string{`<c t="d"><v>1850-02-03</v></c>`}, "DATE|1850-02-03"},
		{"", []string{`<c t="s"><v>1</v></c>`, `<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`, number(0, "7"), number(0, "0.1"), number(1, "36526")}, "VARCHAR|a & b\r|#DIV/0!|7|0.1|2000-01-01"},
		{"", []string{`<x:c note="a>b" t="inlineStr"><!-- <c> --><x:is><x:t><![CDATA[<a>&]]>&#229;</x:t></x:is></x:c>`}, "VARCHAR|<a>&å"},
		{"", []string{`<c t="s"><v>0</v></c>` + number(0, "1"), `<c/>` + number(0, "1"), number(0, "5")}, "BIGINT|NULL|NULL|5"},
	} {
		r := handwritten(t, c.properties, "<row>"+strings.Join(c.cells, "</row><row>")+"</row>")
		r.HeaderRow = new(false)
		result := testkit.Must(read(t, r))
		got := strings.TrimPrefix(result.Columns[1], "Field1 ")
		for _, row := range result.Values {
			got += "|" + row[1]
		}
		testkit.Equal(t, got, c.want)
	}
}

func TestHeadings(t *testing.T) {
	r, file := texttest.Request(t, "a.xlsx", ""), excelize.NewFile()
	testkit.Must(file.NewSheet("ponds"))
	for at, row := range map[string][]any{"B2": {"Survey"}, "B4": {" name ", nil, "ogc_fid"}, "B5": {"Mill", 1, 2}, "B6": {" "}, "B8": {"Reed", nil, nil, true}} {
		testkit.Equal(t, file.SetSheetRow("ponds", at, &row), nil)
	}
	testkit.Equal(t, file.SaveAs(r.Path), nil)
	warnings := 0
	r.Warn = func(string) { warnings++ }
	got := testkit.Must(read(t, r))
	testkit.Equal(t, warnings, 1)
	testkit.Equal(t, got.Layers, []string{"ponds"})
	testkit.Equal(t, got.Schema.Names(), []string{"OGC_FID_1", "Field1", "name", "Field3", "ogc_fid", "Field5"})
	testkit.Equal(t, got.Values, [][]string{{"5", "NULL", "Mill", "1", "2", "NULL"}, {"8", "NULL", "Reed", "NULL", "NULL", "true"}})

	r.SkipRows = new(4)
	testkit.Equal(t, testkit.Must(read(t, r)).Schema.Names()[2:5], []string{"Mill", "1", "2"})
	r.SkipRows = new(8)
	_, err := read(t, r)
	testkit.Fails(t, err, "`skip_rows`")
}

func TestManyBatches(t *testing.T) {
	const rows = 40000
	r := handwritten(t, "", strings.Repeat("<row>"+number(0, "1")+"</row>", rows-1)+`<row><c t="str"><v>x</v></c>`+number(0, "2")+"</row>")
	got := testkit.Must(read(t, r)).Values
	testkit.Equal(t, len(got), rows-1)
	testkit.Equal(t, [][]string{got[0], got[rows-2]}, [][]string{{"2", "1", "NULL"}, {"40000", "x", "2"}})
}

func TestMarkupMayCrossTheWindowAnywhere(t *testing.T) {
	const row = `<row><!-- > --><c a:s="1" spans='2>' t = "inlineStr"><is><t>a&amp;<![CDATA[>]]></t></is></c><c s="1"><v>61</v></c></row>`
	for shift := range len(row) {
		r := handwritten(t, "", strings.Repeat(" ", 64<<10-200+shift)+row+row)
		r.HeaderRow = new(false)
		testkit.Equal(t, testkit.Must(read(t, r)).Values, [][]string{{"1", "a&>", "1900-03-01"}, {"2", "a&>", "1900-03-01"}})
	}
}

func TestFormulasWithoutValuesAreReported(t *testing.T) {
	r, warning := handwritten(t, "", `<row>`+number(0, "1")+`</row><row>`+number(0, "1")+`<c><f>A2</f></c></row>`), ""
	r.Warn = func(message string) { warning = message }
	testkit.Must(read(t, r))
	testkit.Equal(t, strings.HasPrefix(warning, "1 formula had no stored value"), true)
}

func TestDamage(t *testing.T) {
	for words, rows := range map[string]string{
		"cell B1 holds":    `<row><c r="B1" t="s"><v>2</v></c></row>`,
		"a valid number":   `<row>` + number(0, "x") + `</row>`,
		"rows are out of":  `<row r="2"/><row r="1"/>`,
		"16384 columns":    `<row><c r="ZZZZZZZZZZZZZZZZ1"/></row>`,
		"XML is cut short": `<row>` + number(0, "1") + `</row><row>`,
		"is not closed":    `<row><c r="A1><v>1</v></c></row><row><c r="A2"><v>2</v></c><c t=n"/></row>`,
		"over 1 MB":        strings.Repeat(" ", 2<<20),
		"not UTF-8":        "<row><c t=\"str\"><v>\xe5</v></c></row>",
		"sheets are empty": "<row/>",
	} {
		_, err := read(t, handwritten(t, "", rows))
		testkit.Fails(t, err, words)
	}
	whole := testkit.Must(os.ReadFile(handwritten(t, "", "").Path))
	_, err := read(t, texttest.Request(t, "a.xlsx", string(whole[:len(whole)-30])))
	testkit.Fails(t, err, "cut short")
	testkit.Fails(t, checkExpansion(&zip.File{FileHeader: zip.FileHeader{CompressedSize64: 1 << 20, UncompressedSize64: 1 << 30}}, largestSheet), "limit for it is 500 MB")
}

func FuzzSheet(f *testing.F) {
	f.Add(`<row r="1"><c r="A1" t="s"><v>1</v></c><c t="inlineStr"><is><t>a&amp;&#x41;_x0041_</t></is></c></row>` +
		`<row><c s="1"><v>39448.5</v></c><c t="b"><f>1=1</f><v>1</v></c></row><!-- a --><row r="9"><c r="C9" t="d"><v><![CDATA[2020-01-02]]></v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		r := handwritten(t, "", rows)
		r.Warn = func(string) {}
		_, _ = read(t, r) // it fails the test on a panic
	})
}
