package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/input"
	"github.com/gander-geo/gander/io/internal/files"
	"github.com/gander-geo/gander/io/internal/s3"
	"github.com/gander-geo/gander/io/web"
)

func (o *Output) startUpload(bucket string) (err error) {
	if o.client, err = web.New(web.DefaultPolicy()); err != nil {
		return err
	}
	if o.bucket, err = s3.Open(o.client, bucket); err != nil {
		return err
	}
	copies, err := o.target.TempDir()
	if err != nil {
		return err
	}
	o.inputs = input.NewOpener(nil, "", copies, web.DefaultPolicy())
	o.outbox, err = o.target.TempDir()
	return err
}

const uploadNote = "gander is replacing this file together with others, or was stopped while doing so. " +
	"Do not use them until a run has written them all.\n"

// upload puts every file of the outbox in the bucket, a file's sidecars before it.
// If there are several, each main file has a note beside it until all have arrived.
func (o *Output) upload(ctx context.Context) error {
	home, _ := path.Split(o.layout.PathOf("layer"))
	_, folder, _ := s3.Split(home)
	files, err := os.ReadDir(o.outbox)
	if err := cmp.Or(err, o.checkKept(ctx)); err != nil {
		return err
	}
	var sidecars, mains []string
	for _, file := range files {
		if slices.Contains(o.layout.Format.Sidecars, strings.ToLower(path.Ext(file.Name()))) {
			sidecars = append(sidecars, file.Name())
		} else {
			mains = append(mains, file.Name())
		}
	}
	var notes []string
	for i := 0; i < len(mains) && len(files) > 1; i++ {
		notes = append(notes, mains[i]+format.UnfinishedSuffix)
		if err := os.WriteFile(filepath.Join(o.outbox, notes[i]), []byte(uploadNote), 0o666); err != nil {
			return err
		}
	}
	for _, name := range slices.Concat(notes, sidecars, mains) {
		if err := o.put(ctx, home+name); err != nil {
			return err
		}
	}
	for _, name := range mains {
		if err := o.removeStaleObjects(ctx, folder, name, sidecars); err != nil {
			return err
		}
	}
	for _, note := range notes {
		if err := o.bucket.Remove(ctx, folder+note); err != nil {
			return fmt.Errorf("the files are uploaded, but %s cannot be deleted: %w", note, err)
		}
	}
	return nil
}

// put uploads a file of the outbox. One that was added to replaces only the version that it was made from.
func (o *Output) put(ctx context.Context, uri string) error {
	_, key, _ := s3.Split(uri)
	file := filepath.Join(o.outbox, path.Base(key))
	version, isKept := o.kept[uri]
	if !isKept {
		return o.bucket.Put(ctx, key, file)
	}
	err := o.bucket.PutOver(ctx, key, file, version)
	if errors.Is(err, s3.ErrChanged) {
		return changedMeanwhile(uri)
	}
	return err
}

// removeStaleObjects removes the sidecars of an earlier file that the new one lacks.
func (o *Output) removeStaleObjects(ctx context.Context, folder, name string, uploaded []string) error {
	if len(o.layout.Format.Sidecars) == 0 {
		return nil
	}
	start := folder + files.Stem(name)
	keys, err := o.bucket.List(ctx, start+".")
	if err != nil && len(uploaded) == 0 {
		return ctx.Err() // a bucket may allow writing but not listing, and this file stands alone
	}
	for _, key := range keys {
		if err == nil && slices.Contains(o.layout.Format.Sidecars, strings.ToLower(key[len(start):])) && !slices.Contains(uploaded, key[len(folder):]) {
			err = o.bucket.Remove(ctx, key)
		}
	}
	return err
}
