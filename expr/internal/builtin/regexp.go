package builtin

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/table"
)

func regexpFuncs() []fn.Func {
	return []fn.Func{{
		Name: "regexp_matches", Params: "text, pattern[, flags]", Impl: regexpMatches(false),
		Doc:     "Whether an RE2 pattern matches anywhere in text. Flag i ignores case.",
		Example: example(`regexp_matches('E18', '\d+')`, "true"),
	}, {
		Name: "regexp_full_match", Params: "text, pattern[, flags]", Impl: regexpMatches(true),
		Doc:     "Whether a pattern matches the whole text.",
		Example: example(`regexp_full_match('E18', '\d+')`, "false"),
	}, {
		Name: "regexp_replace", Params: "text, pattern, replacement[, flags]", Impl: regexpReplace,
		Doc:     `Text with the first match replaced, or with flag g all of them. \1 stands for the first group.`,
		Example: example(`regexp_replace('E18', '(\D)(\d+)', '\2-\1')`, "18-E"),
	}, {
		Name: "regexp_extract", Params: "text, pattern[, group[, flags]]", Impl: regexpExtract,
		Doc:     "The first match, or one of its groups; empty if there is none.",
		Example: example(`regexp_extract('E18 north', '\d+')`, "18"),
	}, {
		Name: "regexp_extract_all", Params: "text, pattern[, group[, flags]]", Impl: regexpExtractAll,
		Doc:     "Every match, or one group of each.",
		Example: example(`regexp_extract_all('E18/E6', '\d+')`, "[18, 6]"),
	}, {
		Name: "regexp_split_to_array", Params: "text, pattern[, flags]", Impl: regexpSplit,
		Doc:     "The parts of text between matches.",
		Example: example(`regexp_split_to_array('a; b,c', '[;,] *')`, "[a, b, c]"),
	}}
}

// regexpFlags reads the flags, if the call has an argument at arg.
func regexpFlags(c *fn.Call, arg int, allowed string) (string, error) {
	if arg >= len(c.Args) {
		return "", nil
	}
	flags, err := c.FixedText(arg)
	if unknown := strings.Trim(flags, "cilmnps \t\n"+allowed); unknown != "" {
		return "", c.Args[arg].Errorf("%s has no flag %q", c.Name, left(unknown, 1))
	}
	return flags, err
}

func compileRegexp(pattern, flags string, whole bool) (*regexp.Regexp, error) {
	if strings.Contains(flags, "l") {
		pattern = regexp.QuoteMeta(pattern)
	}
	// The pattern is compiled alone first, so that a stray parenthesis cannot pair with ours.
	re, err := regexp.Compile(pattern)
	modes := ""
	if strings.LastIndex(flags, "i") > strings.LastIndex(flags, "c") {
		modes += "i"
	}
	if strings.LastIndex(flags, "s") > strings.LastIndexAny(flags, "mnp") {
		modes += "s"
	}
	switch {
	case err != nil || modes == "" && !whole:
		return re, err
	case whole:
		return regexp.Compile("^(?" + modes + ":" + pattern + ")$")
	}
	return regexp.Compile("(?" + modes + ")" + pattern)
}

// eachMatching calls add with each row's pattern, which is the second argument.
func eachMatching(c *fn.Call, t table.Type, flags string, whole bool, add func(*regexp.Regexp, *fn.Row, *table.Column) error) (*fn.Expr, error) {
	if err := c.WantAt(0, fn.Text.Type()); err != nil {
		return nil, err
	}
	compiled, err := fn.Prepare(c, 1, func(pattern string) (*regexp.Regexp, error) { return compileRegexp(pattern, flags, whole) })
	if err != nil {
		return nil, err
	}
	return c.EachText(t, func(r *fn.Row, out *table.Column) error {
		re, err := compiled(r)
		if err != nil {
			return err
		}
		return add(re, r, out)
	}), nil
}

func regexpMatches(whole bool) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		flags, err := regexpFlags(c, 2, "")
		if err != nil {
			return nil, err
		}
		return eachMatching(c, fn.Boolean.Type(), flags, whole, func(re *regexp.Regexp, r *fn.Row, out *table.Column) error {
			table.Append(out, re.MatchString(r.Text(0)))
			return nil
		})
	}
}

func regexpReplace(c *fn.Call) (*fn.Expr, error) {
	if err := c.Want(fn.Text); err != nil {
		return nil, err
	}
	flags, err := regexpFlags(c, 3, "g")
	if err != nil {
		return nil, err
	}
	most := 1
	if strings.Contains(flags, "g") {
		most = -1
	}
	return eachMatching(c, fn.Text.Type(), flags, false, func(re *regexp.Regexp, r *fn.Row, out *table.Column) (err error) {
		text, done, start := r.Text(0), 0, len(out.Data)
		for _, match := range re.FindAllStringSubmatchIndex(text, most) {
			if out.Data, err = appendReplacement(append(out.Data, text[done:match[0]]...), r.Text(2), text, match); err != nil {
				return err
			}
			if done = match[1]; len(out.Data)-start-done > fn.MaxValue {
				return fn.CheckSize(float64(len(out.Data) - start))
			}
		}
		out.AppendText(text[done:])
		return nil
	})
}

func appendReplacement(dst []byte, replacement, text string, match []int) ([]byte, error) {
	for start := len(dst); ; {
		plain, rest, escaped := strings.Cut(replacement, `\`)
		dst = append(dst, plain...)
		switch {
		case !escaped:
			return dst, nil
		case strings.HasPrefix(rest, `\`):
			dst = append(dst, '\\')
		case rest == "" || rest[0]-'0' > 9:
			return nil, errors.New(`in a replacement, \ must come before a group's number or another \`)
		case int(rest[0]-'0') >= len(match)/2:
			return nil, fmt.Errorf("the pattern has no group %c", rest[0])
		default:
			group, _ := matchedGroup(text, match, int64(rest[0]-'0'))
			dst = append(dst, group...)
		}
		if err := fn.CheckSize(float64(len(dst) - start)); err != nil {
			return nil, err
		}
		replacement = rest[1:]
	}
}

func matchedGroup(text string, match []int, group int64) (string, bool) {
	if group < 0 || group >= int64(len(match)/2) || match[2*group] < 0 {
		return "", false
	}
	return text[match[2*group]:match[2*group+1]], true
}

// wantGroup fills in the third argument, and reads the flags after it.
func wantGroup(c *fn.Call) (flags string, err error) {
	if len(c.Args) == 2 {
		c.Args = append(c.Args, fn.ConstantOf(fn.Integer, int64(0)))
	}
	if err := c.WantAt(2, fn.Integer.Type()); err != nil {
		return "", err
	}
	return regexpFlags(c, 3, "")
}

func regexpExtract(c *fn.Call) (*fn.Expr, error) {
	flags, err := wantGroup(c)
	if err != nil {
		return nil, err
	}
	return eachMatching(c, fn.Text.Type(), flags, false, func(re *regexp.Regexp, r *fn.Row, out *table.Column) error {
		if r.Int(2) == 0 {
			out.AppendText(re.FindString(r.Text(0)))
		} else {
			group, _ := matchedGroup(r.Text(0), re.FindStringSubmatchIndex(r.Text(0)), r.Int(2))
			out.AppendText(group)
		}
		return nil
	})
}

func regexpExtractAll(c *fn.Call) (*fn.Expr, error) {
	flags, err := wantGroup(c)
	if err != nil {
		return nil, err
	}
	return eachMatching(c, textList(), flags, false, func(re *regexp.Regexp, r *fn.Row, out *table.Column) error {
		if r.Int(2) > int64(re.NumSubexp()) {
			return fmt.Errorf("the pattern has no group %d", r.Int(2))
		}
		for _, match := range re.FindAllStringSubmatchIndex(r.Text(0), -1) {
			if group, ok := matchedGroup(r.Text(0), match, r.Int(2)); ok {
				out.Children[0].AppendText(group)
			} else {
				out.Children[0].AppendNull()
			}
		}
		out.EndNested()
		return nil
	})
}

func regexpSplit(c *fn.Call) (*fn.Expr, error) {
	flags, err := regexpFlags(c, 2, "")
	if err != nil {
		return nil, err
	}
	return eachMatching(c, textList(), flags, false, func(re *regexp.Regexp, r *fn.Row, out *table.Column) error {
		rest := r.Text(0)
		for match := re.FindStringIndex(rest); match != nil && rest != ""; match = re.FindStringIndex(rest) {
			if match[1] == 0 { // a match of nothing splits off one character
				_, size := utf8.DecodeRuneInString(rest)
				if match[0], match[1] = size, size; size == len(rest) {
					break
				}
			}
			out.Children[0].AppendText(rest[:match[0]])
			rest = rest[match[1]:]
		}
		out.Children[0].AppendText(rest)
		out.EndNested()
		return nil
	})
}
