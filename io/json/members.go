package json

import (
	"bytes"
	"slices"

	"github.com/gander-geo/gander/geom/geojson/lex"
	"github.com/gander-geo/gander/internal/table"
)

// mostColumns is far beyond any real table.
const mostColumns = 1 << 15

// members sums up the objects that have been seen in one place. Members are
// numbered in order of first appearance.
type members struct {
	names   []string
	shapes  []*shape
	numbers map[string]int
	// arrivals lists the members of each object that brought a new name.
	arrivals [][]int
	current  []int
	recent   []lead // by place in the object
}

// A lead is the text that came before a member's value, from the value before it or the object's start.
type lead struct {
	text   []byte
	member int
}

// each calls visit at the value of each member of an object, which visit must pass.
func (m *members) each(l *lex.Lexer, visit func(member int)) {
	known, member := len(m.names), -1
	m.current = m.current[:0]
	for place := 0; ; place++ {
		// Objects mostly repeat the same names in the same order.
		if place < len(m.recent) && bytes.HasPrefix(l.Data[l.At:], m.recent[place].text) {
			l.At, member = l.At+len(m.recent[place].text), m.recent[place].member
		} else if member = m.enter(l, place, member+1); member < 0 {
			break
		}
		m.current = append(m.current, member)
		visit(member)
	}
	if len(m.names) > known {
		m.arrivals = append(m.arrivals, slices.Clone(m.current))
	}
}

// enter passes the lead of a member, and gives its number; -1 at the object's end.
func (m *members) enter(l *lex.Lexer, place, likely int) int {
	start := l.At
	if place == 0 && !l.Enter('{') || place > 0 && !l.More('}') {
		return -1
	}
	key, member := l.Key(), likely
	if member >= len(m.names) || m.names[member] != string(key) {
		var found bool
		if member, found = m.numbers[string(key)]; !found {
			member = m.add(string(key), &shape{})
		}
	}
	if place == len(m.recent) {
		m.recent = append(m.recent, lead{})
	}
	m.recent[place] = lead{l.Data[start:l.At], member}
	return member
}

func (m *members) add(name string, s *shape) int {
	if m.numbers == nil {
		m.numbers = map[string]int{}
	}
	m.numbers[name] = len(m.names)
	m.names, m.shapes = append(m.names, name), append(m.shapes, s)
	return len(m.names) - 1
}

// merge takes in the objects of a later part of the source, and ends the life of later.
func (m *members) merge(later *members) {
	known := len(m.names)
	numbers := make([]int, len(later.names))
	for i, name := range later.names {
		var found bool
		if numbers[i], found = m.numbers[name]; found {
			m.shapes[numbers[i]].merge(later.shapes[i])
		} else {
			numbers[i] = m.add(name, later.shapes[i])
		}
	}
	for _, arrival := range later.arrivals {
		for i, member := range arrival {
			arrival[i] = numbers[member]
		}
		if slices.Max(arrival) >= known {
			m.arrivals = append(m.arrivals, arrival)
		}
	}
}

// order lists the members as columns: a latecomer goes before the next known name in its object, else last.
func (m *members) order() []int {
	end := len(m.names)
	before := slices.Repeat([]int{-1}, end+1) // a ring, linked backwards
	before[end] = end
	for _, arrival := range m.arrivals {
		next := end
		for _, member := range slices.Backward(arrival) {
			if before[member] < 0 {
				before[member], before[next] = before[next], member
			}
			next = member
		}
	}
	order := make([]int, 0, end)
	for member := before[end]; member != end; member = before[member] {
		order = append(order, member)
	}
	slices.Reverse(order)
	return order
}

func (m *members) fields(structs bool) []table.Field {
	var fields []table.Field
	for _, member := range m.order() {
		fields = append(fields, table.Field{Name: m.names[member], Type: m.shapes[member].columnType(structs)})
	}
	return fields
}
