package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/gander-geo/gander/internal/secret"
)

// RoundTrip makes one exchange under the policy's timeouts, for libraries that
// build their own requests.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	w := &watch{ctx: ctx, cancel: cancel, limit: c.policy.Silence}
	w.timer = time.AfterFunc(w.limit, func() { cancel(fmt.Errorf("the server sent nothing for %s", w.limit)) })
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = sentBody{request.Body, w}
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		defer w.stop()
		return nil, w.failure(err)
	}
	response.Body = receivedBody{response.Body, w}
	return response, nil
}

// watch cancels an exchange in which nothing has moved for too long.
type watch struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	limit  time.Duration
	timer  *time.Timer
}

func (w *watch) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

// connectionError is a failure that another attempt may not meet.
type connectionError string

func (e connectionError) Error() string { return string(e) }

func (w *watch) failure(err error) error {
	if cause := context.Cause(w.ctx); cause != nil {
		err = cause
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case untrusted:
		return fmt.Errorf("%w; to trust a private authority, name its bundle in SSL_CERT_FILE", err)
	case notTLS || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) && w.ctx.Err() != nil:
		return err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return connectionError("the connection was dropped before the end of the response")
	}
	return connectionError(secret.Mask(err.Error()))
}

type sentBody struct {
	io.ReadCloser
	*watch
}

func (b sentBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.limit)
	return b.ReadCloser.Read(p)
}

type receivedBody struct {
	io.ReadCloser
	*watch
}

func (b receivedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.limit)
	n, err := b.ReadCloser.Read(p)
	if err != nil && err != io.EOF {
		err = b.failure(err)
	}
	return n, err
}

func (b receivedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}
