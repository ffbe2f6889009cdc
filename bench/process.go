package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// A command is a process to start.
type command struct {
	dir  string
	env  []string // added to this process's
	args []string
}

// A finished command, and what it cost.
type finished struct {
	stdout     string
	seconds    float64
	cpuSeconds float64
	peakBytes  int64
}

// peerCommand runs one of the programs installed with the peers. Home is their
// prefix because DuckDB keeps its extensions under it.
func (s *settings) peerCommand(dir, name string, args ...string) command {
	bin := filepath.Join(s.prefix, "bin")
	return command{dir: dir, args: append([]string{filepath.Join(bin, name)}, args...), env: []string{
		"HOME=" + s.prefix,
		"PATH=" + bin + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"PROJ_DATA=" + filepath.Join(s.prefix, "share", "proj"),
		"GDAL_DATA=" + filepath.Join(s.prefix, "share", "gdal"),
	}}
}

// script runs one of the embedded Python files.
func (s *settings) script(dir, name string, args ...string) command {
	return s.peerCommand(dir, "python", append([]string{filepath.Join(s.data, "peers", name)}, args...)...)
}

// run waits for the command. When ctx ends first, it kills the command and the
// command's children, and returns the error of ctx.
//
// A child starts out with its parent's peak memory figure, so the process that
// measures must stay small: it neither generates nor reads data.
func (c command) run(ctx context.Context) (finished, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, append(os.Environ(), c.env...), &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	start := time.Now()
	err := cmd.Run()
	seconds := time.Since(start).Seconds()
	if err != nil && ctx.Err() != nil {
		return finished{}, ctx.Err()
	}
	if err != nil {
		return finished{}, fmt.Errorf("%s: %w: %s", filepath.Base(c.args[0]), err, lastLines(stderr.String(), 6))
	}
	usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	if !ok {
		return finished{}, errors.New("this system does not report peak memory")
	}
	peak := usage.Maxrss
	if runtime.GOOS != "darwin" { // the others count kibibytes
		peak *= 1024
	}
	return finished{stdout.String(), seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peak}, nil
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
