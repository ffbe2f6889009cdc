package testserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// Password is that of a [PostGIS] server's only user.
const Password = "s3cret-Pw"

// PostGIS is a PostgreSQL server with that extension, and an empty database.
type PostGIS struct {
	Port     string
	bin, dir string
	stop     func()
}

// StartPostGIS starts a server that lasts until [PostGIS.Stop].
func StartPostGIS() (*PostGIS, error) {
	client, err := findProgram("postgis", "psql")
	if err != nil {
		return nil, err
	}
	s := &PostGIS{bin: filepath.Dir(client), stop: func() {}}
	if s.dir, err = os.MkdirTemp("", "gander-postgres-"); err != nil {
		return nil, err
	}
	if err := s.start(); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *PostGIS) start() error {
	ports, err := freePorts(1)
	if err != nil {
		return err
	}
	s.Port = ports[0]
	identity, err := s.ordinaryUser()
	if err := errors.Join(err, os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644)); err != nil {
		return err
	}
	command := func(name string, args ...string) *exec.Cmd {
		c := exec.Command(filepath.Join(s.bin, name), args...)
		c.Dir, c.Env, c.SysProcAttr = s.dir, []string{}, identity
		return c
	}
	if out, err := command("initdb", "-D", "data", "-U", "gis", "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	server := command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", s.Port, "-k", "", "-F")
	if s.stop, err = launch(server, s.dir, syscall.SIGINT, func() error { return s.Psql("SELECT").Run() }); err != nil {
		return err
	}
	if out, err := s.Psql("CREATE EXTENSION postgis").CombinedOutput(); err != nil {
		return fmt.Errorf("psql: %w\n%s", err, out)
	}
	return nil
}

// ordinaryUser is who runs the server, which refuses root. It must reach the programs and the data.
func (s *PostGIS) ordinaryUser() (*syscall.SysProcAttr, error) {
	const nobody = 65534
	switch {
	case os.Getuid() != 0:
		return &syscall.SysProcAttr{}, nil
	case isPrivate(s.bin) || isPrivate(os.TempDir()):
		return rootUnderAnotherID(nobody), nil
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}, os.Chown(s.dir, nobody, nobody)
}

// isPrivate reports whether other users cannot reach a folder.
func isPrivate(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || info.Mode()&0o001 == 0 || dir != filepath.Dir(dir) && isPrivate(filepath.Dir(dir))
}

// Stop ends the server and deletes its data.
func (s *PostGIS) Stop() error {
	s.stop()
	return os.RemoveAll(s.dir)
}

// URL is the address of the database, with the password.
func (s *PostGIS) URL() string {
	return fmt.Sprintf("postgresql://gis:%s@127.0.0.1:%s/postgres", Password, s.Port)
}

// Psql is a command that runs statements, and prints their rows with | between the values.
func (s *PostGIS) Psql(sql string) *exec.Cmd {
	c := exec.Command(filepath.Join(s.bin, "psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", "-P", "null=NULL", "-c", sql, s.URL())
	c.Env = []string{"PGTZ=GMT", "PGCLIENTENCODING=UTF8", "PGOPTIONS=-c client_min_messages=warning -c lock_timeout=5s"}
	return c
}
