// Package testserver starts real servers on loopback, for tests and benchmarks.
//
// `make test` installs each server in a folder of its own under .deps. [Program]
// finds one there, or under $GANDER_TEST_SERVERS, and [Start] runs it for the
// length of a test. A missing server fails the test: nothing is skipped.
package testserver

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// Program gives the path of bin/name in a server's folder.
func Program(t testing.TB, server, name string) string {
	t.Helper()
	path, err := findProgram(server, name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func findProgram(server, name string) (string, error) {
	root := os.Getenv("GANDER_TEST_SERVERS")
	if root == "" {
		module, err := moduleRoot()
		if err != nil {
			return "", err
		}
		root = filepath.Join(module, ".deps")
	}
	path, err := exec.LookPath(filepath.Join(root, server, "bin", name))
	if err != nil {
		return "", fmt.Errorf("the %s test server is not installed: %w\nrun `make test`, which installs it, or set GANDER_TEST_SERVERS", server, err)
	}
	return path, nil
}

func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the working folder is not inside the module")
}

// Ports gives different loopback ports that nothing listens on.
func Ports(t testing.TB, count int) []string {
	t.Helper()
	ports, err := freePorts(count)
	if err != nil {
		t.Fatal(err)
	}
	return ports
}

func freePorts(count int) (ports []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

// Start runs a server, waits until ready succeeds, and stops it with a signal
// when the test ends. If it does not come up, the test fails with its output.
func Start(t testing.TB, server *exec.Cmd, signal os.Signal, ready func() error) {
	t.Helper()
	stop, err := launch(server, t.TempDir(), signal, ready)
	t.Cleanup(stop)
	if err != nil {
		t.Fatal(err)
	}
}

// launch gives a stop that must be called, even with an error.
func launch(server *exec.Cmd, logDir string, signal os.Signal, ready func() error) (stop func(), err error) {
	log, err := os.Create(filepath.Join(logDir, "server.log"))
	if err != nil {
		return func() {}, err
	}
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		return func() {}, err
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // it ends by a signal
		close(exited)
	}()
	stop = func() {
		_ = server.Process.Signal(signal) // it may have ended already
		<-exited
	}
	deadline := time.After(2 * time.Minute)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		return stop, fmt.Errorf("%s did not come up: %w\n%s", server.Path, err, output)
	}
	return stop, nil
}
