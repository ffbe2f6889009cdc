package input

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// part is one of a glob's files. It is open only while described or scanned.
type part struct {
	name string // empty if the source names just this file
	open openFunc

	info        format.Info
	geometry    int         // of its fields; -1 if it has none
	places      []int       // of its fields in the combined schema
	pieces      format.Span // its own, among those of all the files
	fit         func(*table.Batch) (*table.Batch, error)
	transformer *crs.Transformer // to the combined CRS
}

func (p *part) explain(err error) error {
	if err == nil || p.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.name, err)
}

// combined is the rows of several files, one after another, with columns paired by name.
type combined struct {
	request format.Request
	parts   []*part
	info    format.Info
}

// pairedGeometry is a name that pairs the parts' geometries, whatever each calls its own.
const pairedGeometry = "\x00geometry"

func combine(w *work.Worker, r format.Request, parts []*part) (format.Source, error) {
	c := &combined{request: r, parts: parts}
	schemas := make([]table.Schema, len(parts))
	geometryName := ""
	for i, p := range parts {
		data, err := p.open(w, c.requestFor(p))
		if err != nil {
			return nil, p.explain(err)
		}
		p.info = data.Info()
		if err := data.Close(); err != nil {
			return nil, p.explain(err)
		}
		if schemas[i], p.geometry = p.info.Columns(); p.geometry >= 0 {
			geometryName, schemas[i].Fields[p.geometry].Name = schemas[i].Fields[p.geometry].Name, pairedGeometry
		}
		c.info.Rows += p.info.Rows
		p.pieces.From = len(c.info.Pieces)
		if c.info.Pieces = append(c.info.Pieces, p.info.Pieces...); p.info.Pieces == nil {
			c.info.Pieces = append(c.info.Pieces, p.info.Rows)
		}
		p.pieces.To = len(c.info.Pieces)
		c.info.NumberRows = c.info.NumberRows || p.info.NumberRows
	}
	union, fits := cast.Union(schemas...)
	for i, p := range parts {
		p.fit = fits[i]
		for _, field := range schemas[i].Fields {
			p.places = append(p.places, union.Index(field.Name))
		}
	}
	if at := union.Index(pairedGeometry); at >= 0 {
		union.Fields[at].Name = geometryName
	}
	c.info.Schema, c.info.Layers = union, parts[0].info.Layers
	return c, c.settleCRS()
}

func (c *combined) requestFor(p *part) format.Request {
	r := c.request
	if p.name != "" {
		r.Name, r.Warn = p.name, func(message string) { c.request.Warn(p.name + ": " + message) }
	}
	return r
}

// settleCRS takes the first part's CRS, and leads the others to it.
func (c *combined) settleCRS() (err error) {
	r := c.request
	shaped := slices.DeleteFunc(slices.Clone(c.parts), func(p *part) bool { return p.geometry < 0 })
	at := slices.IndexFunc(shaped, func(p *part) bool { return p.info.CRS != nil })
	if at < 0 || r.Geometry != nil && !*r.Geometry {
		return nil
	}
	first := shaped[at]
	c.info.CRS = first.info.CRS
	for _, p := range shaped {
		switch own := p.info.CRS; {
		case own == nil && r.CRS == nil:
			return diag.Errorf("%s states no CRS, but %s is in %s", p.name, first.name, c.info.CRS).
				Hintf("if all the files are in one CRS, name it with the source's `crs` key")
		case own == nil || r.Catalog.Equivalent(own, c.info.CRS):
		case r.CRS == nil:
			if p.transformer, err = r.Catalog.Transformer(own, c.info.CRS); err != nil {
				return p.explain(err)
			}
		case !r.Catalog.Equivalent(own, r.CRS):
			r.Warn(fmt.Sprintf("%s says that it is in %s, but is read as %s", p.name, own, r.CRS))
		}
	}
	return nil
}

func (c *combined) Info() format.Info { return c.info }

func (c *combined) Close() error { return nil }

// scanPart opens a part again, and starts on it.
func (c *combined) scanPart(w *work.Worker, p *part, whole format.Selection) (*partScan, error) {
	r, described := c.requestFor(p), false
	warn := r.Warn
	r.Warn = func(message string) {
		if described { // what opening has to say has been said
			warn(message)
		}
	}
	data, err := p.open(w, r)
	if err != nil {
		return nil, err
	}
	described = true
	same := func(a, b table.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }
	if !slices.EqualFunc(data.Info().Schema.Fields, p.info.Schema.Fields, same) {
		return nil, errors.Join(errors.New("its columns changed during the run"), data.Close())
	}
	selection := format.Selection{Limits: whole.Limits}
	for _, at := range p.places {
		selection.Columns = append(selection.Columns, whole.Columns[at])
	}
	if span := whole.Pieces; span != nil && p.info.Pieces != nil {
		selection.Pieces = &format.Span{From: max(span.From-p.pieces.From, 0), To: min(span.To, p.pieces.To) - p.pieces.From}
	}
	if p.transformer == nil {
		selection.Box = whole.Box
	}
	scanner, err := data.Scan(w, selection)
	if err != nil {
		return nil, errors.Join(err, data.Close())
	}
	return &partScan{part: p, data: data, scanner: scanner}, nil
}
