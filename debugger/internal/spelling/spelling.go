// Package spelling finds the names that a mistyped one may have meant. It is not offered as API.
package spelling

import (
	"iter"
	"slices"
	"strings"
)

const mostSuggestions = 3

// Nearest returns the few names that are closest to word, if any is close. Letter case does not count.
func Nearest(word string, names iter.Seq[string]) []string {
	word = strings.ToLower(word)
	best := 1 + len(word)/4
	var nearest []string
	for name := range names {
		if len(name) > len(word)+best || len(word) > len(name)+best {
			continue
		}
		d := distance(word, strings.ToLower(name))
		switch {
		case d < best:
			best, nearest = d, []string{name}
		case d == best:
			nearest = append(nearest, name)
		}
	}
	slices.Sort(nearest)
	nearest = slices.Compact(nearest)
	return nearest[:min(len(nearest), mostSuggestions)]
}

// Hint is the end of an error message that suggests the nearest names, or "" if none is close.
func Hint(word string, names iter.Seq[string]) string {
	nearest := Nearest(word, names)
	if len(nearest) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(nearest, " or ") + "?"
}

// distance counts the insertions, deletions, replacements and swaps of neighbours between a and b.
func distance(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range len(b) {
			replace := above[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
