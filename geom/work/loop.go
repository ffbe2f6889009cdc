package work

import (
	"sync"
	"sync/atomic"
)

// ForEach calls task for 0 to n-1, starting them in order, on w and on any
// core that is or becomes idle. It returns the error of the earliest task that
// failed. Tasks share w's GEOS context, so hold no unkept geometry across it.
func (w *Worker) ForEach(n int, task func(w *Worker, i int) error) error {
	l := &loop{n: n, task: task, failedAt: n}
	l.work(w)
	w.Idle(l.helpers.Wait)
	return l.err
}

// ForSpans is ForEach over consecutive spans of at most size that cover 0 to n-1.
func (w *Worker) ForSpans(n, size int, task func(w *Worker, from, to int) error) error {
	return w.ForEach((n+size-1)/size, func(w *Worker, i int) error {
		return task(w, i*size, min((i+1)*size, n))
	})
}

type loop struct {
	n       int
	task    func(*Worker, int) error
	next    atomic.Int64
	helpers sync.WaitGroup

	mu       sync.Mutex
	err      error
	failedAt int
}

func (l *loop) work(w *Worker) {
	for {
		i := int(l.next.Add(1)) - 1
		if i >= l.n {
			return
		}
		if i+1 < l.n {
			l.recruit(w.pool)
		}
		err := w.pool.ctx.Err()
		if err == nil {
			err = Guard(func() error { return l.task(w, i) })
		}
		if err != nil {
			l.fail(i, err)
		}
	}
}

func (l *loop) recruit(p *pool) {
	if helper := p.recruit(); helper != nil {
		l.helpers.Go(func() {
			defer p.dismiss(helper)
			l.work(helper)
		})
	}
}

func (l *loop) fail(i int, err error) {
	l.next.Store(int64(l.n))
	l.mu.Lock()
	defer l.mu.Unlock()
	if i < l.failedAt {
		l.failedAt, l.err = i, err
	}
}

// Local holds a T for each worker, for scratch memory and GEOS objects. Its
// zero value is ready, and gives zero Ts. Get takes a lock: call it once a
// batch or span, not once a row.
type Local[T any] struct {
	mu     sync.Mutex
	values map[*Worker]*T
}

// Get is w's own T.
func (l *Local[T]) Get(w *Worker) *T {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.values[w] == nil {
		if l.values == nil {
			l.values = map[*Worker]*T{}
		}
		l.values[w] = new(T)
	}
	return l.values[w]
}
