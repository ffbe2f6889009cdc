package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Request is one GET.
type Request struct {
	URL string
	// Headers are the user's. They go only to the host of Origin, as does a
	// password in Origin, whatever a redirect or a service's link says.
	Headers map[string]string
	// Origin is the URL that the user gave; URL if empty.
	Origin string
	// Public headers, such as Accept, go to any host. The user's override them.
	Public http.Header
	// Allow, if set, may refuse URL, and any that a redirect leads to.
	Allow func(url string) error
	// BeforeAttempt, if set, is called before every attempt: a rate limit waits here.
	BeforeAttempt func(context.Context) error
}

const maxRedirects = 10

var errRedirects = fmt.Errorf("the server redirects more than %d times", maxRedirects)

// prepare checks all that no retry can mend.
func (r Request) prepare(ctx context.Context) (*http.Request, *url.URL, error) {
	// A browser shows and accepts spaces, so people paste them.
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.ReplaceAll(r.URL, " ", "%20"), nil)
	origin, originErr := url.Parse(cmp.Or(r.Origin, r.URL))
	// The parser's own message would quote part of a password.
	if err != nil || originErr != nil || request.URL.Host == "" || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return nil, nil, errors.New("the address is not a valid http or https URL")
	}
	for name, value := range r.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, nil, fmt.Errorf("header %q holds a character that HTTP does not allow, such as a line break", name)
		}
	}
	r.setHeaders(request, origin)
	return request, origin, r.allow(request.URL)
}

func (r Request) allow(to *url.URL) error {
	if r.Allow == nil {
		return nil
	}
	return r.Allow(to.String())
}

// setHeaders starts afresh, which also drops the Referer of a redirect and the query in it.
func (r Request) setHeaders(request *http.Request, origin *url.URL) {
	request.Header = http.Header{"User-Agent": {"gander"}}
	maps.Copy(request.Header, r.Public)
	if !SameHost(origin, request.URL) {
		return
	}
	if password, _ := origin.User.Password(); origin.User != nil {
		request.SetBasicAuth(origin.User.Username(), password)
	}
	for name, value := range r.Headers {
		request.Header.Set(name, value)
	}
}

// SameHost reports whether secrets for origin may go to another URL. It allows
// the step from http to https, and no other change of scheme or port.
func SameHost(origin, to *url.URL) bool {
	upgrade := origin.Scheme == "http" && port(origin) == "80" && to.Scheme == "https" && port(to) == "443"
	return strings.EqualFold(origin.Hostname(), to.Hostname()) && (upgrade || origin.Scheme == to.Scheme && port(origin) == port(to))
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}
