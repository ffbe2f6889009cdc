package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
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
	client := &http.Client{Transport: c, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if r.setHeaders(next, origin); len(via) > maxRedirects {
			return errRedirects
		}
		return r.allow(next.URL)
	}}
	var response *Response
	err = c.Retry(ctx, func() (err error) {
		if r.BeforeAttempt != nil {
			if err := r.BeforeAttempt(ctx); err != nil {
				return err
			}
		}
		response, err = attempt(client, request, read)
		return err
	})
	return response, err
}

func attempt(client *http.Client, request *http.Request, read func(*http.Response) error) (*Response, error) {
	from, err := client.Do(request)
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapper.Err // without the URL, which may hold secrets
	}
	defer from.Body.Close()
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

// Retry repeats try, as the policy says, while it fails with a [StatusError] of
// 429 or 5xx, or with a connection failure from [Client.RoundTrip].
func (c *Client) Retry(ctx context.Context, try func() error) error {
	for attempt := 0; ; attempt++ {
		err := try()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		wait, again := c.policy.wait(attempt, err)
		switch {
		case !again || c.policy.Retries == 0:
			return err
		case attempt == c.policy.Retries:
			return fmt.Errorf("%w, after %d attempts", err, attempt+1)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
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
