package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// keys handles a key message, which holds several letters when they came faster than they were read.
func (m *model) keys(msg tea.KeyMsg) tea.Cmd {
	if msg.Alt && msg.Type == tea.KeyRunes && !m.input.editsWith(msg) { // Esc and a letter, in one read
		msg.Alt = false
		return tea.Batch(m.key(tea.KeyMsg{Type: tea.KeyEsc}), m.key(msg))
	}
	if msg.Type != tea.KeyRunes || msg.Paste {
		return m.key(msg)
	}
	var cmds []tea.Cmd
	for _, r := range msg.Runes {
		cmds = append(cmds, m.key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
		m.arrange()
	}
	return tea.Batch(cmds...)
}

func (m *model) key(msg tea.KeyMsg) tea.Cmd {
	m.notice = nil
	b := bindingFor(msg.String())
	switch {
	case b.action == suspend && !m.remote:
		return tea.Suspend
	case b.action == redraw:
		return tea.ClearScreen
	case m.help != nil:
		m.helpKey(b.action)
	case m.finder != nil:
		m.finderKey(msg)
	case m.input.mode != notTyping:
		m.inputKey(msg)
	case m.reversing.pending:
		m.reversedKey(b, msg.String())
	default:
		m.act(b, msg.String())
	}
	return nil
}

// available is false for the key of a command that the table lacks.
func (b binding) available() bool {
	return b.action != runCommand || slices.ContainsFunc(command.Table(), func(c command.Command) bool { return c.Name == b.command })
}

func (m *model) act(b binding, key string) {
	p := m.panes[m.focus]
	if do := p.press(b.action); do != nil {
		do(m)
		return
	}
	if p.viewport().move(b.action, p.len()) {
		moved(p)
		return
	}
	switch b.action {
	case runCommand:
		if b.available() {
			m.reversing.note(b.command)
			m.submit(keyCommand(m.interpreter, b.command))
		}
	case reverse:
		m.reversing.pending = true
	case stepBack:
		m.goBack("")
	case pause:
		if !m.pause() {
			m.report("The program is not running. q quits.", nil)
		}
	case toggleBreakpoint, toggleEnabled, runToCursor:
		m.atCodeCursor(b.action)
	case showToString:
		m.warn("v shows the toString of the value at the cursor in Locals; 6 goes there.")
	case toggleFramePop:
		m.submit(switchFramePop(m.snapshot.selected))
	case compareWithCaller:
		m.compareWithCaller()
	case toggleHang:
		m.showHang(!m.query.explaining)
	case toggleFrozen, runThreadNext:
		steer(b.action, m.snapshot.selected.Thread)(m)
	case backToCurrent:
		m.query.browsing = debugger.Method{}
		m.code.home()
	case enterCommand:
		m.startTyping(typingCommand)
	case enterInput:
		m.startTyping(typingInput)
	case enterSearch:
		m.startTyping(typingSearch)
	case nextMatch:
		m.findMatch(p.viewport().cursor+1, 1)
	case previousMatch:
		m.findMatch(p.viewport().cursor-1, -1)
	case find:
		m.openFinder()
	case quit:
		m.closing = true
	default:
		m.rearrange(b.action, key)
	}
}

// rearrange handles the actions that change only the screen.
func (m *model) rearrange(a action, key string) {
	const columnsPerKey = 4
	switch a {
	case nextPane:
		m.cycleFocus(1)
	case previousPane:
		m.cycleFocus(-1)
	case focusNumber:
		id := paneID(slices.Index(paneKeys(), key))
		if m.query.comparing() && id >= sourceID && id <= operandsID {
			id = id.onSide(int(max(0, m.focus-numberedPanes) / panesPerSide))
		}
		m.setFocus(id)
	case taller:
		m.resize(topSide, bottomSide, 1)
	case shorter:
		m.resize(topSide, bottomSide, -1)
	case wider:
		m.resize(leftSide, rightSide, columnsPerKey)
	case narrower:
		m.resize(leftSide, rightSide, -columnsPerKey)
	case zoom:
		m.zoomed = !m.zoomed
	case nextLayout:
		m.compare([2]pin{})
		m.layout = (m.layout + 1) % layoutCount
		m.raised = [paneCount]int{}
		m.query.explaining = false
		clear(m.movedBorders)
		m.report("Layout: "+m.layout.String(), nil)
	case switchTheme:
		m.theme = newTheme(m.theme.profile, !m.theme.dark)
	case showHelp:
		m.help = &view{}
	case back:
		m.back()
	}
}

// back undoes the latest of the things that take the screen away from its usual state.
func (m *model) back() {
	switch {
	case m.searched != "":
		m.searched = ""
	case m.zoomed:
		m.zoomed = false
	case m.console.answerRows > 0 && m.slotOf(consoleID) != nil && m.slotOf(consoleID).h > max(m.height/4, 7):
		m.console.answerRows = 0
	case m.query.comparing():
		m.compare([2]pin{})
	case m.query.explaining:
		m.showHang(false)
	default:
		m.query.browsing = debugger.Method{}
	}
}

func moved(p pane) {
	if l, ok := p.(linked); ok {
		l.moved()
	}
}

// cycleFocus goes round the slots, also while one is zoomed.
func (m *model) cycleFocus(step int) {
	zoomed := m.zoomed
	m.zoomed = false
	m.arrange()
	var order []paneID
	for _, s := range m.slots {
		order = append(order, m.front(s))
	}
	if len(order) > 0 {
		m.setFocus(order[(slices.Index(order, m.focus)+step+len(order))%len(order)])
	}
	m.zoomed = zoomed
}

// atCodeCursor lets the keys for the code's cursor work from the panes that have no use for them.
func (m *model) atCodeCursor(a action) {
	for _, id := range []paneID{sourceID, bytecodeID} {
		do := m.panes[id].press(a)
		if do != nil && !m.query.comparing() {
			do(m)
			return
		}
	}
}

func (m *model) compareWithCaller() {
	if m.query.comparing() {
		m.compare([2]pin{})
		return
	}
	caller := m.snapshot.selected
	caller.Depth++
	if caller.Depth >= m.snapshot.depth {
		m.warn("This frame has no caller to compare it with.")
		return
	}
	m.submit(compareFrames(m.snapshot.selection(), inJava(caller)))
}

func (m *model) findMatch(start, step int) {
	if m.searched == "" {
		return
	}
	p := m.panes[m.focus]
	i, ok := search(p, m.searched, start, step)
	if !ok {
		m.warn("Not found in this pane: " + m.searched)
		return
	}
	p.viewport().moveTo(i)
	moved(p)
}
