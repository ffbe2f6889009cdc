package planar

// Sets partitions the numbers from 0. Each leads to another of its set, and the
// one by which the set is known leads to itself.
type Sets []int32

// NewSets has each of n numbers in a set of its own.
func NewSets(n int) Sets {
	s := make(Sets, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// Find is the number by which the set of i is known.
func (s Sets) Find(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join makes one set of those of a and b, known by the lesser of their numbers.
func (s Sets) Join(a, b int32) {
	a, b = s.Find(a), s.Find(b)
	s[max(a, b)] = min(a, b)
}
