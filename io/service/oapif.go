package service

import (
	"cmp"
	stdjson "encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/json"
	"github.com/gander-geo/gander/io/web"
)

// OAPIF declares OGC API Features.
func OAPIF() format.Format {
	return format.Format{
		Name:    "oapif",
		Summary: "A collection of an OGC API Features service, in lon/lat, read to its last page. `uri` is the landing page and `layer` the collection's id.",
		Service: true,
		LonLat:  true,
		Check:   checkLonLat,
		Open:    opener(web.DefaultPolicy(), readOAPIF),
	}
}

// People paste the address of the collection that they are looking at.
var collectionPath = regexp.MustCompile(`^(.*)/collections/([^/]+)(?:/items)?/?$`)

func readOAPIF(s *session) (format.Source, error) {
	if err := checkLonLat(s.Request); err != nil {
		return nil, err
	}
	s.CRS = nil // it says no more than GeoJSON implies
	if asked := s.parameter("crs"); asked != "" && !strings.Contains(asked, "CRS84") {
		return nil, diag.Errorf("this kind of service is read in lon/lat, but the URL asks for another `crs`").Hintf("remove that parameter")
	}
	if parts := collectionPath.FindStringSubmatch(s.base.Path); parts != nil && s.Layer == "" {
		s.base.Path, s.Layer = parts[1], parts[2]
	}
	s.accept = http.Header{"Accept": {"application/geo+json, application/json"}}
	return s.withLayer(s.listCollections, func(layer string) (format.Source, error) {
		pages, err := s.download(s.address([]string{"collections", layer, "items"}, "limit", strconv.Itoa(s.PageSize)), s.readItems)
		if err != nil {
			return nil, err
		}
		return json.OpenPages(s.worker, s.Request, pages.paths)
	})
}

func (s *session) listCollections() (ids []string, err error) {
	const wanted = "a list of collections"
	var list struct {
		Collections []struct{ ID, ItemType string }
	}
	body, err := s.getJSON(s.address([]string{"collections"}), wanted, &list)
	if err == nil && list.Collections == nil {
		err = s.unexpected(wanted, body)
	}
	for _, collection := range list.Collections {
		if strings.EqualFold(cmp.Or(collection.ItemType, "feature"), "feature") {
			ids = append(ids, collection.ID)
		}
	}
	return ids, err
}

func (s *session) readItems(response *web.Response, _ int) (page, error) {
	p, members, err := s.readCollection(response.Body)
	if err != nil {
		return p, err
	}
	p.total = parseTotal(strings.Trim(string(members["numberMatched"]), `"`))
	if links := members["links"]; links != nil {
		p.next, err = s.nextLink(response.URL, links)
	}
	return p, err
}

// nextLink prefers JSON, since a page may link to the next in several formats.
func (s *session) nextLink(from *url.URL, text []byte) (string, error) {
	type link struct{ Rel, Type, Href string }
	var links []link
	if stdjson.Unmarshal(text, &links) != nil {
		return "", errors.New("the response's `links` are not a list of links")
	}
	links = slices.DeleteFunc(links, func(l link) bool { return !strings.EqualFold(l.Rel, "next") || l.Href == "" })
	if len(links) == 0 {
		return "", nil
	}
	for _, mediaType := range []string{"geo+json", "json"} {
		if at := slices.IndexFunc(links, func(l link) bool { return strings.Contains(l.Type, mediaType) }); at >= 0 {
			return s.follow(from, links[at].Href)
		}
	}
	return s.follow(from, links[0].Href)
}
