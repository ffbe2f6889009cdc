// Package scratch hands out folders for temporary files, and removes them together.
package scratch

import (
	"os"
	"sync"
)

// Space is a folder that is made when first needed. Any goroutine may use it.
type Space struct {
	parent string
	mu     sync.Mutex
	root   string
}

// New starts a space inside parent or, if that is empty, the system's temporary folder.
func New(parent string) *Space { return &Space{parent: parent} }

// Dir makes a new, empty folder.
func (s *Space) Dir() (dir string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.root == "" {
		if s.root, err = os.MkdirTemp(s.parent, "gander-"); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(s.root, "")
}

// Remove deletes every folder made.
func (s *Space) Remove() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return os.RemoveAll(s.root)
}
