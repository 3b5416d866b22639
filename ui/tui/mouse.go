package tui

import tea "github.com/charmbracelet/bubbletea"

func (m *model) mouse(msg tea.MouseMsg) {
	if msg.Action == tea.MouseActionMotion && m.drag != (drag{}) {
		m.dragTo(msg.X, msg.Y)
		return
	}
	m.drag = drag{}
	if msg.Action != tea.MouseActionPress {
		return
	}
	const wheelRows = 3
	scroll := map[tea.MouseButton]int{tea.MouseButtonWheelUp: -wheelRows, tea.MouseButtonWheelDown: wheelRows}[msg.Button]
	switch {
	case m.help != nil && scroll != 0:
		m.help.top += scroll
	case m.finder != nil && scroll != 0:
		m.finder.moveTo(m.finder.cursor + scroll)
	case m.finder != nil && m.finderRect().contains(msg.X, msg.Y):
		m.clickFinder(msg.Y)
	case m.help != nil || m.finder != nil:
		m.help = nil
		m.finder = nil
	default:
		for _, s := range m.slots {
			if !s.contains(msg.X, msg.Y) {
				continue
			}
			border := s.borderAt(msg.X, msg.Y)
			_, onTab := m.tabAt(s, msg.X-s.x, msg.Y-s.y)
			switch {
			case scroll != 0:
				m.scroll(m.front(s), scroll)
			case msg.Button != tea.MouseButtonLeft:
			case border != borderID{} && !onTab:
				m.drag = drag{border, msg.X, msg.Y}
			default:
				m.click(s, msg.X-s.x, msg.Y-s.y)
			}
			return
		}
	}
}

// scroll moves a pane's view and leaves its cursor, except in the console, whose cursor is the end of the view.
func (m *model) scroll(id paneID, rows int) {
	v := m.panes[id].viewport()
	v.top = max(0, v.top+rows)
	if id == consoleID {
		v.cursor = v.top + v.height - 1
		m.console.moved()
	}
}

// tabAt is the pane whose label is at a position within a slot's box, or else the one in front.
func (m *model) tabAt(s slot, x, y int) (id paneID, onLabel bool) {
	column := 1
	for _, tab := range m.tabLabels(s) {
		if y == 0 && x >= column && x < column+tab.label.width() {
			return tab.id, true
		}
		column += tab.label.width()
	}
	return m.front(s), false
}

// click takes a position within a slot's box.
func (m *model) click(s slot, x, y int) {
	m.notice = nil
	m.input.mode = notTyping
	m.reversing.pending = false
	id, _ := m.tabAt(s, x, y)
	m.setFocus(id)
	p := m.panes[id]
	v := p.viewport()
	i := v.top + y - 1
	switch {
	case y == 0 || y == s.h-1:
	case id == consoleID:
		m.startTyping(typingCommand)
	case i < p.len():
		v.cursor = i
		moved(p)
		a := open
		if id.showsCode() {
			a = noAction
			if x <= p.row(i, s.w-2).gutter.width() {
				a = toggleBreakpoint
			}
		}
		if do := p.press(a); do != nil {
			do(m)
		}
	}
}
