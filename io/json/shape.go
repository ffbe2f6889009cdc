package json

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/gander-geo/gander/geom/geojson/lex"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// mostMembers is the widest struct. Beyond it the names are data, as in a map, and the object stays JSON.
const mostMembers = 1 << 10

// kinds is a set of the kinds of value that JSON text can be taken for. Null is none of them.
type kinds uint16

const (
	isBool kinds = 1 << iota
	isInteger
	isHugeInteger // beyond 64 bits
	isFraction
	isText
	isDate
	isTime
	isTimestamp
	isList
	isObject
	isOpaque // an object whose members are not followed
)

// A shape sums up the values that have been seen in one place.
type shape struct {
	seen   kinds
	zoned  bool   // whether the first timestamp has an offset
	item   *shape // of lists
	object *members
}

// observe passes a value, and takes it into account. Objects are opaque unless structs is set.
func (s *shape) observe(l *lex.Lexer, structs bool, depth int) {
	switch c := l.Peek(); {
	case c == '[':
		if s.seen |= isList; s.item == nil {
			s.item = &shape{}
		}
		for more := l.Descend(depth) && l.Enter('['); more; more = l.More(']') {
			s.item.observe(l, structs, depth+1)
		}
	case c == '{' && structs && s.seen&isOpaque == 0:
		if s.seen |= isObject; s.object == nil {
			s.object = &members{}
		}
		if l.Descend(depth) {
			s.object.each(l, func(member int) { s.object.shapes[member].observe(l, true, depth+1) })
		}
		s.limitWidth()
	default:
		if value := l.Skip(); value != nil {
			s.observeScalar(value)
		}
	}
}

func (s *shape) limitWidth() {
	if s.seen&isOpaque != 0 || s.object != nil && len(s.object.names) > mostMembers {
		s.seen, s.object = s.seen|isOpaque, nil
	}
}

func (s *shape) observeScalar(value []byte) {
	switch value[0] {
	case 'n':
	case 't', 'f':
		s.seen |= isBool
	case '{':
		s.seen |= isOpaque
	case '"':
		if s.seen&isText == 0 {
			kind, zoned := textKind(value)
			s.add(kind, zoned)
		}
	default:
		s.seen |= numberKind(value)
	}
}

func (s *shape) add(seen kinds, zoned bool) {
	if s.seen&isTimestamp == 0 {
		s.zoned = zoned
	}
	s.seen |= seen
}

func numberKind(number []byte) kinds {
	for _, c := range number {
		if c == '.' || c > '9' {
			return isFraction
		}
	}
	if len(number) > 18 {
		if _, err := strconv.ParseInt(cast.View(number), 10, 64); err != nil {
			return isHugeInteger
		}
	}
	return isInteger
}

// textKind tells ISO 8601 dates and times from other text.
func textKind(quoted []byte) (kind kinds, zoned bool) {
	if quoted[1]-'0' > 9 {
		return isText, false
	}
	text, valid := quoted[1:len(quoted)-1], false
	rest, dated := cutPattern(text, "0000-00-00")
	if dated && len(rest) == 0 {
		kind = isDate
		_, valid = cast.ParseDate(cast.View(text))
	} else if dated && (rest[0] == 'T' || rest[0] == ' ') {
		if zone, timed := cutClock(rest[1:]); timed && isZone(zone) {
			kind = isTimestamp
			_, zoned, valid = cast.ParseTimestamp(cast.View(text))
		}
	} else if rest, timed := cutClock(text); timed && len(rest) == 0 && string(text[:2]) < "24" {
		kind = isTime
		_, valid = cast.ParseTime(cast.View(text))
	}
	if !valid {
		return isText, false
	}
	return kind, zoned
}

func cutClock(text []byte) (rest []byte, ok bool) {
	if rest, ok = cutPattern(text, "00:00:00.0"); ok {
		return bytes.TrimLeft(rest, "0123456789"), true
	}
	if rest, ok = cutPattern(text, "00:00:00"); ok {
		return rest, true
	}
	return cutPattern(text, "00:00")
}

func isZone(text []byte) bool {
	if len(text) == 0 || text[0] != '+' && text[0] != '-' {
		return len(text) == 0 || string(text) == "Z"
	}
	return slices.ContainsFunc([]string{"00:00", "0000", "00"}, func(pattern string) bool {
		rest, ok := cutPattern(text[1:], pattern)
		return ok && len(rest) == 0
	})
}

// cutPattern removes a prefix like pattern, in which 0 stands for any digit.
func cutPattern(text []byte, pattern string) (rest []byte, ok bool) {
	if len(text) < len(pattern) {
		return nil, false
	}
	for i, c := range text[:len(pattern)] {
		if c != pattern[i] && (pattern[i] != '0' || c-'0' > 9) {
			return nil, false
		}
	}
	return text[len(pattern):], true
}

// merge takes in the values of a later part of the source, and ends the life of later.
func (s *shape) merge(later *shape) {
	s.add(later.seen, later.zoned)
	if s.item == nil {
		s.item = later.item
	} else if later.item != nil {
		s.item.merge(later.item)
	}
	if s.object == nil {
		s.object = later.object
	} else if later.object != nil {
		s.object.merge(later.object)
	}
	s.limitWidth()
}

// columnType is the type that holds all the values. Without structs, lists are flat and hold no dates.
func (s *shape) columnType(structs bool) table.Type {
	switch s.seen {
	case isBool:
		return table.Bool.Type()
	case isInteger:
		return table.Int64.Type()
	case isDate:
		return table.Date.Type()
	case isTime:
		return table.Time.Type()
	case isTimestamp, isTimestamp | isDate:
		if s.zoned {
			return table.TimestampTZ.Type()
		}
		return table.Timestamp.Type()
	case isList:
		return s.item.listType(structs)
	case isObject:
		if len(s.object.names) > 0 {
			return table.StructOf(s.object.fields(true)...)
		}
	}
	if s.seen&^(isInteger|isHugeInteger) == isFraction {
		return table.Float64.Type()
	}
	return table.Text.Type()
}

// listType is the type of lists of such items: text unless they are uniform.
func (s *shape) listType(structs bool) table.Type {
	allStrings := s.seen&^(isText|isDate|isTime|isTimestamp) == 0
	switch item := s.columnType(structs); {
	case allStrings && !structs:
		return table.ListOf(table.Text.Type())
	case allStrings, item.Kind != table.Text && (structs || item.Kind != table.List):
		return table.ListOf(item)
	}
	return table.Text.Type()
}
