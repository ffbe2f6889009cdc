// Package leaks measures what a process holds, for the test that runs leave nothing behind.
package leaks

// #include <malloc.h>
import "C"

import (
	"os"
	"runtime"
)

// Held is what the process holds at one moment.
type Held struct{ GoBytes, CBytes, Goroutines, Files int }

// Measure collects Go's garbage, and counts what is left.
func Measure() (Held, error) {
	files, err := os.ReadDir("/proc/self/fd") // first, as the collector closes forgotten files
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	runtime.ReadMemStats(&stats)
	heap := C.mallinfo2()
	return Held{int(stats.HeapAlloc), int(heap.uordblks + heap.hblkhd), runtime.NumGoroutine(), len(files)}, err
}
