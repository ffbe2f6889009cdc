// Package output writes a run's layers aside, and swaps them into place.
//
// [Locate] works out which files an output consists of, without touching them.
// [Layout.Prepare] clears what dead runs left there. [Layout.Start] locks the
// files and gives an [Output], which leaves no trace unless it is committed.
// An s3:// output is uploaded then. With `overwrite: false`, what is written aside
// starts from the previous file, which is never changed in place.
package output

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/s3"
)

// Layout says where each layer of an output goes.
type Layout struct {
	Format *format.Format
	// Path is what the user is told was written: the file, or the folder of several.
	Path   string
	dir    string   // where a relative Path starts
	suffix string   // of the files in a folder
	folder bool     // whether each layer is a file in Path
	layers []string // those that were prepared
	same   map[[2]string]bool
}

// Locate lays out an output of some number of layers.
func Locate(formats []format.Format, dir, uri string, layers int) (*Layout, error) {
	writers := slices.DeleteFunc(slices.Clone(formats), func(f format.Format) bool { return f.Create == nil })
	l := &Layout{same: map[[2]string]bool{}, Format: format.For(writers, uri), Path: uri, dir: dir}
	suffix := filepath.Ext(uri)
	if l.Format == nil {
		var suffixes []string
		for _, f := range writers {
			suffixes = append(suffixes, f.Suffixes...)
		}
		return nil, diag.Errorf("the suffix of %q is not that of a format that gander writes", uri).
			Hintf("end it in one of: %s", strings.Join(suffixes, " ")).Suggest(suffix, suffixes)
	}
	if bucket, key, _ := s3.Split(uri); !l.Format.Service && strings.Contains(uri, "://") && (bucket == "" || key == "") {
		return nil, diag.Errorf("files cannot be written to %s", uri).Hintf("use a path, or s3://BUCKET/KEY")
	}
	if l.folder = layers > 1 && !l.Format.Layered && !l.Format.Service; l.folder {
		l.Path, l.suffix = strings.TrimSuffix(uri, suffix), strings.ToLower(suffix)
		if l.Format.Name == "parquet" { // as duck soup names them
			l.suffix = l.Format.Suffixes[0]
		}
	}
	return l, nil
}

// CheckName refuses a layer name that cannot be the name of its file.
func (l *Layout) CheckName(layer string) error {
	forbidden := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(`<>:"/\|?*`, r) }
	if l.folder && (strings.Trim(layer, ". ") == "" || strings.ContainsFunc(layer, forbidden)) {
		return diag.Errorf("layer %q becomes a file, which cannot have that name", layer).
			Hintf(`use more than dots, and none of < > : " / \ | ? *`)
	}
	return nil
}

// PathOf is the file that a layer goes to, as the user would write it.
func (l *Layout) PathOf(layer string) string {
	if l.folder {
		return l.Path + "/" + layer + l.suffix
	}
	return l.Path
}

// finalPath is where the file of a layer really lies.
func (l *Layout) finalPath(layer string) string {
	if strings.Contains(l.Path, "://") {
		return l.PathOf(layer)
	}
	return realPath(format.Resolve(l.dir, l.PathOf(layer)))
}

// Holds reports whether uri is the file that a layer goes to, however it is spelt.
func (l *Layout) Holds(layer, uri string) bool {
	own, other := format.Resolve(l.dir, l.PathOf(layer)), format.Resolve(l.dir, uri)
	if l.Format.Service || strings.Contains(own, "://") {
		return own == other
	}
	// Every source is compared with every layer, and most layers share a file.
	pair := [2]string{own, other}
	if _, known := l.same[pair]; !known {
		l.same[pair] = isSameFile(own, other)
	}
	return l.same[pair]
}

func isSameFile(own, other string) bool {
	ownInfo, ownErr := os.Stat(own)
	otherInfo, otherErr := os.Stat(other)
	if ownErr == nil && otherErr == nil {
		return os.SameFile(ownInfo, otherInfo)
	}
	return realPath(own) == realPath(other)
}

// realPath follows the links in as much of a path as exists, also to files that do not.
func realPath(path string) string {
	if !filepath.IsAbs(path) {
		here, _ := os.Getwd()
		path = here + "/" + path // not joined, since .. after a link is not the folder before it
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	dir = realPath(dir)
	if to, linkErr := os.Readlink(filepath.Join(dir, name)); linkErr == nil && errors.Is(err, os.ErrNotExist) {
		if !filepath.IsAbs(to) {
			to = dir + "/" + to
		}
		return realPath(to)
	}
	return filepath.Join(dir, name)
}
