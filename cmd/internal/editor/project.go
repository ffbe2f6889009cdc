package editor

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync"
)

// project is the folder that the editor works in.
type project struct {
	dir   string // absolute, and free of links
	given string // absolute, as the user spelt it
	root  *os.Root
	mu    sync.Mutex // held from looking at a file to replacing it
}

func openProject(dir string) (_ *project, err error) {
	p := &project{}
	if p.given, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if p.dir, err = filepath.EvalSymlinks(p.given); err != nil {
		return nil, err
	}
	p.root, err = os.OpenRoot(p.dir)
	return p, err
}

// stage writes content to a hidden file in a folder, and hands it to place,
// which may rename it. So no reader sees half a file.
func (p *project) stage(folder string, content io.Reader, place func(staged string) error) error {
	if err := p.root.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	staged := path.Join(folder, ".gander-"+rand.Text())
	file, err := p.root.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = p.root.Remove(staged) }() // gone already, once placed
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return place(staged)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
