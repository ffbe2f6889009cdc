// Package testserver starts real servers on loopback, for tests.
//
// `make test` installs each server in a folder of its own under .deps. [Program]
// finds one there, or under $GANDER_TEST_SERVERS, and [Start] runs it for the
// length of a test. A missing server fails the test: nothing is skipped.
package testserver

import (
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
	root := os.Getenv("GANDER_TEST_SERVERS")
	if root == "" {
		root = filepath.Join(moduleRoot(t), ".deps")
	}
	path, err := exec.LookPath(filepath.Join(root, server, "bin", name))
	if err != nil {
		t.Fatalf("the %s test server is not installed: %v\nRun `make test`, which installs it, or set GANDER_TEST_SERVERS.", server, err)
	}
	return path
}

func moduleRoot(t testing.TB) string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the module")
	return ""
}

// Ports gives different loopback ports that nothing listens on.
func Ports(t testing.TB, count int) (ports []string) {
	t.Helper()
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// Start runs a server, waits until ready succeeds, and stops it with a signal
// when the test ends. If it does not come up, the test fails with its output.
func Start(t testing.TB, server *exec.Cmd, stop os.Signal, ready func() error) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // it ends by a signal
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(stop) // it may have ended already
		<-exited
	})
	deadline := time.After(2 * time.Minute)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("%s did not come up: %v\n%s", server.Path, err, output)
	}
}
