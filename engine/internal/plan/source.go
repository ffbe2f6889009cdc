package plan

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/load"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
)

// source is a declared source, which is opened only if something uses it.
type source struct {
	*config.Source
	uri      string         // with its parameters filled in
	format   *format.Format // nil if the keys are too wrong to open it by
	declared *crs.CRS
	open     func() *Node // its rows before `where`
	data     format.Source
}

func (s *scope) declareSource(keys *config.Source) {
	src := &source{Source: keys, declared: s.lookUp(&keys.CRS)}
	failures := len(s.problems)
	if !s.places.Broken(keys) {
		s.checkSource(src)
	}
	if len(s.problems) > failures || keys.CRS != "" && src.declared == nil {
		src.format = nil
	}
	src.open = once(func() *Node { return s.openSource(src) })
	if s.isFree(&keys.ID) {
		s.sources[keys.ID] = src
		s.names[keys.ID] = once(func() *Node {
			return s.name(s.filterSource(src.open(), src), src.open(), keys.ID, keys)
		})
	}
}

func (s *scope) filterSource(rows *Node, src *source) *Node {
	if s.seen[src.Source] = true; src.format == nil || src.format.Filters {
		return rows // `where` is, or may be, in a server's own dialect
	}
	return s.filter(rows, fmt.Sprintf("`where` of source %q", src.ID), &src.Where)
}

func (s *scope) chooseFormat(src *source) bool {
	if s.Env.Supplied[src.ID] != nil {
		src.uri, src.format = "the supplied data", &format.Format{Name: "arrow", Keys: []string{"x_field", "y_field", "geom_field"}}
		return true
	}
	if src.URI == "" {
		s.errorf(src.Source, "source %q needs the key `uri`", src.ID)
		return false
	}
	var err error
	at := &src.URI
	if src.uri, err = s.expand(src.URI); err == nil {
		if src.format, err = input.Choose(s.Env.Formats, src.Format, src.uri); src.Format != "" {
			at = &src.Format
		}
	}
	if err != nil {
		s.report(s.places.Of(at), err)
	}
	return err == nil
}

// checkSource checks all that needs no data.
func (s *scope) checkSource(src *source) {
	if !s.chooseFormat(src) {
		return
	}
	input.CheckKeys(src.format, &src.Options, func(key any, err error) { s.report(s.places.OfKey(key), err) })
	switch {
	case (src.XField == "") != (src.YField == ""):
		s.errorf(src.Source, "`x_field` and `y_field` go together")
	case src.XField != "" && src.GeomField != "":
		s.errorf(&src.GeomField, "give `x_field` and `y_field`, or `geom_field`, not both")
	}
	if utf8.RuneCountInString(src.Delimiter) > 1 {
		s.errorf(&src.Delimiter, "`delimiter` must be one character").Hintf(`write a tab as "\t", in double quotes`)
	}
}

func (s *scope) openSource(src *source) *Node {
	if src.format == nil {
		return unknownRows()
	}
	node := &Node{Label: fmt.Sprintf("source %q", src.ID), ID: src.ID, Position: s.places.Of(&src.URI), once: s.Env.Supplied[src.ID] != nil}
	if src.data, node.recipe = s.openData(src); src.data == nil {
		return unknownRows()
	}
	if node.recipe != "" {
		node.recipe += identify(src.Source)
	}
	failures := len(s.problems)
	loader := load.Plan(&planner{scope: s, node: node}, src.Source, src.uri, src.data)
	if len(s.problems) > failures {
		return unknownRows()
	}
	if src.declared != nil {
		if loader.CRS != nil && !s.Env.Catalog.Equivalent(loader.CRS, src.declared) {
			s.errorf(&src.CRS, "%s says that it is in %s, but is read as %s", src.uri, loader.CRS, src.declared).Warning = true
		}
		loader.CRS = src.declared
	}
	for i := range loader.Schema.Fields {
		loader.Schema.Fields[i].Origin = len(s.used)
		s.used = append(s.used, false)
	}
	if earlier, ok := src.data.(layerCopy); ok {
		node.Earlier = earlier.layer
	}
	loader.Service = src.format.Service
	node.Source, node.Schema, node.Rows = loader, loader.Schema, loader.Rows()
	return node
}

// openData gives nil, and says why, if the data cannot be opened now. The
// identity is empty for data that belongs to this run.
func (s *scope) openData(src *source) (data format.Source, identity string) {
	if supplied := s.Env.Supplied[src.ID]; supplied != nil {
		return supplied, ""
	}
	if earlier, isOutput := s.earlierLayer(src); isOutput {
		return earlier, ""
	}
	if s.Env.Purpose == Checking && input.IsRemote(src.format, src.uri) {
		s.checkOffline(src)
		return nil, ""
	}
	var retyped []string
	for _, entry := range src.Types {
		retyped = append(retyped, entry.Key)
	}
	found := s.open(&src.URI, src.format, format.Request{
		Options: src.Options, Path: src.uri, Geometry: src.Geometry, CRS: src.declared, Where: string(src.Where), Retyped: retyped,
	})
	if found == nil {
		return nil, ""
	}
	return found, found.identity
}

// checkOffline finds those mistakes in a remote source that opening it would, and that need no connection.
func (s *scope) checkOffline(src *source) {
	if src.format.Check == nil {
		return
	}
	if err := src.format.Check(format.Request{Options: src.Options, Path: src.uri, CRS: src.declared, Catalog: s.Env.Catalog}); err != nil {
		s.report(s.places.Of(&src.URI), fmt.Errorf("%s: %w", src.uri, err))
	}
}

// finishSource settles what a source reads, now that all its uses are known.
func (s *scope) finishSource(n *Node) {
	loader := n.Source
	loader.Used = make([]bool, len(n.Schema.Fields))
	for i, field := range n.Schema.Fields {
		loader.Used[i] = s.used[field.Origin]
	}
	if n.recipe != "" {
		n.Identity = n.recipe + identify(loader.Used, fmt.Sprintf("%p", s.working.CRS))
	}
	if geometry := n.Schema.Geometry(); geometry < 0 || !loader.Used[geometry] {
		return
	}
	if loader.Assumed = loader.CRS == nil; loader.Assumed {
		loader.CRS = s.working.CRS
	}
	failures := len(s.problems)
	loader.Transformer = (&planner{scope: s, node: n}).Transformer(nil, loader.CRS, s.working.CRS)
	n.Schema.Partial = len(s.problems) > failures
}

// sameLayer reports whether a source's `layer` key picks the named layer of a file.
func sameLayer(wanted, name string) bool { return wanted == "" || strings.EqualFold(wanted, name) }
