package csv

import (
	"bytes"
	stdcsv "encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
)

// read gives the names and the rows, with ~ between cells and / between rows,
// having checked that the size of blocks makes no difference.
func read(t *testing.T, r format.Request) (string, error) {
	t.Helper()
	whole, err := texttest.Read(t, open, r, 1<<20)
	for _, size := range []int{1, 14} {
		cut, cutErr := texttest.Read(t, open, r, size)
		if (err == nil) != (cutErr == nil) || err == nil && !reflect.DeepEqual(cut.Values, whole.Values) {
			t.Fatalf("in blocks of %d: %q, %v; whole: %q, %v", size, cut.Values, cutErr, whole.Values, err)
		}
	}
	text := strings.Join(whole.Schema.Names(), "~")
	for _, row := range whole.Values {
		text += "/" + strings.Join(row, "~")
	}
	return text, err
}

func TestRead(t *testing.T) {
	type options = format.Options
	for _, tt := range []struct {
		name, text, want string
		options          options
	}{
		{name: "plain", text: "a,b\n1,2\n", want: "a~b/1~2"},
		{name: "header alone", text: "a,b", want: "a~b"},
		{name: "CRLF and mark", text: "\ufeffa,b\r\n1,2\r\n3,4", want: "a~b/1~2/3~4"},
		{name: "CR", text: "a,b\r1,2\r3,4\r", want: "a~b/1~2/3~4"},
		{name: "empty and missing", text: "a,b,c\n1,\n,2, \n", want: "a~b~c/1~~NULL/~2~ "},
		{name: "quotes", text: "a,b\n\"x,\"\"y\"\"\",\"1\r\n2\"\n\"\",\"\"\"\"\n", want: "a~b/x,\"y\"~1\n2/~\""},
		{name: "stray quotes", text: "a,b\n6\" nail,x\n\"Old\" Tom,2\"\n\"p\" ,q\n", want: "a~b/6\" nail~x/\"Old\" Tom~2\"/p ~q"},
		{name: "control characters", text: "a,b\nx\ty\x01z,2\n", want: "a~b/x\ty\x01z~2"},
		{name: "blank rows", text: "\n , \na,b\n\n\"\",\"\"\n1,2\n,,,\n", want: "a~b/1~2"},
		{name: "blank cells past the header", text: "a,b\n1,2, ,\n", want: "a~b/1~2"},
		{name: "names", text: ", b ,\n1,2,3\n", want: "field_1~b~field_3/1~2~3"},
		{name: "one column", text: "full name\nAnn Lee\n", want: "full name/Ann Lee"},
		{name: "most rows decide", text: "a,b\n1;2,3\n4,5\n", want: "a~b/1;2~3/4~5"},
		{name: "ties", text: "a;b,c\n1;2,3\n", want: "a~b,c/1~2,3"},
		{name: "bars", text: "a|b\n1|2\n", want: "a~b/1~2"},
		{name: "sep line", text: "sep=:\r\na:b,c\r\n1:2,3\r\n", want: "a~b,c/1~2,3"},
		{name: "wide delimiter", text: "a§b\n¨§\"§\"\n", want: "a~b/¨~§", options: options{Delimiter: "§"}},
		{name: "no header", text: "x\n1,2\n", want: "field_1~field_2/x~NULL/1~2", options: options{HeaderRow: new(false)}},
		{name: "skipped rows", text: "by;on\r\n\r\nx\r\n1\r\n", want: "x/1", options: options{SkipRows: new(2)}},
		{name: "no titles once rows are skipped", text: "a,\n1,2\n", want: "a~field_2/1~2", options: options{SkipRows: new(0)}},
		{name: "UTF-16", text: "\xff\xfea\x00\t\x00b\x00\n\x00\xe5\x00\t\x00\xfd\xff", want: "a~b/å~\ufffd"},
		{name: "UTF-16 big-endian", text: "\xfe\xff\x00a\x00\n\x00\xe5", want: "a/å"},
		{name: "code page", text: "\xe5\n\x80\n", want: "å/€", options: options{Encoding: "Windows-1252"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := texttest.Request(t, "t.csv", tt.text)
			r.Options = tt.options
			if got, err := read(t, r); err != nil || got != tt.want {
				t.Errorf("got %q, %v; want %q", got, err, tt.want)
			}
		})
	}
}

func TestFaults(t *testing.T) {
	type options = format.Options
	long := "a,b\r\n" + strings.Repeat("1,\"2\r\n\"\r\n", 3000)
	for _, tt := range []struct {
		text, want string
		options    options
	}{
		{text: "", want: "empty"},
		{text: "\n,\n", want: "only blank rows"},
		{text: "a;\"b\n1;2\n", want: "line 1: a quote is never closed"},
		{text: "a,b\r1,2\r3,\"x\r4,5\r", want: "line 3: a quote is never closed"},
		{text: "a,b\n1,\"x\n2,\"y\"\n", want: "line 2: a quote is not closed"},
		{text: long + "1,2,3\r\n", want: "line 6002: the row has 3 cells"},
		{text: long + "1,\xe5\r\n", want: "line 6002: the text is not valid"},
		{text: "\xff\xfea\x00\n\x00\x00\xd8b\x00", want: "line 2: the text is not valid"},
		{text: "a\n\x81\n", want: "line 2: the text is not valid", options: options{Encoding: "windows-1252"}},
		{text: "a\x00,\x00b\x00", want: "NUL bytes"},
		{text: strings.Repeat("a,", mostColumns+1), want: "more than 65536 cells"},
		{text: "a", want: "unknown encoding", options: options{Encoding: "klingon"}},
		{text: "a", want: "one character", options: options{Delimiter: `\t`}},
		{text: "a", want: "skip_rows", options: options{SkipRows: new(1)}},
		{text: "a", want: "no layer", options: options{Layer: "other"}},
	} {
		r := texttest.Request(t, "t.csv", tt.text)
		r.Options = tt.options
		if _, err := read(t, r); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%.30q: got %v, want %q", tt.text, err, tt.want)
		}
	}
}

func TestTitlesAreSkippedWithANote(t *testing.T) {
	r, note := texttest.Request(t, "t.csv", "Counts, by site;\n\nprovisional\nsite;n\nA\nB;2\n"), ""
	r.Warn = func(message string) { note = message }
	if got, err := read(t, r); err != nil || got != "site~n/A~NULL/B~2" || !strings.Contains(note, "2 title") {
		t.Errorf("got %q, %v, with the note %q", got, err, note)
	}
}

func TestDecimalComma(t *testing.T) {
	for _, tt := range []struct {
		text, decimal string
		want          bool
	}{{"a;b", "", true}, {"a;b", ".", false}, {"a,b", "", false}, {"a\tb", ",", true}} {
		r := texttest.Request(t, "t.csv", tt.text)
		r.Decimal = tt.decimal
		if got, err := texttest.Read(t, open, r, 99); err != nil || got.Schema.Fields[1].Type.DecimalComma != tt.want {
			t.Errorf("%+v: got %+v, %v", tt, got.Schema, err)
		}
	}
}

func TestSidecar(t *testing.T) {
	const types = `"String(4)","Integer64","Real(8,2)","Integer(Boolean)","DateTime"` + "\r\n"
	request := func(text, types string) format.Request {
		r := texttest.Request(t, "t.csv", "s;i;r;b;t;rest\n"+text)
		if err := os.WriteFile(r.Path+"t", []byte(types), 0o600); err != nil {
			t.Fatal(err)
		}
		return r
	}
	got, err := texttest.Read(t, open, request("01;;;;\n;7;1,5;1;2001/02/03 04:05:06;x\n", types), 1)
	want := "[s VARCHAR i BIGINT r DOUBLE b BOOLEAN t TIMESTAMP rest VARCHAR] [[01 NULL NULL NULL NULL NULL] [ 7 1.5 true 2001-02-03 04:05:06 x]]"
	if err != nil || fmt.Sprint(got.Columns, got.Values) != want {
		t.Errorf("got %v %v, %v", got.Columns, got.Values, err)
	}
	if got, err := texttest.Read(t, open, request("a\nb;;;;2001-02-03 04:05:06+01\n", types), 1); err != nil || got.Schema.Fields[4].Type.Kind != table.TimestampTZ {
		t.Errorf("a first time with an offset: got %v, %v", got.Columns, err)
	}
	for want, r := range map[string]format.Request{
		`line 3: column "i" holds "many"`: request("a;1\nb;many\n", types),
		`unknown type "Whole"`:            request("", "String,Whole"),
		"7 types":                         request("", strings.Repeat("Real,", 7)),
	} {
		if _, err := read(t, r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWKTColumn(t *testing.T) {
	r, warning := texttest.Request(t, "t.csv", "n,wkt\n1,point(1 2)\n2,\n3,here\n"), ""
	r.Geometry, r.Warn = new(true), func(message string) { warning = message }
	got, err := read(t, r)
	if err != nil || got != "n~wkt~geom/1~point(1 2)~POINT (1 2)/2~~NULL/3~here~NULL" || !strings.HasPrefix(warning, "1 value") {
		t.Errorf("got %q, %v, with the warning %q", got, err, warning)
	}
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`"`, ",", "\n", "ø", " ", "x", "\t", "\x01", "¢", "a longer run of plain text"}
	rows := [][]string{{"a", "b", "c"}}
	for n := range 5000 {
		row := []string{"", fmt.Sprint(n), ""}
		for range random.IntN(8) {
			row[2*random.IntN(2)] += pieces[random.IntN(len(pieces))]
		}
		rows = append(rows, row)
	}
	for i, size := range []int{50, 9001, 20011, 1 << 20} {
		var text bytes.Buffer
		writer := stdcsv.NewWriter(&text)
		writer.Comma, writer.UseCRLF = []rune(",¦\t,")[i], i%2 == 1
		if err := writer.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		r := texttest.Request(t, "t.csv", text.String())
		r.Delimiter = string(writer.Comma)
		got, err := texttest.Read(t, open, r, size)
		if err != nil || !reflect.DeepEqual(got.Values, rows[1:]) {
			t.Errorf("in blocks of %d: the rows differ; error %v", size, err)
		}
	}
}

func TestShortRowsUnderAWideHeaderMakeBoundedBatches(t *testing.T) {
	const width, rows = 4000, 2500
	total := 0
	r := texttest.Request(t, "t.csv", strings.Repeat("a,", width)+strings.Repeat("\n1", rows))
	_, err := texttest.Scan(t, open, r, 1<<20, func(b *table.Batch) {
		if total += b.Len; b.Len*width > mostCells {
			t.Errorf("a batch has %d rows", b.Len)
		}
	})
	if err != nil || total != rows {
		t.Errorf("got %d rows, %v", total, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a,b\n\"1\n\"\"\",2\"\r\n")
	f.Add("sep=;\ntitle\na;\"b\" c\r1;2")
	f.Add("\xff\xfea\x00|\x00b\x00")
	f.Fuzz(func(t *testing.T, text string) {
		r := texttest.Request(t, "t.csv", text)
		r.Warn = func(string) {}
		_, _ = read(t, r) // it compares sizes of block
	})
}

func BenchmarkRead(b *testing.B) {
	var text strings.Builder
	text.WriteString("id,customer,day,status,product,amount\n")
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 500_000 {
		product := []string{"gravel", "paving stone", `"bark, fine"`}[random.IntN(3)]
		fmt.Fprintf(&text, "%d,C%06d,2021-11-16,S,%s,%.2f\n", n, random.IntN(50000), product, 400*random.ExpFloat64())
	}
	r := texttest.Request(b, "t.csv", text.String())
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		if _, err := texttest.Scan(b, open, r, 1<<20, func(*table.Batch) {}); err != nil {
			b.Fatal(err)
		}
	}
}
