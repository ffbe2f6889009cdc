package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gander-geo/gander/internal/secret"
)

// Response is a server's whole answer.
type Response struct {
	Status int
	Header http.Header
	// URL is the address after redirects, at which relative links start.
	URL  *url.URL
	Body []byte // nil for a download
}

// StatusError is an answer whose status is not 2xx, after any retries. Its
// Body is the first 64 KiB.
type StatusError struct{ Response }

func (e *StatusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status)))
}

// Get reads a response into memory. A status other than 2xx is a [StatusError].
func (c *Client) Get(ctx context.Context, r Request) (*Response, error) {
	var body bytes.Buffer
	response, err := c.do(ctx, r, func(from *http.Response) error {
		body.Reset()
		return copyBody(&body, from, c.policy.MaxBody)
	})
	if err != nil {
		return nil, err
	}
	response.Body = body.Bytes()
	return response, nil
}

// Download writes a response to a file. A status other than 2xx is a
// [StatusError], and makes no file.
func (c *Client) Download(ctx context.Context, r Request, path string) (*Response, error) {
	return c.do(ctx, r, func(from *http.Response) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return errors.Join(copyBody(file, from, c.policy.MaxDownload), file.Close())
	})
}

func copyBody(to io.Writer, from *http.Response, limit int64) (err error) {
	size := from.ContentLength
	if size <= limit {
		size, err = io.Copy(to, io.LimitReader(from.Body, limit+1))
	}
	if size > limit {
		return fmt.Errorf("the response is larger than the limit of %d MiB", limit>>20)
	}
	return err
}

// do tries a request until read has taken a whole 2xx body, or the policy gives up.
func (c *Client) do(ctx context.Context, r Request, read func(*http.Response) error) (*Response, error) {
	request, origin, err := r.prepare(ctx)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: c.transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if r.setHeaders(next, origin); len(via) > maxRedirects {
			return errRedirects
		}
		return r.allow(next.URL)
	}}
	for attempt := 0; ; attempt++ {
		if r.BeforeAttempt != nil {
			if err := r.BeforeAttempt(ctx); err != nil {
				return nil, err
			}
		}
		response, err := c.attempt(client, request, read)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		wait, again := c.policy.wait(attempt, err)
		switch {
		case !again || c.policy.Retries == 0:
			return response, err
		case attempt == c.policy.Retries:
			return nil, fmt.Errorf("%w, after %d attempts", err, attempt+1)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

func (c *Client) attempt(client *http.Client, request *http.Request, read func(*http.Response) error) (*Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	silence := time.AfterFunc(c.policy.Silence, func() { cancel(fmt.Errorf("the server sent nothing for %s", c.policy.Silence)) })
	defer silence.Stop()
	from, err := client.Do(request.WithContext(ctx))
	if err != nil {
		return nil, failure(ctx, err)
	}
	defer from.Body.Close()
	body := from.Body
	from.Body = io.NopCloser(readerFunc(func(p []byte) (int, error) {
		silence.Reset(c.policy.Silence)
		n, err := body.Read(p)
		if err != nil && err != io.EOF {
			err = failure(ctx, err)
		}
		return n, err
	}))
	response := Response{Status: from.StatusCode, Header: from.Header, URL: from.Request.URL}
	if from.StatusCode/100 != 2 {
		response.Body, _ = io.ReadAll(io.LimitReader(from.Body, 64<<10)) // the status says enough without it
		return nil, &StatusError{response}
	}
	if err := read(from); err != nil {
		return nil, err
	}
	return &response, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// connectionError is a failure that another attempt may not meet.
type connectionError string

func (e connectionError) Error() string { return string(e) }

// failure restates an error of the transport, without the URL that it quotes.
func failure(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		err = cause
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return fmt.Errorf("%w; to trust a private authority, name its bundle in SSL_CERT_FILE", err)
	case errors.Is(err, errRedirects) || errors.Is(err, http.ErrSchemeMismatch):
		return err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return connectionError("the connection was dropped before the end of the response")
	}
	return connectionError(secret.Mask(err.Error()))
}

// wait says whether an attempt's error is worth another, and after how long.
func (p Policy) wait(attempt int, err error) (wait time.Duration, again bool) {
	wait = p.Backoff << attempt
	_, again = errors.AsType[connectionError](err)
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		again = refusal.Status == http.StatusTooManyRequests || refusal.Status >= 500
		after := refusal.Header.Get("Retry-After")
		if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
			wait = time.Duration(seconds) * time.Second
		} else if date, err := http.ParseTime(after); err == nil && !p.SecondsOnly {
			wait = time.Until(date)
		}
	}
	return min(wait, p.MaxWait), again
}
