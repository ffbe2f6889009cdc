//go:build !linux

package output

// writeBack leaves it all to the sync before the swap, as only Linux can be asked to start early.
func writeBack(string) (stop func()) { return func() {} }
