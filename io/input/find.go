package input

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
)

const wildcards = "*?["

// find gives the files that a request names, in bytewise order.
func (o *Opener) find(ctx context.Context, r format.Request) ([]file, error) {
	from, name, err := o.storeOf(Bare(r.Path), r)
	if err != nil {
		return nil, err
	}
	s := &search{Opener: o, ctx: ctx}
	switch from.(type) {
	case site:
		err = s.walkSite(from, name)
	case disk:
		err = s.walk(file{store: from, name: "/"}, strings.Split(name[1:], "/"))
	default:
		err = s.walk(file{store: from}, strings.Split(name, "/"))
	}
	if err != nil {
		return nil, err
	}
	if len(s.found) == 0 {
		return nil, missingf("no file matches")
	}
	slices.SortFunc(s.found, func(a, b file) int { return strings.Compare(a.String(), b.String()) })
	return slices.CompactFunc(s.found, func(a, b file) bool { return a.String() == b.String() }), nil
}

// search follows a path through folders, wildcards and a zip file.
type search struct {
	*Opener
	ctx   context.Context
	found []file
}

func (s *search) walkSite(from store, address string) error {
	at := strings.Index(strings.ToLower(address), ".zip/") + len(".zip")
	inside, err := url.PathUnescape(address[min(at+1, len(address)):])
	// Addresses such as a.zip/download are the zip file itself.
	if at < len(".zip") || err != nil || path.Ext(inside) == "" || strings.Count(address[:at], "/") < 3 {
		s.found = append(s.found, file{store: from, name: address})
		return nil
	}
	return s.enter(file{store: from, name: address[:at]}, strings.Split(inside, "/"))
}

func (f file) child(name string) file {
	if f.name != "" && f.name != "/" {
		f.name += "/"
	}
	f.name += name
	return f
}

// walk finds what the rest of a path names in a folder.
func (s *search) walk(folder file, rest []string) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	step, last := rest[0], len(rest) == 1
	if _, inArchive := folder.store.(*archive); !last && (step == "" || step == ".") && (inArchive || folder.store == disk{}) {
		return s.walk(folder, rest[1:])
	}
	// After a wildcard, only what is there counts; before one, a missing file is an error later.
	if !strings.ContainsAny(step, wildcards) && !folder.matched && (last || !files.HasSuffix(step, ".zip")) {
		return s.visit(folder, entry{step, !last}, rest[1:])
	}
	entries, err := s.match(folder, step)
	if err != nil {
		return err
	}
	if len(entries) == 0 && !folder.matched && !strings.ContainsAny(step, wildcards) {
		return missingf("there is no %s", step)
	}
	if step == "**" {
		return s.walkAnyDepth(folder, entries, rest)
	}
	for _, e := range entries {
		at := folder
		at.matched = at.matched || e.name != step
		if err := s.visit(at, e, rest[1:]); err != nil {
			return err
		}
	}
	return nil
}

// walkAnyDepth lets ** stand for any number of folders, none included.
func (s *search) walkAnyDepth(folder file, entries []entry, rest []string) error {
	if folder.matched = true; len(rest) == 1 {
		rest = []string{"**", "*"}
	}
	for _, e := range entries {
		if next := folder.child(e.name); e.isFolder && !isFolderFormat(e.name) && !next.isLink() {
			if err := s.walk(next, rest); err != nil {
				return err
			}
		}
	}
	return s.walk(folder, rest[1:])
}

// isLink reports a symbolic link, which might lead in a circle.
func (f file) isLink() bool {
	if f.store != (disk{}) {
		return false
	}
	_, err := os.Readlink(f.name)
	return err == nil
}

func (s *search) visit(folder file, e entry, rest []string) error {
	next := folder.child(e.name)
	switch {
	case len(rest) == 0 && (!e.isFolder || !next.matched || byName(s.formats, e.name) != nil):
		s.found = append(s.found, next)
	case len(rest) > 0 && e.isFolder:
		return s.walk(next, rest)
	case len(rest) > 0 && files.HasSuffix(e.name, ".zip"):
		return s.enter(next, rest)
	}
	return nil
}

func (s *search) enter(zip file, rest []string) error {
	inside, err := s.openArchive(s.ctx, zip)
	if err != nil {
		if zip.matched {
			err = (&part{name: zip.String()}).explain(err)
		}
		return err
	}
	return s.walk(file{store: inside, matched: zip.matched}, rest)
}

// match gives the entry that is literally named pattern or else, as a shell
// does, those that fit it and are not hidden.
func (s *search) match(folder file, pattern string) ([]entry, error) {
	prefix := pattern
	if at := strings.IndexAny(pattern, wildcards); at >= 0 {
		prefix = pattern[:at]
	}
	entries, err := folder.store.list(s.ctx, folder.name, prefix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, err
	}
	if at := slices.IndexFunc(entries, func(e entry) bool { return e.name == pattern }); at >= 0 {
		return entries[at : at+1], nil
	}
	pattern = strings.NewReplacer(`\`, `\\`, "[!", "[^").Replace(pattern)
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, diag.From(missingf("there is no such file, and it is not a valid glob")).Hintf("close every [ with a ]")
	}
	return slices.DeleteFunc(entries, func(e entry) bool {
		fits, _ := path.Match(pattern, e.name)
		return !fits || isHidden(e.name) && prefix == ""
	}), nil
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }
