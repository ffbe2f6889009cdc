//go:build !race

package trials

const slowdown = 1
