package overlay

import (
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/geom/relate"
)

// scratch holds the geometries that one cut works with, until it is reset.
type scratch struct {
	bytes []byte // when it grows, earlier geometries keep the old array alive
	views []*relate.Prepared
	used  int
}

func (s *scratch) reset() { s.bytes, s.used = s.bytes[:0], 0 }

func (s *scratch) next() *relate.Prepared {
	if s.used == len(s.views) {
		s.views = append(s.views, new(relate.Prepared))
	}
	s.used++
	return s.views[s.used-1]
}

func (s *scratch) load(g geom.WKB) *relate.Prepared { return s.next().Load(g) }

// multi is a geometry whose members are being written at the end of a scratch.
type multi struct {
	*scratch
	header, members, count int
}

func (s *scratch) start(kind geom.Type, layout geom.Layout) multi {
	header := len(s.bytes)
	s.bytes = geom.AppendHeader(s.bytes, kind, layout, 0)
	return multi{scratch: s, header: header, members: len(s.bytes)}
}

func (m *multi) add(member geom.WKB) { m.bytes, m.count = append(m.bytes, member...), m.count+1 }

// begin starts a member, whose content the caller appends.
func (m *multi) begin(kind geom.Type, layout geom.Layout, count int) {
	m.bytes, m.count = geom.AppendHeader(m.bytes, kind, layout, count), m.count+1
}

// addPolygons adds the polygons of s, without Z and M.
func (m *multi) addPolygons(s *geom.Shape) {
	for i := range s.Parts {
		if part := &s.Parts[i]; part.Type == geom.TypePolygon && len(part.Paths) > 0 {
			m.begin(geom.TypePolygon, geom.XY, len(part.Paths))
			for _, ring := range part.Paths {
				m.bytes = geom.AppendRing(m.bytes, geom.XY, geom.Ordinates(ring.XY))
			}
		}
	}
}

// finish gives NULL for no members, and a lone member as itself.
func (m *multi) finish() geom.WKB {
	switch m.count {
	case 0:
		return nil
	case 1:
		return m.bytes[m.members:len(m.bytes):len(m.bytes)]
	}
	geom.SetCount(m.bytes[m.header:], m.count)
	return m.bytes[m.header:len(m.bytes):len(m.bytes)]
}
