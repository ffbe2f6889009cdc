package main

import (
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// useHugePages has the start of the heap backed by huge pages, where the system
// gives those only on request. That saves most page faults, and most address
// translations in searches of an index. Go has no such setting, so this grows
// the heap once, marks that stretch, and frees it untouched for reuse. It is
// only the start, since a virtual machine can be slow to supply many huge pages.
func useHugePages(bytes int) {
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // it is only advice
	debug.FreeOSMemory()
}
