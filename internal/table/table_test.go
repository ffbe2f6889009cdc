package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// nested is a list of structs of text and integers, so that one column has every layout.
var nested = ListOf(StructOf(Field{Name: "t", Type: Text.Type()}, Field{Name: "n", Type: Int16.Type()}))

// appendRandom adds a value to c, and returns how show must spell it.
func appendRandom(c *Column, r *rand.Rand) string {
	if r.IntN(5) == 0 {
		c.AppendNull()
		return "NULL"
	}
	var parts []string
	switch c.Type.Kind {
	case Text:
		text := strings.Repeat("a", r.IntN(3))
		c.AppendText(text)
		return text
	case Int16:
		n := int16(r.IntN(2))
		Append(c, n)
		return fmt.Sprint(n)
	case List:
		for range r.IntN(3) {
			parts = append(parts, appendRandom(c.Children[0], r))
		}
	default:
		for _, member := range c.Children {
			parts = append(parts, appendRandom(member, r))
		}
	}
	c.EndNested()
	return fmt.Sprintf("%q", parts)
}

func show(c *Column, row int) string {
	var parts []string
	switch {
	case c.IsNull(row):
		return "NULL"
	case c.Type.Kind == Text:
		return c.Text(row)
	case c.Type.Kind == Int16:
		return fmt.Sprint(Values[int16](c)[row])
	case c.Type.Kind == List:
		for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
			parts = append(parts, show(c.Children[0], item))
		}
	default:
		for _, member := range c.Children {
			parts = append(parts, show(member, row))
		}
	}
	return fmt.Sprintf("%q", parts)
}

func eachRandomColumn(test func(c *Column, want []string, r *rand.Rand)) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		for _, t := range []Type{nested, nested.Item(), Text.Type(), Int16.Type()} {
			c := NewColumn(t, 0)
			var want []string
			for range 1 + r.IntN(200) {
				want = append(want, appendRandom(c, r))
			}
			test(c, want, r)
		}
	}
}

func TestSliceTakeAndConcatKeepValues(t *testing.T) {
	check := func(what string, c *Column, want []string) {
		var got []string
		for row := range c.Len {
			got = append(got, show(c, row))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s of %s:\n%v\nwant\n%v", what, c.Type, got, want)
		}
	}
	eachRandomColumn(func(c *Column, want []string, r *rand.Rand) {
		cut := r.IntN(c.Len)
		head, tail := c.Slice(0, cut), c.Slice(cut, c.Len)
		check("slice", tail, want[cut:])
		check("concat", ConcatColumns([]*Column{tail, head, tail}), slices.Concat(want[cut:], want[:cut], want[cut:]))
		var rows []int32
		var taken []string
		for range 100 {
			row := r.IntN(tail.Len+1) - 1
			rows, taken = append(rows, int32(row)), append(taken, slices.Concat([]string{"NULL"}, want[cut:])[row+1])
		}
		check("take", tail.Take(rows), taken)
	})
}

func TestGroupsAndComparisonsAgreeWithValues(t *testing.T) {
	eachRandomColumn(func(c *Column, want []string, _ *rand.Rand) {
		g := NewGrouper()
		groups, founders := g.Assign(g.Keys(c.Len, c))
		members, compare := MembersOf(groups, g.Len()), Compare(c, c)
		for row, group := range groups {
			first := slices.Index(want, want[row])
			if int(founders[group]) != first || int(members.Of(int(group))[0]) != first {
				t.Fatalf("row %d (%s) is in the group of row %d, want %d", row, want[row], founders[group], first)
			}
			if (compare(0, row) == 0) != (first == 0) || compare(0, row) != -compare(row, 0) {
				t.Fatalf("%s against %s gives %d", want[0], want[row], compare(0, row))
			}
		}
		if !slices.IsSorted(founders) || !slices.Equal(g.Find(g.Keys(c.Len, c)), groups) {
			t.Fatal("groups are not numbered by first appearance, or not found again")
		}
	})
}

func TestFloatsGroupAndSortAsInSQL(t *testing.T) {
	c := FromValues(Float64.Type(), []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), 7}, nil)
	c.Nulls.Add(5)
	g := NewGrouper()
	if groups, _ := g.Assign(g.Keys(c.Len, c)); !slices.Equal(groups, []int32{0, 0, 1, 1, 2, 3}) {
		t.Errorf("groups %v", groups)
	}
	order := []int{5, 2, 4, 0}
	slices.SortFunc(order, Compare(c, c))
	if !slices.Equal(order, []int{0, 4, 2, 5}) {
		t.Errorf("order %v", order)
	}
}

func TestRowsRememberTheirOrigin(t *testing.T) {
	b := &Batch{Len: 10, Origin: Origin{Source: "s", First: 100}}
	joined := Concat(Schema{}, []*Batch{b.Slice(2, 8).Take([]int32{5, 1, 3}).Slice(1, 3).Take([]int32{1}), b.Slice(9, 10)})
	if a, b := joined.Origin.Number(0), joined.Origin.Number(1); a != 106 || b != 110 {
		t.Errorf("rows %d and %d, want 106 and 110", a, b)
	}
}

func TestLimitsCutByBytesButKeepOneRow(t *testing.T) {
	b := NewBatch(4, TextColumn("a", "b", strings.Repeat("x", 100), "c"))
	limits := Limits{Rows: 10, Bytes: 50}
	if got := []int{limits.End(b, 0), limits.End(b, 2), limits.End(b, 3)}; !slices.Equal(got, []int{2, 3, 4}) {
		t.Errorf("ends %v", got)
	}
}
