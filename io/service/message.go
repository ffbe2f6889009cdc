package service

import (
	"cmp"
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"unicode"
)

// serverError is a response with a good status that is not what was asked for.
type serverError string

func (e serverError) Error() string { return string(e) }

// unexpected reports a body that should have been something else.
func (s *session) unexpected(wanted string, body []byte) error {
	return serverError("in place of " + wanted + ", the server sent: " + cmp.Or(s.quote(body), "nothing"))
}

var (
	exceptionCode = regexp.MustCompile(`exceptionCode="([^"]*)"`)
	markup        = regexp.MustCompile(`(?is)<!\[CDATA\[|\]\]>|<(?:style|script)\b.*?</(?:style|script)>|<[a-z/?!][^>]*>`)
)

// quote gives the words of a server's error, on one line and without secrets.
func (s *session) quote(body []byte) string {
	const mostRead, mostShown = 64 << 10, 500
	body = body[:min(len(body), mostRead)]
	text := jsonMessage(body)
	if text == "" {
		text = html.UnescapeString(markup.ReplaceAllString(string(body), " "))
		if code := exceptionCode.FindSubmatch(body); code != nil {
			text += " (" + string(code[1]) + ")"
		}
	}
	words := strings.FieldsFunc(s.secrets.Mask(text), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	shown := []rune(strings.Join(words, " "))
	if len(shown) > mostShown {
		shown = append(shown[:mostShown], '…')
	}
	return string(shown)
}

// jsonMessage reads an error of ArcGIS, of OGC API or of RFC 9457; empty if body is none.
func jsonMessage(body []byte) string {
	var problem struct {
		Error struct {
			Code    json.Number
			Message string
			Details []string
		}
		Description, Detail string
	}
	_ = json.Unmarshal(body, &problem) // members of other types are left empty
	text := strings.TrimSpace(problem.Error.Message + " " + strings.Join(problem.Error.Details, " "))
	if text != "" && problem.Error.Code != "" {
		text += " (code " + problem.Error.Code.String() + ")"
	}
	return cmp.Or(text, problem.Description, problem.Detail)
}
