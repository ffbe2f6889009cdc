package load

import (
	"math"

	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// share is the part of a source that a scan is for. The zero value is all of it.
type share struct {
	pieces *format.Span
	before int          // the rows in earlier pieces
	rows   *format.Span // in place of pieces
}

// pieces is nil if the source is not cut into them. Only a scan from the start
// can number rows, as a piece's count may be an estimate.
func (s *Source) pieces() []int {
	if s.needsNumbers() {
		return nil
	}
	return s.data.Info().Pieces
}

// Shares is the most shares that can have rows.
func (s *Source) Shares() int {
	switch pieces := s.pieces(); {
	case pieces != nil:
		return len(pieces)
	case s.Service:
		return 1
	}
	return max(s.Rows(), 1)
}

// Share is one of count sources, from 0, whose rows in turn are those of s. Each
// gets a run of files or row groups or, for want of those, a range of rows.
func (s *Source) Share(index, count int) *Source {
	part, shares := *s, s.Shares()
	span := &format.Span{From: index * shares / count, To: (index + 1) * shares / count}
	if pieces := s.pieces(); pieces != nil {
		part.share.pieces = span
		for _, rows := range pieces[:span.From] {
			part.share.before += rows
		}
		return &part
	}
	if part.share.rows = span; index == count-1 {
		span.To = math.MaxInt // however wrong the estimate is
	}
	return &part
}

// ownRows cuts a batch that has its origin down to the share's range.
func (l *loading) ownRows(b *table.Batch) *table.Batch {
	from, to := l.share.rows.From-b.Origin.First, l.share.rows.To-b.Origin.First
	if to <= b.Len {
		l.pastShare.Store(true)
	}
	return b.Slice(min(max(from, 0), b.Len), min(max(to, 0), b.Len))
}
