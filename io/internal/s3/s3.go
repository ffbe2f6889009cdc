// Package s3 lists, reads and writes the objects of an S3 bucket.
//
// [Open] takes its endpoint, region and credentials from the standard AWS_*
// variables. With no credentials it is anonymous, which public buckets allow.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/web"
)

const scheme = "s3://"

// Split takes an s3:// URI apart. The key is as written, with no escapes.
func Split(uri string) (bucket, key string, isS3 bool) {
	if len(uri) < len(scheme) || !strings.EqualFold(uri[:len(scheme)], scheme) {
		return "", "", false
	}
	bucket, key, _ = strings.Cut(uri[len(scheme):], "/")
	return bucket, key, true
}

// Bucket may be used from any number of goroutines.
type Bucket struct {
	name   string
	client *minio.Client
	web    *web.Client
}

// Open sends no request.
func Open(client *web.Client, name string) (*Bucket, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, diag.Errorf("the S3 endpoint is not the URL of a server").Hintf("set AWS_ENDPOINT_URL in the form https://s3.example.com")
	}
	b := &Bucket{name: name, web: client}
	b.client, err = minio.New(endpoint.Host, &minio.Options{
		Creds: findCredentials(), Secure: endpoint.Scheme == "https", Transport: client, MaxRetries: 5,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	return b, err
}

// findCredentials asks no service that a variable does not name.
func findCredentials() *credentials.Credentials {
	switch {
	case os.Getenv("AWS_ACCESS_KEY_ID") != "":
		return credentials.NewEnvAWS()
	case os.Getenv("AWS_PROFILE") != "":
		return credentials.NewFileAWSCredentials("", "")
	case cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"),
		os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")) != "":
		return credentials.NewIAM("")
	}
	return credentials.NewChainCredentials([]credentials.Provider{&credentials.FileAWSCredentials{}})
}

// List gives the keys that start with prefix, each cut after its next slash.
func (b *Bucket) List(ctx context.Context, prefix string) (keys []string, err error) {
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix}) {
		if object.Err != nil {
			return nil, explain(object.Err)
		}
		keys = append(keys, object.Key)
	}
	return keys, ctx.Err()
}

// Get passes an object, or the part that an HTTP range names, to read. It does
// so again if the connection drops. A missing object is [fs.ErrNotExist].
func (b *Bucket) Get(ctx context.Context, key, byteRange string, read func(io.Reader) error) (header http.Header, err error) {
	var options minio.GetObjectOptions
	if options.Set("Accept-Encoding", "identity"); byteRange != "" {
		options.Set("Range", byteRange)
	}
	err = b.web.Retry(ctx, func() (err error) {
		var body io.ReadCloser
		if body, _, header, err = (minio.Core{Client: b.client}).GetObject(ctx, b.name, key, options); err != nil {
			return explain(err)
		}
		defer body.Close()
		return read(body)
	})
	return header, err
}

// Version changes when an object does, and is empty if there is none.
func (b *Bucket) Version(ctx context.Context, key string) (string, error) {
	info, err := b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	if err = explain(err); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return info.ETag, err
}

// Put uploads a file. The object appears whole, or not at all.
func (b *Bucket) Put(ctx context.Context, key, file string) error {
	_, err := b.client.FPutObject(ctx, b.name, key, file, optionsFor(key))
	return explain(err)
}

func optionsFor(key string) minio.PutObjectOptions {
	return minio.PutObjectOptions{ContentType: cmp.Or(mime.TypeByExtension(path.Ext(key)), "application/octet-stream")}
}

// ErrChanged says that an object was not of the version that it had to be.
var ErrChanged = errors.New("the object has changed")

// PutOver is Put that fails with [ErrChanged] unless the object is still of a
// version. It cannot tell on a server without conditional writes, nor for a file
// that must go up in parts, for which the library sends no condition.
func (b *Bucket) PutOver(ctx context.Context, key, file, version string) error {
	const largestWhole = 5e9
	if info, err := os.Stat(file); err != nil || info.Size() > largestWhole {
		return b.Put(ctx, key, file)
	}
	options := optionsFor(key)
	if options.DisableMultipart = true; version == "" {
		options.SetMatchETagExcept("*")
	} else {
		options.SetMatchETag(version)
	}
	_, err := b.client.FPutObject(ctx, b.name, key, file, options)
	switch minio.ToErrorResponse(err).StatusCode {
	case http.StatusPreconditionFailed, http.StatusConflict:
		return ErrChanged
	case http.StatusNotImplemented:
		return b.Put(ctx, key, file)
	}
	return explain(err)
}

// PutText is Put for a short text.
func (b *Bucket) PutText(ctx context.Context, key, text string) error {
	_, err := b.client.PutObject(ctx, b.name, key, strings.NewReader(text), int64(len(text)), minio.PutObjectOptions{ContentType: "text/plain"})
	return explain(err)
}

// Copy copies an object of any size within the bucket.
func (b *Bucket) Copy(ctx context.Context, from, to string) error {
	_, err := b.client.ComposeObject(ctx, minio.CopyDestOptions{Bucket: b.name, Object: to}, minio.CopySrcOptions{Bucket: b.name, Object: from})
	return explain(err)
}

// Remove deletes an object.
func (b *Bucket) Remove(ctx context.Context, key string) error {
	return explain(b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}))
}

// explain wraps no error of the library's, which has had its retries already.
func explain(err error) error {
	if err == nil {
		return nil
	}
	refusal, ok := errors.AsType[minio.ErrorResponse](err)
	switch {
	case !ok:
		return fmt.Errorf("S3: %s", err.Error())
	case refusal.Code == minio.NoSuchKey:
		return fs.ErrNotExist
	}
	problem := diag.Errorf("S3 answered %s: %s", refusal.Code, refusal.Error())
	if refusal.StatusCode == http.StatusForbidden {
		problem.Hintf("check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, and what they may do")
	}
	return problem
}
