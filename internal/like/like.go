// Package like matches text against SQL's LIKE patterns.
//
// [Compile] prepares a pattern once; goroutines may share the result. To ignore
// case, put both the pattern and the text in lower case.
package like

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// Pattern is the stretches between % signs.
type Pattern []stretch

// stretch is the plain texts between _ signs.
type stretch []string

// Compile reads a pattern in which % is any run of characters and _ is any one,
// unless it follows escape, which is one character or none.
func Compile(source, escape string) (Pattern, error) {
	var pattern Pattern
	var current stretch
	var plain []byte
	escaped := false
	for _, char := range source {
		switch {
		case !escaped && string(char) == escape:
			escaped = true
		case escaped || char != '%' && char != '_':
			plain, escaped = utf8.AppendRune(plain, char), false
		default:
			if current, plain = append(current, string(plain)), plain[:0]; char == '%' {
				pattern, current = append(pattern, current), nil
			}
		}
	}
	if escaped {
		return nil, errors.New("the pattern ends in its escape character")
	}
	return append(pattern, append(current, string(plain))), nil
}

// Matches tests a whole text. It anchors the first and last stretch, and takes
// each of the others as early as it can, so it never has to go back.
func (p Pattern) Matches(text string) bool {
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

func (s stretch) cutPrefix(text string) (rest string, ok bool) {
	text, ok = strings.CutPrefix(text, s[0])
	for i := 1; ok && i < len(s); i++ {
		_, size := utf8.DecodeRuneInString(text)
		text, ok = strings.CutPrefix(text[size:], s[i])
		ok = ok && size > 0
	}
	return text, ok
}

func (s stretch) cutSuffix(text string) (rest string, ok bool) {
	text, ok = strings.CutSuffix(text, s[len(s)-1])
	for i := len(s) - 2; ok && i >= 0; i-- {
		_, size := utf8.DecodeLastRuneInString(text)
		text, ok = strings.CutSuffix(text[:len(text)-size], s[i])
		ok = ok && size > 0
	}
	return text, ok
}

func (s stretch) cutThrough(text string) (rest string, ok bool) {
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
