package steps

import "github.com/gander-geo/gander/engine/step"

// setAside reads rows into a spool.
func setAside(r step.Run, rows step.Stream, s step.Schema) (step.Input, error) {
	spool := r.Spool(s)
	err := r.Drain(rows, func(t *step.Task, b *step.Batch) error {
		return t.Later(func() error { return spool.Add(b) })
	})
	if err != nil {
		return nil, err
	}
	return spool.Done()
}

// operate runs an operator on rows other than the step's own.
func operate(r step.Run, input step.Input, operator step.Operator) (step.Stream, error) {
	rows, err := r.Stream(input)
	if err != nil {
		return rows, err
	}
	return operator(r, rows)
}
