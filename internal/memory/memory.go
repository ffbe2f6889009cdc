// Package memory knows how much memory a run may use, and shares that out.
package memory

import (
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Default is a safe share of what the machine, or the container, allows.
var Default = sync.OnceValue(func() int {
	var info unix.Sysinfo_t
	allowed := 4 << 30 // if the system will not say
	if unix.Sysinfo(&info) == nil {
		allowed = int(info.Totalram) * int(info.Unit)
	}
	groups, _ := os.ReadFile("/proc/self/cgroup")
	return min(allowed, groupLimit("/sys/fs/cgroup", string(groups), allowed)) / 5 * 3
})

// groupLimit is the least limit on any of the control groups listed, or on their parents.
func groupLimit(root, groups string, limit int) int {
	for line := range strings.Lines(groups) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controllers]
		for parent := ""; file != "" && parent != group; parent, group = group, path.Dir(group) {
			text, _ := os.ReadFile(path.Join(root, controllers, group, file))
			if bytes, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
				limit = min(limit, bytes)
			}
		}
	}
	return limit
}

// Budget is memory that a run's steps reserve from. Any goroutine may use it.
type Budget struct{ left atomic.Int64 }

// NewBudget is a budget of so many bytes.
func NewBudget(bytes int) *Budget {
	b := &Budget{}
	b.Release(bytes)
	return b
}

// Left is how much is not reserved.
func (b *Budget) Left() int { return int(b.left.Load()) }

// Reserve takes bytes from the budget, if it has them.
func (b *Budget) Reserve(bytes int) bool {
	if b.left.Add(-int64(bytes)) >= 0 {
		return true
	}
	b.Release(bytes)
	return false
}

// Release gives back what was reserved.
func (b *Budget) Release(bytes int) { b.left.Add(int64(bytes)) }

// Size is a number of bytes, as people write it. Units are powers of 1024.
type Size int

const units = "KMGT"

// String rounds the size to three digits.
func (s Size) String() string {
	value, unit := float64(s), ""
	for i := 0; i < len(units) && value >= 999.5; i++ {
		value, unit = value/1024, units[i:i+1]
	}
	return fmt.Sprintf("%.3g %sB", value, unit)
}

// ParseSize reads a size such as 512MB, 1.5G or 2GiB.
func ParseSize(text string) (Size, error) {
	digits, scale := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), "B"), "I"), 1.0
	if at := strings.IndexAny(digits, units); at >= 0 && at == len(digits)-1 {
		digits, scale = digits[:at], float64(int(1024)<<(10*strings.IndexByte(units, digits[at])))
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || !(value*scale >= 1 && value*scale < 1<<60) {
		return 0, fmt.Errorf("%q is not a size, such as 512MB or 4GB", text)
	}
	return Size(value * scale), nil
}
