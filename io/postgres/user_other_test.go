//go:build !linux

package postgres_test

import "syscall"

// rootUnderAnotherID needs Linux. Elsewhere the server itself says that it refuses root.
func rootUnderAnotherID(int) *syscall.SysProcAttr { return nil }
