package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
)

const lockName = "lock"

// ErrClaimed says that a folder belongs to a run that is still alive.
var ErrClaimed = errors.New("another run is using it")

// Claim is a folder that one run owns. The system ends the claim when the process
// dies, which tells what a dead run left from what a live one is using.
type Claim struct {
	Path  string
	lock  *os.File
	ended atomic.Bool
}

// Take claims a folder, and makes it if it is not there. What it holds stays.
func Take(path string) (*Claim, error) {
	for {
		if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		// Its last owner may remove it at any moment until it is locked.
		if c, err := lock(path, os.O_CREATE); !errors.Is(err, fs.ErrNotExist) {
			return c, err
		}
	}
}

// Abandoned claims a folder that a dead run left; nil if it is not one.
func Abandoned(path string) *Claim {
	c, err := lock(path, 0)
	if errors.Is(err, fs.ErrNotExist) {
		_ = syscall.Rmdir(path) // only if it is empty
	}
	if c != nil && c.lock == nil {
		return nil
	}
	return c
}

// lock locks a file rather than the folder, since only that works over NFS.
func lock(dir string, flags int) (*Claim, error) {
	if info, err := os.Lstat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, &fs.PathError{Op: "lock", Path: dir, Err: syscall.ENOTDIR}
	}
	path := filepath.Join(dir, lockName)
	file, err := os.OpenFile(path, flags|os.O_RDWR|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	switch err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
	case errors.Is(err, syscall.ENOLCK), errors.Is(err, errors.ErrUnsupported):
		return &Claim{Path: dir}, file.Close() // the file system has no locks
	case errors.Is(err, syscall.EWOULDBLOCK):
		err = ErrClaimed
	case err == nil && !isAt(file, path):
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Claim{Path: dir, lock: file}, nil
}

func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Lstat(path)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}

// Empty deletes what the folder holds.
func (c *Claim) Empty() error {
	entries, err := os.ReadDir(c.Path)
	for _, entry := range entries {
		if entry.Name() != lockName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(c.Path, entry.Name())))
		}
	}
	return err
}

// Remove deletes the folder, and ends the claim. It does nothing to the folder of
// a claim that has ended, which may have a new owner.
func (c *Claim) Remove() error {
	if c.ended.Swap(true) {
		return nil
	}
	err := c.Empty()
	if err == nil {
		err = os.Remove(filepath.Join(c.Path, lockName))
	}
	c.Release()
	_ = syscall.Rmdir(c.Path) // the next owner may have moved in
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Release ends the claim, and leaves the folder as it is.
func (c *Claim) Release() {
	c.ended.Store(true)
	_ = c.lock.Close() // nothing was written to it
}
