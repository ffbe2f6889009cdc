package main

/*
#cgo pkg-config: sqlite3
#include <stdlib.h>
#include <sqlite3.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static void gander_tune_allocators(void) {
	// Otherwise all connections take one lock around each allocation, to count it.
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
#ifdef __GLIBC__
	// Otherwise a thread's heap grows and shrinks a page, and a system call, at a time.
	mallopt(M_TOP_PAD, 2 << 20);
	// Any setting stops this one from rising by itself.
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}
*/
import "C"

// tuneAllocators sets up C's memory for the whole process. It must come before any use of SQLite.
func tuneAllocators() { C.gander_tune_allocators() }
