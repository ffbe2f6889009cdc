package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/gander-geo/gander/internal/cast"
)

// row is a row's cells, left to right. Their text lasts until the next row is read.
type row struct {
	number int // from 1
	cells  []cell
}

func (r *row) isBlank() bool {
	return !slices.ContainsFunc(r.cells, func(c cell) bool { return c.kind != kindText || len(bytes.TrimSpace(c.text)) > 0 })
}

// errEnough lets a visitor stop early.
var errEnough = errors.New("enough rows were read")

// sheetParser is the state of one walk through a sheet.
type sheetParser struct {
	markup
	book *workbook
	row  row
	own  []byte // the text of the row's cells, where it is not shared
	// The cell at hand.
	column     int
	cellType   string
	shown      display
	hasFormula bool
	// uncomputed counts formulas that have no stored value.
	uncomputed    int
	inRow, inCell bool
}

// eachRow visits the rows of a sheet that are not blank, and counts its formulas without values.
func (b *workbook) eachRow(sheet sheetEntry, visit func(*row) error) (uncomputed int, err error) {
	p := &sheetParser{book: b}
	err = b.read(sheet.part, largestSheet, func(in io.Reader) (err error) {
		for p.in = in; err == nil && p.next(); {
			switch string(p.name) {
			case "row":
				err = p.atRow(visit)
			case "c":
				err = p.atCell()
			case "f":
				p.hasFormula = true
			default:
				p.gather()
			}
		}
		return errors.Join(err, p.err)
	})
	return p.uncomputed, err
}

func (p *sheetParser) errTangled() error {
	return fmt.Errorf("its XML is damaged at row %d", p.row.number)
}

func (p *sheetParser) atRow(visit func(*row) error) error {
	if p.opens == p.inRow || p.inCell {
		return p.errTangled()
	}
	p.inRow = !p.closes
	if p.opens {
		number := p.row.number + 1
		for _, a := range p.attributes {
			if a.name == 'r' {
				number, _ = strconv.Atoi(cast.View(p.value(a)))
			}
		}
		if number <= p.row.number {
			return fmt.Errorf("the rows are out of order after row %d", p.row.number)
		}
		p.row, p.own, p.column = row{number, p.row.cells[:0]}, p.own[:0], -1
	}
	if p.closes && !p.row.isBlank() {
		return visit(&p.row)
	}
	return nil
}

func (p *sheetParser) atCell() error {
	if p.opens == p.inCell || !p.inRow {
		return p.errTangled()
	}
	p.inCell = !p.closes
	if p.opens {
		if err := p.startCell(); err != nil {
			return err
		}
	}
	if !p.closes {
		return nil
	}
	c, text := cell{column: p.column, kind: kindText}, p.takeText()
	if len(text) == 0 {
		if p.hasFormula && p.cellType != "text" {
			p.uncomputed++
		}
		return nil
	}
	if !p.readValue(&c, text) {
		return fmt.Errorf("cell %s%d holds %.40q, which is not a valid %s", columnLetters(p.column), p.row.number, text, p.cellType)
	}
	if len(p.own) > largestOtherPart {
		return fmt.Errorf("row %d has over %d MB of text", p.row.number, largestOtherPart>>20)
	}
	if c.kind != kindText || len(c.text) > 0 {
		p.row.cells = append(p.row.cells, c)
	}
	return nil
}

func (p *sheetParser) startCell() error {
	column := p.column + 1
	p.cellType, p.shown, p.hasFormula, p.text = "number", asNumber, false, p.text[:0]
	style := 0
	for _, a := range p.attributes {
		switch value := p.value(a); a.name {
		case 'r':
			column = columnOf(value)
		case 's':
			style, _ = strconv.Atoi(cast.View(value))
		case 't':
			p.cellType = typeOf(value)
		}
	}
	if 0 <= style && style < len(p.book.styles) {
		p.shown = p.book.styles[style]
	}
	if column <= p.column || column >= mostColumns {
		return fmt.Errorf("row %d has a cell out of order, or beyond Excel's %d columns", p.row.number, mostColumns)
	}
	p.column = column
	return nil
}

func typeOf(attribute []byte) string {
	switch string(attribute) {
	case "n":
		return "number"
	case "s":
		return "shared text"
	case "b":
		return "boolean"
	case "d":
		return "date"
	}
	return "text" // inline, a formula's, or an error such as #N/A
}

func (p *sheetParser) readValue(c *cell, text []byte) bool {
	switch value := cast.View(text); p.cellType {
	case "number":
		number, ok := cast.ParseFloat(value)
		c.setNumber(number, p.shown, p.book.from1904)
		if math.Abs(number) >= largestExactInteger { // other programs store more digits than Excel does
			if whole, err := strconv.ParseInt(value, 10, 64); err == nil {
				c.kind, c.value = kindInteger, whole
			}
		}
		return ok
	case "shared text":
		index, err := strconv.Atoi(value)
		if err != nil || index < 0 || index >= p.book.shared.Len {
			return false
		}
		c.text = p.book.shared.Bytes(index)
	case "boolean":
		truth, ok := cast.ParseBool(value)
		if c.kind = kindBool; truth {
			c.value = 1
		}
		return ok
	case "date":
		micros, _, ok := cast.ParseTimestamp(value)
		if c.setTimestamp(micros); !ok {
			c.kind = kindTime
			c.value, ok = cast.ParseTime(value)
		}
		return ok
	default:
		p.own = append(p.own, text...)
		c.text = p.own[len(p.own)-len(text):]
	}
	return true
}

// columnOf reads the letters of a reference such as AB12, counting from 0.
func columnOf(reference []byte) int {
	number := 0
	for _, c := range reference {
		if c |= 'a' - 'A'; c < 'a' || c > 'z' || number > mostColumns {
			break
		}
		number = number*26 + int(c-'a') + 1
	}
	return number - 1
}

func columnLetters(column int) string {
	if column < 0 {
		return ""
	}
	return columnLetters(column/26-1) + string(rune('A'+column%26))
}
