package output

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/s3"
	"github.com/gander-geo/gander/io/web"
)

// folders is the disk or the bucket that an output in parts lies on.
type folders interface {
	// list gives the names in a folder, and none if it is not there.
	list(ctx context.Context, folder string) ([]string, error)
	// publish makes the named files of draft, and a manifest, all that a reader finds in home.
	publish(ctx context.Context, draft, home string, names []string, manifest string) error
	removeAll(ctx context.Context, folder string) error
	close()
}

const errNotFolder = syscall.ENOTDIR

func foldersOf(uri string) (folders, error) {
	name, _, isS3 := s3.Split(uri)
	if !isS3 {
		return diskFolders{}, nil
	}
	client, err := web.New(web.DefaultPolicy())
	if err != nil {
		return nil, err
	}
	bucket, err := s3.Open(client, name)
	if err != nil {
		client.Close()
	}
	return bucketFolders{client, bucket}, err
}

type diskFolders struct{}

func (diskFolders) list(_ context.Context, folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (diskFolders) publish(_ context.Context, draft, home string, names []string, manifest string) error {
	// A fresh folder leaves behind what killed or late attempts put in the draft.
	complete, previous := draft+".complete", draft+".previous"
	if err := os.Mkdir(complete, 0o777); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(draft, name), filepath.Join(complete, name)); err != nil {
			return err
		}
	}
	mark := filepath.Join(complete, format.Manifest)
	if err := errors.Join(os.WriteFile(mark, []byte(manifest), 0o666), syncPath(mark), syncPath(complete)); err != nil {
		return err
	}
	if err := os.Rename(home, previous); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(complete, home); err != nil {
		return errors.Join(err, os.Rename(previous, home))
	}
	return syncPath(filepath.Dir(home))
}

func (diskFolders) removeAll(_ context.Context, folder string) error { return os.RemoveAll(folder) }

func (diskFolders) close() {}

type bucketFolders struct {
	client *web.Client
	bucket *s3.Bucket
}

func keyOf(uri string) string {
	_, key, _ := s3.Split(uri)
	return key
}

func (b bucketFolders) list(ctx context.Context, folder string) ([]string, error) {
	prefix := keyOf(folder) + "/"
	names, err := b.bucket.List(ctx, prefix)
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], prefix)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), err
}

// publish turns on the manifest, as a bucket can change only one object at a time.
func (b bucketFolders) publish(ctx context.Context, draft, home string, names []string, manifest string) error {
	previous, err := b.list(ctx, home)
	if err != nil {
		return err
	}
	err = inParallel(names, func(name string) error { return b.bucket.Copy(ctx, keyOf(draft+"/"+name), keyOf(home+"/"+name)) })
	if err != nil {
		return errors.Join(err, b.remove(context.WithoutCancel(ctx), home, names))
	}
	if err := b.bucket.PutText(ctx, keyOf(home+"/"+format.Manifest), manifest); err != nil {
		return err
	}
	previous = slices.DeleteFunc(previous, func(name string) bool { return name == format.Manifest })
	// A run on one machine leaves an object with the folder's name, which a reader would prefer.
	objects, err := b.bucket.List(ctx, keyOf(home))
	if slices.Contains(objects, keyOf(home)) {
		err = b.bucket.Remove(ctx, keyOf(home))
	}
	return errors.Join(err, b.remove(ctx, home, previous))
}

func (b bucketFolders) removeAll(ctx context.Context, folder string) error {
	names, err := b.list(ctx, folder)
	return errors.Join(err, b.remove(ctx, folder, names))
}

func (b bucketFolders) remove(ctx context.Context, folder string, names []string) error {
	return inParallel(names, func(name string) error {
		if inner, isFolder := strings.CutSuffix(name, "/"); isFolder {
			return b.removeAll(ctx, folder+"/"+inner)
		}
		return b.bucket.Remove(ctx, keyOf(folder+"/"+name))
	})
}

func (b bucketFolders) close() { b.client.Close() }

func inParallel(names []string, do func(name string) error) error {
	const requests = 16
	var group errgroup.Group
	group.SetLimit(requests)
	for _, name := range names {
		group.Go(func() error { return do(name) })
	}
	return group.Wait()
}
