// Package builtin holds the operators and functions of SQL expressions, a file
// for each family. [Functions] lists those that are called by name; [Operator]
// and [Struct] give those that have syntax of their own.
package builtin

import (
	"slices"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/table"
)

// Functions lists the functions, in the order of the reference.
func Functions() []fn.Func {
	return slices.Concat(
		fn.InGroup("Conditions", conditionFuncs()),
		fn.InGroup("Text", textFuncs()),
		fn.InGroup("Text", encodingFuncs()),
		fn.InGroup("Regular expressions", regexpFuncs()),
		fn.InGroup("Numbers", roundingFuncs()),
		fn.InGroup("Numbers", mathFuncs()),
		fn.InGroup("Dates and times", datePartFuncs()),
		fn.InGroup("Dates and times", dateFuncs()),
		fn.InGroup("Lists and structs", listFuncs()),
		fn.InGroup("JSON", jsonFuncs()),
		fn.InGroup("Aggregates", aggregateFuncs()),
		fn.InGroup("Windows", windowFuncs()),
	)
}

// Operator is the meaning of an operator, by the name that the parser gives it.
func Operator(name string) fn.Impl {
	return map[string]fn.Impl{
		"and": connective(false), "or": connective(true), "not": not,
		"is null": isNull, "is true": is(true), "is false": is(false), "is distinct from": isDistinct,
		"=": equals, "==": equals, "<>": comparison(less | greater), "!=": comparison(less | greater),
		"<": comparison(less), "<=": comparison(less | equal), ">": comparison(greater), ">=": comparison(greater | equal),
		"between": between, "in": in, "in list": listContains,
		"like": matchLike(false), "ilike": matchLike(true), "~": regexpMatches(true),
		"+": add, "-": subtract, "*": multiply, "/": divide, "//": divideWhole, "%": remainder, "^": power, "**": power,
		"unary -": negate, "unary +": unaryPlus,
		"||": join, "->": jsonExtract(table.JSON), "->>": jsonExtract(table.Text),
		"case": searchedCase, "case of": simpleCase, "try": try,
		"list": listValue, "[]": subscript, "[:]": slice, ".": member, "interval": interval,
	}[name]
}
