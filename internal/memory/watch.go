package memory

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// leastWatched is the smallest limit that a process is held to: the program and
// its libraries need a good part of that.
const leastWatched = 128 << 20

const watchInterval = 10 * time.Millisecond

// Watch keeps the whole process within a limit until ctx ends. It has Go collect
// garbage as the resident size nears the limit, and returns true at once if the
// limit is passed even so. Where the system does not tell that size, it does nothing.
func Watch(ctx context.Context, limit int) (passed bool) {
	limit = max(limit, leastWatched)
	before := debug.SetMemoryLimit(-1)
	defer debug.SetMemoryLimit(before)
	// What Go does not count is C's memory and the libraries' code. It is less than
	// nothing if Go counts memory that was never touched, such as a ballast; what
	// is untouched later will soon be filled.
	all, _ := resident()
	leastForeign := all - goMemory()
	for tick := time.Tick(watchInterval); all > 0; {
		if _, own := resident(); own > limit {
			debug.FreeOSMemory()
			if _, own = resident(); own > limit {
				return true
			}
		}
		all, _ = resident()
		// The margin is for what is allocated while the collector runs.
		soft := limit/5*4 - max(all-goMemory(), leastForeign)
		debug.SetMemoryLimit(min(before, int64(max(soft, limit/4))))
		select {
		case <-ctx.Done():
			return false
		case <-tick:
		}
	}
	return false
}

// resident is the process's bytes in memory, and those of them that no file backs.
func resident() (all, own int) {
	text, _ := os.ReadFile("/proc/self/statm")
	var mapped, shared int
	if _, err := fmt.Sscan(string(text), &mapped, &all, &shared); err != nil {
		return 0, 0
	}
	return all * os.Getpagesize(), (all - shared) * os.Getpagesize()
}

// goMemory is what Go compares with its memory limit.
func goMemory() int {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
