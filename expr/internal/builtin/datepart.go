package builtin

import (
	"fmt"
	"strings"
	"time"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

func datePartFuncs() []fn.Func {
	const sample = "TIMESTAMP '2024-03-14 08:30:15'"
	part := func(name, doc, result string) fn.Func {
		return fn.Func{
			Name: name, Params: "date", Doc: doc, Example: example(name+"("+sample+")", result),
			Impl: func(c *fn.Call) (*fn.Expr, error) {
				return datePart(c.With(fn.Constant(table.TextColumn(name)), c.Args[0]))
			},
		}
	}
	return []fn.Func{
		part("year", "The year.", "2024"),
		part("quarter", "The quarter of the year, from 1.", "1"),
		part("month", "The month, from 1.", "3"),
		part("week", "The ISO week.", "11"),
		part("day", "The day of the month.", "14"),
		part("dayofweek", "The day of the week, from Sunday as 0.", "4"),
		part("dayofyear", "The day of the year, from 1.", "74"),
		part("hour", "The hour, from 0 to 23.", "8"),
		part("minute", "The minute.", "30"),
		part("second", "The whole second.", "15"),
		part("epoch", "Seconds since 1970, or in an interval.", "1710405015.0"),
		{
			Name: "date_part", Params: "part, date", Impl: datePart,
			Doc: "One of year, quarter, month, week, day, hour, minute, second, dow, doy, epoch, isodow and isoyear. " +
				"Also written EXTRACT(part FROM date).",
			Example: example("date_part('isodow', DATE '2024-03-17')", "7"),
		}, {
			Name: "date_trunc", Params: "part, date", Impl: dateTrunc,
			Doc:     "The start of the year, quarter, month, week, day, hour, minute or second, as a timestamp.",
			Example: example("date_trunc('month', "+sample+")", "2024-03-01 00:00:00"),
		}, {
			Name: "date_diff", Params: "part, from, to", Impl: dateDistance(unit.boundaries),
			Doc:     "The boundaries of a part that lie between two dates. Weeks are whole spans of 7 days.",
			Example: example("date_diff('year', DATE '2023-12-31', DATE '2024-01-01')", "1"),
		}, {
			Name: "date_sub", Params: "part, from, to", Impl: dateDistance(unit.spans),
			Doc:     "The whole spans of a part that fit between two dates.",
			Example: example("date_sub('year', DATE '2023-12-31', DATE '2024-01-01')", "0"),
		},
	}
}

const (
	microsPerSecond = 1_000_000
	microsPerMinute = 60 * microsPerSecond
	microsPerHour   = 60 * microsPerMinute
	microsPerDay    = table.MicrosPerDay
	microsPerWeek   = 7 * microsPerDay
	daysPerMonth    = 30 // in an interval
)

// unit is a part of a date. It has a length in months or in microseconds, or
// neither if it can only be read.
type unit struct {
	name           string
	months, micros int64
	of             func(time.Time) int
}

func parseUnit(name string) (unit, error) {
	switch strings.TrimSuffix(strings.ToLower(name), "s") {
	case "year":
		return unit{name, 12, 0, time.Time.Year}, nil
	case "quarter":
		return unit{name, 3, 0, func(t time.Time) int { return (int(t.Month()) + 2) / 3 }}, nil
	case "month":
		return unit{name, 1, 0, func(t time.Time) int { return int(t.Month()) }}, nil
	case "week":
		return unit{name, 0, microsPerWeek, func(t time.Time) int { _, week := t.ISOWeek(); return week }}, nil
	case "day":
		return unit{name, 0, microsPerDay, time.Time.Day}, nil
	case "hour":
		return unit{name, 0, microsPerHour, time.Time.Hour}, nil
	case "minute":
		return unit{name, 0, microsPerMinute, time.Time.Minute}, nil
	case "second":
		return unit{name, 0, microsPerSecond, time.Time.Second}, nil
	case "dow", "dayofweek":
		return unit{name, 0, microsPerDay, func(t time.Time) int { return int(t.Weekday()) }}, nil
	case "isodow":
		return unit{name, 0, microsPerDay, func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }}, nil
	case "doy", "dayofyear":
		return unit{name, 0, microsPerDay, time.Time.YearDay}, nil
	case "isoyear":
		return unit{name, 0, 0, func(t time.Time) int { year, _ := t.ISOWeek(); return year }}, nil
	case "epoch":
		return unit{name, 0, microsPerSecond, func(t time.Time) int { return int(t.Unix()) }}, nil
	}
	return unit{}, fmt.Errorf("%s is not a part of a date; use year, quarter, month, week, day, hour, minute or second", fn.Quote(name))
}

// parseLength is parseUnit for a part that must have a length.
func parseLength(name string) (unit, error) {
	u, err := parseUnit(name)
	if err == nil && u.months == 0 && u.micros == 0 {
		err = fmt.Errorf("the part %s can only be extracted", name)
	}
	return u, err
}

// wantMoment makes an argument a TIMESTAMP, unless it is a TIMESTAMPTZ, which it reports.
func wantMoment(c *fn.Call, arg int) (zoned bool, err error) {
	if c.Args[arg].Type.Kind == table.TimestampTZ {
		return true, nil
	}
	return false, c.WantAt(arg, table.Timestamp.Type())
}

// clockAt is a moment as its clock shows it.
func clockAt(micros int64, zoned bool) time.Time {
	if zoned {
		return time.UnixMicro(micros)
	}
	return time.UnixMicro(micros).UTC()
}

// eachUnit calls f with each row's part, which is the first argument.
func eachUnit(c *fn.Call, t table.Kind, parse func(string) (unit, error), f func(unit, *fn.Row) (int64, error)) (*fn.Expr, error) {
	parsed, err := fn.Prepare(c, 0, parse)
	if err != nil {
		return nil, err
	}
	return c.EachRow(t.Type(), func(r *fn.Row, out *table.Column) error {
		u, err := parsed(r)
		if err != nil {
			return err
		}
		value, err := f(u, r)
		table.Append(out, value)
		return err
	}), nil
}

func datePart(c *fn.Call) (*fn.Expr, error) {
	if part := c.Args[0].Constant; part != nil && part.Type.Kind == fn.Text && strings.EqualFold(part.Text(0), "epoch") {
		return epoch(c.With(c.Args[1]))
	}
	switch c.Args[1].Type.Kind {
	case table.Interval:
		return eachUnit(c, fn.Integer, parseLength, func(u unit, r *fn.Row) (int64, error) { return u.in(fn.Get[table.Span](r, 1)), nil })
	case table.Time:
		return eachUnit(c, fn.Integer, parseLength, func(u unit, r *fn.Row) (int64, error) {
			if u.months > 0 || u.micros > microsPerHour {
				return 0, fmt.Errorf("a TIME has no %s", u.name)
			}
			return u.in(table.Span{Micros: r.Int(1)}), nil
		})
	}
	zoned, err := wantMoment(c, 1)
	if err != nil {
		return nil, err
	}
	return eachUnit(c, fn.Integer, parseUnit, func(u unit, r *fn.Row) (int64, error) { return int64(u.of(clockAt(r.Int(1), zoned))), nil })
}

// in is the part of an interval.
func (u unit) in(s table.Span) int64 {
	switch {
	case u.months == 12:
		return int64(s.Months / 12)
	case u.months > 0:
		return int64(s.Months%12)/u.months + int64(oneIf(u.months > 1))
	case u.micros >= microsPerDay:
		return int64(s.Days) / (u.micros / microsPerDay)
	case u.micros == microsPerHour:
		return s.Micros / u.micros
	}
	return s.Micros / u.micros % 60
}

func epoch(c *fn.Call) (*fn.Expr, error) {
	const daysPerYear = 365.25
	t := fn.Double.Type()
	switch c.Args[0].Type.Kind {
	case table.Interval:
		return c.Apply(t, mapValues(t, func(s table.Span) float64 {
			days := float64(s.Months/12)*daysPerYear + float64(s.Months%12)*daysPerMonth + float64(s.Days)
			return days*(microsPerDay/microsPerSecond) + float64(s.Micros)/microsPerSecond
		})), nil
	case table.Time:
	default:
		if _, err := wantMoment(c, 0); err != nil {
			return nil, err
		}
	}
	return c.Apply(t, mapValues(t, func(micros int64) float64 { return float64(micros) / microsPerSecond })), nil
}

func dateTrunc(c *fn.Call) (*fn.Expr, error) {
	zoned, err := wantMoment(c, 1)
	if err != nil {
		return nil, err
	}
	return eachUnit(c, c.Args[1].Type.Kind, parseLength, func(u unit, r *fn.Row) (int64, error) {
		moment := r.Int(1)
		if !zoned {
			return u.start(moment), nil
		}
		local := cast.ToLocal(moment)
		if u.months == 0 && u.micros < microsPerDay {
			return moment - (local - u.start(local)), nil // the clocks may show this hour twice
		}
		return cast.FromLocal(u.start(local)), nil
	})
}

// monthOf counts months from the start of year 0.
func monthOf(micros int64) int64 {
	year, month, _ := cast.Civil(cast.DayOf(micros))
	return int64(year*12 + month - 1)
}

// dayInMonth is a day of a month as monthOf counts it, or its last if it has fewer.
func dayInMonth(month int64, day int) (int32, bool) {
	year := floorDivide(month, 12)
	for {
		if date, ok := cast.DateOf(int(year), int(month-year*12)+1, day); ok || day <= 28 {
			return date, ok
		}
		day--
	}
}

func (u unit) start(micros int64) int64 {
	const firstMonday = 4 * microsPerDay
	if u.months > 0 {
		date, _ := dayInMonth(floorDivide(monthOf(micros), u.months)*u.months, 1)
		return int64(date) * microsPerDay
	}
	return floorDivide(micros-firstMonday, u.micros)*u.micros + firstMonday
}

func dateDistance(measure func(u unit, from, to int64) int64) fn.Impl {
	return func(c *fn.Call) (_ *fn.Expr, err error) {
		ends := c.With(c.Args[1:]...)
		t, err := ends.Unify()
		if t.Kind == table.Text {
			copy(ends.Args, c.Args[1:])
		}
		for i := 0; err == nil && i < 2 && t.Kind != table.Time; i++ {
			_, err = wantMoment(ends, i)
		}
		if err != nil {
			return nil, err
		}
		copy(c.Args[1:], ends.Args)
		return eachUnit(c, fn.Integer, parseLength, func(u unit, r *fn.Row) (int64, error) {
			from, to := r.Int(1), r.Int(2)
			if t.Kind == table.TimestampTZ && (u.months > 0 || u.micros >= microsPerDay) {
				from, to = cast.ToLocal(from), cast.ToLocal(to)
			}
			return measure(u, from, to), nil
		})
	}
}

func (u unit) boundaries(from, to int64) int64 {
	switch {
	case u.months > 0:
		return floorDivide(monthOf(to), u.months) - floorDivide(monthOf(from), u.months)
	case u.micros == microsPerWeek:
		return int64(cast.DayOf(to)-cast.DayOf(from)) / 7
	}
	return floorDivide(to, u.micros) - floorDivide(from, u.micros)
}

func (u unit) spans(from, to int64) int64 {
	switch {
	case from > to:
		return -u.spans(to, from)
	case u.months == 0:
		return int64(uint64(to-from) / uint64(u.micros))
	}
	months := monthOf(to) - monthOf(from)
	if reached, _ := shift(from, table.Span{Months: int32(months)}); reached > to {
		months--
	}
	return months / u.months
}
