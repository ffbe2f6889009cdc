package fn

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// IsText reports whether e is text or JSON.
func (e *Expr) IsText() bool { return e.Type.Kind == Text || e.Type.Kind == table.JSON }

// IsQuoted reports whether e is text that was written out.
func (e *Expr) IsQuoted() bool { return e.Literal && e.Type.Kind == Text }

// As converts e where SQL does so unasked: to a wider type, from text to a number,
// and from quoted text to anything. User names what needs the type, for the error.
func (e *Expr) As(t table.Type, user string) (*Expr, error) {
	from := e.Type.Kind
	common, widens := cast.Common(e.Type, t)
	switch {
	case e.IsText() && t.Kind.IsNumber():
		return e.convert(t, loseBlanks), nil
	case e.IsQuoted(), e.IsText() && t.Kind == table.JSON, from.IsInteger() && t.Kind.IsInteger(),
		widens && common.Equal(t) && (from != Boolean || t.Kind == Boolean):
		return e.Cast(t), nil
	}
	wanted := t.String()
	if t.Kind == Integer {
		wanted = "a whole number"
	}
	err := e.Errorf("%s needs %s here, not %s", user, wanted, e.Type)
	if t.Kind == Text || from.IsNumber() && t.Kind.IsNumber() || e.IsText() {
		return nil, err.Hintf("convert it with CAST(%s AS %s)", e.spelling(), t)
	}
	return nil, err
}

func (e *Expr) spelling() string {
	switch {
	case e.Column == "":
		return "…"
	case strings.Trim(strings.ToLower(e.Column), "abcdefghijklmnopqrstuvwxyz_") == "":
		return e.Column
	}
	return `"` + strings.ReplaceAll(e.Column, `"`, `""`) + `"`
}

// Condition is e as a truth value.
func (e *Expr) Condition() (*Expr, error) {
	if e.Type.Kind.IsNumber() || e.IsText() {
		return e.Cast(Boolean.Type()), nil
	}
	return e.As(Boolean.Type(), "a condition")
}

// TrueRows lists the rows in which a column is true.
func TrueRows(c *table.Column) []int32 {
	rows, count := make([]int32, c.Len), 0
	for row, value := range table.Values[uint8](c) {
		rows[count] = int32(row)
		if c.IsNull(row) {
			value = 0
		}
		count += int(value & 1)
	}
	return rows[:count]
}

// Numeric is e, unless it is text: that becomes DOUBLE, or an integer if it is a
// quoted whole number. Blank text is NULL.
func (e *Expr) Numeric() *Expr {
	if !e.IsText() {
		return e
	}
	if e.IsQuoted() {
		if whole := WholeLiteral(e.Constant.Text(0)); whole != nil {
			return whole.At(e.Span)
		}
	}
	return e.convert(Double.Type(), loseBlanks)
}

// Cast converts e; a value that does not convert is an error.
func (e *Expr) Cast(t table.Type) *Expr { return e.convert(t, loseNothing) }

// TryCast converts e; a value that does not convert is NULL.
func (e *Expr) TryCast(t table.Type) *Expr { return e.convert(t, loseAnything) }

// tolerance says which values a conversion may turn to NULL.
type tolerance uint8

const (
	loseNothing tolerance = iota
	loseBlanks
	loseAnything
)

func (e *Expr) convert(to table.Type, tolerated tolerance) *Expr {
	if e.Type.Equal(to) {
		return e
	}
	call := Call{Span: e.Span, Args: []*Expr{e}}
	convert, _ := cast.New(e.Type, to, cast.Options{}) // only options can be wrong
	out := call.Apply(to, func(_ *work.Worker, rows int, args []*table.Column) (*table.Column, error) {
		if e.Type.Kind == table.Null {
			return table.NullColumn(to, rows), nil
		}
		out, lost := convert(args[0])
		for row := range lost.Rows {
			if tolerated == loseNothing || tolerated == loseBlanks && !cast.IsBlank(args[0].Text(row)) {
				return nil, e.unconvertible(args[0], row, to, tolerated)
			}
		}
		return out, nil
	})
	out.Column = e.Column
	return out
}

func (e *Expr) unconvertible(values *table.Column, row int, to table.Type, tolerated tolerance) error {
	value, target := Show(values, row), to.String()
	if e.Column != "" {
		value += fmt.Sprintf(" in column %q", e.Column)
	}
	if tolerated == loseBlanks {
		target = "a number"
	}
	return &diag.RowError{Row: row, Err: diag.Errorf("cannot convert %s to %s", value, target).
		Hintf("TRY_CAST(%s AS %s) gives NULL for such values", e.spelling(), to)}
}

// Show spells a value for a message.
func Show(c *table.Column, row int) string {
	if c.Type.Kind == Text || c.Type.Kind == table.JSON {
		return Quote(c.Text(row))
	}
	return shorten(string(cast.AppendText(nil, c, row)))
}

// Quote spells text for a message.
func Quote(text string) string { return strconv.Quote(shorten(text)) }

func shorten(text string) string {
	const longest = 80
	if short := fmt.Sprintf("%.*s", longest, text); short != text {
		return short + "…"
	}
	return text
}

// Unify converts the call's arguments to the one type that holds them all.
func (c *Call) Unify() (table.Type, error) {
	for _, arg := range c.Args {
		if arg.Type.Kind.IsNumber() {
			for i := range c.Args {
				c.Args[i] = c.Args[i].Numeric()
			}
			break
		}
	}
	var common table.Type
	for _, literals := range []bool{false, true} {
		settled := common
		for _, arg := range c.Args {
			if arg.Literal != literals || arg.adaptsTo(settled) {
				continue
			}
			wider, ok := cast.Common(common, arg.Type)
			if !ok {
				return common, c.Errorf("%s cannot mix %s with %s", c.Name, common, arg.Type).Hintf("convert one of them with CAST")
			}
			common = wider
		}
	}
	for i, arg := range c.Args {
		c.Args[i] = arg.Cast(common)
	}
	return common, nil
}

func (e *Expr) adaptsTo(t table.Type) bool {
	if e.IsQuoted() {
		return t.Kind != table.Null
	}
	return e.Literal && e.Type.Kind.IsInteger() && t.Kind.IsInteger() && !e.TryCast(t).Constant.IsNull(0)
}

// NumberLiteral is a number as SQL types it.
func NumberLiteral(digits string) *Expr {
	if e := WholeLiteral(digits); e != nil {
		return e
	}
	whole, fraction, pointed := strings.Cut(digits, ".")
	if precision := len(whole) + len(fraction); pointed && precision <= cast.MaxPrecision && !strings.ContainsAny(digits, "eE") {
		t := table.DecimalOf(precision, len(fraction))
		if value, ok := cast.ParseDecimal(digits, t); ok {
			return Constant(table.FromValues(t, []table.Wide{value}, nil))
		}
	}
	value, _ := strconv.ParseFloat(digits, 64) // too large a number is infinite
	return ConstantOf(Double, value)
}

// ParseWhole reads text that is just digits, with any sign and spaces around.
func ParseWhole(text string) (table.Wide, bool) {
	if strings.Trim(text, " \t\r\n+-0123456789") != "" {
		return table.Wide{}, false
	}
	return cast.ParseDecimal(text, table.Int128.Type())
}

// WholeLiteral is text as an integer, of 32 bits unless it needs more; nil if it is not one.
func WholeLiteral(text string) *Expr {
	value, ok := ParseWhole(text)
	if !ok {
		return nil
	}
	e := ConstantOf(table.Int128, value)
	if n := int64(value.LowBits()); value.HighBits() == n>>63 {
		if e = ConstantOf(Integer, n); n == int64(int32(n)) {
			e = ConstantOf(table.Int32, int32(n))
		}
	}
	e.Literal = true
	return e
}
