package tui

import (
	"math"
	"strings"
)

// A pane is a list of rows that are drawn on demand, so that a frame costs what is visible and no
// more. Scrolling, the cursor, search and the mouse are the same for all panes and live outside them.
type pane interface {
	// show takes in the session's latest state.
	show(s *snapshot)
	caption() caption
	len() int
	// row draws one row for a pane of that width. The caller clips, pads and shades it.
	row(i, width int) row
	// press handles the actions that depend on the row under the cursor. It returns nil for others.
	press(a action) request
	hints() []hint
	viewport() *view
}

// A caption is the text in and around a pane's box.
type caption struct {
	title  string
	detail string // at the top right
	note   string // in the bottom border
	empty  string // in place of rows, when there are none
}

// A row's gutter stays in place when its text scrolls sideways.
type row struct {
	gutter, text line
	shade        shade
}

// A request is what a pane wants done: a job, or a change to the screen.
type request func(m *model)

// A view is a pane's cursor and scroll position.
type view struct {
	cursor, top, left int
	height            int
	reveal            bool // the cursor is to be brought into view
}

// farAway is a top from which the cursor is placed afresh, and not scrolled to.
const farAway = math.MinInt32

func (v *view) viewport() *view { return v }

// moveTo takes the first row for one that was not found.
func (v *view) moveTo(i int) {
	v.cursor = max(0, i)
	v.reveal = true
}

// settle makes the position valid for a number of rows in a box of some height.
func (v *view) settle(rows, height int) {
	v.reveal = v.reveal || height != v.height
	v.height = height
	v.cursor = max(0, min(v.cursor, rows-1))
	if v.reveal {
		margin := min(3, (height-1)/2)
		if v.cursor < v.top-1 || v.cursor > v.top+height {
			v.top = v.cursor - height/3
		}
		v.top = max(min(v.top, v.cursor-margin), v.cursor+margin-height+1)
	}
	v.top = max(0, min(v.top, rows-height))
	v.reveal = false
}

// move handles the actions that move a cursor, and reports whether a was one of them.
func (v *view) move(a action, rows int) bool {
	const sideways = 8
	switch a {
	case up:
		v.moveTo(v.cursor - 1)
	case down:
		v.moveTo(v.cursor + 1)
	case pageUp:
		v.top -= v.height
		v.moveTo(v.cursor - v.height)
	case pageDown:
		v.top += v.height
		v.moveTo(v.cursor + v.height)
	case first:
		v.moveTo(0)
	case last:
		v.moveTo(rows - 1)
	case left:
		v.left = max(0, v.left-sideways)
	case right:
		v.left += sideways
	default:
		return false
	}
	v.cursor = max(0, min(v.cursor, rows-1))
	return true
}

// A searchable pane can give a row's text more cheaply or more fully than by drawing it.
type searchable interface{ text(i int) string }

// search returns the first row from start on, going round in steps of 1 or -1, that has the
// lower-case text wanted.
func search(p pane, wanted string, start, step int) (int, bool) {
	const unclipped = 200
	text := func(i int) string { return p.row(i, unclipped).text.String() }
	if s, ok := p.(searchable); ok {
		text = s.text
	}
	for n, rows := 0, p.len(); n < rows; n++ {
		i := ((start+n*step)%rows + rows) % rows
		if strings.Contains(strings.ToLower(text(i)), wanted) {
			return i, true
		}
	}
	return 0, false
}

// pointer is the mark of the row where the program stands.
func pointer(here bool) line {
	if here {
		return styled(current, "▶")
	}
	return styled(plain, " ")
}

func shadeIf(condition bool, sh shade) shade {
	if condition {
		return sh
	}
	return unshaded
}
