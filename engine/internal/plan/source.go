package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gander-geo/gander/engine/internal/config"
	"github.com/gander-geo/gander/engine/internal/load"
	"github.com/gander-geo/gander/geom/crs"
	"github.com/gander-geo/gander/internal/diag"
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
			rows := src.open()
			if src.data != nil && src.data.Info().Filtered || src.data == nil && src.format != nil && src.format.Service {
				return rows // a service may have a dialect of its own
			}
			return s.filter(rows, fmt.Sprintf("`where` of source %q", keys.ID), &keys.Where)
		})
	}
}

// checkSource checks all that needs no data.
func (s *scope) checkSource(src *source) {
	var err error
	var at any = &src.URI
	if src.uri, err = s.expand(src.URI); err == nil {
		src.format, err = input.Choose(s.Env.Formats, src.Format, src.uri)
		if src.Format != "" {
			at = &src.Format
		}
	}
	if err != nil {
		s.report(s.places.Of(at), err)
		return
	}
	options := reflect.ValueOf(&src.Options).Elem()
	for _, key := range config.KeysOf(options.Type()) {
		value := options.FieldByIndex(key.Index)
		anywhere := slices.Contains([]string{"layer", "page_size", "headers"}, key.Name)
		if !anywhere && !value.IsZero() && !slices.Contains(src.format.Keys, key.Name) {
			s.report(s.places.OfKey(value.Addr().Interface()), diag.Errorf("`%s` means nothing to format %s", key.Name, src.format.Name))
		}
	}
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
	if src.data = s.openData(src); src.data == nil {
		return unknownRows()
	}
	node := &Node{Label: fmt.Sprintf("source %q", src.ID), Position: s.places.Of(&src.URI)}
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
	node.Source, node.Schema, node.Rows = loader, loader.Schema, loader.Rows()
	return node
}

// openData gives nil, and says why, if the data cannot be opened now.
func (s *scope) openData(src *source) format.Source {
	if earlier, isOutput := s.earlierLayer(src); isOutput {
		return earlier
	}
	if s.Env.Offline && input.IsRemote(src.format, src.uri) {
		return nil
	}
	var retyped []string
	for _, entry := range src.Types {
		retyped = append(retyped, entry.Key)
	}
	return s.open(&src.URI, src.format, format.Request{
		Options: src.Options, Path: src.uri, Geometry: src.Geometry, CRS: src.declared, Where: string(src.Where), Retyped: retyped,
	})
}

// open opens data once, however many sources ask for it in the same way.
func (b *builder) open(key any, f *format.Format, r format.Request) format.Source {
	at := b.places.Of(key)
	if !f.Service {
		r.Where = ""
	}
	identity, _ := json.Marshal([]any{f.Name, r.Path, r.Options, r.Geometry, r.Where, r.Retyped, fmt.Sprintf("%p", r.CRS)})
	if data := b.opened[string(identity)]; data != nil {
		return data
	}
	r.Name, r.Catalog, r.TempDir = r.Path, b.Env.Catalog, b.Env.TempDir
	r.Warn = func(message string) {
		b.Env.Warn(&diag.Diagnostic{Position: at, Warning: true, Message: r.Name + ": " + message})
	}
	var data format.Source
	var err error
	if r.Headers, err = b.expandAll(r.Headers); err == nil {
		data, err = input.Open(b.worker, b.Env.Formats, f, b.Env.Dir, r)
	}
	if err != nil {
		b.report(at, fmt.Errorf("%s: %w", r.Name, err)).Warning = b.Env.Offline && errors.Is(err, fs.ErrNotExist)
		return nil
	}
	b.opened[string(identity)] = data
	return data
}

func (b *builder) expandAll(texts map[string]string) (expanded map[string]string, err error) {
	expanded = map[string]string{}
	for name, text := range texts {
		if expanded[name], err = b.expand(text); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

// finishSource settles what a source reads, now that all its uses are known.
func (s *scope) finishSource(n *Node) {
	loader := n.Source
	loader.Used = make([]bool, len(n.Schema.Fields))
	for i, field := range n.Schema.Fields {
		loader.Used[i] = s.used[field.Origin]
	}
	if geometry := n.Schema.Geometry(); geometry < 0 || !loader.Used[geometry] {
		return
	}
	if loader.Assumed = loader.CRS == nil; loader.Assumed {
		loader.CRS = s.working.CRS
	}
	p := &planner{scope: s, node: n}
	loader.Transformer = p.Transformer(nil, loader.CRS, s.working.CRS)
}

// sameLayer reports whether a source's `layer` key picks the named layer of a file.
func sameLayer(wanted, name string) bool { return wanted == "" || strings.EqualFold(wanted, name) }
