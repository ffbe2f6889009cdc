package diag

import "strings"

// Nearest finds the candidate that name is most likely a misspelling of.
func Nearest(name string, candidates []string) (string, bool) {
	const longest = 100 // beyond this it is no slip of the finger
	typed := []rune(strings.ToLower(name))
	if len(typed) > longest {
		return "", false
	}
	best, least := "", len(typed)/3+2
	for _, candidate := range candidates {
		meant := []rune(strings.ToLower(candidate))
		if slips := slipsBetween(typed, meant); slips < least && slips < max(len(typed), len(meant)) {
			best, least = candidate, slips
		}
	}
	return best, best != ""
}

// slipsBetween is the edit distance in which swapping two neighbours counts once.
func slipsBetween(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(above[j], row[j-1], above[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = min(row[j], above[j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}
