package builtin

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
)

// letterCase is upper or lower.
type letterCase struct {
	first  byte // of the 26 ASCII letters that change
	change func(rune) rune
}

func upperRune(r rune) rune {
	if r == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(r)
}

func lower(c *fn.Call) (*fn.Expr, error) { return letterCase{'A', unicode.ToLower}.impl(c) }

func (to letterCase) impl(c *fn.Call) (*fn.Expr, error) {
	if err := c.Want(fn.Text); err != nil {
		return nil, err
	}
	return c.Apply(fn.Text.Type(), func(_ *work.Worker, _ int, args []*table.Column) (*table.Column, error) {
		return to.column(args[0]), nil
	}), nil
}

func (to letterCase) column(in *table.Column) *table.Column {
	first := in.Offsets[0]
	text := in.Data[first:in.Offsets[in.Len]]
	out := table.NewColumn(fn.Text.Type(), in.Len)
	out.Nulls = in.Nulls
	// While characters keep their sizes, which nearly all do, values keep their places.
	if out.Data = make([]byte, len(text)); to.inPlace(out.Data, text) {
		for _, offset := range in.Offsets[1:] {
			out.Offsets = append(out.Offsets, offset-first)
		}
		out.Len = in.Len
		return out
	}
	out.Data = out.Data[:0]
	for row := range in.Len {
		for _, char := range in.Text(row) {
			out.Data = utf8.AppendRune(out.Data, to.change(char))
		}
		out.EndBytes()
	}
	return out
}

// inPlace converts src into dst, and gives up at a character whose size would change.
func (to letterCase) inPlace(dst, src []byte) bool {
	const (
		each    = 0x0101010101010101
		topBits = 0x80 * each
		letters = 26
	)
	// Adding these to a byte of ASCII sets its top bit if it is from the first letter on, or past the last.
	fromFirst, pastLast := uint64(0x80-to.first)*each, uint64(0x80-to.first-letters)*each
	for at := 0; at < len(src); {
		if at+8 <= len(src) {
			if word := binary.LittleEndian.Uint64(src[at:]); word&topBits == 0 {
				binary.LittleEndian.PutUint64(dst[at:], word^((word+fromFirst)&^(word+pastLast)&topBits)>>2)
				at += 8
				continue
			}
		}
		char, size := utf8.DecodeRune(src[at:])
		if char = to.change(char); utf8.RuneLen(char) != size {
			return false
		}
		at += utf8.EncodeRune(dst[at:], char)
	}
	return true
}
