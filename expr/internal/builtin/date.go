package builtin

import (
	"fmt"
	"math"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/cast/timefmt"
	"github.com/gander-geo/gander/internal/table"
)

func dateFuncs() []fn.Func {
	return []fn.Func{{
		Name: "now", Aliases: []string{"current_timestamp"}, Impl: now,
		Doc:     "The instant at which the run started.",
		Example: example("now() = current_timestamp", "true"),
	}, {
		Name: "today", Aliases: []string{"current_date"}, Impl: today,
		Doc:     "The local date on which the run started.",
		Example: example("day(today()) = day(now())", "true"),
	}, {
		Name: "strftime", Params: "date, format", Impl: formatMoment,
		Doc:     "A date as text, by a format of %Y %y %m %d %B %b %A %a %j %H %I %p %M %S %f %z and %%. %-d has no padding.",
		Example: example("strftime(DATE '2024-03-04', '%-d %B %Y')", "4 March 2024"),
	}, {
		Name: "strptime", Params: "text, format", Impl: parseMoment(false),
		Doc:     "Text as a timestamp, by a format as for strftime, or the first of a list of them that fits.",
		Example: example("strptime('14.03.2024', '%d.%m.%Y')", "2024-03-14 00:00:00"),
	}, {
		Name: "try_strptime", Params: "text, format", Impl: parseMoment(true),
		Doc:     "As strptime, but NULL where the text does not fit.",
		Example: example("try_strptime('soon', '%d.%m.%Y')", "NULL"),
	}, {
		Name: "dayname", Params: "date", Impl: formatAs("%A"),
		Doc:     "The day of the week, in English.",
		Example: example("dayname(DATE '2024-03-14')", "Thursday"),
	}, {
		Name: "monthname", Params: "date", Impl: formatAs("%B"),
		Doc:     "The month, in English.",
		Example: example("monthname(DATE '2024-03-14')", "March"),
	}, {
		Name: "date_add", Params: "date, amount", Impl: addTime,
		Doc:     "A date plus an interval or a number of days.",
		Example: example("date_add(DATE '2024-01-31', INTERVAL 1 MONTH)", "2024-02-29 00:00:00"),
	}, {
		Name: "last_day", Params: "date", Impl: lastDay,
		Doc:     "The last day of the date's month.",
		Example: example("last_day(DATE '2024-02-03')", "2024-02-29"),
	}, {
		Name: "make_date", Params: "year, month, day", Impl: fn.PerRow(table.Date.Type(), makeDate, fn.Integer),
		Doc:     "A date from its parts.",
		Example: example("make_date(2024, 3, 14)", "2024-03-14"),
	}, {
		Name: "make_timestamp", Params: "year, month, day, hour, minute, seconds",
		Impl:    fn.PerRow(table.Timestamp.Type(), makeTimestamp, fn.Integer, fn.Integer, fn.Integer, fn.Integer, fn.Integer, fn.Double),
		Doc:     "A timestamp from its parts.",
		Example: example("make_timestamp(2024, 3, 14, 8, 30, 1.5)", "2024-03-14 08:30:01.5"),
	}, {
		Name: "epoch_ms", Params: "value", Impl: epochMillis,
		Doc:     "Milliseconds since 1970 as a timestamp, or a timestamp as such milliseconds.",
		Example: example("epoch_ms(86400000)", "1970-01-02 00:00:00"),
	}, {
		Name: "to_timestamp", Params: "seconds", Impl: fn.PerRow(table.TimestampTZ.Type(), fromSeconds, fn.Double),
		Doc:     "Seconds since 1970 as an instant.",
		Example: example("to_timestamp(60) = TIMESTAMPTZ '1970-01-01 00:01:00Z'", "true"),
	}}
}

func now(c *fn.Call) (*fn.Expr, error) {
	return fn.ConstantOf(table.TimestampTZ, c.Now().UnixMicro()), nil
}

func today(c *fn.Call) (*fn.Expr, error) {
	return fn.ConstantOf(table.Date, cast.DayOf(cast.ToLocal(c.Now().UnixMicro()))), nil
}

func formatMoment(c *fn.Call) (*fn.Expr, error) {
	if c.Args[0].IsText() && isTime(c.Args[1]) {
		c.Args[0], c.Args[1] = c.Args[1], c.Args[0]
	}
	zoned, err := wantMoment(c, 0)
	if err != nil {
		return nil, err
	}
	compiled, err := fn.Prepare(c, 1, timefmt.Compile)
	if err != nil {
		return nil, err
	}
	return c.EachRow(fn.Text.Type(), func(r *fn.Row, out *table.Column) error {
		pattern, err := compiled(r)
		if err == nil {
			out.Data = pattern.Append(out.Data, clockAt(r.Int(0), zoned))
			out.EndBytes()
		}
		return err
	}), nil
}

func formatAs(format string) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		return formatMoment(c.With(c.Args[0], fn.Constant(table.TextColumn(format))))
	}
}

func parseMoment(lenient bool) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		if err := c.WantAt(0, fn.Text.Type()); err != nil {
			return nil, err
		}
		patterns, t, err := momentPatterns(c)
		if err != nil {
			return nil, err
		}
		return c.EachRow(t.Type(), func(r *fn.Row, out *table.Column) error {
			for _, pattern := range patterns {
				if micros, offset, ok := pattern.Parse(r.Text(0)); ok {
					if t == table.TimestampTZ && !pattern.Zoned() {
						micros = cast.FromLocal(micros)
					}
					table.Append(out, micros-offset)
					return nil
				}
			}
			if lenient {
				return fn.ErrNull
			}
			return fmt.Errorf("%s does not fit the format %s", fn.Show(r.At(0)), fn.Show(r.At(1)))
		}), nil
	}
}

// momentPatterns compiles the second argument, and says what kind of value it reads.
func momentPatterns(c *fn.Call) (patterns []*timefmt.Pattern, kind table.Kind, err error) {
	wanted := fn.Text.Type()
	if hasList(c) {
		wanted = textList()
	}
	if err := c.WantAt(1, wanted); err != nil {
		return nil, 0, err
	}
	formats, err := c.Fixed(1)
	if err != nil {
		return nil, 0, err
	}
	if hasList(c) {
		formats = flatItems(formats)
	}
	kind = table.Timestamp
	for i := range formats.Len {
		pattern, err := timefmt.Compile(formats.Text(i))
		if err != nil {
			return nil, 0, c.Args[1].Errorf("%s: %v", c.Name, err)
		}
		if patterns = append(patterns, pattern); pattern.Zoned() {
			kind = table.TimestampTZ
		}
	}
	return patterns, kind, nil
}

func lastDay(c *fn.Call) (*fn.Expr, error) {
	zoned, err := wantMoment(c, 0)
	if err != nil {
		return nil, err
	}
	return c.EachRow(table.Date.Type(), func(r *fn.Row, out *table.Column) error {
		moment := r.Int(0)
		if zoned {
			moment = cast.ToLocal(moment)
		}
		date, _ := dayInMonth(monthOf(moment), 31)
		table.Append(out, date)
		return nil
	}), nil
}

func dateFromParts(r *fn.Row) (int32, error) {
	date, ok := cast.DateOf(int(r.Int(0)), int(r.Int(1)), int(r.Int(2)))
	if !ok {
		return 0, fmt.Errorf("there is no date %d-%02d-%02d", r.Int(0), r.Int(1), r.Int(2))
	}
	return date, nil
}

func makeDate(r *fn.Row, out *table.Column) error {
	date, err := dateFromParts(r)
	table.Append(out, date)
	return err
}

func makeTimestamp(r *fn.Row, out *table.Column) error {
	date, err := dateFromParts(r)
	if err != nil {
		return err
	}
	hour, minute, seconds := r.Int(3), r.Int(4), r.Float(5)
	clock := hour*microsPerHour + minute*microsPerMinute + int64(math.Round(seconds*microsPerSecond))
	micros, fits := shift(clock, table.Span{Days: date})
	if inRange := uint64(hour) <= 24 && uint64(minute) < 60 && seconds >= 0 && seconds <= 60; !inRange || !fits || clock > microsPerDay {
		return fmt.Errorf("there is no time %02d:%02d:%v on %s", hour, minute, seconds, cast.AppendDate(nil, date))
	}
	table.Append(out, micros)
	return nil
}

func epochMillis(c *fn.Call) (*fn.Expr, error) {
	const microsPerMilli = 1000
	if isTime(c.Args[0]) {
		_, err := wantMoment(c, 0)
		if err != nil {
			return nil, err
		}
		return c.Apply(fn.Integer.Type(), mapValues(fn.Integer.Type(), func(micros int64) int64 { return micros / microsPerMilli })), nil
	}
	return fn.PerRow(table.Timestamp.Type(), func(r *fn.Row, out *table.Column) error {
		micros, fits := multiplyInts(r.Int(0), microsPerMilli)
		return appendMoment(out, micros, fits, r)
	}, fn.Integer)(c)
}

func fromSeconds(r *fn.Row, out *table.Column) error {
	micros := math.RoundToEven(r.Float(0) * microsPerSecond)
	return appendMoment(out, int64(micros), math.Abs(micros) < math.MaxInt64, r)
}

func appendMoment(out *table.Column, micros int64, fits bool, r *fn.Row) error {
	if !fits {
		return fmt.Errorf("%s is out of range for a timestamp", fn.Show(r.At(0)))
	}
	table.Append(out, micros)
	return nil
}
