// Package files answers the first questions about a file: what its name ends in, and how it starts.
//
// Names may be paths, or the paths of URLs.
package files

import (
	"io"
	"os"
	"path"
	"strings"
)

// HasSuffix reports whether a name's last suffix is the given one, in any letter case.
func HasSuffix(name, suffix string) bool { return strings.EqualFold(path.Ext(name), suffix) }

// Stem is a name without its last suffix.
func Stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// Head reads up to size bytes, and gives the size of the whole file.
func Head(name string, size int) (head []byte, total int64, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	head, err = io.ReadAll(io.LimitReader(file, int64(size)))
	return head, info.Size(), err
}
