//go:build !linux

package testserver

import "syscall"

// rootUnderAnotherID needs Linux. Elsewhere the server itself says that it refuses root.
func rootUnderAnotherID(int) *syscall.SysProcAttr { return nil }
