// Package manual writes the parts of the manual that come from declarations and
// from runs on the sample town.
//
// [Generate] gives the pages and pictures, and `make docs` saves them.
package manual

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/reference"
)

const notice = "<!-- Written by `make docs`. Edit the declarations instead. -->\n"

// Generate gives the content of each generated file, by its path in docs. Of
// the pages there that are written by hand, it renews what lies between
// `<!-- table: NAME -->` and `<!-- end -->`. townDir holds the tutorial.
func Generate(ctx context.Context, e *engine.Engine, docs fs.FS, townDir string) (map[string][]byte, error) {
	g := &generator{ctx: ctx, engine: e, townDir: townDir, files: map[string][]byte{}}
	g.steps()
	g.townPictures()
	g.files["functions.md"] = []byte(functionsPage(e.Registry()))
	pages, err := fs.Glob(docs, "*.md")
	g.fail(err)
	tables := tables(e.Registry())
	for _, name := range pages {
		page, err := fs.ReadFile(docs, name)
		if g.fail(err); g.files[name] == nil && tablePlace.Match(page) {
			g.files[name] = g.fillTables(page, tables)
		}
	}
	return g.files, g.err
}

// generator carries on after an error, and keeps the first.
type generator struct {
	ctx     context.Context
	engine  *engine.Engine
	townDir string
	files   map[string][]byte
	err     error
}

func (g *generator) fail(err error) {
	if g.err == nil {
		g.err = err
	}
}

var tablePlace = regexp.MustCompile(`(?s)(<!-- table: (.+?) -->\n).*?(<!-- end -->)`)

func (g *generator) fillTables(page []byte, tables map[string]reference.Table) []byte {
	return tablePlace.ReplaceAllFunc(page, func(place []byte) []byte {
		parts := tablePlace.FindStringSubmatch(string(place))
		if tables[parts[2]] == nil {
			g.fail(fmt.Errorf("there is no table %q", parts[2]))
		}
		return []byte(parts[1] + tables[parts[2]].Markdown() + "\n" + parts[3])
	})
}

func codes(texts ...string) string {
	if len(texts) == 0 {
		return ""
	}
	return "`" + strings.Join(texts, "`, `") + "`"
}

// anchor is the link to a heading.
func anchor(heading string) string {
	return "#" + strings.ToLower(strings.ReplaceAll(heading, " ", "-"))
}
