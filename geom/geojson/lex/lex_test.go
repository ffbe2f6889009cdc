package lex

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestFloatRoundsAsStrconvDoes(t *testing.T) {
	texts := []string{"0", "-0", "-0.0", "1e400", "1e-400", "2.5E+3", "9007199254740993", "9007199254740995", "9999999999999999999",
		"18446744073709551617", "4503599627370496.5", "4503599627370497.5", "4503599627370496.501", "0.000000000000000001", "0.1234567890123456789012"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(64)|1, 10)
		point := 1 + random.IntN(len(digits))
		texts = append(texts, strings.TrimSuffix(digits[:point]+"."+digits[point:], "."), fmt.Sprint(360*random.Float64()-180))
	}
	for i, text := range texts {
		want, err := strconv.ParseFloat(text, 64)
		l := Lexer{Data: []byte(text + ", 12345678"[:i%10])}
		got := l.Float()
		if (err == nil) != (l.Err == nil) || err == nil && (math.Float64bits(got) != math.Float64bits(want) || l.At != len(text)) {
			t.Fatalf("%s gives %v, %v; want %v, %v", text, got, l.Err, want, err)
		}
	}
}

func TestFloatRefusesWhatJSONDoes(t *testing.T) {
	for _, text := range []string{"01", "-01.5", "00.5", ".5", "-.5", "5.", "5.e1", "1e", "1.5E+", "-", "+1", ""} {
		for _, after := range []string{"", "]", strings.Repeat(" ", 30)} {
			l := Lexer{Data: []byte(text + after)}
			if value := l.Float(); l.Err == nil {
				t.Errorf("%q is read as %v", l.Data, value)
			}
		}
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	const text = `{"å\u00e5\n": [true, false, null, -1.5e+3, NaN, -Infinity, {}, []]}`
	for size := range len(text) + 1 {
		l := Lexer{Data: []byte(text[:size])}
		if l.Skip(); (l.Err != nil && l.Err.Truncated) != (size < len(text)) {
			t.Errorf("%s: %+v", l.Data, l.Err)
		}
	}
}

func TestAppendOneLine(t *testing.T) {
	for spaced, want := range map[bool]string{false: `{"a, b":[1,{}]}`, true: `{ "a, b": [ 1, { } ] }`} {
		if got := AppendOneLine(nil, []byte("{\n\"a, b\" :[1 ,{}]\t}"), spaced); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for _, text := range []string{`{"a":[1,2.5e-3,null]}`, `"\ud83d\ude00\ud83d \/"`, `[1,]`, `{"a" 1}`, `01`, `1.`, `-`, `.5`, `"\x"`, "\"\t\"", "\"\xff\"", `[1}`, `tru`, "1\x00", "[\x00]"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l := Lexer{Data: []byte(text)}
		l.Skip()
		l.End()
		sameGrammar := !strings.ContainsAny(text, "NI") && len(text) <= 2*MaxDepth
		if want := json.Valid(l.Data) && utf8.ValidString(text); sameGrammar && want != (l.Err == nil) {
			t.Fatalf("%q: %v", text, l.Err)
		}
		var want string
		if again := (Lexer{Data: l.Data}); l.Err == nil && again.Peek() == '"' && json.Unmarshal(l.Data, &want) == nil && string(again.Text()) != want {
			t.Fatalf("%s is not read as %q", text, want)
		}
	})
}
