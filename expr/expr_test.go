package expr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/expr"
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

func TestExamples(t *testing.T) {
	for _, f := range expr.Builtins() {
		if f.Doc == "" || f.Group == "" || !strings.Contains(f.Example.SQL, f.Name+"(") {
			t.Errorf("%s lacks a doc, a group or an example of itself", f.Name)
		}
		got, err := sample().eval(t, f.Example.SQL)
		if f.Reduce != nil {
			got, err = sample().reduce(t, f.Example.SQL, []int32{0, 0, 0}, 1, 2)
		} else if err == nil && f.Window == nil {
			got = got.Slice(0, 1)
		}
		if err != nil {
			t.Errorf("%s: %v", f.Example.SQL, err)
		} else if text := spell(got, " "); text != f.Example.Result {
			t.Errorf("%s = %s, want %s", f.Example.SQL, text, f.Example.Result)
		}
	}
}

func TestConstants(t *testing.T) {
	for _, tt := range []struct{ src, want string }{
		{"2 + 3 * 4 ^ 2 - -1", "51.0"},
		{"-2 ^ 2 || 8 // 3 * 3", "4.06"},
		{"NOT 1 = 2 IS NULL /* a /* b */ */ -- c", "true"},
		{"NULL AND false", "false"},
		{"NULL OR false", "NULL"},
		{"2 NOT IN (1, NULL)", "NULL"},
		{"0.1 + 0.25 * 2", "0.60"},
		{"-7 % 3 || ' ' || -7 // 2 || ' ' || 7 / 2", "-1 -3 3.5"},
		{"1 // 0", "NULL"},
		{"0 / 0 > 1 / 0", "true"},
		{"9223372036854775807::HUGEINT * 9223372036854775807", "85070591730234615847396907784232501249"},
		{"100000000000000000000000 // 7 % 1000", "285"},
		{"typeof(1::TINYINT + 1) || typeof('7' + 1) || typeof('7.0' + 1)", "TINYINTINTEGERDOUBLE"},
		{"'2.5' = 3", "false"},
		{"'10' < '9'", "true"},
		{"round(-2.5) || ' ' || round(1250, -2) || ' ' || round(0.125::DOUBLE, 2)", "-3 1300 0.13"},
		{"substring('æøå', -2, 1) || substring('æøå', 3, -2) || 'æøå'[3] || 'æøå'[:-2]", "øæøåæø"},
		{"trim('\u00a0 a\t ') || trim(LEADING 'x' FROM 'xax')", "a\tax"},
		{"upper('straße') || position('b' IN 'ab') || substring('abc' FROM 2 FOR 1)", "STRAẞE2b"},
		{"'a%' LIKE 'a!%' ESCAPE '!' AND 'ØST' ILIKE 'ø_t' AND 'ab' !~ 'a'", "true"},
		{"format('{1:*^5}{0:+08,.1f}{{', -1234.56, 'a')", "**a**-1,234.6{"},
		{"printf('%-3d|%5.2s|%X|%.1e', 7, 'abc', 255, 1500.0)", "7  |   ab|FF|1.5e+03"},
		{"DATE '2023-03-31' - INTERVAL 1 MONTH", "2023-02-28 00:00:00"},
		{"DATE '2024-03-01' - '2024-02-01'", "29"},
		{"TIME '23:00' + INTERVAL '2 hours'", "01:00:00"},
		{"EXTRACT(week FROM DATE '2027-01-01') || ' ' || date_trunc('week', DATE '1970-01-01')", "53 1969-12-29 00:00:00"},
		{"date_sub('month', DATE '2024-01-31', DATE '2024-02-29')", "1"},
		{"date_diff('hour', TIMESTAMP '1969-12-31 23:59', TIMESTAMP '1970-01-01 00:01')", "1"},
		{"'a'.upper().lpad(pad := '-', length := 2)", "-A"},
		{"regexp_split_to_array('baac', 'a*') || regexp_split_to_array('æø', '') || regexp_split_to_array('x,', ',')", "[b, '', c, æ, ø, x, '']"},
		{"ST_AsText(ST_Multi(ST_GeomFromText('POINT EMPTY')))", "MULTIPOINT (EMPTY)"},
		{"ST_AsText(ST_CollectionExtract(ST_Multi(ST_Point(1, 2)), 3))", "MULTIPOLYGON EMPTY"},
		{"ST_AsText(ST_SymDifference(ST_Point(1, 2), ST_Point(1, 2)))", "POINT EMPTY"},
		{"ST_AsText(ST_ShortestLine(ST_Point(1, 2), ST_GeomFromText('POINT EMPTY')))", "LINESTRING EMPTY"},
		{"ST_AsText(ST_LineInterpolatePoint(ST_GeomFromText('LINESTRING M (0 0 1, 4 0 9)'), 0.25))", "POINT M (1 0 3)"},
		{"ST_AsText(ST_LineSubstring(ST_GeomFromText('LINESTRING M (0 0 1, 4 0 9, 4 4 5)'), 0.5, 0.75))", "LINESTRING M (4 0 9, 4 2 7)"},
		{"ST_AsText(ST_LineSubstring(ST_GeomFromText('LINESTRING (0 0, 4 0)'), 0.5, 0.5))", "POINT (2 0)"},
		{"ST_AsText(ST_LineSubstring(ST_GeomFromText('LINESTRING (0 0, 4 0)'), 1, 0))", "LINESTRING EMPTY"},
		{"ST_Z(ST_Centroid(ST_GeomFromText('POLYGON Z ((0 0 9, 4 0 9, 4 4 9, 0 4 9, 0 0 9), (1 1 0, 3 1 0, 3 3 0, 1 3 0, 1 1 0))')))", "11.0"},
		{"$quote || $limit", "' OR '2"},
		{`from_json('[null, {"k": "3"}, 1]', '[{"k": "INT"}]')`, "[NULL, {'k': 3}, {'k': NULL}]"},
	} {
		p, err := expr.Compile(tt.src, sample().env())
		switch {
		case err != nil:
			t.Errorf("%s: %v", tt.src, err)
		case p.Constant() == nil:
			t.Errorf("%s was not folded", tt.src)
		case spell(p.Constant(), "") != tt.want:
			t.Errorf("%s = %s, want %s", tt.src, spell(p.Constant(), ""), tt.want)
		}
	}
}

func TestRows(t *testing.T) {
	for _, tt := range []struct{ src, want string }{
		{`"N" * cost`, "1.25|-1.00|NULL"},
		{"upper(s || '@az[`{ æøå, long enough')", "B@AZ[`{ ÆØÅ, LONG ENOUGH|A@AZ[`{ ÆØÅ, LONG ENOUGH|NULL"},
		{"lower('ẞ@AZ[`{' || s || 'Ø')", "ß@az[`{bø|ß@az[`{aø|NULL"},
		{"s || n", "b1|a2|NULL"},
		{"concat_ws('-', s, ok, n)", "b-true-1|a-false-2|2"},
		{"x > 0", "false|NULL|true"},
		{"ok OR n > 5", "true|false|NULL"},
		{"ok IS NOT TRUE", "false|true|true"},
		{"x IS DISTINCT FROM cost", "true|true|true"},
		{"n IN (2, 7.5, x)", "false|true|true"},
		{"n BETWEEN $limit AND 9", "false|true|true"},
		{"digits + 1", "13.0|NULL|9007199254740992.0"},
		{"digits > 9007199254740992", "false|NULL|true"},
		{"digits IN (12, 9007199254740992)", "true|NULL|false"},
		{"n = 1 AND mixed > 3", "true|false|false"},
		{"CASE s WHEN 'a' THEN 0 ELSE mixed END", "4.0|0.0|6.0"},
		{"CASE WHEN n > 5 THEN 'x'::INT ELSE n END", "1|2|2"},
		{"coalesce(s, mixed::INT::TEXT)", "b|a|6"},
		{"TRY(mixed * 2)", "8.0|NULL|12.0"},
		{"least(n, cost)", "1.00|-0.50|2.00"},
		{"built >= '1970-01-01'", "true|false|NULL"},
		{"built + n", "2020-02-01|1970-01-02|NULL"},
		{"site.town || site['code']", "Vik7|NULL|NULL"},
		{"lanes[-1]", "1|NULL|NULL"},
		{"lanes[2:] || [n]", "[NULL, 1, 1]|NULL|[2]"},
		{"list_transform(lanes, (v, i) -> v * i + n)", "[4, NULL, 4]|NULL|[]"},
		{"list_transform(list_transform(lanes, v -> NULL), lambda v: v + 1)", "[NULL, NULL, NULL]|NULL|[]"},
		{"list_filter([1, 2, 3], n -> list_contains(lanes, n))", "[1, 3]|[]|[]"},
		{"doc -> 'a' ->> '$.b[#-1]'", "x,]|NULL|NULL"},
		{`from_json(doc, '{"a": {"b": ["TEXT"]}}')`, "{'a': {'b': [1, 'x,]']}}|NULL|NULL"},
		{"regexp_matches('a', s)", "false|true|NULL"},
		{"sum(n) OVER (ORDER BY n)", "1|5|5"},
		{"list(s) OVER (PARTITION BY n ORDER BY s DESC)", "[b]|[a]|[a, NULL]"},
		{"n / sum(n) FILTER (WHERE s IS NOT NULL) OVER (PARTITION BY n)", "1.0|1.0|1.0"},
		{"if(s IS NULL, row_number() OVER (), 0)", "0|0|3"},
	} {
		got, err := sample().eval(t, tt.src)
		if err != nil {
			t.Errorf("%s: %v", tt.src, err)
		} else if text := spell(got, "|"); text != tt.want {
			t.Errorf("%s = %s, want %s", tt.src, text, tt.want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for _, tt := range []struct{ src, at, says string }{
		{"1 + cots", "cots", `did you mean "cost"?`},
		{`s = "Oslo"`, `"Oslo"`, "single quotes"},
		{"uper(s)", "uper(s)", `did you mean "upper"?`},
		{"upper(n)", "n", "CAST(n AS VARCHAR)"},
		{"left(s)", "left(s)", "left(text, count)"},
		{"$limt", "$limt", `did you mean "limit"?`},
		{"site.towm", "towm", `did you mean "town"?`},
		{"n IN (SELECT 1)", "SELECT", "subqueries"},
		{"built < 'later'", "'later'", `cannot convert "later" to DATE`},
		{"built = n", "built = n", "cannot mix DATE with INTEGER"},
		{"s ~ '('", "'('", "missing closing )"},
		{"s || 'open", "'", "never closed"},
		{"max(n)", "max(n)", "OVER ()"},
		{"median(n) OVER ()", "median(n) OVER ()", "cannot be used with OVER"},
		{"sum(n) OVER (ROWS 1 PRECEDING)", "ROWS", "frames"},
		{"ST_Area_Spheroid(s)", "ST_Area_Spheroid(s)", "geodesic_area"},
		{"repeat('ab', 1e9::INT)", "repeat('ab', 1e9::INT)", "64 MiB"},
	} {
		_, err := expr.Compile(tt.src, sample().env())
		mistake, ok := errors.AsType[*expr.Error](err)
		if !ok {
			t.Errorf("%s: got %v, want a mistake", tt.src, err)
		} else if at := tt.src[mistake.Offset:][:mistake.Width]; at != tt.at || !strings.Contains(mistake.Message+mistake.Hint, tt.says) {
			t.Errorf("%s: got %+v at %q, want %q at %q", tt.src, *mistake, at, tt.says, tt.at)
		}
	}
}

func TestFaultsNameRowAndValue(t *testing.T) {
	for _, tt := range []struct {
		src, says string
		row       int
	}{
		{"mixed > 1", `"none" in column "mixed"`, 1},
		{"n > 1 AND (s IS NULL OR mixed > 1)", `"none"`, 1},
		{"if(s IS NULL, n * 2000000000, 0)", "2 * 2000000000 overflows INTEGER", 2},
		{"list_transform([0, 0], v -> sqrt(1 - n))", "-1.0", 1},
		{"lpad(s, n * 9000000000, 'x')", "64 MiB", 0},
	} {
		_, err := sample().eval(t, tt.src)
		if fault, ok := errors.AsType[*diag.RowError](err); !ok || fault.Row != tt.row || !strings.Contains(err.Error(), tt.says) {
			t.Errorf("%s: got %#v (%v), want %q in row %d", tt.src, fault, err, tt.says, tt.row)
		}
	}
}

func TestLimits(t *testing.T) {
	const many = 5000
	for _, deep := range []string{
		strings.Repeat("(", many), strings.Repeat("- ", many) + "n", "n" + strings.Repeat("+n", many), "n" + strings.Repeat("::INT", many),
		strings.Repeat("INTERVAL ", many) + "1", "[1]" + strings.Repeat(".list_transform(v -> {a: v, b: v})", 60),
	} {
		if _, err := expr.Compile(deep, sample().env()); err == nil {
			t.Errorf("%.30s… was accepted", deep)
		}
	}
	if _, err := new(rows).with("n INT", slices.Repeat([]string{"1"}, many)...).eval(t, "repeat('x', 1000000)"); err == nil {
		t.Error("5 GB of results were accepted")
	}
	for _, long := range []string{strings.Repeat("n = 0 OR ", many) + "n = 2", "n IN (" + strings.Repeat("0, ", many) + "2)"} {
		if got, err := sample().eval(t, long); err != nil || spell(got, " ") != "false true true" {
			t.Errorf("%.30s… gave %v, %v", long, got, err)
		}
	}
}

func TestPartialSchema(t *testing.T) {
	env := sample().env()
	env.Schema.Partial = true
	for src, valid := range map[string]bool{
		"upper(other + 1)": true, "other.a[1] > built": true, "list_filter(other, v -> v.a)": true, "sum(other) OVER ()": true,
		"strptime(s, other)": true, "other IN ('a', 1)": true,
		"left(other, ok)": false, "other::WIDGET": false, "other ~ '('": false, "list_filter(other, v -> nope(v))": false,
	} {
		if _, err := expr.CompileCondition(src, env); (err == nil) != valid {
			t.Errorf("%s: got %v, want valid = %t", src, err, valid)
		}
	}
}

func TestReadsOnlyUsedColumns(t *testing.T) {
	r := sample()
	env, sparse := r.env(), table.NewBatch(3, make([]*table.Column, len(r.batch.Columns))...)
	env.Use = func(column int) { sparse.Columns[column] = r.batch.Columns[column] }
	p, err := expr.CompileCondition("n = 1 OR s IS NULL", env)
	if err != nil {
		t.Fatal(err)
	}
	var rows []int32
	err = work.Run(t.Context(), 1, func(w *work.Worker) (err error) {
		rows, err = p.Select(w, sparse)
		return err
	})
	if err != nil || !slices.Equal(rows, []int32{0, 2}) || sparse.Columns[2] != nil {
		t.Errorf("got rows %v and %v from columns %v", rows, err, sparse.Columns)
	}
}

func TestOwnFunction(t *testing.T) {
	env := sample().env()
	env.Functions = expr.NewFunctions(expr.Func{Name: "Twice", Params: "n", Impl: fn.Unary(func(n int64) int64 { return 2 * n })})
	if p, err := expr.Compile("twice('21')", env); err != nil || spell(p.Constant(), "") != "42" {
		t.Errorf("got %v, %v", p, err)
	}
}

// Every function, given every sort of argument, must answer or refuse, and never panic.
func TestAnyArguments(t *testing.T) {
	r := sample()
	values := append(r.schema.Names(), "NULL", "[]", "''", "-9223372036854775807", "INTERVAL 1 DAY", "now()", "doc::JSON")
	env := r.env()
	try := func(src string) {
		_, err := onWorker(t, func(w *work.Worker) (*table.Column, error) {
			p, err := expr.Compile(src, env)
			if err != nil {
				return nil, err
			}
			return p.Eval(w, &r.batch)
		})
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Errorf("%s: %.600v", src, err)
		}
	}
	for i, a := range values {
		for j, b := range values {
			for _, operator := range strings.Fields("+ - * / // % || = < AND LIKE IN ->>") {
				try(a + " " + operator + " " + b)
			}
			try(a + "[" + b + "]")
			for _, f := range env.Functions.All() {
				names, required, _ := f.Parameters()
				count := min(required+(i+j)%2, len(names), 4)
				if count < 2 && j > 1 {
					continue
				}
				call := f.Name + "(" + strings.Join([]string{a, b, values[(i+j)%len(values)], b}[:count], ", ") + ")"
				if f.Impl == nil {
					call += " OVER (ORDER BY n)"
				}
				try(call)
			}
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, fun := range expr.Builtins() {
		f.Add(fun.Example.SQL)
	}
	f.Add("CASE n WHEN 1 THEN lanes[1:][1]::DECIMAL(4,1) ELSE TRY(-x) END NOT BETWEEN $limit AND {a: 1}.a")
	r := sample()
	env := r.env()
	f.Fuzz(func(t *testing.T, src string) {
		p, err := expr.Compile(src, env)
		if err == nil {
			_, err = onWorker(t, func(w *work.Worker) (*table.Column, error) { return p.Eval(w, &r.batch) })
		} else if mistake, ok := errors.AsType[*expr.Error](err); !ok || mistake.Width < 0 || mistake.Offset+mistake.Width > len(src) {
			t.Fatalf("%q: %#v has no place in the source", src, err)
		}
		if err != nil && strings.Contains(err.Error(), "which is a bug") {
			t.Fatalf("%q: %v", src, err)
		}
	})
}

func TestRepeatedTextsKeepTheirRows(t *testing.T) {
	texts := slices.Repeat([]string{"a1", "NULL", "b22", "a1", "none"}, 200)
	r := new(rows).with("s VARCHAR", texts...).with("n INTEGER", slices.Repeat([]string{"1", "2"}, 500)...)
	for src, want := range map[string]string{
		`regexp_extract(s, '(\D)(\d+)', 2)`: strings.Repeat("1 NULL 22 1  ", 200),
		`regexp_extract_all(s, '\d')`:       strings.Repeat("[1] NULL [2, 2] [1] [] ", 200),
		`regexp_extract(s, '(\D)(\d+)', n)`: strings.Repeat("a NULL b 1  1 NULL 22 a  ", 100),
	} {
		if got, err := r.eval(t, src); err != nil || spell(got, " ")+" " != want {
			t.Errorf("%s gives other values: %v", src, err)
		}
	}
	texts[700] = "bad"
	_, err := new(rows).with("s VARCHAR", texts...).eval(t, `regexp_replace(s, 'bad', '\7')`)
	if fault, ok := errors.AsType[*diag.RowError](err); !ok || fault.Row != 700 {
		t.Errorf("the fault is not placed in row 700: %#v", err)
	}
}
