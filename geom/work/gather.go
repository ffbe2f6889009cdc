package work

// Gather builds a result for items 0 to n-1, in consecutive parts. While every
// core is busy it makes a single part, which the caller need not join up; once
// one falls idle, the items left are shared out. Start makes an empty part for
// some number of items, and add adds a span of items to one.
func Gather[T any](w *Worker, n int, start func(items int) T, add func(w *Worker, part T, from, to int) error) ([]T, error) {
	const (
		checks         = 64 // times that the first part looks for an idle core
		partsPerThread = 8  // evens out items of unequal cost
	)
	parts, done := []T{start(n)}, 0
	for ; done < n && (w.pool.idle.Load() <= 0 || n == 1); done += n/checks + 1 {
		if err := w.pool.ctx.Err(); err != nil {
			return nil, err
		}
		if err := add(w, parts[0], done, min(done+n/checks+1, n)); err != nil {
			return nil, err
		}
	}
	if done >= n {
		return parts, nil
	}
	size := (n-done)/(partsPerThread*w.Threads()) + 1
	parts = append(parts, make([]T, (n-done+size-1)/size)...)
	return parts, w.ForSpans(n-done, size, func(w *Worker, from, to int) error {
		part := start(to - from)
		parts[1+from/size] = part
		return add(w, part, done+from, done+to)
	})
}
