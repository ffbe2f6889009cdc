// Package secret keeps passwords and keys out of messages, logs and history.
//
// [Mask] hides what the shape of a text gives away: passwords in URLs and
// connection strings, and query values with telling names. A [Set] also hides
// the values that it has been told of, wherever they turn up.
package secret

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Hidden stands in for a secret.
const Hidden = "***"

const tellingWords = `(?:key|token|secret|password|sig)`

var (
	tellingName = regexp.MustCompile(`(?i)` + tellingWords)
	// In each shape, the first group is the secret.
	shapes = []*regexp.Regexp{
		// People leave @, ? and # unescaped in passwords, so it runs to the last @ before the path.
		regexp.MustCompile(`://[^\s:/?#"]*:([^\s/"]+)@`),
		// Or a slash; but digits before that are a port.
		regexp.MustCompile(`://[^\s:/?#@"\[]*:(\d*[^\s\d/?#@"][^\s@"]*)@`),
		regexp.MustCompile(`(?i)[?&;][^\s?&;=/"]*` + tellingWords + `[^\s?&=/"]*=([^\s&#"'<>]*[^\s&#"'<>:,)}\]])`),
		regexp.MustCompile(`(?i)(?:^|[^\w?&;-])\w*password *= *('(?:[^'\\\n]|\\.)*'|(?:\\.|[^\s"])*[^\s":])`),
	}
	// A placeholder names a secret, and is none itself.
	placeholder = regexp.MustCompile(`^(?:\w+ )?\$\{[^}]*[,'}]*$`)
)

// Mask hides the secrets that can be told by what surrounds them.
func Mask(text string) string { return hide(text, byShape(text)) }

// span is the bytes of a text from one offset up to another.
type span struct{ from, to int }

func byShape(text string) (spans []span) {
	for _, shape := range shapes {
		for _, at := range shape.FindAllStringSubmatchIndex(text, -1) {
			if !placeholder.MatchString(text[at[2]:at[3]]) {
				spans = append(spans, span{at[2], at[3]})
			}
		}
	}
	return spans
}

// merge sorts spans, and joins those that meet.
func merge(spans []span) (merged []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.from <= merged[last].to {
			merged[last].to = max(merged[last].to, s.to)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func hide(text string, spans []span) string {
	var masked strings.Builder
	done := 0
	for _, s := range merge(spans) {
		masked.WriteString(text[done:s.from] + Hidden)
		done = s.to
	}
	return masked.String() + text[done:]
}

// Set is the secrets of one run. The zero value is empty, and any goroutine may use it.
type Set struct {
	mu     sync.Mutex
	values []string
}

// Add makes a value secret, also as a URL or a quoted string spells it.
func (s *Set) Add(value string) {
	if value = strings.TrimSpace(value); value == "" || placeholder.MatchString(value) {
		return
	}
	quoted := strconv.Quote(value)
	spellings := []string{value, url.QueryEscape(value), url.PathEscape(value), quoted[1 : len(quoted)-1]}
	if plain, err := url.PathUnescape(value); err == nil {
		spellings = append(spellings, plain)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spelling := range spellings {
		if !slices.Contains(s.values, spelling) {
			s.values = append(s.values, spelling)
		}
	}
}

// AddHeader makes a header's value secret and, since a server may quote it
// alone, the token after a scheme such as Bearer.
func (s *Set) AddHeader(value string) {
	s.Add(value)
	if words := strings.Fields(value); len(words) == 2 {
		s.Add(words[1])
	}
}

// AddFrom makes secret whatever [Mask] hides in a URL or connection string.
func (s *Set) AddFrom(uri string) {
	for _, at := range byShape(uri) {
		// A short password is often a word that messages need, such as the name of the database.
		if value := strings.Trim(uri[at.from:at.to], "'"); len(value) >= distinctLength {
			s.Add(value)
		}
	}
}

// Mask hides the values in the set, and all that the function [Mask] does.
func (s *Set) Mask(text string) string { return hide(text, s.find(text)) }

// A shorter value is hidden only as a whole word: inside one it is chance.
const distinctLength = 6

func (s *Set) find(text string) []span {
	spans := byShape(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range s.values {
		for from := 0; ; from++ {
			skip := strings.Index(text[from:], value)
			if skip < 0 {
				break
			}
			from += skip
			if to := from + len(value); len(value) >= distinctLength || !isWordByte(text, from-1) && !isWordByte(text, to) {
				spans = append(spans, span{from, to})
			}
		}
	}
	return spans
}

func isWordByte(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at]
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
