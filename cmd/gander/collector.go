package main

import (
	"os"
	"runtime"
)

// ballast is never touched, so it takes no memory. It only makes the heap look
// larger: a stream has little live data, and would otherwise be collected
// every few batches.
var ballast []byte

func tuneCollector() {
	const perCore, hugeHeap = 16 << 20, 256 << 20
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, perCore*runtime.GOMAXPROCS(0))
		runtime.KeepAlive(ballast)
		useHugePages(hugeHeap)
	}
}
