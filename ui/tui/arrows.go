package tui

import (
	"cmp"
	"slices"

	"example.com/vmdbg/debugger"
)

// maxLanes is how many jumps can be drawn side by side. The rest show only in their operands.
const maxLanes = 4

// jumpArrows is the margin of a bytecode listing, in which lines lead from jumps to their targets.
type jumpArrows struct {
	lanes int
	rows  []arrowRow
}

type arrowRow struct {
	lanes          [maxLanes]sides // lane 0 is next to the code
	source, target bool
}

// sides are the edges of a cell that a line touches.
type sides uint8

const (
	north sides = 1 << iota
	south
	east
	west
)

var lineGlyphs = [...]string{
	0: " ", north | south: "│", east | west: "─", south | east: "╭", north | east: "╰", north | south | east: "├",
	south | east | west: "┬", north | east | west: "┴", north | south | east | west: "┼",
}

// indexOfBCI finds the instruction at a bytecode index, or the one after it.
func indexOfBCI(code []debugger.Instruction, bci int) (int, bool) {
	return slices.BinarySearchFunc(code, bci, func(in debugger.Instruction, bci int) int { return in.BCI - bci })
}

// newJumpArrows gives the shortest jumps the innermost lanes, so that nested loops nest.
func newJumpArrows(code []debugger.Instruction) jumpArrows {
	type jump struct{ from, to int }
	var jumps []jump
	for from, in := range code {
		for _, target := range in.Targets {
			if to, ok := indexOfBCI(code, target); ok && to != from {
				jumps = append(jumps, jump{from, to})
			}
		}
	}
	length := func(j jump) int { return max(j.from-j.to, j.to-j.from) }
	slices.SortStableFunc(jumps, func(a, b jump) int { return cmp.Compare(length(a), length(b)) })
	a := jumpArrows{rows: make([]arrowRow, len(code))}
	for _, j := range jumps {
		rows := a.rows[min(j.from, j.to) : max(j.from, j.to)+1]
		a.rows[j.to].target = true
		for lane := range maxLanes {
			if !slices.ContainsFunc(rows, func(r arrowRow) bool { return r.lanes[lane]&(north|south) != 0 }) {
				drawJump(rows, lane)
				a.rows[j.from].source = true
				a.lanes = max(a.lanes, lane+1)
				break
			}
		}
	}
	return a
}

func drawJump(rows []arrowRow, lane int) {
	for i := range rows[1:] {
		rows[i].lanes[lane] |= south
		rows[i+1].lanes[lane] |= north
	}
	for _, end := range []*arrowRow{&rows[0], &rows[len(rows)-1]} {
		end.lanes[lane] |= east
		for inner := range lane {
			end.lanes[inner] |= east | west
		}
	}
}

func (a jumpArrows) margin(i int) line {
	if a.lanes == 0 {
		return nil
	}
	r, text := a.rows[i], ""
	for lane := a.lanes - 1; lane >= 0; lane-- {
		text += lineGlyphs[r.lanes[lane]]
	}
	switch {
	case r.target:
		text += "▸"
	case r.source:
		text += "─"
	default:
		text += " "
	}
	return styled(muted, text)
}
