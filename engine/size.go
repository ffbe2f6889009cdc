package engine

import "github.com/gander-geo/gander/internal/memory"

// ParseSize reads a size such as 512MB, 1.5G or 2GiB, as bytes for [Options.Memory].
func ParseSize(text string) (int, error) {
	size, err := memory.ParseSize(text)
	return int(size), err
}
