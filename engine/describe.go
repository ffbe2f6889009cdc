package engine

import (
	"strings"

	"github.com/gander-geo/gander/engine/reference"
	"github.com/gander-geo/gander/internal/diag"
)

// Schema is a JSON Schema of the pipeline file, with this engine's steps and
// formats. [reference.Schema] lists its annotations.
func (e *Engine) Schema() []byte { return reference.Schema(e.registry.Steps, e.registry.Formats) }

// Reference is the page of the step with this name, or else of the SQL function.
func (e *Engine) Reference(name string) (reference.Page, error) {
	var names []string
	for _, d := range e.registry.Steps {
		if strings.EqualFold(d.Name, name) {
			return reference.Step(d), nil
		}
		names = append(names, d.Name)
	}
	if f := e.functions.Find(name); f != nil {
		return reference.Function(*f), nil
	}
	problem := diag.Errorf("there is no step or function %q", name).Hintf("the steps are %s", strings.Join(names, ", "))
	for _, f := range e.registry.Functions {
		names = append(names, f.Name)
	}
	return reference.Page{}, problem.Suggest(name, names)
}
