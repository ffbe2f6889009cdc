package cast

import (
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/internal/table"
)

func mustType(t testing.TB, text string) table.Type {
	t.Helper()
	parsed, err := ParseType(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// through casts a column to each of the types in turn, and reports any loss.
func through(t testing.TB, c *table.Column, opts Options, types ...string) (out *table.Column, lost table.Mask) {
	t.Helper()
	for _, name := range types {
		convert, err := New(c.Type, mustType(t, name), opts)
		if err != nil {
			t.Fatal(err)
		}
		var more table.Mask
		c, more = convert(c)
		if lost = lost.Union(more); !c.Type.Equal(mustType(t, name)) {
			t.Fatalf("a cast to %s gave %s", name, c.Type)
		}
	}
	return c, lost
}

// check takes pairs of a text and what it should become, and the types to pass
// it through with > between them. A leading ! marks a loss.
func check(t *testing.T, from table.Type, opts Options, types string, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		in := table.NewColumn(from, 3)
		in.AppendText("left out")
		in.AppendNull()
		in.AppendText(pair[0])
		out, lost := through(t, in.Slice(1, 3), opts, strings.Split(types, ">")...)
		got := string(AppendText(nil, out, 1))
		if out.IsNull(1) {
			got = "NULL"
		}
		if lost.Has(1) {
			got = "!" + got
		}
		if got != pair[1] {
			t.Errorf("%q as %s = %s, want %s", pair[0], types, got, pair[1])
		}
		if !out.IsNull(0) || lost.Has(0) {
			t.Errorf("NULL as %s should stay NULL, and is no loss", types)
		}
	}
}

const gone = "!NULL"

func TestCasts(t *testing.T) {
	for types, pairs := range map[string][]string{
		"INT": {" +007 ", "7", "1_000", "1000", "1__0", gone, "1_", gone, "2.5", "3", "-2.5", "-3", ".5", "1", ".", gone, "15e-1", "2",
			"1e", gone, "0x1F", "31", "0b11", "3", "", gone, "2147483648", gone, "-2147483648", "-2147483648", "1e999999999999", gone, "0e999999999999", "0"},
		"BIGINT":  {"9223372036854775807", "9223372036854775807", "9223372036854775808", gone, "-9223372036854775808", "-9223372036854775808"},
		"UBIGINT": {"18446744073709551615", "18446744073709551615", "18446744073709551616", gone, "-1", gone},
		"HUGEINT": {"-170141183460469231731687303715884105728", "-170141183460469231731687303715884105728", "170141183460469231731687303715884105728", gone},
		"DOUBLE": {"1,5", gone, " .5 ", "0.5", "1_0.5", "10.5", "0x10", gone, "-Infinity", "-inf", "NaN", "nan", "1e15", "1000000000000000.0",
			"1e16", "1e+16", "0.0001", "0.0001", "0.00001", "1e-05", "-0", "-0.0", "1.2.3", gone, "-", gone},
		"FLOAT":                             {"0.1", "0.1", "0.0001", "0.0001"},
		"DECIMAL(5,2)":                      {"1.005", "1.01", "-1.005", "-1.01", "999.995", gone, "1e2", "100.00", "0.004", "0.00", "5e-3", "0.01"},
		"NUMERIC":                           {"1.5", "1.500"},
		"BOOL":                              {"YES", "true", "f", "false", " true", gone, "on", gone},
		"DOUBLE>INT":                        {"2.5", "2", "3.5", "4", "nan", gone, "3e9", gone},
		"DOUBLE>UBIGINT":                    {"1e19", "10000000000000000000", "-1", gone},
		"DOUBLE>FLOAT":                      {"1e300", gone, "inf", "inf"},
		"DOUBLE>DECIMAL(5,2)":               {"0.125", "0.13", "-0.125", "-0.13", "1000", gone, "inf", gone},
		"DECIMAL(9,1)>TINYINT":              {"2.5", "3", "-2.5", "-3", "127.5", gone},
		"DECIMAL(9,3)>BOOL>DOUBLE":          {"0.001", "1.0", "0", "0.0"},
		"USMALLINT>SMALLINT>UTINYINT":       {"255", "255", "256", gone, "40000", gone},
		"TINYINT>UINTEGER>INT>DECIMAL(3,1)": {"99", "99.0", "100", gone, "-1", gone},
		"DATE": {"2024/3/4", "2024-03-04", "2024-03-14T23:30:00-05", "2024-03-14", "2023-02-29", gone, "20240314", gone, "14/03/2024", gone,
			"14.03.2024", gone, "24-03-14", gone, "2024-03-145", gone, "-0044-03-15", "0045-03-15 (BC)", "0045-03-15 (BC)", "0045-03-15 (BC)"},
		"TIMESTAMP": {" 2024-03-14 ", "2024-03-14 00:00:00", "2024-03-14T8:30", "2024-03-14 08:30:00", "2024-03-14 08", gone,
			"1969-12-31 23:59:59.1234567", "1969-12-31 23:59:59.123456", "2024-03-14 00:30:00+0100", "2024-03-13 23:30:00",
			"2024-03-14 00:30-05:30", "2024-03-14 06:00:00", "2024-03-14 25:00", gone, "2024-03-14 08:30:60", gone, "999999-01-01", gone},
		"TIMESTAMPTZ>TIMESTAMP": {"2024-03-14 08:30:00+02", "2024-03-14 06:30:00"},
		"TIMESTAMP_NS>DATE":     {"1969-12-31 23:59:59.5", "1969-12-31", "1500-01-01", gone},
		"DATE>TIMESTAMP_NS":     {"1960-01-02", "1960-01-02 00:00:00"},
		"TIMESTAMP>TIME":        {"1960-01-02 03:04:05.60", "03:04:05.6"},
		"TIME":                  {"8:30", "08:30:00", "2024-03-14 08:30:15", "08:30:15", "8", gone},
		"INT>DATE":              {"20240314", gone},
		"INTERVAL": {"14 months 3 days 4 hours", "1 year 2 months 3 days 04:00:00", "1.5 days", "1 day 12:00:00", "2 hours ago", "-02:00:00",
			"100:00:01.5", "100:00:01.5", "1 week", "7 days", "0 s", "00:00:00", "", gone, "1 moon", gone, "9999999999 years", gone},
		"BLOB":                   {`a\x00\xff'`, `a\x00\xFF\x27`, "æ", gone, `\xZZ`, gone},
		"GEOMETRY>BLOB>GEOMETRY": {"point(1 2)", "POINT (1 2)", "POINT (1)", gone},
		"TEXT[]": {`[a, NULL, '', "b,c", 'null', 'it\'s', a b, [x,y]]`, `[a, NULL, '', 'b,c', 'null', 'it\'s', a b, '[x,y]']`,
			"[]", "[]", "[a", gone, "[a]]", gone},
		"INT[][]":                   {"[[1], [], [2, x]]", "![[1], [], [2, NULL]]"},
		`STRUCT(a INT, "b c" TEXT)`: {`{'B C': 'x,y', z: 1}`, `{'a': NULL, 'b c': 'x,y'}`, "{a}", gone},
		"STRUCT(a INT, b INT)>STRUCT(b TEXT, c INT)": {"{a: 1, b: 2}", "{'b': 2, 'c': NULL}"},
		"JSON":        {`{"a": 1}`, `{"a": 1}`, "abc", gone},
		"JSON>INT":    {`"12"`, "12", "true", "1", "null", "NULL", "[1]", gone},
		"JSON>TEXT[]": {`["a\u00e5", null, {"b": 1}]`, `[aå, NULL, '{"b":1}']`, "null", "NULL", "1", gone},
		"JSON>STRUCT(a DATE[], d DECIMAL(5,2), f DOUBLE, s TEXT)>JSON": {
			`{"s": "\"", "a": ["2024-01-02"], "d": 1.5, "f": "nan"}`, `{"a":["2024-01-02"],"d":1.5,"f":null,"s":"\""}`},
	} {
		check(t, table.Text.Type(), Options{}, types, pairs...)
	}
}

func TestDecimalCommaIsATraitOfTheColumn(t *testing.T) {
	marked := table.Type{Kind: table.Text, DecimalComma: true}
	check(t, marked, Options{}, "DOUBLE", "1 234,5", "1234.5", "-1\u00a0234\u202f567", "-1234567.0", "1.5", "1.5", "1.234,5", gone, "1 2", gone, "1,2,3", gone)
	check(t, marked, Options{}, "INT", "2,5", "3")
}

func TestDayFirst(t *testing.T) {
	text, opts := table.Text.Type(), Options{DayFirst: true}
	check(t, text, opts, "DATE", "1.3.2024", "2024-03-01", "14.03.2024 08:30", "2024-03-14", "01.03.24", gone, "31.04.2024", gone, "2024-03-14", "2024-03-14")
	check(t, text, opts, "TIMESTAMP", "14.03.2024 08:30:15", "2024-03-14 08:30:15", "2024.03.14", gone)
}

func TestFormatReplacesOtherSpellings(t *testing.T) {
	check(t, table.Text.Type(), Options{Format: "%d/%m/%Y"}, "DATE", "14/03/2024", "2024-03-14", "2024-03-14", gone)
	check(t, table.Text.Type(), Options{Format: "%Y%m%d %H%z"}, "TIMESTAMP", "20240314 00+01", "2024-03-13 23:00:00")
	number := table.FromValues(table.Float64.Type(), []float64{20240314}, nil)
	if date, _ := through(t, number, Options{Format: "%Y%m%d"}, "DATE", "DATE"); string(AppendText(nil, date, 0)) != "2024-03-14" {
		t.Error("a number should be read by its text, and a date pass by")
	}
	if _, err := New(table.Text.Type(), table.Int32.Type(), Options{Format: "%Y"}); err == nil {
		t.Error("a format should be refused for an integer")
	}
}

func TestPlainTextDropsOnlyTheZerosOfAFraction(t *testing.T) {
	for _, tt := range [][3]string{{"DOUBLE", "100", "100"}, {"DOUBLE", "1e20", "1e+20"}, {"DECIMAL", "2.5", "2.5"}, {"DECIMAL", "0", "0"}, {"INT", "100", "100"}} {
		c, _ := through(t, table.TextColumn(tt[1]), Options{}, tt[0])
		if got := PlainText(c).Text(0); got != tt[2] {
			t.Errorf("%s %s = %s, want %s", tt[0], tt[1], got, tt[2])
		}
	}
}

func TestISO(t *testing.T) {
	for _, tt := range [][3]string{
		{"DATE", "0002-01-01 (BC)", "-0001-01-01"}, {"TIMESTAMP", "2024-03-14 08:30", "2024-03-14T08:30:00"},
		{"TIMESTAMPTZ", "2024-03-14 08:30+01", "2024-03-14T07:30:00Z"}, {"TIMESTAMP_NS", "1969-03-14 08:30:00.25", "1969-03-14T08:30:00.25"},
	} {
		c, _ := through(t, table.TextColumn(tt[1]), Options{}, tt[0])
		if got := string(AppendISO(nil, c, 0)); got != tt[2] {
			t.Errorf("%s %s = %s, want %s", tt[0], tt[1], got, tt[2])
		}
	}
}

func TestBadTypesAreRefused(t *testing.T) {
	for _, text := range []string{"", "whole", "INT(3)", "DECIMAL(39)", "DECIMAL(3,4)", "DECIMAL(3", "DECIMAL(1,1,1)", "STRUCT()", "STRUCT(a)",
		`STRUCT(" INT)`, "STRUCT(a INT, A INT)", "LIST", "INT" + strings.Repeat("[]", 1000)} {
		if got, err := ParseType(text); err == nil {
			t.Errorf("%.20q was read as %s", text, got)
		}
	}
}

func FuzzTextConvertsOrIsLost(f *testing.F) {
	for _, seed := range []string{"1 234,5e3", "2024-03-14 08:30:00+01", `[{'a': "\\"}]`, "1 day 2:00", "STRUCT(a INT[])"} {
		f.Add(seed)
	}
	var converts []Func
	for _, name := range []string{"INT", "DOUBLE", "DECIMAL", "DATE", "TIME", "TIMESTAMP", "INTERVAL", "BLOB", "STRUCT(a TEXT)[]"} {
		converts = append(converts, between(table.Type{Kind: table.Text, DecimalComma: true}, mustType(f, name), true))
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseType(text)
		for _, convert := range converts {
			if out, lost := convert(table.TextColumn(text)); out.Len != 1 || out.IsNull(0) && !lost.Has(0) {
				t.Errorf("%q as %s vanished unreported", text, out.Type)
			}
		}
	})
}

func BenchmarkFromText(b *testing.B) {
	const rows = 10_000
	for name, text := range map[string]string{"BIGINT": "1234567", "INT": "12", "DOUBLE": "1234.56", "DATE": "2024-03-14", "TIMESTAMP": "2024-03-14 08:30:00"} {
		b.Run(name, func(b *testing.B) {
			c, convert := table.TextColumn(text).Repeat(rows), between(table.Text.Type(), mustType(b, name), true)
			for b.Loop() {
				convert(c)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/value")
		})
	}
}
