package service

import (
	"cmp"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/json"
	"github.com/gander-geo/gander/io/web"
)

// ArcGIS declares the layers of ArcGIS feature and map services.
func ArcGIS() format.Format {
	return format.Format{
		Name: "arcgis_rest",
		Summary: "A layer or table of an ArcGIS feature or map service, in lon/lat, read to its last page. " +
			"`where` is in the server's SQL, and dates are milliseconds since 1970.",
		Service: true,
		Filters: true,
		LonLat:  true,
		Check:   checkArcGIS,
		Open:    opener(web.DefaultPolicy(), readArcGIS),
	}
}

var endsInNumber = regexp.MustCompile(`^[^?]*//[^?]*/\d+/*(\?|$)`)

func checkArcGIS(r format.Request) error {
	if r.Layer != "" && endsInNumber.MatchString(r.Path) {
		return diag.Errorf("`uri` already ends in a layer's number, so `layer` cannot be set too").Hintf("remove one of the two")
	}
	return checkLonLat(r)
}

func readArcGIS(s *session) (format.Source, error) {
	if err := checkArcGIS(s.Request); err != nil {
		return nil, err
	}
	s.CRS = nil // it says no more than GeoJSON implies
	var service *description
	if s.Layer == "" {
		var err error
		if service, err = s.describe(nil); err != nil {
			return nil, err
		}
		if !service.isService() {
			return s.readLayer(nil, service)
		}
	}
	source, err := s.withLayer(func() (_ []string, err error) {
		if service == nil {
			service, err = s.describe(nil)
		}
		return service.sublayers(func(l sublayer) string { return strconv.Itoa(l.ID) }), err
	}, func(id string) (format.Source, error) {
		about, err := s.describe([]string{id})
		if err != nil {
			return nil, err
		}
		return s.readLayer([]string{id}, about)
	})
	if unknown, ok := errors.AsType[*format.LayerError](err); ok {
		named := service.sublayers(func(l sublayer) string { return fmt.Sprintf("%d (%s)", l.ID, l.Name) })
		unknown.Hintf("set `layer` to one of: %s", s.quote([]byte(strings.Join(named, ", "))))
	}
	return source, err
}

// A layerQuery pages through one layer.
type layerQuery struct {
	*session
	path   []string
	about  *description
	where  string
	total  int
	size   int // how many rows to ask for
	offset int // in the result, or in ids
	ids    []int64
	asked  int // how many of ids the latest request named
}

func (s *session) readLayer(path []string, about *description) (format.Source, error) {
	q := &layerQuery{
		session: s, path: append(path, "query"), about: about,
		where: cmp.Or(strings.TrimSpace(s.Where), s.parameter("where"), "1=1"), size: s.PageSize,
	}
	if about.MaxRecordCount > 0 {
		q.size = min(q.size, about.MaxRecordCount)
	}
	pages, err := q.downloadAll()
	if err != nil {
		return nil, err
	}
	source, err := json.OpenPages(s.worker, s.Request, pages.paths)
	if err != nil {
		return nil, err
	}
	return amend(source, func(info *format.Info) {
		if pages.rows == 0 {
			info.Schema = about.addColumns(info.Schema)
		}
	}), nil
}

func (q *layerQuery) downloadAll() (*spool, error) {
	var counted struct{ Count *int }
	body, err := q.getJSON(q.query("returnCountOnly", "true", "f", "json"), "a count", &counted)
	if err != nil {
		return nil, err
	} else if counted.Count == nil {
		return nil, q.unexpected("a count", body)
	}
	q.total = *counted.Count
	if q.about.SupportsPagination || q.about.AdvancedQueryCapabilities.SupportsPagination {
		return q.download(q.byOffset(), q.readByOffset)
	}
	var listed struct{ ObjectIDs []int64 }
	if _, err := q.getJSON(q.query("returnIdsOnly", "true", "f", "json"), "a list of ids", &listed); err != nil {
		return nil, err
	}
	q.ids = slices.Compact(slices.Sorted(slices.Values(listed.ObjectIDs)))
	if err := checkTotal(len(q.ids), q.total); err != nil {
		return nil, err
	}
	return q.download(q.byIDs(), q.readByIDs)
}

func (q *layerQuery) query(parameters ...string) string {
	return q.address(q.path, append([]string{"where", q.where, "resultOffset", "", "resultRecordCount", ""}, parameters...)...)
}

func (q *layerQuery) features(parameters ...string) string {
	return q.query(append([]string{"outFields", "*", "f", "geojson", "outSR", "4326"}, parameters...)...)
}

func (q *layerQuery) byOffset() string {
	return q.features("orderByFields", q.about.idField(), "resultOffset", strconv.Itoa(q.offset), "resultRecordCount", strconv.Itoa(q.size))
}

func (q *layerQuery) readByOffset(response *web.Response, before int) (page, error) {
	p, exceeded, err := q.readPage(response)
	if exceeded || p.rows > 0 && before+p.rows < q.total {
		q.offset += cmp.Or(p.rows, q.size)
		p.next = q.byOffset()
	}
	return p, err
}

// byIDs asks for the next ids; it is empty if none are left.
func (q *layerQuery) byIDs() string {
	// The web server in front of ArcGIS often refuses a query of over 2048 bytes.
	const mostBytes, separatorBytes = 1500, len("%2C")
	var ids []string
	left, length := q.ids[q.offset:], 0
	for _, id := range left[:min(len(left), q.size)] {
		text := strconv.FormatInt(id, 10)
		if length += len(text) + separatorBytes; length > mostBytes {
			break
		}
		ids = append(ids, text)
	}
	if q.asked = len(ids); q.asked == 0 {
		return ""
	}
	return q.features("objectIds", strings.Join(ids, ","))
}

func (q *layerQuery) readByIDs(response *web.Response, _ int) (page, error) {
	p, _, err := q.readPage(response)
	if err != nil || p.rows == 0 {
		return p, err
	}
	// Nothing says which of the ids a capped page holds, so ask for no more than fit.
	if p.again = p.rows < q.asked; p.again {
		q.size = p.rows
	} else {
		q.offset += q.asked
	}
	p.next = q.byIDs()
	return p, nil
}

func (q *layerQuery) readPage(response *web.Response) (p page, exceeded bool, err error) {
	p, members, err := q.readCollection(response.Body)
	if members["geometryType"] != nil && members["type"] == nil {
		return p, false, errors.New("the server answers in Esri's JSON when it is asked for GeoJSON")
	}
	var properties struct{ ExceededTransferLimit bool }
	_ = stdjson.Unmarshal(members["properties"], &properties) // most pages have none
	p.total = q.total
	return p, properties.ExceededTransferLimit || string(members["exceededTransferLimit"]) == "true", err
}
