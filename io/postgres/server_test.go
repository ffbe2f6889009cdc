package postgres_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/internal/testserver"
)

const password = "s3cret-Pw"

// server is a PostgreSQL with PostGIS that lasts for one test.
type server struct {
	client, port string
}

func startServer(t *testing.T) *server {
	s := &server{client: testserver.Program(t, "postgis", "psql"), port: testserver.Ports(t, 1)[0]}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o644))
	bin := filepath.Dir(s.client)
	identity := ordinaryUser(t, dir, bin)
	command := func(name string, args ...string) *exec.Cmd {
		c := exec.Command(filepath.Join(bin, name), args...)
		c.Dir, c.Env, c.SysProcAttr = dir, []string{}, identity
		return c
	}
	if out, err := command("initdb", "-D", "data", "-U", "gis", "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	process := command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-F")
	testserver.Start(t, process, syscall.SIGINT, func() error { return s.psql("SELECT").Run() })
	s.sql(t, "CREATE EXTENSION postgis")
	return s
}

// ordinaryUser is who runs the server, which refuses root. It must reach dir and bin.
func ordinaryUser(t *testing.T, dir, bin string) *syscall.SysProcAttr {
	const nobody = 65534
	switch {
	case os.Getuid() != 0:
		return nil
	case isPrivate(bin) || isPrivate(os.TempDir()):
		return rootUnderAnotherID(nobody)
	}
	must(t, errors.Join(os.Chmod(filepath.Dir(dir), 0o711), os.Chown(dir, nobody, nobody)))
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}

// isPrivate reports whether other users cannot reach a folder.
func isPrivate(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || info.Mode()&0o001 == 0 || dir != filepath.Dir(dir) && isPrivate(filepath.Dir(dir))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *server) url() string {
	return fmt.Sprintf("postgresql://gis:%s@127.0.0.1:%s/postgres", password, s.port)
}

func (s *server) psql(sql string) *exec.Cmd {
	c := exec.Command(s.client, "-XqAt", "-v", "ON_ERROR_STOP=1", "-P", "null=NULL", "-c", sql, s.url())
	c.Env = []string{"PGTZ=GMT", "PGCLIENTENCODING=UTF8", "PGOPTIONS=-c client_min_messages=warning -c lock_timeout=5s"}
	return c
}

// sql runs statements with psql, and gives their rows with | between the values.
func (s *server) sql(t *testing.T, sql string) string {
	t.Helper()
	out, err := s.psql(sql).CombinedOutput()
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
	pipeline, err := e.Parse("p.yaml", []byte("name: test\n"+strings.ReplaceAll(text, "$DB", s.url())))
	must(t, err)
	options.BatchRows = 2
	return pipeline.Run(t.Context(), options)
}

// copy runs one pipeline from a source's keys to some layers, after the file's other keys.
func (s *server) copy(t *testing.T, header, source, layers string) (*engine.Report, error) {
	t.Helper()
	return s.run(t, engine.Options{}, fmt.Sprintf("%s\npipelines:\n  - {name: p, base: s, mapping: [], sources: [{id: s, %s}], layers: [%s]}", header, source, layers))
}
