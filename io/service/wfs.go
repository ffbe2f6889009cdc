package service

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html/charset"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/web"
)

// GMLReader reads files of GML as one source. If axes is set, coordinates are in
// that CRS, in its official axis order. Package gdal has one.
type GMLReader func(w *work.Worker, r format.Request, pages []string, axes *crs.CRS) (format.Source, error)

// WFS declares Web Feature Service 2.0.
func WFS(readGML GMLReader) format.Format {
	return format.Format{
		Name:    "wfs",
		Summary: "A feature type of a WFS 2.0 service, read as GML to its last page. With `crs`, the server is asked for that CRS.",
		Schemes: []string{"wfs:http", "wfs:https"},
		Service: true,
		Open:    opener(web.DefaultPolicy(), readGML.readWFS),
	}
}

func (readGML GMLReader) readWFS(s *session) (format.Source, error) {
	s.Layer = cmp.Or(s.Layer, s.parameter("TYPENAMES"), s.parameter("TYPENAME"))
	return s.withLayer(s.listFeatureTypes, func(layer string) (format.Source, error) {
		q := &featureQuery{session: s, layer: layer}
		pages, err := s.download(q.from(""), q.readPage)
		if err != nil {
			return nil, err
		}
		q.checkCRS()
		source, err := readGML(s.worker, s.Request, pages.paths, s.CRS)
		if err != nil {
			return nil, err
		}
		if rows := source.Info().Rows; 0 < rows && rows < pages.rows {
			return nil, errors.Join(fmt.Errorf("only %d of the %d members that the server sent are features; others may be links", rows, pages.rows), source.Close())
		}
		return amend(source, func(info *format.Info) { info.Layers = nil }), nil
	})
}

func (s *session) operation(name string, parameters ...string) string {
	return s.address(nil, append([]string{"SERVICE", "WFS", "VERSION", "2.0.0", "REQUEST", name}, parameters...)...)
}

func (s *session) listFeatureTypes() ([]string, error) {
	response, err := s.get(s.operation("GetCapabilities"))
	if err != nil {
		return nil, err
	}
	var capabilities struct {
		XMLName xml.Name `xml:"WFS_Capabilities"`
		Names   []string `xml:"FeatureTypeList>FeatureType>Name"`
	}
	if newDecoder(response.Body).Decode(&capabilities) != nil {
		return nil, s.unexpected("its capabilities", response.Body)
	}
	for i, name := range capabilities.Names {
		capabilities.Names[i] = strings.TrimSpace(name)
	}
	return capabilities.Names, nil
}

// A featureQuery pages through one feature type.
type featureQuery struct {
	*session
	layer   string
	srsName string // the first that the features state
}

func (q *featureQuery) from(startIndex string) string {
	parameters := []string{"TYPENAME", "", "TYPENAMES", q.layer, "COUNT", strconv.Itoa(q.PageSize), "STARTINDEX", startIndex}
	if q.CRS != nil {
		authority, code := q.CRS.Authority()
		parameters = append(parameters, "SRSNAME", "urn:ogc:def:crs:"+authority+"::"+code)
	}
	return q.operation("GetFeature", parameters...)
}

func (q *featureQuery) checkCRS() {
	if stated, err := q.Catalog.Parse(q.srsName); err == nil && q.CRS != nil && !q.Catalog.Equivalent(stated, q.CRS) {
		q.Warn(fmt.Sprintf("the server says that its features are in %s, but they are read as %s", stated, q.CRS))
	}
}

func (q *featureQuery) readPage(response *web.Response, before int) (p page, err error) {
	decoder := newDecoder(response.Body)
	root := readRoot(decoder)
	if root.Name.Local != "FeatureCollection" {
		return p, q.unexpected("GML features", response.Body)
	}
	if p, err = q.readMembers(decoder); err != nil {
		return p, err
	}
	p.total = parseTotal(attribute(root, "numberMatched"))
	if link := attribute(root, "next"); link != "" {
		p.next, err = q.follow(response.URL, link)
	} else if rows := before + p.rows; p.rows > 0 && (p.total == unknownTotal || rows < p.total) {
		p.next = q.from(strconv.Itoa(rows))
	}
	return p, err
}

// readMembers counts a collection's members, since numberReturned is 0 from
// servers that write it before they know.
func (q *featureQuery) readMembers(decoder *xml.Decoder) (p page, err error) {
	digest, child := xxh3.New(), ""
	for depth := 0; depth >= 0; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return p, errors.New("the response is cut short")
		} else if err != nil {
			return p, fmt.Errorf("the response is not valid XML: %s", q.quote([]byte(err.Error())))
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if depth++; depth == 1 {
				child = name
			}
			if name == "ExceptionReport" || name == "ServiceExceptionReport" {
				return p, fmt.Errorf("the server broke off its response: %s", q.quote(remainingText(decoder)))
			}
			if depth == 1 && (name == "member" || name == "featureMember") || depth == 2 && child == "featureMembers" {
				p.rows++
			}
			for _, a := range token.Attr {
				_, _ = digest.WriteString(a.Value) // a hash takes anything
			}
			if q.srsName == "" && child != "boundedBy" {
				q.srsName = attribute(token, "srsName")
			}
		case xml.CharData:
			_, _ = digest.Write(token)
		case xml.EndElement:
			depth--
		}
	}
	if child == "truncatedResponse" {
		return p, errors.New("the server broke off its response")
	}
	p.digest = digest.Sum64()
	return p, nil
}

func newDecoder(body []byte) *xml.Decoder {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder
}

// readRoot gives an element with no name if the text is not XML.
func readRoot(decoder *xml.Decoder) xml.StartElement {
	for {
		token, err := decoder.RawToken()
		if root, ok := token.(xml.StartElement); ok || err != nil {
			return root
		}
	}
}

func remainingText(decoder *xml.Decoder) (text []byte) {
	for token, err := decoder.RawToken(); err == nil; token, err = decoder.RawToken() {
		if words, ok := token.(xml.CharData); ok {
			text = append(append(text, words...), ' ')
		}
	}
	return text
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
