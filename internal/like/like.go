// Package like matches text against SQL's LIKE patterns.
//
// [Compile] prepares a pattern once; goroutines may share the result. To ignore
// case, put both the pattern and the text in lower case.
package like

import (
	"fmt"
	"regexp"
	"strings"
)

// NoEscape is the escape character of a pattern that has none.
const NoEscape = -1

// Compile gives the test of whether a whole text fits the pattern, in which %
// is any run of characters and _ is any one, unless it follows escape.
func Compile(pattern string, escape rune) (func(text string) bool, error) {
	var run, expression strings.Builder
	var runs []string // what stands between the % signs
	escaped, plain := false, true
	for _, c := range pattern {
		switch {
		case !escaped && c == escape:
			escaped = true
		case !escaped && c == '%':
			runs = append(runs, run.String())
			run.Reset()
			expression.WriteString(".*")
		case !escaped && c == '_':
			plain = false
			expression.WriteByte('.')
		default:
			escaped = false
			run.WriteRune(c)
			expression.WriteString(regexp.QuoteMeta(string(c)))
		}
	}
	if escaped {
		return nil, fmt.Errorf("the LIKE pattern %q ends in its escape character", pattern)
	}
	if plain {
		return inTurn(runs, run.String()), nil
	}
	compiled, err := regexp.Compile(`(?s)^` + expression.String() + `$`)
	if err != nil {
		return nil, fmt.Errorf("the LIKE pattern is too long: %w", err)
	}
	return compiled.MatchString, nil
}

// inTurn matches text that starts with the first run, has the others in order,
// and ends with last.
func inTurn(runs []string, last string) func(string) bool {
	if len(runs) == 0 {
		return func(text string) bool { return text == last }
	}
	return func(text string) bool {
		text, ok := strings.CutPrefix(text, runs[0])
		for i := 1; ok && i < len(runs); i++ {
			_, text, ok = strings.Cut(text, runs[i])
		}
		return ok && strings.HasSuffix(text, last)
	}
}
