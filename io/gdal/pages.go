package gdal

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/io/format"
)

// OpenGMLPages reads GML feature collections of one feature type as one source,
// in order, with column types from all of them. If axes is set, it is the CRS,
// and coordinates are in its official axis order whatever the pages say;
// otherwise the pages decide both. The request's Path and Layer are not used.
func OpenGMLPages(w *work.Worker, r format.Request, pages []string, axes *crs.CRS) (format.Source, error) {
	dir, err := r.TempDir()
	if err != nil {
		return nil, err
	}
	s := &source{path: filepath.Join(dir, "pages.gml"), drivers: []string{gmlDriver}}
	if s.info.CRS = axes; axes.NorthFirst() {
		s.options = []string{"SWAP_COORDINATES=YES"}
	} else if axes != nil {
		s.options = []string{"SWAP_COORDINATES=NO"}
	}
	if err := joinPages(s.path, pages); err != nil {
		return nil, err
	}
	r.Layer = ""
	return describe(w, r, s)
}

// joinPages writes the members of every page inside the root of the first that has any.
func joinPages(path string, pages []string) (err error) {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	var ending string
	for i, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			return err
		}
		from, to, err := findMembers(text)
		if err != nil {
			return fmt.Errorf("page %d: %w", i+1, err)
		}
		if ending == "" && from < to {
			from, ending = 0, string(text[to:])
		}
		if _, err := out.Write(text[from:to]); err != nil {
			return err
		}
	}
	const noFeatures = `<gml:FeatureCollection xmlns:gml="http://www.opengis.net/gml"></gml:FeatureCollection>`
	_, err = out.WriteString(cmp.Or(ending, noFeatures))
	return err
}

// findMembers finds what lies between the tags of a document's root.
func findMembers(text []byte) (from, to int, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // only offsets matter
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return 0, 0, fmt.Errorf("it is not XML: %w", err)
		}
		root, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		if from = int(decoder.InputOffset()); bytes.HasSuffix(text[:from], []byte("/>")) {
			return from, from, nil
		}
		if to = bytes.LastIndex(text, []byte("</")); to < from || !bytes.Contains(text[to:], []byte(root.Name.Local)) {
			return 0, 0, errors.New("it is cut short")
		}
		return from, to, nil
	}
}
