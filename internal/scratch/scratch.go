// Package scratch keeps temporary data on disk.
//
// A [Space] hands out folders, and removes them together. In one of those,
// [Create] opens a plain file, and a [File] holds blocks for any goroutine.
//
// Each [Space] is a [Claim], so that [Sweep] can remove those of killed runs.
package scratch

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const prefix = "gander-scratch-"

// Space is a folder that is made when first needed. Any goroutine may use it.
type Space struct {
	parent string
	mu     sync.Mutex
	root   *Claim
}

// New starts a space inside parent or, if that is empty, the system's temporary folder.
func New(parent string) *Space { return &Space{parent: cmp.Or(parent, os.TempDir())} }

// Dir makes a new, empty folder.
func (s *Space) Dir() (dir string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.root == nil {
		// A sweep may get to a new folder first.
		if s.root, err = Take(filepath.Join(s.parent, prefix+rand.Text())); err != nil && !errors.Is(err, ErrClaimed) {
			return "", err
		}
	}
	return os.MkdirTemp(s.root.Path, "")
}

// Remove deletes every folder made.
func (s *Space) Remove() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	root := s.root
	if s.root = nil; root == nil {
		return nil
	}
	return root.Remove()
}

// Sweep removes the spaces that dead runs left in parent, as far as it may.
func Sweep(parent string) {
	parent = cmp.Or(parent, os.TempDir())
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if dead := Abandoned(filepath.Join(parent, entry.Name())); dead != nil {
			_ = dead.Remove() // the next sweep tries again
		}
	}
}
