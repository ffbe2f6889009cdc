package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gander-geo/gander/bench/testserver"
	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/internal/testkit"
)

const password = testserver.Password

// server is a PostgreSQL with PostGIS that lasts for one test.
type server struct{ *testserver.PostGIS }

func startServer(t *testing.T) *server {
	started, err := testserver.StartPostGIS()
	testkit.NoError(t, err)
	t.Cleanup(func() { testkit.NoError(t, started.Stop()) })
	return &server{started}
}

// sql runs statements with psql, and gives their rows with | between the values.
func (s *server) sql(t *testing.T, sql string) string {
	t.Helper()
	out, err := s.Psql(sql).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", sql, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *server) expect(t *testing.T, sql string, rows ...string) {
	t.Helper()
	equal(t, sql, s.sql(t, sql), strings.Join(rows, "\n"))
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s\n got: %s\nwant: %s", what, got, want)
	}
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

// run runs a pipeline file, in which $DB is the server, in batches of two rows.
func (s *server) run(t *testing.T, options engine.Options, text string) (*engine.Report, error) {
	t.Helper()
	e := engine.New(engine.Builtins())
	defer e.Close()
	pipeline, err := e.Parse("p.yaml", []byte("name: test\n"+strings.ReplaceAll(text, "$DB", s.URL())))
	testkit.NoError(t, err)
	options.BatchRows = 2
	return pipeline.Run(t.Context(), options)
}

// copy runs one pipeline from a source's keys to some layers, after the file's other keys.
func (s *server) copy(t *testing.T, header, source, layers string) (*engine.Report, error) {
	t.Helper()
	return s.run(t, engine.Options{}, fmt.Sprintf("%s\npipelines:\n  - {name: p, base: s, mapping: [], sources: [{id: s, %s}], layers: [%s]}", header, source, layers))
}
