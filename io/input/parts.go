package input

import (
	"context"
	"os"
	"strings"

	"github.com/gander-geo/gander/io/format"
)

// partsIn is the glob of the parts in a folder that a cluster has written. It
// is empty if uri is no such folder.
func (o *Opener) partsIn(ctx context.Context, uri string) string {
	if isHTTP(Bare(uri)) {
		return ""
	}
	folder := strings.TrimSuffix(uri, "/") + "/"
	manifest, err := o.Fetch(ctx, folder+format.Manifest)
	if err != nil {
		return ""
	}
	pattern, err := os.ReadFile(manifest)
	if err != nil {
		return ""
	}
	return folder + strings.TrimSpace(string(pattern))
}
