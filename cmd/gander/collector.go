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

// tuneCollector lets garbage reach a fixed room for each core, and a quarter of the live data.
// Go would allow all of it, but most is columns, which cost a collection next to nothing.
func tuneCollector() {
	const roomPerCore, percent, hugeHeap = 16 << 20, 25, 256 << 20
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1) // or each large block would start a collection
		ballast = make([]byte, roomPerCore*100/percent*runtime.GOMAXPROCS(0))
		runtime.KeepAlive(ballast)
		useHugePages(hugeHeap)
		debug.SetGCPercent(percent)
	}
}
