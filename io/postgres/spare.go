package postgres

import (
	"context"
	"sync"
	"time"
)

// spareLife is too short for servers and firewalls to drop an idle connection.
const spareLife = 500 * time.Millisecond

// A spare keeps the session that last described a table, so that the next
// description or scan need not log in. There is only one, however many the sources.
type spare struct {
	mu  sync.Mutex
	db  *session
	uri string
}

// connect gives the spare session if it is to the same address, or else a new one.
func (s *spare) connect(ctx context.Context, uri string) (*session, error) {
	s.mu.Lock()
	db := s.db
	if db == nil || s.uri != uri {
		s.mu.Unlock()
		return connect(ctx, uri)
	}
	s.db = nil
	s.mu.Unlock()
	return &session{ctx, db.conn}, nil
}

// keep takes an idle session. Release closes it, unless it has found another use.
func (s *spare) keep(db *session, uri string) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		s.db.Close()
	}
	s.db, s.uri = db, uri
	release = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.db == db {
			s.db = nil
			db.Close()
		}
	}
	time.AfterFunc(spareLife, release)
	return release
}
