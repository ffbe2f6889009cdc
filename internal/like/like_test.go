package like

import (
	"math/rand/v2"
	"testing"
)

// byDefinition tries every way to match.
func byDefinition(pattern, text []rune) bool {
	switch {
	case len(pattern) == 0:
		return len(text) == 0
	case pattern[0] == '%':
		return byDefinition(pattern[1:], text) || len(text) > 0 && byDefinition(pattern, text[1:])
	}
	return len(text) > 0 && (pattern[0] == '_' || pattern[0] == text[0]) && byDefinition(pattern[1:], text[1:])
}

func TestMatchesAgreeWithTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(letters []rune) []rune {
		word := make([]rune, random.IntN(6))
		for i := range word {
			word[i] = letters[random.IntN(len(letters))]
		}
		return word
	}
	for range 5000 {
		pattern, text := draw([]rune("aå.%%_")), draw([]rune("aaå.\n"))
		compiled, err := Compile(string(pattern), "")
		if want := byDefinition(pattern, text); err != nil || compiled.Matches(string(text)) != want {
			t.Fatalf("%q LIKE %q: want %v (error: %v)", string(text), string(pattern), want, err)
		}
	}
}

func TestEscape(t *testing.T) {
	compiled, err := Compile("5!%!!_", "!")
	if err != nil || !compiled.Matches("5%!x") || compiled.Matches("50!x") {
		t.Errorf("an escaped sign should stand for itself (error: %v)", err)
	}
	if _, err := Compile("a!", "!"); err == nil {
		t.Error("a pattern that ends in its escape should be refused")
	}
}
