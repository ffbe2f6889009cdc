package geomtest

import (
	"testing"

	"github.com/gander-geo/gander/geom/geos"
	"github.com/gander-geo/gander/geom/work"
)

// Context is a GEOS context that lasts as long as the test.
func Context(t testing.TB) *geos.Context {
	c := geos.NewContext()
	t.Cleanup(c.Close)
	return c
}

// OnWorker runs test on one of a number of workers, and fails if it leaves a GEOS error there.
func OnWorker(t testing.TB, threads int, test func(w *work.Worker)) {
	t.Helper()
	if err := work.Run(t.Context(), threads, func(w *work.Worker) error {
		test(w)
		return w.GEOS().Release()
	}); err != nil {
		t.Fatal(err)
	}
}
