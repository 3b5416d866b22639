package spelling

import (
	"slices"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"break", "tbreak", "continue", "step", "stepi", "stack", "HashMap"}
	for word, want := range map[string][]string{
		"braek":    {"break"},
		"contineu": {"continue"},
		"stepp":    {"step", "stepi"},
		"hashmap":  {"HashMap"},
		"quux":     nil,
	} {
		if got := Nearest(word, slices.Values(names)); !slices.Equal(got, want) {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
