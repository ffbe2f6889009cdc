package service

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/geojson/lex"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

const (
	byteOrderMark = "\ufeff"
)

// checkLonLat refuses any other `crs`.
func checkLonLat(r format.Request) error {
	implied, err := r.Catalog.Lookup(crs.LonLat)
	if err != nil {
		return err
	}
	if r.CRS != nil && !r.Catalog.Equivalent(r.CRS, implied) {
		return diag.Errorf("this kind of service is read in lon/lat (%s), but `crs` is %s", crs.LonLat, r.CRS).
			Hintf("remove the source's `crs`; to work in %s, set `working_crs`", r.CRS)
	}
	return nil
}

// readCollection counts the features of a GeoJSON page, and gives its other members' text.
func (s *session) readCollection(body []byte) (p page, members map[string][]byte, err error) {
	l := lex.Lexer{Data: bytes.TrimPrefix(body, []byte(byteOrderMark))}
	if l.Peek() != '{' {
		return p, nil, s.unexpected("GeoJSON features", body)
	}
	members, hasFeatures := map[string][]byte{}, false
	for more := l.Enter('{'); more; more = l.More('}') {
		key := string(l.Key())
		if key != "features" || l.Peek() != '[' {
			members[key] = l.Skip()
			continue
		}
		start := l.At
		for more := l.Enter('['); more; more = l.More(']') {
			l.Skip()
			p.rows++
		}
		if l.Err == nil {
			hasFeatures, p.digest = true, xxh3.Hash(l.Data[start:l.At])
		}
	}
	if l.End(); l.Err != nil {
		return p, nil, fmt.Errorf("the response is not valid JSON: %s", s.secrets.Mask(l.Err.Message))
	}
	if !hasFeatures {
		return p, nil, s.unexpected("GeoJSON features", body)
	}
	return p, members, nil
}

// getJSON decodes a response into target, and gives its text.
func (s *session) getJSON(address, wanted string, target any) ([]byte, error) {
	response, err := s.get(address)
	if err != nil {
		return nil, err
	}
	body := bytes.TrimPrefix(response.Body, []byte(byteOrderMark))
	var failure struct{ Error any }
	if json.Unmarshal(body, &failure) != nil || failure.Error != nil || json.Unmarshal(body, target) != nil {
		return nil, s.unexpected(wanted, body)
	}
	return body, nil
}

func parseTotal(text string) int {
	if total, err := strconv.Atoi(text); err == nil && total >= 0 {
		return total
	}
	return unknownTotal
}
