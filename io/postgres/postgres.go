// Package postgres reads and writes PostgreSQL tables, with PostGIS geometry,
// by binary COPY.
//
// Each scan has a connection of its own, and workers decode its rows. An output
// is one transaction: layers fill new tables, which take the place of the old
// ones just before the commit. Names reach SQL only as quoted identifiers or as
// parameters, and errors never hold the connection string.
package postgres

import (
	"fmt"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

// Format declares PostgreSQL.
func Format() format.Format {
	logins := &spare{}
	return format.Format{
		Name: "postgres",
		Summary: "A PostgreSQL or PostGIS table or view. The address is a libpq URL or key=value string, " +
			"which the PG* variables complete, and `layer` is table or schema.table.",
		Schemes:   []string{"postgresql", "postgres"},
		Service:   true,
		Layered:   true,
		Check:     needLayer,
		Open:      func(w *work.Worker, r format.Request) (format.Source, error) { return open(w, r, logins) },
		Create:    create,
		SameLayer: sameTable,
	}
}

func needLayer(r format.Request) error {
	if r.Layer == "" {
		return errNoLayer().Hintf("set `layer` to table or schema.table")
	}
	return nil
}

func errNoLayer() *diag.Diagnostic { return diag.Errorf("a database needs `layer`") }

// maxName is the most bytes of a name. The server would cut a longer one without a word.
const maxName = 63

const defaultSchema = "public"

// tableName is a table's name, unquoted.
type tableName struct{ schema, name string }

func parseName(layer string) tableName {
	if schema, name, qualified := strings.Cut(layer, "."); qualified {
		return tableName{schema, name}
	}
	return tableName{defaultSchema, layer}
}

// layer is the shortest value of the `layer` key that means t.
func (t tableName) layer() string {
	if t.schema == defaultSchema && !strings.Contains(t.name, ".") {
		return t.name
	}
	return t.schema + "." + t.name
}

func (t tableName) sql() string { return quote(t.schema) + "." + quote(t.name) }

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func checkName(what, name string) error {
	if name == "" || len(name) > maxName || strings.ContainsRune(name, 0) {
		return diag.Errorf("PostgreSQL cannot have a %s named %q", what, name).Hintf("give it a name of 1 to %d bytes, none of them NUL", maxName)
	}
	return nil
}

// sameTable ignores case, as a source's `layer` does.
func sameTable(w *work.Worker, a, b format.Place, offline bool) bool {
	if !strings.EqualFold(parseName(a.Layer).layer(), parseName(b.Layer).layer()) {
		return false
	}
	identify := func(uri string) string {
		config, err := parseAddress(uri)
		if err != nil {
			return uri
		}
		address := fmt.Sprint(config.Host, " ", config.Port, " ", databaseOf(config))
		if offline {
			return address
		}
		// Only the server knows all its names, sockets and proxies.
		db, err := connect(w.Context(), uri)
		if err != nil {
			return address
		}
		defer db.Close()
		identity, err := db.value("SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || current_database()")
		if err != nil {
			return address
		}
		return identity
	}
	return a.URI == b.URI || identify(a.URI) == identify(b.URI)
}
