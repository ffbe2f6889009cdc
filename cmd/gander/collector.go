package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory. It only makes the heap look
// larger: a stream has little live data, and would otherwise be collected
// every few batches.
var ballast []byte

func tuneCollector() {
	const perCore, hugeHeap = 16 << 20, 256 << 20
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(-1)) // or each large block would start a collection
		ballast = make([]byte, perCore*runtime.GOMAXPROCS(0))
		runtime.KeepAlive(ballast)
		useHugePages(hugeHeap)
	}
}
