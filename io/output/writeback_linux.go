package output

import (
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// writeBack has the system write the files in a folder to disk as they grow, until stop
// is called, so that little is left for the sync before the swap to wait for.
func writeBack(dir string) (stop func()) {
	// The pause grows with the run, so that both it and the looking stay a small part of that.
	const least, most, share = 2 * time.Millisecond, 50 * time.Millisecond, 64
	done := make(chan struct{})
	go func() {
		started := map[string]int64{}
		for began := time.Now(); ; {
			select {
			case <-done:
				return
			case <-time.After(min(max(least, time.Since(began)/share), most)):
			}
			entries, _ := os.ReadDir(dir) // it only saves time: the sync reports any fault
			for _, entry := range entries {
				if info, err := entry.Info(); err == nil {
					started[entry.Name()] = startWriting(filepath.Join(dir, entry.Name()), started[entry.Name()], info.Size())
				}
			}
		}
	}()
	return func() { close(done) }
}

// startWriting covers whole blocks only, as the end of the file is still changing.
func startWriting(path string, from, size int64) (to int64) {
	const block = 2 << 20
	if to = size - size%block; to <= from {
		return from
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_ = unix.SyncFileRange(int(file.Fd()), from, to-from, unix.SYNC_FILE_RANGE_WRITE)
	}
	return to
}
