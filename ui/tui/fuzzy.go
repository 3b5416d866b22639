package tui

import "strings"

// fuzzyScore says how well a name matches a lower-case pattern whose letters it has in order. Letters
// count for more when they follow each other or start a word, and all count for more when they lie in
// the name's own part, from own on, than when the package is needed. at is told the letters' offsets.
func fuzzyScore(pattern, name string, own int, at func(offset int)) (score int, ok bool) {
	const ownBonus, exactBonus, initialsBonus = 500, 200, 20
	if !isSubsequence(pattern, name) {
		return 0, false
	}
	i := 0
	if isSubsequence(pattern, name[own:]) {
		i = own
		score = ownBonus
		if strings.EqualFold(pattern, name[own:]) {
			score += exactBonus
		}
	}
	initials := true
	for p := range len(pattern) {
		next := nextLetter(pattern[p:], name, i)
		switch {
		case next == i:
			score += 24
		case startsWord(name, next):
			score += 20
		}
		if at != nil {
			at(next)
		}
		i, initials = next+1, initials && startsWord(name, next)
	}
	if initials {
		score += initialsBonus
	}
	return score - (len(name) - own), true
}

// nextLetter finds the pattern's first letter in name: right at from, else at the start of a word
// after which the rest still fits, else wherever it comes first.
func nextLetter(pattern, name string, from int) int {
	earliest := -1
	for i := from; i < len(name); i++ {
		if lower(name[i]) != pattern[0] {
			continue
		}
		if i == from || startsWord(name, i) && isSubsequence(pattern[1:], name[i+1:]) {
			return i
		}
		if earliest < 0 {
			earliest = i
		}
	}
	return earliest
}

func isSubsequence(pattern, name string) bool {
	for i := 0; i < len(name) && pattern != ""; i++ {
		if lower(name[i]) == pattern[0] {
			pattern = pattern[1:]
		}
	}
	return pattern == ""
}

func startsWord(name string, i int) bool {
	return i == 0 || name[i] != lower(name[i]) || strings.IndexByte(".$_", name[i-1]) >= 0
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
