package input

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/charmap"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/internal/files"
)

// A .zip or .gz file may unpack to mostExpansion times its size, or to
// leastAllowance if that is more.
const (
	mostExpansion  = 500
	leastAllowance = 1 << 30
)

// deepestMember keeps the paths of all the folders above a member from adding up.
const deepestMember = 100

func allowance(packed int64) int64 { return max(packed*mostExpansion, leastAllowance) }

func tooLarge() error {
	return diag.Errorf("it unpacks to over %d GiB and over %d times its size, the most that gander allows", leastAllowance>>30, mostExpansion).
		Hintf("if you trust it, unpack it yourself")
}

// archive is a zip file. Its members are only ever written under their base names.
type archive struct {
	file    file
	members map[string]*zip.File // by clean path
	folders map[string][]entry
	left    int64 // how much more may be unpacked
}

func (o *Opener) openArchive(ctx context.Context, f file) (*archive, error) {
	if _, nested := f.store.(*archive); nested {
		return nil, diag.Errorf("a zip file inside another is not read").Hintf("unpack the outer one first")
	}
	local, err := o.local(ctx, f)
	if err != nil || o.archives[local] != nil {
		return o.archives[local], err
	}
	info, err := os.Stat(local)
	if err != nil {
		return nil, withoutPath(err)
	}
	reader, err := zip.NewReader(pathReader(local), info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, diag.Errorf("it is not a whole zip file: %w", err).Hintf("it may be cut short; get it again")
	}
	reader.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return flate.NewReader(bufio.NewReaderSize(r, 256<<10)) })
	a := &archive{file: f, members: map[string]*zip.File{}, folders: map[string][]entry{}, left: allowance(info.Size())}
	for _, member := range reader.File {
		if err := a.add(member); err != nil {
			return nil, err
		}
	}
	o.archives[local] = a
	return a, nil
}

func (a *archive) add(member *zip.File) error {
	name := member.Name
	if !utf8.ValidString(name) { // the format's older encoding, in which every byte is valid
		name, _ = charmap.CodePage437.NewDecoder().String(name)
	}
	if name = strings.ReplaceAll(name, `\`, "/"); strings.HasSuffix(name, "/") || !member.Mode().IsRegular() {
		return nil
	}
	if name = path.Clean("/" + name)[1:]; a.members[name] != nil {
		return diag.Errorf("it holds %q twice", name)
	}
	if strings.Count(name, "/") > deepestMember {
		return diag.Errorf("it has folders nested more than %d deep", deepestMember)
	}
	a.members[name] = member
	for isFolder, known := false, false; name != "" && !known; isFolder = true {
		folder, base := path.Split(name)
		name = strings.TrimSuffix(folder, "/")
		known = a.folders[name] != nil
		a.folders[name] = append(a.folders[name], entry{base, isFolder})
	}
	return nil
}

func (a *archive) uri(name string) string { return a.file.String() + "/" + name }

func (a *archive) list(_ context.Context, folder, _ string) ([]entry, error) {
	return slices.Clone(a.folders[folder]), nil
}

func (a *archive) copy(ctx context.Context, name, to string) error {
	const encrypted = 1
	member := a.members[name]
	switch {
	case member == nil:
		return diag.From(missingf("the zip file holds no %s", name)).Hintf("it holds %s", listing(slices.Sorted(maps.Keys(a.members))))
	case member.Flags&encrypted != 0:
		return diag.Errorf("%s has a password", name).Hintf("unpack the zip file first")
	case member.UncompressedSize64 > uint64(a.left): // the library holds a member to the size that it states
		return tooLarge()
	}
	a.left -= int64(member.UncompressedSize64)
	content, err := member.Open()
	if err == nil {
		defer content.Close()
		err = writeFile(ctx, to, content)
	}
	if errors.Is(err, zip.ErrAlgorithm) {
		return diag.Errorf("%s is compressed by a method other than Deflate", name).Hintf("unpack the zip file first")
	} else if err != nil {
		return fmt.Errorf("%s cannot be unpacked: %w", name, err)
	}
	return nil
}

// dataSets lists the members under a folder that are neither hidden nor part of another.
func (a *archive) dataSets(folder file) (names []string) {
	entries := a.folders[folder.name]
	owned := map[string]bool{}
	for _, e := range entries {
		name := strings.ToLower(e.name)
		owned[name+".xml"] = true
		for _, suffix := range sidecars(name) {
			owned[files.Stem(name)+suffix] = true
		}
	}
	for _, e := range entries {
		switch next := folder.child(e.name); {
		case isHidden(e.name) || owned[strings.ToLower(e.name)]:
		case e.isFolder && !isFolderFormat(e.name):
			names = append(names, a.dataSets(next)...)
		default:
			names = append(names, next.name)
		}
	}
	slices.Sort(names)
	return names
}

func listing(names []string) string {
	const most = 30
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return cmp.Or(strings.Join(names, ", "), "nothing")
}

// gunzip unpacks the .gz file f, which lies at the path packed.
func (o *Opener) gunzip(ctx context.Context, f file, packed string) (string, error) {
	return o.once("gzip "+packed, files.Stem(path.Base(packed)), func(to string) error {
		in, err := os.Open(packed)
		if err != nil {
			return withoutPath(err)
		}
		defer in.Close()
		info, err := in.Stat()
		if err != nil {
			return err
		}
		left := new(allowance(info.Size()))
		if outer, ok := f.store.(*archive); ok {
			left = &outer.left
		}
		text, err := gzip.NewReader(in)
		if err != nil {
			return diag.Errorf("it is not a gzip file: %w", err)
		}
		limited := &io.LimitedReader{R: text, N: *left + 1}
		if err := writeFile(ctx, to, limited); errors.Is(err, io.ErrUnexpectedEOF) {
			return diag.Errorf("the gzip file is cut short").Hintf("get it again")
		} else if err != nil {
			return err
		}
		if *left = max(limited.N-1, 0); limited.N == 0 {
			return tooLarge()
		}
		return nil
	})
}

// pathReader reads a file without keeping it open, so that a run may have thousands.
type pathReader string

func (p pathReader) ReadAt(dst []byte, offset int64) (int, error) {
	file, err := os.Open(string(p))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(dst, offset)
}
