package output

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gander-geo/gander/io/input"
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
	o.home, _ = path.Split(o.finalPath("layer"))
	copies, err := o.target.TempDir()
	if err != nil {
		return err
	}
	o.inputs = input.NewOpener(nil, "", copies, web.DefaultPolicy())
	o.stage, err = o.target.TempDir()
	return err
}

// upload puts every file of the stage in the bucket, a file's sidecars before it.
func (o *Output) upload(ctx context.Context) error {
	_, folder, _ := s3.Split(o.home)
	files, err := os.ReadDir(o.stage)
	if err != nil {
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
	for _, name := range slices.Concat(sidecars, mains) {
		if err := o.bucket.Put(ctx, folder+name, filepath.Join(o.stage, name)); err != nil {
			return err
		}
	}
	for _, name := range mains {
		if err := o.removeStaleObjects(ctx, folder, name, sidecars); err != nil {
			return err
		}
	}
	return nil
}

// removeStaleObjects removes the sidecars of an earlier file that the new one lacks.
func (o *Output) removeStaleObjects(ctx context.Context, folder, name string, uploaded []string) error {
	if len(o.layout.Format.Sidecars) == 0 {
		return nil
	}
	stem := folder + strings.TrimSuffix(name, path.Ext(name))
	keys, err := o.bucket.List(ctx, stem+".")
	if err != nil && len(uploaded) == 0 {
		return ctx.Err() // a bucket may allow writing but not listing, and this file stands alone
	}
	for _, key := range keys {
		if err == nil && slices.Contains(o.layout.Format.Sidecars, strings.ToLower(key[len(stem):])) && !slices.Contains(uploaded, key[len(folder):]) {
			err = o.bucket.Remove(ctx, key)
		}
	}
	return err
}
