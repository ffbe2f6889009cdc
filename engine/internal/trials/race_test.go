//go:build race

package trials

// slowdown is how many times more time and memory the race detector takes.
const slowdown = 10
