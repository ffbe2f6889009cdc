package builtin

import (
	"strings"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/like"
	"github.com/gander-geo/gander/internal/table"
)

func matchLike(ignoreCase bool) fn.Impl {
	return func(c *fn.Call) (_ *fn.Expr, err error) {
		if err := c.Want(fn.Text); err != nil {
			return nil, err
		}
		escape := ""
		if len(c.Args) > 2 {
			if escape, err = c.FixedText(2); err != nil {
				return nil, err
			}
			if countRunes(escape) > 1 {
				return nil, c.Args[2].Errorf("ESCAPE takes one character")
			}
		}
		if ignoreCase {
			escape = strings.ToLower(escape)
			for i := range 2 {
				if c.Args[i], err = lower(c.With(c.Args[i])); err != nil {
					return nil, err
				}
			}
		}
		compiled, err := fn.Prepare(c, 1, func(pattern string) (like.Pattern, error) { return like.Compile(pattern, escape) })
		if err != nil {
			return nil, err
		}
		return c.EachRow(fn.Boolean.Type(), func(r *fn.Row, out *table.Column) error {
			pattern, err := compiled(r)
			if err == nil {
				table.Append(out, pattern.Matches(r.Text(0)))
			}
			return err
		}), nil
	}
}
