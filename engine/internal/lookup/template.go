package lookup

import (
	"regexp"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
)

// Template is a URL with gaps for values: first its columns, and then its parameters.
type Template struct {
	// Columns are the names in its placeholders, in order.
	Columns []string
	texts   []string // around the gaps, encoded
}

var (
	templateToken = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]|[^{}]+`)
	// In these, {} stands for any placeholder.
	authority = regexp.MustCompile(`^(?i:https?)://([^/?#]+)`)
	// A value may choose a user or a subdomain, but never end the host's name.
	fixedDomain = regexp.MustCompile(`^[^{}]*$|@[^{}@]+$|\.[^{}.:]+\.[^{}.:]*[a-zA-Z][^{}]*$`)
)

// ParseTemplate reads a URL with {column} placeholders, and appends parameters of the given names.
func ParseTemplate(text string, parameters []string) (Template, error) {
	t := Template{texts: []string{""}}
	for _, token := range templateToken.FindAllString(strings.TrimSpace(text), -1) {
		switch last := &t.texts[len(t.texts)-1]; {
		case token == "{{" || token == "}}":
			*last += token[:1]
		case token == "{" || token == "}":
			return t, diag.Errorf("`url` has a %s without its pair", token).Hintf("write %s%[1]s for the brace itself", token)
		case token[0] != '{':
			*last += token
		case strings.TrimSpace(token[1:len(token)-1]) == "":
			return t, diag.Errorf("`url` has an empty placeholder, {}").Hintf("put a column's name between the braces")
		default:
			t.Columns, t.texts = append(t.Columns, strings.TrimSpace(token[1:len(token)-1])), append(t.texts, "")
		}
	}
	for i, text := range t.texts {
		t.texts[i] = string(appendEncoded(nil, text, reserved))
	}
	switch host := authority.FindStringSubmatch(strings.Join(t.texts, "{}")); {
	case host == nil:
		return t, diag.Errorf("`url` must start with http:// or https:// and a host").Hintf("for whole URLs from a column, use `url_column`")
	case !fixedDomain.MatchString(host[1]):
		return t, diag.Errorf("a placeholder in `url` could send the request to another host").
			Hintf("put a / after the host or, for whole URLs from a column, use `url_column`")
	}
	t.addParameters(parameters)
	return t, nil
}

func (t *Template) addParameters(names []string) {
	last := len(t.texts) - 1
	t.texts[last], _, _ = strings.Cut(t.texts[last], "#") // it would swallow them, and is never sent
	for _, name := range names {
		separator := "?"
		if sofar := strings.Join(t.texts, "{}"); strings.Contains(sofar, "?") && strings.TrimRight(sofar, "?&") != sofar {
			separator = ""
		} else if strings.Contains(sofar, "?") {
			separator = "&"
		}
		t.texts[len(t.texts)-1] += separator + string(appendEncoded(nil, name, inName)) + "="
		t.texts = append(t.texts, "")
	}
}

// Append writes the URL, with value(i) in the gap of that number.
func (t Template) Append(dst []byte, value func(gap int) string) []byte {
	dst = append(dst, t.texts[0]...)
	for gap, text := range t.texts[1:] {
		dst = append(appendEncoded(dst, value(gap), ""), text...)
	}
	return dst
}

// AppendURL writes a whole URL, and encodes only what a URL cannot hold.
func AppendURL(dst []byte, url string) []byte {
	return appendEncoded(dst, strings.TrimSpace(url), reserved)
}

// The punctuation of RFC 3986 that may stay as it is in a URL, and in the name of a parameter.
const (
	inName   = "%:/?[]@!$'()*+,;"
	reserved = inName + "#&="
)

// appendEncoded keeps letters, digits, -_.~ and what is in kept; a % only if it starts an escape.
func appendEncoded(dst []byte, text, kept string) []byte {
	const hex = "0123456789ABCDEFabcdef"
	for i := range len(text) {
		c := text[i]
		keep := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' ||
			strings.IndexByte("-_.~", c) >= 0 || strings.IndexByte(kept, c) >= 0
		if keep && (c != '%' || i+2 < len(text) && strings.Trim(text[i+1:i+3], hex) == "") {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hex[c>>4], hex[c&15])
		}
	}
	return dst
}
