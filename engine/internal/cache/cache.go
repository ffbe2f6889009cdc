// Package cache keeps opened sources, loaded rows and indexes for reuse.
//
// A run takes what it needs through a [Lease]. What no lease holds is kept,
// most recently used first, as far as the cache's limits allow.
package cache

import (
	"context"
	"slices"
	"sync"
)

// mostKept bounds the things kept, some of which hold open files.
const mostKept = 128

// Cache is safe for use from many goroutines.
type Cache struct {
	mu      sync.Mutex
	bytes   int // the most to keep; negative once closed
	entries map[string]*entry
	unused  []*entry // least recently used first
}

// Item is something worth keeping.
type Item struct {
	Value any
	Size  int    // in bytes
	Close func() // may be nil
}

type entry struct {
	Item
	key     string
	holders int
	built   chan struct{}
	ok      bool
}

// New makes a cache that keeps up to the given size of unused items.
func New(bytes int) *Cache { return &Cache{bytes: bytes, entries: map[string]*entry{}} }

// Close drops every item, each as soon as no lease holds it.
func (c *Cache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes = -1
	c.trim()
}

func (c *Cache) trim() {
	size := 0
	for _, e := range c.unused {
		size += e.Size
	}
	for len(c.unused) > 0 && (size > c.bytes || len(c.unused) > mostKept) {
		oldest := c.unused[0]
		c.unused, size = slices.Delete(c.unused, 0, 1), size-oldest.Size
		delete(c.entries, oldest.key)
		if oldest.Close != nil {
			oldest.Close()
		}
	}
}

// Lease holds items until it is released. It is for one goroutine.
type Lease struct {
	cache *Cache
	held  []*entry
}

// Lease starts with nothing held.
func (c *Cache) Lease() *Lease { return &Lease{cache: c} }

// Get finds the value of a key, or builds it. Others who want it meanwhile
// wait; if the build fails, one of them tries next.
func (l *Lease) Get(ctx context.Context, key string, build func() (Item, error)) (any, error) {
	for {
		e, isNew := l.hold(key)
		if isNew {
			err := l.cache.build(e, build)
			return e.Value, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-e.built:
		}
		if e.ok {
			return e.Value, nil
		}
	}
}

func (l *Lease) hold(key string) (e *entry, isNew bool) {
	c := l.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, isNew = c.entries[key], c.entries[key] == nil; isNew {
		e = &entry{key: key, built: make(chan struct{})}
		c.entries[key] = e
	}
	c.unused = slices.DeleteFunc(c.unused, func(other *entry) bool { return other == e })
	e.holders++
	l.held = append(l.held, e)
	return e, isNew
}

func (c *Cache) build(e *entry, build func() (Item, error)) (err error) {
	defer func() { // also after a panic, so that nobody waits for ever
		c.mu.Lock()
		defer c.mu.Unlock()
		if !e.ok {
			delete(c.entries, e.key)
		}
		close(e.built)
	}()
	e.Item, err = build()
	e.ok = err == nil
	return err
}

// Release lets go of everything that was got.
func (l *Lease) Release() {
	c := l.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range l.held {
		if e.holders--; e.holders == 0 && e.ok {
			c.unused = append(c.unused, e)
		}
	}
	l.held = nil
	c.trim()
}
