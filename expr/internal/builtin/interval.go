package builtin

import (
	"cmp"
	"math"
	"slices"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

func isTime(e *fn.Expr) bool { return table.Date <= e.Type.Kind && e.Type.Kind <= table.Interval }

func hasTime(c *fn.Call) bool { return slices.ContainsFunc(c.Args, isTime) }

func mismatch(c *fn.Call) error {
	return c.Errorf("%s cannot combine %s with %s", c.Name, c.Args[0].Type, c.Args[1].Type)
}

func addTime(c *fn.Call) (*fn.Expr, error) {
	if a, b := c.Args[0], c.Args[1]; isTime(b) && (!isTime(a) || a.Type.Kind == table.Interval || b.Type.Kind == table.Date) {
		c.Args[0], c.Args[1] = b, a
	}
	if c.Args[0].Type.Kind == table.Date && c.Args[1].Type.Kind == table.Time {
		t := table.Timestamp.Type()
		return applyExact(c, t, func(date int32, clock int64) (int64, bool) { return shift(clock, table.Span{Days: date}) }), nil
	}
	return move(c, 1)
}

func subtractTime(c *fn.Call) (*fn.Expr, error) {
	a, b := c.Args[0], c.Args[1]
	_, dated := cast.ParseDate(quotedText(b))
	if !dated && (!isTime(b) || b.Type.Kind == table.Interval) {
		return move(c, -1)
	}
	t, err := c.Unify()
	switch {
	case err != nil || t.Kind == table.Time || t.Kind == table.Interval:
		return nil, mismatch(c.With(a, b))
	case t.Kind == table.Date:
		return applyExact(c, fn.Integer.Type(), func(a, b int32) (int64, bool) { return int64(a) - int64(b), true }), nil
	case t.Kind == table.TimestampNanos:
		castAll(c, table.Timestamp.Type())
	}
	return applyExact(c, table.Interval.Type(), func(a, b int64) (table.Span, bool) {
		micros, fits := subtractInts(a, b)
		if fits && t.Kind == table.TimestampTZ {
			return addSpans(table.Span{}, localSpan(min(a, b), max(a, b)), int64(cmp.Compare(a, b)))
		}
		return table.Span{Days: int32(micros / microsPerDay), Micros: micros % microsPerDay}, fits
	}), nil
}

// localSpan is the whole days of the local calendar from one moment to a later one, and the time left over.
func localSpan(from, to int64) table.Span {
	start := cast.ToLocal(from)
	for days := (to-from)/microsPerDay + 1; days > 0; days-- {
		if reached := cast.FromLocal(start + days*microsPerDay); reached <= to {
			return table.Span{Days: int32(days), Micros: to - reached}
		}
	}
	return table.Span{Micros: to - from}
}

func quotedText(e *fn.Expr) string {
	if e.IsQuoted() {
		return e.Constant.Text(0)
	}
	return ""
}

// move adds days or an interval to the first argument, or if direction is -1 takes them away.
func move(c *fn.Call, direction int64) (*fn.Expr, error) {
	from, by := c.Args[0].Type.Kind, c.Args[1]
	_, whole := fn.ParseWhole(quotedText(by))
	switch {
	case from == table.Date && (by.Type.Kind.IsInteger() || by.Type.Kind == table.Null || whole || by.IsText() && !by.IsQuoted()):
		err := c.WantAt(1, fn.Integer.Type())
		return applyExact(c, from.Type(), func(date int32, days int64) (int32, bool) {
			moved := int64(date) + direction*bounded(days)
			return int32(moved), moved == int64(int32(moved))
		}), err
	case !isTime(c.Args[0]) && !c.Args[0].IsQuoted() && from != table.Null, c.WantAt(1, table.Interval.Type()) != nil:
		return nil, mismatch(c)
	case from == table.Interval:
		return applyExact(c, from.Type(), func(a, b table.Span) (table.Span, bool) { return addSpans(a, b, direction) }), nil
	case from == table.Time:
		return applyExact(c, from.Type(), func(clock int64, s table.Span) (int64, bool) {
			return (clock + direction*(s.Micros%microsPerDay) + microsPerDay) % microsPerDay, true
		}), nil
	}
	zoned, err := wantMoment(c, 0)
	return applyExact(c, c.Args[0].Type, func(moment int64, s table.Span) (int64, bool) {
		s, turned := addSpans(table.Span{}, s, direction)
		if zoned && (s.Months != 0 || s.Days != 0) {
			// Months and days go by the local calendar, and hours as they pass.
			local, fits := shift(cast.ToLocal(moment), table.Span{Months: s.Months, Days: s.Days})
			moment, s, turned = cast.FromLocal(local), table.Span{Micros: s.Micros}, turned && fits
		}
		moment, fits := shift(moment, s)
		return moment, fits && turned
	}), err
}

// shift adds an interval to a timestamp, and reports whether the result fits.
func shift(micros int64, by table.Span) (int64, bool) {
	days, dated := int64(by.Days), true
	if by.Months != 0 {
		from := cast.DayOf(micros)
		_, _, day := cast.Civil(from)
		var to int32
		to, dated = dayInMonth(monthOf(micros)+int64(by.Months), day)
		days += int64(to) - int64(from)
	}
	whole, fewDays := multiplyInts(days, microsPerDay)
	micros, daysFit := addInts(micros, whole)
	micros, fits := addInts(micros, by.Micros)
	return micros, dated && fewDays && daysFit && fits
}

// addSpans is a plus b times a factor.
func addSpans(a, b table.Span, factor int64) (table.Span, bool) {
	fits := true
	sum := func(x, y, most int64) int64 {
		product, productFits := multiplyInts(y, factor)
		total, totalFits := addInts(x, product)
		fits = fits && productFits && totalFits && -most <= total && total <= most
		return total
	}
	months, days := sum(int64(a.Months), int64(b.Months), math.MaxInt32), sum(int64(a.Days), int64(b.Days), math.MaxInt32)
	micros := sum(a.Micros, b.Micros, math.MaxInt64)
	return table.Span{Months: int32(months), Days: int32(days), Micros: micros}, fits
}

// interval is INTERVAL amount unit, whose second argument is one of the unit.
func interval(c *fn.Call) (*fn.Expr, error) {
	if c.Args[1].Fault != nil {
		return nil, c.Args[1].Errorf("unknown unit; use YEAR, MONTH, WEEK, DAY, HOUR, MINUTE or SECOND")
	}
	// As in DuckDB, only seconds and less may have a fraction.
	if one := table.Values[table.Span](c.Args[1].Constant)[0]; one.Micros == 0 || one.Micros > microsPerSecond {
		whole, err := truncate(c.With(c.Args[0]))
		if err != nil {
			return nil, err
		}
		c.Args[0] = whole
	}
	return multiplyInterval(c)
}

func multiplyInterval(c *fn.Call) (*fn.Expr, error) {
	if c.Args[1].Type.Kind == table.Interval {
		c.Args[0], c.Args[1] = c.Args[1], c.Args[0]
	}
	if c.Args[0].Type.Kind != table.Interval {
		return nil, mismatch(c)
	}
	if c.Args[1] = c.Args[1].Numeric(); !c.Args[1].Type.Kind.IsInteger() {
		return scaleInterval(c, func(amount, by float64) float64 { return amount * by })
	}
	c.Args[1] = c.Args[1].Cast(fn.Integer.Type())
	return applyExact(c, table.Interval.Type(), func(s table.Span, factor int64) (table.Span, bool) {
		return addSpans(table.Span{}, s, factor)
	}), nil
}

// scaleInterval carries a fraction of a month into days, and of a day into time.
func scaleInterval(c *fn.Call, scale func(amount, by float64) float64) (*fn.Expr, error) {
	if c.WantAt(1, fn.Double.Type()) != nil {
		return nil, mismatch(c)
	}
	return applyExact(c, table.Interval.Type(), func(s table.Span, by float64) (table.Span, bool) {
		months, partMonth := math.Modf(scale(float64(s.Months), by))
		days, partDay := math.Modf(scale(float64(s.Days), by) + partMonth*daysPerMonth)
		micros := math.Round(scale(float64(s.Micros), by) + partDay*microsPerDay)
		fits := max(math.Abs(months), math.Abs(days)) <= math.MaxInt32 && math.Abs(micros) < math.MaxInt64
		return table.Span{Months: int32(months), Days: int32(days), Micros: int64(micros)}, fits
	}), nil
}
