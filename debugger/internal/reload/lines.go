package reload

import "strings"

// MoveLine says where a line of a text, counted from 1, is after an edit. A line that has itself been
// changed keeps its distance from the last unchanged one before it.
func MoveLine(before, after []string, line int) int {
	kept := keptLines(before, after)
	target := min(line, len(before)) - 1
	anchor := target
	for anchor >= 0 && kept[anchor] < 0 {
		anchor--
	}
	moved := target
	if anchor >= 0 {
		moved = kept[anchor] + target - anchor
	}
	// It must not pass the next unchanged line, as it would where lines were deleted.
	for _, next := range kept[target+1:] {
		if next >= 0 {
			return min(moved, next) + 1
		}
	}
	return moved + 1
}

// keptLines has the index after the edit of each line that is part of a longest common subsequence, and else -1.
func keptLines(before, after []string) []int {
	same := func(i, j int) bool { return strings.TrimSpace(before[i]) == strings.TrimSpace(after[j]) }
	kept := make([]int, len(before))
	start, endBefore, endAfter := 0, len(before), len(after)
	for ; start < min(endBefore, endAfter) && same(start, start); start++ {
		kept[start] = start
	}
	for start < min(endBefore, endAfter) && same(endBefore-1, endAfter-1) {
		endBefore--
		endAfter--
		kept[endBefore] = endAfter
	}
	for i := start; i < endBefore; i++ {
		kept[i] = -1
	}

	// An edit that spans more than this counts as one change.
	const largestTable = 16 << 20
	rows, columns := endBefore-start+1, endAfter-start+1
	if rows*columns > largestTable {
		return kept
	}
	table := make([]int32, rows*columns)
	longest := func(i, j int) *int32 { return &table[(i-start)*columns+j-start] }
	for i := endBefore - 1; i >= start; i-- {
		for j := endAfter - 1; j >= start; j-- {
			if same(i, j) {
				*longest(i, j) = *longest(i+1, j+1) + 1
			} else {
				*longest(i, j) = max(*longest(i+1, j), *longest(i, j+1))
			}
		}
	}
	for i, j := start, start; i < endBefore && j < endAfter; {
		switch {
		case same(i, j):
			kept[i] = j
			i++
			j++
		case *longest(i+1, j) >= *longest(i, j+1):
			i++
		default:
			j++
		}
	}
	return kept
}
