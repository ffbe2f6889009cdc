package expr

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gander-geo/gander/expr/fn"
	"github.com/gander-geo/gander/expr/internal/builtin"
	"github.com/gander-geo/gander/expr/internal/spatial"
)

// Func declares a function.
type Func = fn.Func

// Builtins lists the functions that gander comes with.
func Builtins() []Func { return slices.Concat(builtin.Functions(), spatial.Functions()) }

// Functions is a set of functions, which goroutines may share.
type Functions struct {
	all    []Func
	byName func() map[string]*Func
}

// NewFunctions makes a set. Of two functions with one name, the later counts.
func NewFunctions(funcs ...Func) *Functions {
	return &Functions{all: funcs, byName: sync.OnceValue(func() map[string]*Func {
		byName := make(map[string]*Func, len(funcs))
		for i, f := range funcs {
			byName[strings.ToLower(f.Name)] = &funcs[i]
			for _, alias := range f.Aliases {
				byName[strings.ToLower(alias)] = &funcs[i]
			}
		}
		return byName
	})}
}

// All lists the functions as they were given.
func (s *Functions) All() []Func { return slices.Clone(s.all) }

// Find looks a function up by name or alias, ignoring case; nil if there is none.
func (s *Functions) Find(name string) *Func { return s.byName()[strings.ToLower(name)] }

func (s *Functions) names() []string { return slices.Sorted(maps.Keys(s.byName())) }

func (s *Functions) isLambda(function string, arg int) bool {
	f := s.Find(function)
	if f == nil {
		return false
	}
	names, _, _ := f.Parameters()
	return arg == slices.Index(names, "lambda")
}
