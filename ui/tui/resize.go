package tui

// How a layout's weights become rows and columns: the pane that the user works in grows, and borders
// that the user has moved stay moved.

import "slices"

// A borderID names the line between two parts of a layout, by the first pane after it.
type borderID struct {
	upright bool
	before  paneID
	among   int // how many parts the row or column has, which tells most layouts apart
}

// A side is one of a slot's four borders.
type side int

const (
	leftSide side = iota
	rightSide
	topSide
	bottomSide
)

// The least that a slot can shrink to.
const leastColumns, leastRows = 12, 3

// A sizing is what changes a layout's own proportions.
type sizing struct {
	growing bool
	grown   paneID
	moved   map[borderID]int // by how many cells
}

func (n node) holds(id paneID) bool {
	return slices.Contains(n.tabs, id) || slices.ContainsFunc(n.children, func(child node) bool { return child.holds(id) })
}

func (n node) firstPane() paneID {
	if n.tabs != nil {
		return n.tabs[0]
	}
	return n.children[0].firstPane()
}

// least is the fewest columns or rows that the node needs.
func (n node) least(across bool) (cells int) {
	switch {
	case n.tabs != nil && across:
		return leastColumns
	case n.tabs != nil:
		return leastRows
	}
	for _, child := range n.children {
		if n.across == across {
			cells += child.least(across)
		} else {
			cells = max(cells, child.least(across))
		}
	}
	return cells
}

func (n node) borderBefore(child int) borderID {
	return borderID{n.across, n.children[child].firstPane(), len(n.children)}
}

// weights gives the child with the grown pane at least half of the room, and more in a column at the side.
func (n node) weights(z sizing) (weights []int, total int) {
	for _, child := range n.children {
		weights = append(weights, child.weight)
		total += child.weight
	}
	i := slices.IndexFunc(n.children, func(child node) bool { return child.holds(z.grown) })
	if !z.growing || i < 0 {
		return weights, total
	}
	others := total - weights[i]
	weights[i] = max(weights[i], others)
	if !n.across && !n.holds(consoleID) {
		weights[i] = max(weights[i], others*3/2)
	}
	return weights, others + weights[i]
}

// cuts are the offsets at which the node's children begin, and then its length.
func (n node) cuts(length int, z sizing) []int {
	weights, total := n.weights(z)
	cuts := make([]int, len(n.children)+1)
	cuts[len(n.children)] = length
	least := func(child int) int { return n.children[child].least(n.across) }
	sum := 0
	before := 0 // what the children before the cut need
	for i := 1; i < len(n.children); i++ {
		sum += weights[i-1]
		before += least(i - 1)
		moved := z.moved[n.borderBefore(i)]
		cuts[i] = max(before, min((length*sum+total/2)/total+moved, length-n.least(n.across)+before))
		if moved >= 0 {
			cuts[i] = max(cuts[i], cuts[i-1]+least(i-1))
		}
		for j := i - 1; j > 0; j-- { // a border that has been moved back pushes those before it
			cuts[j] = min(cuts[j], cuts[j+1]-least(j))
		}
	}
	return cuts
}

// place appends the node's slots, which tile a box.
func (n node) place(box slot, z sizing, slots []slot) []slot {
	if n.tabs != nil {
		box.tabs = n.tabs
		return append(slots, box)
	}
	length, before, after := box.h, topSide, bottomSide
	if n.across {
		length, before, after = box.w, leftSide, rightSide
	}
	cuts := n.cuts(length, z)
	for i, child := range n.children {
		part := box
		if n.across {
			part.x += cuts[i]
			part.w = cuts[i+1] - cuts[i]
		} else {
			part.y += cuts[i]
			part.h = cuts[i+1] - cuts[i]
		}
		if i > 0 {
			part.borders[before] = n.borderBefore(i)
		}
		if i+1 < len(n.children) {
			part.borders[after] = n.borderBefore(i + 1)
		}
		slots = child.place(part, z, slots)
	}
	return slots
}

// sizing grows the pane that keys go to. The code has the most room as it is.
func (m *model) sizing() sizing {
	z := sizing{grown: m.chosen, moved: m.movedBorders}
	if m.input.mode == typingCommand || m.input.mode == typingInput {
		z.grown = consoleID
	}
	z.growing = !z.grown.showsCode() && z.grown != hangID && z.grown != timelineID
	return z
}

// moveBorder moves a border some cells, or as far as it will go, and reports whether it has moved.
func (m *model) moveBorder(border borderID, cells int) (moved bool) {
	step := max(-1, min(cells, 1))
	for ; cells != 0 && m.nudge(border, step); cells -= step {
		moved = true
	}
	return moved
}

// nudge moves a border one cell. Its offset may have to change by more, where a pane's least size holds it back.
func (m *model) nudge(border borderID, step int) bool {
	before := m.slots
	offset := m.movedBorders[border]
	for range max(m.width, m.height) {
		m.movedBorders[border] += step
		m.arrange()
		if !slices.EqualFunc(before, m.slots, func(a, b slot) bool { return a.rect == b.rect }) {
			return true
		}
	}
	m.movedBorders[border] = offset
	return false
}

// resize makes the focused pane larger or smaller. It moves the far border if it can, and else the near one.
func (m *model) resize(near, far side, cells int) {
	s := m.slotOf(m.focus)
	if s == nil {
		return
	}
	borders := s.borders
	if !m.moveBorder(borders[far], cells) {
		m.moveBorder(borders[near], -cells)
	}
}

// A drag is a border that the mouse holds, and where it was last.
type drag struct {
	border borderID
	x, y   int
}

// borderAt is the border that a slot shows at a cell, or the zero one.
func (s slot) borderAt(x, y int) borderID {
	switch {
	case y == s.y:
		return s.borders[topSide]
	case y == s.y+s.h-1:
		return s.borders[bottomSide]
	case x == s.x:
		return s.borders[leftSide]
	case x == s.x+s.w-1:
		return s.borders[rightSide]
	}
	return borderID{}
}

func (m *model) dragTo(x, y int) {
	if m.drag.border.upright {
		m.moveBorder(m.drag.border, x-m.drag.x)
	} else {
		m.moveBorder(m.drag.border, y-m.drag.y)
	}
	m.drag.x, m.drag.y = x, y
}
