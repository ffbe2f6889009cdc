package input

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/gander-geo/gander/io/internal/files"
	"github.com/gander-geo/gander/io/web"
)

// site is a web server. A name in it is a URL up to its query.
type site struct {
	client  *web.Client
	query   string // with its question mark
	headers map[string]string
	allow   func(url string) error
}

func isHTTP(uri string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(uri), "://")
	return scheme == "http" || scheme == "https"
}

func splitQuery(uri string) (address, query string) {
	if at := strings.IndexAny(uri, "?#"); at >= 0 {
		return uri[:at], uri[at:]
	}
	return uri, ""
}

func (s site) uri(name string) string { return name + s.query }

// fileName is the name to save a download under, which may become its layer's.
func (site) fileName(name string) string {
	const longest = 200
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	name = path.Base(name)
	return name[max(len(name)-longest, 0):]
}

func (site) list(context.Context, string, string) ([]entry, error) { return nil, errors.ErrUnsupported }

func (s site) copy(ctx context.Context, name, to string) error {
	_, err := s.copyRange(ctx, name, "", to)
	return err
}

func (s site) copyRange(ctx context.Context, name, byteRange, to string) (http.Header, error) {
	request := web.Request{URL: s.uri(name), Headers: s.headers, Public: http.Header{}, Allow: s.allow}
	if byteRange != "" {
		request.Public.Set("Range", byteRange)
	}
	if byteRange != "" || files.HasSuffix(name, ".gz") {
		// Some servers call a .gz file's own compression its transfer encoding.
		request.Public.Set("Accept-Encoding", "identity")
	}
	response, err := s.client.Download(ctx, request, to)
	if err != nil {
		return nil, err
	}
	return response.Header, nil
}

// copyWithSidecars asks only for a Shapefile's, since a site cannot be listed.
func (s site) copyWithSidecars(ctx context.Context, name, to string) error {
	if err := s.copy(ctx, name, to); err != nil || !files.HasSuffix(name, ".shp") {
		return err
	}
	for _, suffix := range sidecars(name) {
		optional := suffix == ".prj" || suffix == ".cpg"
		if path.Ext(name) == ".SHP" {
			suffix = strings.ToUpper(suffix)
		}
		err := s.copy(ctx, files.Stem(name)+suffix, files.Stem(to)+suffix)
		// Object stores answer 403 for what is not there.
		if err != nil && (!optional || !hasStatus(err, http.StatusNotFound, http.StatusGone, http.StatusForbidden)) {
			return fmt.Errorf("its %s file: %w", suffix, err)
		}
	}
	return nil
}

func hasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*web.StatusError](err)
	return ok && slices.Contains(statuses, refusal.Status)
}
