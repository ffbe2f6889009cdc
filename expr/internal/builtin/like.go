package builtin

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/table"
)

func like(ignoreCase bool) fn.Impl {
	return func(c *fn.Call) (_ *fn.Expr, err error) {
		if err := c.Want(fn.Text); err != nil {
			return nil, err
		}
		escape := ""
		if len(c.Args) > 2 {
			if escape, err = c.FixedText(2); err != nil {
				return nil, err
			}
			if countRunes(escape) > 1 {
				return nil, c.Args[2].Errorf("ESCAPE takes one character")
			}
		}
		if ignoreCase {
			escape = strings.ToLower(escape)
			for i := range 2 {
				if c.Args[i], err = lower(c.With(c.Args[i])); err != nil {
					return nil, err
				}
			}
		}
		compiled, err := fn.Prepare(c, 1, func(pattern string) (likePattern, error) { return compileLike(pattern, escape) })
		if err != nil {
			return nil, err
		}
		return c.EachRow(fn.Boolean.Type(), func(r *fn.Row, out *table.Column) error {
			pattern, err := compiled(r)
			if err == nil {
				table.Append(out, pattern.matches(r.Text(0)))
			}
			return err
		}), nil
	}
}

// likePattern is the stretches between % signs.
type likePattern []likeStretch

// likeStretch is the plain texts between _ signs.
type likeStretch []string

func compileLike(source, escape string) (likePattern, error) {
	var pattern likePattern
	var stretch likeStretch
	var plain []byte
	escaped := false
	for _, char := range source {
		switch {
		case !escaped && string(char) == escape:
			escaped = true
		case escaped || char != '%' && char != '_':
			plain, escaped = utf8.AppendRune(plain, char), false
		default:
			if stretch, plain = append(stretch, string(plain)), plain[:0]; char == '%' {
				pattern, stretch = append(pattern, stretch), nil
			}
		}
	}
	if escaped {
		return nil, errors.New("the pattern ends in its escape character")
	}
	return append(pattern, append(stretch, string(plain))), nil
}

// matches anchors the first and last stretch, and takes each of the others as
// early as it can, so it never has to go back.
func (p likePattern) matches(text string) bool {
	text, ok := p[0].cutPrefix(text)
	if len(p) == 1 || !ok {
		return ok && text == ""
	}
	text, ok = p[len(p)-1].cutSuffix(text)
	for i := 1; ok && i < len(p)-1; i++ {
		text, ok = p[i].cutThrough(text)
	}
	return ok
}

func (s likeStretch) cutPrefix(text string) (rest string, ok bool) {
	text, ok = strings.CutPrefix(text, s[0])
	for i := 1; ok && i < len(s); i++ {
		_, size := utf8.DecodeRuneInString(text)
		text, ok = strings.CutPrefix(text[size:], s[i])
		ok = ok && size > 0
	}
	return text, ok
}

func (s likeStretch) cutSuffix(text string) (rest string, ok bool) {
	text, ok = strings.CutSuffix(text, s[len(s)-1])
	for i := len(s) - 2; ok && i >= 0; i-- {
		_, size := utf8.DecodeLastRuneInString(text)
		text, ok = strings.CutSuffix(text[:len(text)-size], s[i])
		ok = ok && size > 0
	}
	return text, ok
}

func (s likeStretch) cutThrough(text string) (rest string, ok bool) {
	for {
		at := strings.Index(text, s[0])
		if at < 0 {
			return "", false
		}
		if rest, ok = s.cutPrefix(text[at:]); ok || at == len(text) {
			return rest, ok
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		text = text[at+size:]
	}
}
