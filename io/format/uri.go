package format

import (
	"path/filepath"
	"slices"
	"strings"
)

// For finds the format that a URI's scheme or suffix belongs to; nil if none.
func For(formats []Format, uri string) *Format {
	uri = strings.ToLower(uri)
	scheme, _, isURL := strings.Cut(uri, "://")
	if isURL {
		uri, _, _ = strings.Cut(uri, "?")
	}
	at := slices.IndexFunc(formats, func(f Format) bool { return isURL && slices.Contains(f.Schemes, scheme) })
	if at < 0 {
		suffix := filepath.Ext(strings.TrimRight(uri, "/"))
		at = slices.IndexFunc(formats, func(f Format) bool { return slices.Contains(f.Suffixes, suffix) })
	}
	if at < 0 {
		return nil
	}
	return &formats[at]
}

// Resolve makes a relative path start at dir, and leaves anything else as it is.
func Resolve(dir, path string) string {
	if dir == "" || filepath.IsAbs(path) || strings.Contains(path, "://") {
		return path
	}
	return filepath.Join(dir, path)
}

// UnfinishedSuffix is added to the name of a file to give that of the note that lies
// beside it while it is replaced together with other files. Such a file is not to be read.
const UnfinishedSuffix = ".UNFINISHED.txt"
