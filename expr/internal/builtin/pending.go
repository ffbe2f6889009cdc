package builtin

import (
	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/table"
)

func pending(c *fn.Call) (*fn.Expr, error) { return nil, c.Errorf("%s is not implemented", c.Name) }

var listContains, listValue, subscript, slice, member, interval, addTime, subtractTime, multiplyInterval fn.Impl = pending, pending, pending, pending, pending, pending, pending, pending, pending

func Struct([]string) fn.Impl                                                  { return pending }
func regexpMatches(bool) fn.Impl                                               { return pending }
func jsonExtract(table.Kind) fn.Impl                                           { return pending }
func hasTime(*fn.Call) bool                                                    { return false }
func joinLists(c *fn.Call, _ bool) (*fn.Expr, error)                           { return pending(c) }
func scaleInterval(c *fn.Call, _ func(a, b float64) float64) (*fn.Expr, error) { return pending(c) }
func itemsOf(r *fn.Row, arg int) (items *table.Column, from, to int) {
	list, row := r.At(arg)
	return list.Children[0], list.Offsets[row], list.Offsets[row+1]
}
func encodingFuncs() []fn.Func  { return nil }
func regexpFuncs() []fn.Func    { return nil }
func roundingFuncs() []fn.Func  { return nil }
func mathFuncs() []fn.Func      { return nil }
func datePartFuncs() []fn.Func  { return nil }
func dateFuncs() []fn.Func      { return nil }
func listFuncs() []fn.Func      { return nil }
func jsonFuncs() []fn.Func      { return nil }
func aggregateFuncs() []fn.Func { return nil }
func windowFuncs() []fn.Func    { return nil }
