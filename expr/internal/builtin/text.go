package builtin

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/table"
)

func textFuncs() []fn.Func {
	return []fn.Func{{
		Name: "concat", Params: "value, ...", Impl: concat,
		Doc:     "The values as text, end to end. NULLs are skipped.",
		Example: example("concat('A', NULL, 12)", "A12"),
	}, {
		Name: "concat_ws", Params: "separator, value, ...", Impl: concatWith,
		Doc:     "The values as text, with a separator between. NULLs are skipped.",
		Example: example("concat_ws('-', 'A', NULL, 12)", "A-12"),
	}, {
		Name: "lower", Params: "text", Impl: lower,
		Doc:     "Text in lower case.",
		Example: example("lower('ØST')", "øst"),
	}, {
		Name: "upper", Params: "text", Impl: letterCase{'a', upperRune}.impl,
		Doc:     "Text in upper case.",
		Example: example("upper('øst')", "ØST"),
	}, {
		Name: "length", Aliases: []string{"len"}, Params: "value", Impl: length,
		Doc:     "The number of characters in text, or of items in a list.",
		Example: example("length('øst')", "3"),
	}, {
		Name: "trim", Params: "text[, characters]", Impl: trim(true, true),
		Doc:     "Text without spaces, or the given characters, at either end.",
		Example: example("trim('--a-b-', '-')", "a-b"),
	}, {
		Name: "ltrim", Params: "text[, characters]", Impl: trim(true, false),
		Doc:     "Text without spaces, or the given characters, at its start.",
		Example: example("ltrim('0070', '0')", "70"),
	}, {
		Name: "rtrim", Params: "text[, characters]", Impl: trim(false, true),
		Doc:     "Text without spaces, or the given characters, at its end.",
		Example: example("rtrim('0070', '0')", "007"),
	}, {
		Name: "substring", Aliases: []string{"substr"}, Params: "text, start[, count]", Impl: fn.Rowwise(substring, fn.Text, fn.Integer),
		Doc:     "Characters from start, counted from 1, or from the end if negative. A negative count reads backwards.",
		Example: example("substring('harbour', 2, 3)", "arb"),
	}, {
		Name: "left", Params: "text, count", Impl: fn.Binary(left),
		Doc:     "The first characters. A negative count drops that many from the end.",
		Example: example("left('harbour', 3)", "har"),
	}, {
		Name: "right", Params: "text, count", Impl: fn.Binary(right),
		Doc:     "The last characters. A negative count drops that many from the start.",
		Example: example("right('harbour', 3)", "our"),
	}, {
		Name: "replace", Params: "text, old, new", Impl: fn.Writing(fn.Text, replace, fn.Text),
		Doc:     "Text with every old replaced by new.",
		Example: example("replace('1,5', ',', '.')", "1.5"),
	}, {
		Name: "contains", Params: "text, part", Impl: contains,
		Doc:     "Whether part occurs in text, or in a list.",
		Example: example("contains('harbour', 'bo')", "true"),
	}, {
		Name: "starts_with", Params: "text, prefix", Impl: fn.Binary(strings.HasPrefix),
		Doc:     "Whether text begins with prefix.",
		Example: example("starts_with('E18', 'E')", "true"),
	}, {
		Name: "ends_with", Params: "text, suffix", Impl: fn.Binary(strings.HasSuffix),
		Doc:     "Whether text ends with suffix.",
		Example: example("ends_with('E18', 'E')", "false"),
	}, {
		Name: "strpos", Aliases: []string{"instr", "position"}, Params: "text, part", Impl: fn.Binary(position),
		Doc:     "Where part first occurs, from 1; 0 if it does not. Also written position(part IN text).",
		Example: example("strpos('øst', 't')", "3"),
	}, {
		Name: "lpad", Params: "text, length, pad", Impl: pad(true),
		Doc:     "Text filled out at its start, or cut, to a length.",
		Example: example("lpad('301', 4, '0')", "0301"),
	}, {
		Name: "rpad", Params: "text, length, pad", Impl: pad(false),
		Doc:     "Text filled out at its end, or cut, to a length.",
		Example: example("rpad('ab', 4, '.')", "ab.."),
	}, {
		Name: "repeat", Params: "text, count", Impl: fn.Writing(fn.Text, repeat, fn.Text, fn.Integer),
		Doc:     "Text several times over.",
		Example: example("repeat('ab', 2)", "abab"),
	}, {
		Name: "split_part", Params: "text, separator, index", Impl: fn.Rowwise(splitPart, fn.Text, fn.Text, fn.Integer),
		Doc:     "One part of split text, counted from 1, or from the end if negative; empty if there is none.",
		Example: example("split_part('a/b/c', '/', -1)", "c"),
	}, {
		Name: "string_split", Params: "text, separator", Impl: fn.PerRow(textList(), split, fn.Text),
		Doc:     "The parts of text between separators.",
		Example: example("string_split('a/b', '/')", "[a, b]"),
	}}
}

func textList() table.Type { return table.ListOf(fn.Text.Type()) }

func hasList(c *fn.Call) bool {
	return slices.ContainsFunc(c.Args, func(arg *fn.Expr) bool { return arg.Type.Kind == table.List })
}

func countRunes(text string) int64 { return int64(utf8.RuneCountInString(text)) }

func length(c *fn.Call) (*fn.Expr, error) {
	if !hasList(c) {
		return fn.Unary(countRunes)(c)
	}
	return c.EachRow(fn.Integer.Type(), func(r *fn.Row, out *table.Column) error {
		_, from, to := itemsOf(r)
		table.Append(out, int64(to-from))
		return nil
	}), nil
}

func trim(start, end bool) fn.Impl {
	isSpace := func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }
	return fn.Rowwise(func(r *fn.Row) (string, error) {
		text := r.Text(0)
		if r.Len() > 1 {
			if start {
				text = strings.TrimLeft(text, r.Text(1))
			}
			if end {
				text = strings.TrimRight(text, r.Text(1))
			}
			return text, nil
		}
		for start && text != "" && text[0] == ' ' {
			text = text[1:]
		}
		for end && text != "" && text[len(text)-1] == ' ' {
			text = text[:len(text)-1]
		}
		if start && text != "" && text[0] >= utf8.RuneSelf {
			text = strings.TrimLeftFunc(text, isSpace)
		}
		if end && text != "" && text[len(text)-1] >= utf8.RuneSelf {
			text = strings.TrimRightFunc(text, isSpace)
		}
		return text, nil
	}, fn.Text)
}

// skipRunes is the offset in bytes past the first count characters.
func skipRunes(text string, count int64) int {
	for at := range len(text) {
		if utf8.RuneStart(text[at]) {
			if count <= 0 {
				return at
			}
			count--
		}
	}
	return len(text)
}

// runesBetween is the characters from up to, but without, to, counted from 0.
func runesBetween(text string, from, to int64) string {
	text = text[skipRunes(text, from):]
	return text[:skipRunes(text, to-max(from, 0))]
}

// bounded limits a position to more than any text or list has, so that sums of two cannot overflow.
func bounded(n int64) int64 {
	const far = 1 << 60
	return min(max(n, -far), far)
}

func substring(r *fn.Row) (string, error) {
	text, from := r.Text(0), bounded(r.Int(1))-1
	if from < -1 {
		from += countRunes(text) + 1
	}
	if r.Len() == 2 {
		return text[skipRunes(text, from):], nil
	}
	to := from + bounded(r.Int(2))
	return runesBetween(text, min(from, to), max(from, to)), nil
}

func left(text string, count int64) string {
	if count < 0 {
		count += countRunes(text)
	}
	return text[:skipRunes(text, count)]
}

func right(text string, count int64) string {
	if count < 0 {
		return text[skipRunes(text, -bounded(count)):]
	}
	return text[skipRunes(text, countRunes(text)-count):]
}

func replace(dst []byte, r *fn.Row) ([]byte, error) {
	text, old, fresh := r.Text(0), r.Text(1), r.Text(2)
	for grown := 0; old != ""; {
		before, after, found := strings.Cut(text, old)
		if !found {
			break
		}
		if grown += len(fresh) - len(old); grown > fn.MaxValue {
			return nil, fn.CheckSize(float64(grown))
		}
		dst, text = append(append(dst, before...), fresh...), after
	}
	return append(dst, text...), nil
}

func contains(c *fn.Call) (*fn.Expr, error) {
	if c.Args[0].Type.Kind == table.List {
		return listContains(c)
	}
	return fn.Binary(strings.Contains)(c)
}

func position(text, part string) int64 {
	if before, _, found := strings.Cut(text, part); found {
		return countRunes(before) + 1
	}
	return 0
}

func pad(atStart bool) fn.Impl {
	return fn.Writing(fn.Text, func(dst []byte, r *fn.Row) (_ []byte, err error) {
		size, filler := max(r.Int(1), 0), r.Text(2)
		text := left(r.Text(0), size)
		missing := size - countRunes(text)
		if missing == 0 {
			return append(dst, text...), nil
		}
		if filler == "" {
			return nil, errors.New("the padding is empty")
		}
		if !atStart {
			dst, text = append(dst, text...), ""
		}
		each := countRunes(filler)
		dst, err = appendRepeated(dst, filler, missing/each)
		return append(append(dst, left(filler, missing%each)...), text...), err
	}, fn.Text, fn.Integer, fn.Text)
}

func repeat(dst []byte, r *fn.Row) ([]byte, error) { return appendRepeated(dst, r.Text(0), r.Int(1)) }

func appendRepeated(dst []byte, text string, count int64) ([]byte, error) {
	if err := fn.CheckSize(float64(len(text)) * float64(count)); err != nil || text == "" {
		return dst, err
	}
	for range count {
		dst = append(dst, text...)
	}
	return dst, nil
}

func splitPart(r *fn.Row) (string, error) {
	text, separator, index := r.Text(0), r.Text(1), r.Int(2)
	switch {
	case index < 0 && separator == "":
		index += countRunes(text) + 1
	case index < 0:
		index += int64(strings.Count(text, separator)) + 2
	}
	for part := range strings.SplitSeq(text, separator) {
		if index--; index == 0 {
			return part, nil
		}
	}
	return "", nil
}

func split(r *fn.Row, out *table.Column) error {
	if r.Text(0) == "" {
		out.Children[0].AppendText("")
	} else {
		for part := range strings.SplitSeq(r.Text(0), r.Text(1)) {
			out.Children[0].AppendText(part)
		}
	}
	out.EndNested()
	return nil
}
