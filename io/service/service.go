// Package service reads feature services: WFS 2.0, OGC API Features and ArcGIS REST.
//
// [WFS], [OAPIF] and [ArcGIS] declare the formats. Opening a source downloads
// all its pages to scratch files, which a file reader then takes as one source.
// The read fails, rather than give part of a layer, if a page repeats or the
// rows differ from the total that the server reported.
package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/secret"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/web"
)

// A session is the exchanges that open one source.
type session struct {
	format.Request
	worker  *work.Worker
	client  *web.Client
	base    *url.URL
	accept  http.Header
	secrets secret.Set
}

// A protocol reads a source in one kind of service.
type protocol func(*session) (format.Source, error)

func opener(policy web.Policy, read protocol) func(*work.Worker, format.Request) (format.Source, error) {
	return func(w *work.Worker, r format.Request) (format.Source, error) {
		if prefix := len("WFS:"); len(r.Path) > prefix && strings.EqualFold(r.Path[:prefix], "WFS:") {
			r.Path = r.Path[prefix:]
		}
		base, err := url.Parse(r.Path)
		if err != nil || base.Host == "" {
			return nil, errors.New("the address of a service must be an http or https URL")
		}
		client, err := web.New(policy)
		if err != nil {
			return nil, err
		}
		defer client.Close()
		s := &session{Request: r, worker: w, client: client, base: base}
		s.secrets.AddFrom(r.Path)
		for _, value := range r.Headers {
			s.secrets.AddHeader(value)
		}
		return read(s)
	}
}

// get fetches an address. A refusal comes with whatever the server said.
func (s *session) get(address string) (response *web.Response, err error) {
	request := web.Request{URL: address, Origin: s.Path, Headers: s.Headers, Public: s.accept, Allow: s.Allow}
	s.worker.Idle(func() { response, err = s.client.Get(s.worker.Context(), request) })
	if refusal, ok := errors.AsType[*web.StatusError](err); ok && len(refusal.Body) > 0 {
		return nil, fmt.Errorf("%w: %s", err, s.quote(refusal.Body))
	}
	return response, err
}

// address is the user's URL with more path, and with the given names and values
// in place of its own parameters of those names, in any case. An empty value
// only removes.
func (s *session) address(path []string, parameters ...string) string {
	u := *s.base
	for _, segment := range path {
		u.RawPath = strings.TrimRight(u.EscapedPath(), "/") + "/" + url.PathEscape(segment)
		u.Path, _ = url.PathUnescape(u.RawPath) // it was just escaped
	}
	pairs := queryPairs(&u)
	for set := range slices.Chunk(parameters, 2) {
		pairs = slices.DeleteFunc(pairs, func(pair string) bool {
			name, _ := splitPair(pair)
			return strings.EqualFold(name, set[0])
		})
		if set[1] != "" {
			pairs = append(pairs, set[0]+"="+strings.ReplaceAll(url.QueryEscape(set[1]), "+", "%20"))
		}
	}
	u.RawQuery = strings.Join(pairs, "&")
	return u.String()
}

// parameter is the value that the user's URL gives to a name, in any case.
func (s *session) parameter(wanted string) string {
	for _, pair := range queryPairs(s.base) {
		if name, value := splitPair(pair); strings.EqualFold(name, wanted) {
			return value
		}
	}
	return ""
}

// follow resolves a link on the page at from. Servers copy the request's
// parameters into their links, so the user's keys are taken out of one that
// leads to another host.
func (s *session) follow(from *url.URL, link string) (string, error) {
	to, err := from.Parse(strings.TrimSpace(link))
	if err != nil {
		return "", errors.New("the link to the next page is not a URL")
	}
	if !web.SameHost(s.base, to) {
		to.User = nil
		to.RawQuery = strings.Join(slices.DeleteFunc(queryPairs(to), func(pair string) bool {
			name, value := splitPair(pair)
			return value == s.parameter(name) && secret.Mask("?"+pair) != "?"+pair
		}), "&")
	}
	return to.String(), nil
}

// queryPairs keeps the order and the spelling, which url.Values does not.
func queryPairs(u *url.URL) []string {
	return strings.FieldsFunc(u.RawQuery, func(r rune) bool { return r == '&' })
}

func splitPair(pair string) (name, value string) {
	name, value, _ = strings.Cut(pair, "=")
	if plain, err := url.QueryUnescape(value); err == nil {
		value = plain
	}
	return name, value
}

// withLayer reads the layer that the request names. The list of layers, which
// may be slow to get, is asked for only if none is named or the name is refused.
func (s *session) withLayer(list func() ([]string, error), read func(layer string) (format.Source, error)) (format.Source, error) {
	var refusal error
	if s.Layer != "" {
		source, err := read(s.Layer)
		if !mayBeUnknownLayer(err) {
			return source, err
		}
		refusal = err
	}
	layers, err := list()
	switch {
	case refusal != nil && (err != nil || len(layers) == 0 || slices.Contains(layers, s.Layer)):
		return nil, refusal
	case err != nil:
		return nil, diag.Errorf("its layers cannot be listed: %w", err).Hintf("check `uri`, or set `layer`")
	}
	at, err := format.PickLayer(qualify(s.Layer, layers), layers)
	if unknown, ok := errors.AsType[*format.LayerError](err); ok && refusal != nil {
		unknown.Message += "; " + refusal.Error()
	}
	if err != nil {
		return nil, err
	}
	source, err := read(layers[at])
	if err != nil {
		return nil, err
	}
	return amend(source, func(info *format.Info) { info.Layers = layers }), nil
}

// qualify adds a namespace prefix to a name that only one layer has.
func qualify(name string, layers []string) string {
	matches := slices.DeleteFunc(slices.Clone(layers), func(layer string) bool {
		return !strings.EqualFold(layer[strings.LastIndex(layer, ":")+1:], name)
	})
	if len(matches) == 1 {
		return matches[0]
	}
	return name
}

// mayBeUnknownLayer reports whether the server turned down the first request for what it asked.
func mayBeUnknownLayer(err error) bool {
	if _, later := errors.AsType[*laterPageError](err); later || errors.Is(err, context.Canceled) {
		return false
	}
	if refusal, ok := errors.AsType[*web.StatusError](err); ok {
		return refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusNotFound
	}
	_, said := errors.AsType[serverError](err)
	return said
}

// amended is a source of pages, with what only the service can tell of it.
type amended struct {
	format.Source
	info format.Info
}

func (a amended) Info() format.Info { return a.info }

func amend(source format.Source, change func(*format.Info)) format.Source {
	info := source.Info()
	change(&info)
	return amended{source, info}
}
