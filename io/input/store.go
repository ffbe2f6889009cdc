package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
	"github.com/gander-geo/gander/io/internal/s3"
)

// store is somewhere that files lie: the disk, a web site, a bucket or a zip file.
type store interface {
	// uri is what messages call a file.
	uri(name string) string
	// list gives a folder's entries, or at least those whose names start with prefix.
	list(ctx context.Context, folder, prefix string) ([]entry, error)
	// copy writes a file to a local path.
	copy(ctx context.Context, name, to string) error
}

type entry struct {
	name     string
	isFolder bool
}

// file is a file or folder in a store, which may not exist.
type file struct {
	store   store
	name    string
	matched bool // by a wildcard
}

func (f file) String() string { return f.store.uri(f.name) }

// key tells apart the same address with different headers.
func (f file) key() string {
	if from, ok := f.store.(site); ok {
		return fmt.Sprint(f, from.headers)
	}
	return f.String()
}

// sidecars gives the suffixes of the files that are read along with one.
func sidecars(name string) []string {
	switch strings.ToLower(path.Ext(name)) {
	case ".shp":
		return []string{".shx", ".dbf", ".prj", ".cpg"}
	case ".dbf":
		return []string{".cpg"}
	case ".csv", ".tsv":
		return []string{".csvt"}
	case ".gml":
		return []string{".xsd", ".gfs"}
	case ".gpkg":
		return []string{".gpkg-wal"}
	case ".tab":
		return []string{".dat", ".map", ".id", ".ind"}
	case ".mif":
		return []string{".mid"}
	}
	return nil
}

func isSidecar(name, of string) bool {
	return strings.EqualFold(files.Stem(name), files.Stem(of)) && slices.Contains(sidecars(of), strings.ToLower(path.Ext(name)))
}

// isFolderFormat reports whether a name is that of a data set that is a folder.
func isFolderFormat(name string) bool { return files.HasSuffix(name, ".gdb") }

// local gives the path of a file on disk, with its sidecars beside it.
func (o *Opener) local(ctx context.Context, f file) (string, error) {
	switch from := f.store.(type) {
	case disk:
		return f.name, nil
	case site:
		return o.once(f.key(), from.fileName(f.name), func(to string) error { return from.copyWithSidecars(ctx, f.name, to) })
	}
	return o.once(f.key(), path.Base(f.name), func(to string) error {
		if isFolderFormat(f.name) {
			return copyFolder(ctx, f, to)
		}
		return copyWithSidecars(ctx, f, to)
	})
}

// once makes a scratch file of a given name, unless it has been made under this key.
func (o *Opener) once(key, name string, write func(to string) error) (string, error) {
	if made, ok := o.copies[key]; ok {
		return made, nil
	}
	dir, err := o.scratch.Dir()
	if err != nil {
		return "", err
	}
	if !filepath.IsLocal(name) || name == "." {
		name = "data"
	}
	to := filepath.Join(dir, name)
	if err := write(to); err != nil {
		return "", err
	}
	o.copies[key] = to
	return to, nil
}

func copyWithSidecars(ctx context.Context, f file, to string) error {
	if err := f.store.copy(ctx, f.name, to); err != nil || sidecars(f.name) == nil {
		return err
	}
	folder, base := path.Split(f.name)
	entries, err := f.store.list(ctx, strings.TrimSuffix(folder, "/"), files.Stem(base)+".")
	if err != nil && ctx.Err() == nil && !files.HasSuffix(base, ".shp") {
		return nil // a bucket may allow reading but not listing, and only a Shapefile must have sidecars
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.isFolder || !isSidecar(e.name, base) })
	for i := 0; i < len(entries) && err == nil; i++ {
		err = f.store.copy(ctx, folder+entries[i].name, files.Stem(to)+path.Ext(entries[i].name))
	}
	return err
}

func copyFolder(ctx context.Context, f file, to string) error {
	entries, err := f.store.list(ctx, f.name, "")
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return fs.ErrNotExist
	}
	err = os.Mkdir(to, 0o700)
	for _, e := range entries {
		if err == nil && !e.isFolder && filepath.IsLocal(e.name) {
			err = f.store.copy(ctx, f.name+"/"+e.name, filepath.Join(to, e.name))
		}
	}
	return err
}

// writeFile makes a file of all that a reader gives, unless the run is cancelled.
func writeFile(ctx context.Context, to string, from io.Reader) error {
	const step = 16 << 20
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	for err == nil {
		if _, err = io.CopyN(out, from, step); err == nil {
			err = ctx.Err()
		}
	}
	if err == io.EOF {
		err = nil
	}
	return errors.Join(err, out.Close())
}

type disk struct{}

func (disk) uri(name string) string { return name }

func (disk) copy(context.Context, string, string) error { return errors.ErrUnsupported }

func (disk) list(_ context.Context, folder, prefix string) (entries []entry, err error) {
	found, err := os.ReadDir(folder)
	for _, e := range found {
		// A file that an unfinished swap has taken away must not just be missed.
		if name := strings.TrimSuffix(e.Name(), format.UnfinishedSuffix); strings.HasPrefix(name, prefix) {
			entries = append(entries, entry{name, e.IsDir() || e.Type()&fs.ModeSymlink != 0 && isDir(filepath.Join(folder, e.Name()))})
		}
	}
	return entries, err
}

// checkFinished refuses a file that is being replaced together with others.
func (f file) checkFinished(ctx context.Context) error {
	switch from := f.store.(type) {
	case disk:
		return from.checkFinished(f.name)
	case bucketStore:
		return from.checkFinished(ctx, f.name)
	}
	return nil
}

func (disk) checkFinished(path string) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if _, err := os.Lstat(path + format.UnfinishedSuffix); err != nil {
		return nil
	}
	return errUnfinished(path)
}

func errUnfinished(path string) error {
	return diag.Errorf("a run is replacing it together with other files, or was stopped while doing so").
		Hintf("let that run end, or run it again; see %s", filepath.Base(path)+format.UnfinishedSuffix)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

type bucketStore struct {
	*s3.Bucket
	name string
}

func (b bucketStore) uri(name string) string { return "s3://" + b.name + "/" + name }

func (b bucketStore) list(ctx context.Context, folder, prefix string) (entries []entry, err error) {
	if folder != "" {
		folder += "/"
	}
	keys, err := b.List(ctx, folder+prefix)
	for _, key := range keys {
		if name, isFolder := strings.CutSuffix(strings.TrimPrefix(key, folder), "/"); name != "" {
			entries = append(entries, entry{strings.TrimSuffix(name, format.UnfinishedSuffix), isFolder})
		}
	}
	return entries, err
}

func (b bucketStore) copy(ctx context.Context, name, to string) error {
	_, err := b.copyRange(ctx, name, "", to)
	return err
}

func (b bucketStore) checkFinished(ctx context.Context, name string) error {
	note := name + format.UnfinishedSuffix
	if keys, _ := b.List(ctx, note); slices.Contains(keys, note) { // a bucket may allow reading but not listing
		return errUnfinished(name)
	}
	return nil
}

func (b bucketStore) copyRange(ctx context.Context, name, byteRange, to string) (http.Header, error) {
	return b.Get(ctx, name, byteRange, func(body io.Reader) error { return writeFile(ctx, to, body) })
}
