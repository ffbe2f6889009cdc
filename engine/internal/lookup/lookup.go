// Package lookup asks a web API about many URLs, for the http_lookup step.
//
// A [Template] builds URLs from values. A [Client] gets each distinct URL once
// in a run, within a rate limit, and keeps the answers on disk: in the user's
// cache if a later run may use them, and else in scratch files. A [Picker] takes
// fields out of an answer's JSON.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/web"
)

// Config is what a client needs for one run.
type Config struct {
	Picker Picker
	// Headers are as they were written. Expand fills them in when the first request is due.
	Headers map[string]string
	Expand  func(text string) (string, error)
	// Allow may refuse a URL, which is an error.
	Allow  func(url string) error
	Policy web.Policy
	// Interval is the least time between two attempts.
	Interval    time.Duration
	Concurrency int
	// CacheDir holds answers across runs; none are kept if it is empty.
	CacheDir string
	// NotBefore is the time of the oldest cached answer that may be used.
	NotBefore time.Time
	TempDir   func() (string, error)
	// Limit, if not 0, is how many distinct URLs to look up.
	Limit int
}

// Policy is three attempts, which each give up on a server that is silent for timeout.
func Policy(timeout time.Duration) web.Policy {
	return web.Policy{
		Connect: timeout, Silence: timeout, Retries: 2, Backoff: time.Second, MaxWait: 30 * time.Second, SecondsOnly: true,
		MaxBody: 64 << 20,
	}
}

// Result is what one URL gave. Its zero value stands for no request.
type Result struct {
	Status int // 0 if there was no response
	// Fields has an item for each of the picker's paths, nil for NULL. It is nil unless Hit.
	Fields [][]byte
	Hit    bool
}

// Client looks URLs up. It is for one goroutine at a time.
type Client struct {
	config  Config
	web     *web.Client
	headers func() (headers, error)
	// cache outlasts the run. Scratch has the answers that it does not take.
	cache, scratch store
	recent         map[string]*Result
	recentBytes    int
	admitted       map[string]bool // under a limit
	skipped        bool

	mu       sync.Mutex // guards all below
	nextTurn time.Time
	answered bool // whether any URL has had an answer that is no failure
	failures int
	failure  error // the first
}

// mostRecentBytes bounds the results that are kept in memory to spare the disk.
const mostRecentBytes = 32 << 20

// New makes a client, which the caller closes.
func New(config Config) (*Client, error) {
	dir, err := config.TempDir()
	if err != nil {
		return nil, err
	}
	client, err := web.New(config.Policy)
	if err != nil {
		return nil, err
	}
	return &Client{
		config: config, web: client, recent: map[string]*Result{}, admitted: map[string]bool{},
		headers: sync.OnceValues(func() (headers, error) { return expandHeaders(config.Headers, config.Expand) }),
		cache:   store{dir: config.CacheDir, notBefore: config.NotBefore}, scratch: store{dir: dir},
	}, nil
}

// Close drops the client's connections.
func (c *Client) Close() { c.web.Close() }

// Get gives a result for each URL. An empty URL means no request.
func (c *Client) Get(ctx context.Context, urls []string) ([]*Result, error) {
	if c.recentBytes > mostRecentBytes {
		c.recent, c.recentBytes = map[string]*Result{}, 0
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(c.config.Concurrency)
	results := make([]*Result, len(urls))
	var fresh []int
	for i, url := range urls {
		if results[i] = c.recent[url]; results[i] != nil {
			continue
		}
		result := &Result{}
		results[i], c.recent[url], fresh = result, result, append(fresh, i)
		if url != "" && c.admit(url) && groupCtx.Err() == nil {
			group.Go(func() error { return c.resolve(groupCtx, url, result) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, i := range fresh {
		c.recentBytes += len(urls[i]) + results[i].Size()
	}
	return results, ctx.Err()
}

// Size is roughly the bytes that a result takes.
func (r *Result) Size() int {
	const overhead, sliceHeader = 80, 24
	size := overhead
	for _, field := range r.Fields {
		size += sliceHeader + len(field)
	}
	return size
}

// admit counts cached URLs too, so that repeating a preview costs no more requests.
func (c *Client) admit(url string) bool {
	if c.config.Limit == 0 {
		return true
	}
	if len(c.admitted) < c.config.Limit {
		c.admitted[url] = true
	}
	c.skipped = c.skipped || !c.admitted[url]
	return c.admitted[url]
}

func (c *Client) resolve(ctx context.Context, url string, result *Result) (err error) {
	if err := c.config.Allow(url); err != nil {
		return err
	}
	key := newKey(url, c.config.Headers)
	a, found := c.scratch.get(key)
	if !found {
		a, found = c.cache.get(key)
	}
	if !found {
		if a, err = c.fetch(ctx, url, key); err != nil {
			return err
		}
	}
	if result.Status = a.status; a.status/100 == 2 {
		result.Fields, result.Hit = c.config.Picker.pick(a.body)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answered = c.answered || !isFailure(a.status)
	return nil
}

// isFailure reports whether a status says nothing of the thing asked for.
func isFailure(status int) bool {
	return status == 0 || status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusTooManyRequests || status >= 500
}

// fetch makes the request, and keeps its answer.
func (c *Client) fetch(ctx context.Context, url string, key key) (a answer, err error) {
	headers, err := c.headers()
	if err != nil {
		return a, err
	}
	var refused error
	response, err := c.web.Get(ctx, web.Request{URL: url, Headers: headers.values, BeforeAttempt: c.awaitTurn, Allow: func(url string) error {
		refused = c.config.Allow(url)
		return refused
	}})
	if fatal := errors.Join(refused, ctx.Err()); fatal != nil {
		return a, fatal
	}
	if refusal, ok := errors.AsType[*web.StatusError](err); ok {
		a.status = refusal.Status
	} else if err == nil {
		a.status, a.body = response.Status, response.Body
	}
	if isFailure(a.status) {
		c.noteFailure(err)
	} else if !headers.echoedIn(a.body) && c.cache.put(key, a) == nil { // a cache that cannot be written costs only time
		return a, nil
	}
	return a, c.scratch.put(key, a)
}

func (c *Client) noteFailure(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failures++; c.failure == nil {
		c.failure = err
	}
}

func (c *Client) awaitTurn(ctx context.Context) error {
	c.mu.Lock()
	wait := max(time.Until(c.nextTurn), 0)
	c.nextTurn = time.Now().Add(wait).Add(c.config.Interval)
	c.mu.Unlock()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

// Finish is an error if there were URLs and every one failed. Otherwise it gives
// what the user should know.
func (c *Client) Finish() (warnings []string, err error) {
	if c.failures > 0 && !c.answered {
		return nil, diag.Errorf("every lookup failed (%s); the first: %w", diag.Count(c.failures, "URL", "URLs"), c.failure).
			Hintf("check the URL and `headers`, and that the service is up")
	}
	if c.failures > 0 {
		warnings = append(warnings, fmt.Sprintf("%s failed, which the next run asks for again; the first: %v", diag.Count(c.failures, "URL", "URLs"), c.failure))
	}
	if c.skipped {
		warnings = append(warnings, fmt.Sprintf("a preview looks up only %s (`preview_limit`)", diag.Count(c.config.Limit, "URL", "URLs")))
	}
	return warnings, nil
}
