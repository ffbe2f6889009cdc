package builtin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// placeholder is plain text, and then how to write one of the values.
type placeholder struct {
	before string
	value  int // from 0; -1 if there is only the text

	fill             string
	align            byte // one of <>^, or = to fill after the sign
	sign             byte // + or a space, to write before a positive number
	grouping         byte // between thousands
	width, precision int  // precision is -1 if not given
	verb             byte
}

func formatted(parse func(string) ([]placeholder, error)) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		for i := 1; i < len(c.Args); i++ {
			switch kind := c.Args[i].Type.Kind; {
			case kind.IsFloat() || kind == table.Decimal:
				c.Args[i] = c.Args[i].Cast(fn.Double.Type())
			case kind.IsInteger() && kind != table.Int128 && kind != table.Uint64:
				c.Args[i] = c.Args[i].Cast(fn.Integer.Type())
			}
		}
		compiled, err := fn.Prepare(c, 0, parse)
		if err != nil {
			return nil, err
		}
		return c.EachRow(fn.Text.Type(), func(r *fn.Row, out *table.Column) error {
			pattern, err := compiled(r)
			for i := 0; err == nil && i < len(pattern); i++ {
				if out.Data, err = pattern[i].write(out.Data, r); err == nil {
					err = fn.CheckSize(float64(len(out.Data) - out.Offsets[out.Len]))
				}
			}
			out.EndBytes()
			return err
		}), nil
	}
}

func (p *placeholder) write(dst []byte, r *fn.Row) (_ []byte, err error) {
	dst = append(dst, p.before...)
	if p.value < 0 {
		return dst, nil
	}
	if p.value+1 >= r.Len() {
		return dst, errors.New("the pattern has more placeholders than there are values")
	}
	start := len(dst)
	column, row := r.At(p.value + 1)
	if p.verb == 's' || p.verb == 0 && !column.Type.Kind.IsNumber() {
		dst = cast.AppendText(dst, column, row)
		if p.precision >= 0 {
			dst = dst[:start+skipRunes(cast.View(dst[start:]), int64(p.precision))]
		}
		return p.pad(dst, start, cmp.Or(p.align, '<')), nil
	}
	if dst, err = p.appendNumber(dst, column, row); err != nil {
		return dst, err
	}
	if p.sign != 0 && dst[start] != '-' {
		dst = slices.Insert(dst, start, p.sign)
	}
	if p.grouping != 0 {
		first := start + signWidth(dst[start:])
		for at := len(dst) - len(bytes.TrimLeft(dst[first:], "0123456789")) - 3; at > first; at -= 3 {
			dst = slices.Insert(dst, at, p.grouping)
		}
	}
	return p.pad(dst, start, cmp.Or(p.align, '>')), nil
}

func signWidth(number []byte) int { return len(number) - len(bytes.TrimLeft(number, "+- ")) }

func (p *placeholder) appendNumber(dst []byte, column *table.Column, row int) ([]byte, error) {
	start, verb, kind := len(dst), p.verb|0x20, column.Type.Kind
	dst = cast.AppendText(dst, column, row)
	text := cast.View(dst[start:])
	if kind == table.Bool {
		text = strconv.Itoa(oneIf(text == "true"))
	}
	switch {
	case p.verb == 0 && (p.precision < 0 || kind.IsInteger()), verb == 'd' && kind.IsInteger():
		return dst, nil
	case p.verb == 0 || verb == 'e' || verb == 'f' || verb == 'g':
		value, ok := cast.ParseFloat(text)
		if !ok {
			return dst, fmt.Errorf("%s is not a number", fn.Show(column, row))
		}
		dst = p.appendFloat(dst[:start], value)
	default:
		value, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil {
			return dst, fmt.Errorf("%c needs a whole number, not %s", p.verb, fn.Show(column, row))
		}
		dst = strconv.AppendInt(dst[:start], value, []int{2, 8, 10, 16}[strings.IndexByte("bodx", verb)])
	}
	if p.verb != verb && p.verb != 0 {
		copy(dst[start:], bytes.ToUpper(dst[start:]))
	}
	return dst, nil
}

func (p *placeholder) appendFloat(dst []byte, value float64) []byte {
	const usualPrecision = 6
	if !geom.IsFinite(value) {
		return cast.AppendFloat(dst, value)
	}
	precision := p.precision
	if precision < 0 {
		precision = usualPrecision
	}
	return strconv.AppendFloat(dst, value, cmp.Or(p.verb, 'g')|0x20, precision, 64)
}

// pad fills out what was written from start.
func (p *placeholder) pad(dst []byte, start int, align byte) []byte {
	missing := max(p.width-utf8.RuneCount(dst[start:]), 0)
	before := missing
	switch align {
	case '<':
		before = 0
	case '^':
		before = missing / 2
	case '=':
		start += signWidth(dst[start:])
	}
	end := len(dst)
	for range missing {
		dst = append(dst, p.fill...)
	}
	copy(dst[start+before*len(p.fill):], dst[start:end])
	for i := range before {
		copy(dst[start+i*len(p.fill):], p.fill)
	}
	return dst
}

// patternReader takes a pattern apart from its start.
type patternReader struct{ rest string }

// oneOf takes the next byte if it is among those given; else it is 0.
func (s *patternReader) oneOf(among string) (b byte) {
	if s.rest != "" && strings.Contains(among, s.rest[:1]) {
		b, s.rest = s.rest[0], s.rest[1:]
	}
	return b
}

// number is -1 if no digit comes next. It stops just past what a value may take.
func (s *patternReader) number() int {
	n := -1
	for digit := s.oneOf("0123456789"); digit != 0; digit = s.oneOf("0123456789") {
		n = min(max(n, 0)*10+int(digit-'0'), fn.MaxValue+1)
	}
	return n
}

func (s *patternReader) precision() int {
	if s.oneOf(".") == 0 {
		return -1
	}
	return max(s.number(), 0)
}

const formatVerbs = "sdbBoxXeEfFgG"

// parsePattern reads placeholders that start with one of marks; a doubled mark is plain.
func parsePattern(pattern, marks string, read func(s *patternReader, p *placeholder) bool) ([]placeholder, error) {
	var all []placeholder
	for s, next := (patternReader{pattern}), 0; ; {
		at := strings.IndexAny(s.rest, marks)
		if at < 0 {
			return append(all, placeholder{before: s.rest, value: -1}), nil
		}
		p, mark := placeholder{before: s.rest[:at], value: next, fill: " "}, s.rest[at:at+1]
		s.rest = s.rest[at+1:]
		switch {
		case s.oneOf(mark) != 0:
			p.before, p.value = p.before+mark, -1
		case mark == marks[:1] && read(&s, &p):
			next++
		default:
			return nil, fmt.Errorf("cannot read the placeholders of %s; write %s twice to keep it", fn.Quote(pattern), mark)
		}
		all = append(all, p)
	}
}

// parseBraces reads {[index][:[[fill]align][sign][0][width][,][.precision][verb]]}.
func parseBraces(pattern string) ([]placeholder, error) {
	return parsePattern(pattern, "{}", func(s *patternReader, p *placeholder) bool {
		if index := s.number(); index >= 0 {
			p.value = index
		}
		if p.precision = -1; s.oneOf(":") == 0 {
			return s.oneOf("}") != 0
		}
		if fill := left(s.rest, 1); fill != "}" && strings.IndexAny(s.rest[len(fill):], "<>^=") == 0 {
			p.fill, s.rest = fill, s.rest[len(fill):]
		}
		p.align, p.sign = s.oneOf("<>^="), s.oneOf("+ ")
		if s.oneOf("-"); s.oneOf("0") != 0 {
			p.fill, p.align = "0", cmp.Or(p.align, '=')
		}
		p.width, p.grouping, p.precision, p.verb = s.number(), s.oneOf(",_"), s.precision(), s.oneOf(formatVerbs)
		return s.oneOf("}") != 0
	})
}

// parsePercents reads %[index$][flags][width][.precision]verb.
func parsePercents(pattern string) ([]placeholder, error) {
	return parsePattern(pattern, "%", func(s *patternReader, p *placeholder) bool {
		ahead := *s
		if index := ahead.number(); index > 0 && ahead.oneOf("$") != 0 {
			*s, p.value = ahead, index-1
		}
		p.align = '>'
		for flag := s.oneOf("-+ 0,"); flag != 0; flag = s.oneOf("-+ 0,") {
			switch {
			case flag == '-':
				p.fill, p.align = " ", '<'
			case flag == ',':
				p.grouping = flag
			case flag != '0':
				p.sign = flag
			case p.align != '<':
				p.fill, p.align = "0", '='
			}
		}
		p.width, p.precision = s.number(), s.precision()
		s.rest = strings.TrimLeft(s.rest, "lh")
		if p.verb = s.oneOf(formatVerbs + "i"); p.verb == 'i' {
			p.verb = 'd'
		}
		return p.verb != 0
	})
}
