// Package builtin holds the operators and functions of SQL expressions, a file
// for each family. [Functions] lists those that are called by name; [Operator],
// [Cast] and [Struct] give those that have syntax of their own.
package builtin

import (
	"slices"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/internal/cast"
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

// Cast is CAST, or if lenient TRY_CAST, to a type as it was written.
func Cast(typeName string, lenient bool) fn.Impl {
	return func(c *fn.Call) (*fn.Expr, error) {
		t, err := cast.ParseType(typeName)
		if err != nil {
			return nil, c.Errorf("%v", err)
		}
		converted := *c.Args[0].Cast(t)
		if lenient {
			converted = *c.Args[0].TryCast(t)
		}
		converted.Literal = false
		return &converted, nil
	}
}
