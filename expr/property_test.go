package expr_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestLikeAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters ...string) (text string) {
		for range random.IntN(7) {
			text += letters[random.IntN(len(letters))]
		}
		return text
	}
	var texts, patterns, want []string
	for range 3000 {
		text, pattern := word("a", "ø"), word("a", "ø", "%", "_")
		re := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		texts, patterns, want = append(texts, text), append(patterns, pattern), append(want, strconv.FormatBool(re.MatchString(text)))
	}
	got, err := new(rows).with("a VARCHAR", texts...).with("b VARCHAR", patterns...).eval(t, "a LIKE b")
	if err != nil {
		t.Fatal(err)
	}
	for i, result := range strings.Fields(spell(got, " ")) {
		if result != want[i] {
			t.Errorf("%q LIKE %q = %s", texts[i], patterns[i], result)
		}
	}
}

func TestIntegersAgreeWithBigInt(t *testing.T) {
	operations := map[string]func(z, x, y *big.Int) *big.Int{
		"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "//": (*big.Int).Quo, "%": (*big.Int).Rem,
	}
	for name, bits := range map[string]uint{"TINYINT": 8, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128} {
		limit := new(big.Int).Lsh(big.NewInt(1), bits-1)
		least, root := new(big.Int).Neg(limit), new(big.Int).Lsh(big.NewInt(1), bits/2)
		edges := []*big.Int{
			least, new(big.Int).Not(least), root, new(big.Int).Neg(root), new(big.Int).Rsh(root, 1), big.NewInt(-1), big.NewInt(1), big.NewInt(3),
		}
		for symbol, operation := range operations {
			var left, right, want []string
			for _, a := range edges {
				for _, b := range edges {
					exact := operation(new(big.Int), a, b)
					left, right, want = append(left, a.String()), append(right, b.String()), append(want, exact.String())
					if exact.Cmp(least) < 0 || exact.Cmp(limit) >= 0 {
						want[len(want)-1] = "NULL"
					}
				}
			}
			got, err := new(rows).with("a "+name, left...).with("b "+name, right...).eval(t, "TRY(a "+symbol+" b)")
			if err != nil {
				t.Errorf("%s %s: %v", name, symbol, err)
			} else if text := spell(got, " "); text != strings.Join(want, " ") {
				t.Errorf("%s %s:\ngot  %s\nwant %v", name, symbol, text, want)
			}
		}
	}
}

// Groups arrive in any order and in batches of any size, and some get no rows.
func TestAggregatesAgreeWithLoops(t *testing.T) {
	const count = 40
	random := rand.New(rand.NewPCG(3, 4))
	var groups []int32
	var values []string
	members := make([][]int, count)
	for range 600 {
		group, value := random.IntN(count-3), random.IntN(10)
		if groups = append(groups, int32(group)); value == 0 {
			values = append(values, "NULL")
		} else {
			values, members[group] = append(values, strconv.Itoa(value)), append(members[group], value)
		}
	}
	sorted := func(v []int) []int { return slices.Sorted(slices.Values(v)) }
	times := func(v []int, value int) int { return strings.Count(fmt.Sprint(v), strconv.Itoa(value)) }
	r := new(rows).with("v INTEGER", values...)
	for src, oracle := range map[string]func(v []int) any{
		"nullif(count(DISTINCT v), 0)":             func(v []int) any { return len(slices.Compact(sorted(v))) },
		"min(v)":                                   func(v []int) any { return slices.Min(v) },
		"max(v::TEXT)":                             func(v []int) any { return slices.Max(v) },
		"any_value(v) + key * 0":                   func(v []int) any { return v[0] },
		"last(v) FILTER (WHERE v IS NOT NULL)":     func(v []int) any { return v[len(v)-1] },
		"arg_max(v, v // 3)":                       func(v []int) any { return slices.MaxFunc(v, func(a, b int) int { return a/3 - b/3 }) },
		"(2 * median(v))::INT":                     func(v []int) any { return sorted(v)[len(v)/2] + sorted(v)[(len(v)-1)/2] },
		"string_agg(DISTINCT v, ' ' ORDER BY v)":   func(v []int) any { return strings.Trim(fmt.Sprint(slices.Compact(sorted(v))), "[]") },
		"sum(1) FILTER (WHERE v IS NOT NULL) * 10": func(v []int) any { return len(v) * 10 },
		"mode(v)": func(v []int) any {
			return slices.MaxFunc(v, func(a, b int) int { return times(v, a) - times(v, b) })
		},
	} {
		want := slices.Repeat([]string{"NULL"}, count)
		for group, v := range members {
			if len(v) > 0 {
				want[group] = fmt.Sprint(oracle(v))
			}
		}
		for _, atOnce := range []int{1, 37, len(groups)} {
			if got, err := r.reduce(t, src, groups, count, atOnce); err != nil {
				t.Errorf("%s: %v", src, err)
			} else if text := spell(got, "|"); text != strings.Join(want, "|") {
				t.Errorf("%s, %d rows at once:\ngot  %s\nwant %s", src, atOnce, text, strings.Join(want, "|"))
			}
		}
		if got, err := r.reduce(t, src, nil, 1, 1); err != nil || spell(got, "") != "NULL" {
			t.Errorf("%s of no rows: got %v, %v", src, got, err)
		}
	}
}
