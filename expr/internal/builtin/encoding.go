package builtin

import (
	"crypto/md5" //nolint:gosec // users ask for this digest by name
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"github.com/gander-geo/gander/expr/fn"
)

func encodingFuncs() []fn.Func {
	return []fn.Func{{
		Name: "reverse", Params: "text", Impl: fn.Writing(fn.Text, reverse, fn.Text),
		Doc:     "Text backwards. An accent stays on its letter.",
		Example: example("reverse('øst')", "tsø"),
	}, {
		Name: "translate", Params: "text, from, to", Impl: fn.Writing(fn.Text, translate, fn.Text),
		Doc:     "Text with each character of from replaced by the one in its place in to, or dropped if there is none.",
		Example: example("translate('blå-bær', 'åæ-', 'aa')", "blabar"),
	}, {
		Name: "strip_accents", Params: "text", Impl: fn.Writing(fn.Text, stripAccents, fn.Text),
		Doc:     "Text without accents. Letters of their own, such as æ and ø, stay.",
		Example: example("strip_accents('Orléans')", "Orleans"),
	}, {
		Name: "format", Params: "pattern[, value, ...]", Impl: formatted(parseBraces),
		Doc:     "A pattern with values in place of {}, {0} or {:>8.2f}.",
		Example: example("format('{} is {:,.1f} m', 'E18', 1234.56)", "E18 is 1,234.6 m"),
	}, {
		Name: "printf", Params: "pattern[, value, ...]", Impl: formatted(parsePercents),
		Doc:     "A pattern with values in place of %s, %d, %x, %f, %e or %g.",
		Example: example("printf('%s-%04d', 'A', 12)", "A-0012"),
	}, {
		Name: "chr", Params: "code", Impl: fn.Writing(fn.Text, character, fn.Integer),
		Doc:     "The character with a Unicode code point.",
		Example: example("chr(229)", "å"),
	}, {
		Name: "ascii", Params: "text", Impl: fn.Unary(codePoint),
		Doc:     "The Unicode code point of the first character; 0 for empty text.",
		Example: example("ascii('A')", "65"),
	}, {
		Name: "levenshtein", Params: "a, b", Impl: fn.Rowwise(editDistance, fn.Text),
		Doc:     "The fewest characters to add, drop or change to turn one text into the other.",
		Example: example("levenshtein('kitten', 'sitting')", "3"),
	}, {
		Name: "md5", Params: "value", Impl: digest(appendMD5),
		Doc:     "The MD5 digest of text or a blob, in hexadecimal.",
		Example: example("md5('abc')", "900150983cd24fb0d6963f7d28e17f72"),
	}, {
		Name: "sha256", Params: "value", Impl: digest(appendSHA256),
		Doc:     "The SHA-256 digest of text or a blob, in hexadecimal.",
		Example: example("left(sha256('abc'), 16)", "ba7816bf8f01cfea"),
	}, {
		Name: "url_encode", Params: "text", Impl: fn.Writing(fn.Text, urlEncode, fn.Text),
		Doc:     "Text with all but letters, digits and -._~ as percent escapes.",
		Example: example("url_encode('a b/å')", "a%20b%2F%C3%A5"),
	}, {
		Name: "url_decode", Params: "text", Impl: fn.Writing(fn.Text, urlDecode, fn.Text),
		Doc:     "Text with its percent escapes undone.",
		Example: example("url_decode('a%20b')", "a b"),
	}, {
		Name: "uuid", Impl: fn.Rowwise(randomUUID), Volatile: true,
		Doc:     "A new random UUID for each row, as text.",
		Example: example("length(uuid())", "36"),
	}}
}

func reverse(dst []byte, r *fn.Row) ([]byte, error) {
	const joiner = '\u200d'
	text := r.Text(0)
	for start := len(text); start > 0; {
		char, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		if start == 0 || before != joiner && char != joiner && (char < utf8.RuneSelf || !unicode.IsMark(char)) {
			dst, text = append(dst, text[start:]...), text[:start]
		}
	}
	return dst, nil
}

func translate(dst []byte, r *fn.Row) ([]byte, error) {
	from, to := r.Text(1), r.Text(2)
	for _, char := range r.Text(0) {
		if at := strings.IndexRune(from, char); at < 0 {
			dst = utf8.AppendRune(dst, char)
		} else {
			place := countRunes(from[:at])
			dst = append(dst, runesBetween(to, place, place+1)...)
		}
	}
	return dst, nil
}

func stripAccents(dst []byte, r *fn.Row) ([]byte, error) {
	text := r.Text(0)
	if countRunes(text) == int64(len(text)) {
		return append(dst, text...), nil
	}
	bare := strings.Map(func(char rune) rune {
		if unicode.IsMark(char) {
			return -1
		}
		return char
	}, norm.NFD.String(text))
	return append(dst, norm.NFC.String(bare)...), nil
}

func character(dst []byte, r *fn.Row) ([]byte, error) {
	if code := r.Int(0); code == int64(rune(code)) && utf8.ValidRune(rune(code)) {
		return utf8.AppendRune(dst, rune(code)), nil
	}
	return nil, fmt.Errorf("%d is not a Unicode code point", r.Int(0))
}

func codePoint(text string) int32 {
	for _, first := range text {
		return first
	}
	return 0
}

func editDistance(r *fn.Row) (int64, error) {
	const mostPairs = 1 << 28
	a, b := r.Text(0), r.Text(1)
	if len(a)*len(b) > mostPairs {
		return 0, fmt.Errorf("texts of %d and %d bytes are too long to compare", len(a), len(b))
	}
	costs := make([]int32, 0, 128) // of turning what has been read of a into each start of b
	for n := range int32(countRunes(b)) + 1 {
		costs = append(costs, n)
	}
	for _, x := range a {
		diagonal, j := costs[0], 1
		costs[0]++
		for _, y := range b {
			diagonal, costs[j] = costs[j], min(costs[j]+1, costs[j-1]+1, diagonal+int32(oneIf(x != y)))
			j++
		}
	}
	return int64(costs[len(costs)-1]), nil
}

func digest(write func(dst []byte, r *fn.Row) ([]byte, error)) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		if c.Args[0].Type.Kind == fn.Blob {
			return fn.Writing(fn.Text, write, fn.Blob)(c)
		}
		return fn.Writing(fn.Text, write, fn.Text)(c)
	}
}

func appendMD5(dst []byte, r *fn.Row) ([]byte, error) {
	sum := md5.Sum(r.Bytes(0)) //nolint:gosec // users ask for this digest by name
	return hex.AppendEncode(dst, sum[:]), nil
}

func appendSHA256(dst []byte, r *fn.Row) ([]byte, error) {
	sum := sha256.Sum256(r.Bytes(0))
	return hex.AppendEncode(dst, sum[:]), nil
}

func urlEncode(dst []byte, r *fn.Row) ([]byte, error) {
	const digits = "0123456789ABCDEF"
	for _, b := range r.Bytes(0) {
		if (b|0x20)-'a' < 26 || b-'0' < 10 || slices.Contains([]byte("-._~"), b) {
			dst = append(dst, b)
		} else {
			dst = append(dst, '%', digits[b>>4], digits[b&15])
		}
	}
	return dst, nil
}

// urlDecode keeps a percent sign that starts no escape, which net/url would refuse.
func urlDecode(dst []byte, r *fn.Row) ([]byte, error) {
	start := len(dst)
	for text := r.Bytes(0); len(text) > 0; text = text[1:] {
		if text[0] == '%' && len(text) > 2 {
			if decoded, err := hex.AppendDecode(dst, text[1:3]); err == nil {
				dst, text = decoded, text[2:]
				continue
			}
		}
		dst = append(dst, text[0])
	}
	if !utf8.Valid(dst[start:]) {
		return nil, fmt.Errorf("%s does not decode to UTF-8", fn.Quote(r.Text(0)))
	}
	return dst, nil
}

func randomUUID(*fn.Row) (string, error) { return uuid.NewString(), nil }
