package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	quotedNameToken
	stringToken
	numberToken
	paramToken
	symbolToken
)

type token struct {
	Span
	kind tokenKind
	text string
	// key is what the grammar matches: a symbol, or a bare word in lower case.
	key string
}

// symbols lists each before any that it starts with.
const symbols = "->> -> :: := => || <> != <= >= == // ** !~ + - * / % ^ = < > ~ ( ) [ ] { } , . :"

// lex splits src into tokens, the last of which is an endToken.
func lex(src string) ([]token, *Error) {
	var tokens []token
	for at := 0; ; {
		rest := strings.TrimLeftFunc(src[at:], unicode.IsSpace)
		at = len(src) - len(rest)
		switch {
		case rest == "":
			return append(tokens, token{Span: Span{at, 0}}), nil
		case strings.HasPrefix(rest, "--"):
			comment, _, _ := strings.Cut(rest, "\n")
			at += len(comment)
		case strings.HasPrefix(rest, "/*"):
			width := blockCommentWidth(rest)
			if width < 0 {
				return nil, Span{at, 2}.Errorf("this comment is never closed")
			}
			at += width
		default:
			t, err := lexToken(rest, at)
			if err != nil {
				return nil, err
			}
			tokens = append(tokens, t)
			at += t.Width
		}
	}
}

// blockCommentWidth measures a comment, in which others may nest; -1 if it has no end.
func blockCommentWidth(s string) int {
	for at, open := 0, 0; at+1 < len(s); at++ {
		switch s[at : at+2] {
		case "/*":
			open, at = open+1, at+1
		case "*/":
			if open, at = open-1, at+1; open == 0 {
				return at + 1
			}
		}
	}
	return -1
}

func lexToken(s string, at int) (token, *Error) {
	first, size := utf8.DecodeRuneInString(s)
	switch {
	case first == '\'':
		return lexQuoted(s, at, stringToken)
	case first == '"':
		return lexQuoted(s, at, quotedNameToken)
	case startsWithDigit(strings.TrimPrefix(s, ".")):
		width := numberWidth(s)
		return token{Span{at, width}, numberToken, strings.ReplaceAll(s[:width], "_", ""), ""}, nil
	case first == '_' || unicode.IsLetter(first):
		word := leadingWord(s)
		return token{Span{at, len(word)}, wordToken, word, strings.ToLower(word)}, nil
	case first == '$' && leadingWord(s[1:]) != "":
		name := leadingWord(s[1:])
		return token{Span{at, 1 + len(name)}, paramToken, name, ""}, nil
	case first == '$':
		return token{}, Span{at, 1}.Errorf(`unexpected "$"`).Hintf("in an expression, a parameter is written $name")
	}
	for symbol := range strings.SplitSeq(symbols, " ") {
		if strings.HasPrefix(s, symbol) {
			return token{Span{at, len(symbol)}, symbolToken, symbol, symbol}, nil
		}
	}
	return token{}, Span{at, size}.Errorf("unexpected %q", s[:size])
}

func lexQuoted(s string, at int, kind tokenKind) (token, *Error) {
	quote := s[:1]
	for end := 1; ; end++ {
		next := strings.Index(s[end:], quote)
		if next < 0 {
			return token{}, Span{at, 1}.Errorf("this quote is never closed").Hintf("write %s twice to use it inside quotes", quote)
		}
		if end += next + 1; !strings.HasPrefix(s[end:], quote) {
			return token{Span{at, end}, kind, strings.ReplaceAll(s[1:end-1], quote+quote, quote), ""}, nil
		}
	}
}

func leadingWord(s string) string {
	return s[:len(s)-len(strings.TrimLeftFunc(s, func(r rune) bool {
		return r == '_' || r == '$' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	}))]
}

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

func numberWidth(s string) int {
	rest := skipDigits(s)
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		rest = skipDigits(fraction)
	}
	if len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		exponent := rest[1:]
		if exponent[0] == '+' || exponent[0] == '-' {
			exponent = exponent[1:]
		}
		if startsWithDigit(exponent) {
			rest = skipDigits(exponent)
		}
	}
	return len(s) - len(rest)
}

// skipDigits passes digits, and single underscores between them.
func skipDigits(s string) string {
	for startsWithDigit(s) {
		if s = s[1:]; strings.HasPrefix(s, "_") && startsWithDigit(s[1:]) {
			s = s[1:]
		}
	}
	return s
}
