package rewind

import (
	"math/big"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
)

// A lane is a thread's row on the timeline: one bit for each cell, set if the thread ran then. When
// the turns outgrow laneCells, each cell comes to stand for twice as many turns.
const laneCells = 2048

// lanes says in which turns each thread has run.
type lanes struct {
	first    vm.Turn
	shift    int // A cell stands for 1<<shift turns.
	byThread []*lane
}

type lane struct {
	name  string
	cells big.Int
}

// A Lane is when one thread has run.
type Lane struct {
	Thread int
	Name   string
	Ran    []bool // in each column
}

func (l *lanes) cellOf(turn vm.Turn) int { return int(max(turn-l.first, 0) >> l.shift) }

func (l *lanes) note(t *vm.Thread, turn vm.Turn) {
	if l.first == 0 {
		l.first = turn
	}
	for l.cellOf(turn) >= laneCells {
		l.halve()
	}
	if missing := t.ID + 1 - len(l.byThread); missing > 0 {
		l.byThread = append(l.byThread, make([]*lane, missing)...)
	}
	if l.byThread[t.ID] == nil {
		l.byThread[t.ID] = new(lane)
	}
	own := l.byThread[t.ID]
	cell := l.cellOf(turn)
	if own.cells.Bit(cell) == 0 {
		own.cells.SetBit(&own.cells, cell, 1)
		own.name = inspect.ThreadName(t)
	}
}

func (l *lanes) halve() {
	l.shift++
	l.rewrite(func(cell int) (int, bool) { return cell / 2, true })
}

func (l *lanes) dropAfter(turn vm.Turn) {
	l.rewrite(func(cell int) (int, bool) { return cell, cell <= l.cellOf(turn) })
}

func (l *lanes) rewrite(place func(cell int) (moved int, kept bool)) {
	for _, own := range l.byThread {
		if own == nil {
			continue
		}
		var cells big.Int
		for cell := int(own.cells.TrailingZeroBits()); cell < own.cells.BitLen(); cell++ {
			if moved, kept := place(cell); kept && own.cells.Bit(cell) == 1 {
				cells.SetBit(&cells, moved, 1)
			}
		}
		own.cells = cells
	}
}

// Lanes spreads history over at most so many columns, each for an equal number of turns. It returns
// the threads that have run, and the column in which the machine is.
func (h *History) Lanes(columns int) (all []Lane, now int) {
	if len(h.points) == 0 {
		return nil, 0
	}
	m, l := h.machine, &h.lanes
	if !m.Moment().IsBetweenTurns() {
		l.note(m.Current(), m.Turn())
	}
	first := l.cellOf(h.points[0].Turn)
	cells := l.cellOf(h.Present().Turn) - first + 1
	columns = min(columns, cells)
	columnOf := func(cell int) int { return (cell - first) * columns / cells }
	for id, own := range l.byThread {
		if own == nil || own.cells.BitLen() <= first {
			continue
		}
		ran := make([]bool, columns)
		for cell := max(first, int(own.cells.TrailingZeroBits())); cell < min(own.cells.BitLen(), first+cells); cell++ {
			ran[columnOf(cell)] = ran[columnOf(cell)] || own.cells.Bit(cell) == 1
		}
		all = append(all, Lane{id, own.name, ran})
	}
	return all, columnOf(l.cellOf(m.Turn()))
}
