package tui

import (
	"cmp"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// As `rev` goes before a command, r goes before its key.

// reversing is the state of the keys that go backwards.
type reversing struct {
	pending  bool   // r has been pressed
	lastStep string // the command of the latest key that stepped by lines or bytecodes, in either direction
}

func (r *reversing) note(command string) {
	if slices.Contains([]string{"next", "step", "nexti", "stepi"}, command) {
		r.lastStep = command
	}
}

// reversedKey handles the key after r.
func (m *model) reversedKey(b binding, key string) {
	m.reversing.pending = false
	switch {
	case slices.Contains([]string{"continue", "next", "step", "stepout", "nexti", "stepi"}, b.command):
		m.goBack(b.command)
	case b.action == reverse || b.action == stepBack || b.action == pause || b.action == showHelp || b.action == focusNumber:
		m.act(b, key)
	case b.action != back:
		m.warn("r goes before c, n, s, o, i or I, to run it backwards.")
	}
}

// goBack runs a command backwards, or else the latest step.
func (m *model) goBack(forward string) {
	m.reversing.note(forward)
	m.submit(keyCommand(m.interpreter, "rev "+cmp.Or(forward, m.reversing.lastStep, "next")))
}

func reversedHints() []hint {
	return []hint{
		{"c", "continue"}, {"n", "next"}, {"s", "step"}, {"i", "bytecode"}, {"o", "out"}, {"I", "over calls"}, {"H", "timeline"},
		{"?", "help"}, {"Esc", "cancel"},
	}
}

func goesBack(line string) bool {
	word, _, _ := strings.Cut(strings.ToLower(line), " ")
	return word == "rev" || word == "reverse"
}

// goingBack reports whether a backward command is at work.
func (m *model) goingBack() bool { return m.active != nil && m.active.backwards }

// pastSign is for the header.
func (m *model) pastSign() line {
	if !m.status.InPast || m.goingBack() && m.running() {
		return nil
	}
	return styled(pastBadge, " ◀ past ").add(plain, " ")
}

// atDeadEnd reports whether the program has exited or hangs, so that the only way on is back.
func (s *snapshot) atDeadEnd() bool {
	stop := s.status.LatestStop
	return stop != nil && (stop.Reason == debugger.ReasonExit || stop.Reason == debugger.ReasonHang)
}

// readHistory takes time for each thread, so it is left out unless something shows it.
func (l *loader) readHistory(s *snapshot) {
	if s.query.timeline > 0 || s.atDeadEnd() {
		s.history = l.session.History(s.query.timeline)
		s.wayBack = s.atDeadEnd() && s.history.Problem == ""
	}
}

// forgetOtherTimes drops listings that may be of another time. Going back takes the compiled code
// and the classes back too, and their addresses and generated names are then given out anew.
func (l *loader) forgetOtherTimes(now debugger.Status) {
	restarted := now.LatestStop != l.status.LatestStop && now.LatestStop != nil && now.LatestStop.Reason == debugger.ReasonEntry
	if now.InPast != l.status.InPast || restarted {
		l.code = nil
		l.machine = nil
	} else if now.InPast && now.LatestStop != l.status.LatestStop {
		clear(l.machine)
	}
	l.status = now
}

// travelled rearranges the screen when the program has left the present.
func (m *model) travelled(from *snapshot) {
	if !m.status.InPast || from.status.InPast && !from.atDeadEnd() {
		return
	}
	if from.atDeadEnd() && m.query.explaining {
		m.query.explaining = false
		if m.chosen == hangID {
			m.chosen = sourceID
		}
	}
	s := m.slotOf(timelineID)
	if s != nil && !slices.Contains(s.tabs, consoleID) && !slices.Contains(s.tabs, m.focus) {
		m.raise(timelineID)
	}
}

// splitWarnings takes an outcome's warnings out of it.
func splitWarnings(outcome command.Outcome) (rest command.Outcome, warnings []string) {
	rest, rest.Then = outcome, nil
	for _, next := range outcome.Then {
		if w, ok := next.Result.(command.Warning); ok {
			warnings = append(warnings, w.Text())
		} else {
			rest.Then = append(rest.Then, next)
		}
	}
	return rest, warnings
}

// showWarnings adds to the console's latest answer, and brings that into view.
func (m *model) showWarnings(warnings []string) {
	if len(warnings) == 0 {
		return
	}
	rows := m.console.answerRows
	m.console.answer(warning, strings.Join(warnings, "\n"))
	m.console.answerRows += rows
	m.zoomed = m.zoomed && m.focus == consoleID
	m.raise(consoleID)
}
