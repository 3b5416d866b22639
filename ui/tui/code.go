package tui

import (
	"fmt"

	"example.com/vmdbg/debugger"
)

// A codeGroup is the source, bytecode and machine code of one place. Their cursors move together.
type codeGroup struct {
	pick     func(*snapshot) place
	place    place
	state    debugger.State
	inPast   bool
	wayBack  bool
	attached bool // The program cannot be restarted.
	stale    bool // the program has run on
	position position
	source   *sourcePane
	bytecode *bytecodePane
	machine  *machinePane
}

// A position is what the cursors were last put at. They stay where the user moves them until it changes.
type position struct {
	runs   int
	pin    pin
	method debugger.Method
}

func newCodeGroup(pick func(*snapshot) place) *codeGroup {
	g := &codeGroup{pick: pick}
	g.source = &sourcePane{codeGroup: g}
	g.bytecode = &bytecodePane{codeGroup: g}
	g.machine = &machinePane{codeGroup: g}
	return g
}

// show is called once for each of the three panes.
func (g *codeGroup) show(s *snapshot) {
	before := g.place.machine
	g.place = g.pick(s)
	g.state = s.status.State
	g.wayBack = s.wayBack
	g.inPast = s.status.InPast
	now := position{runs: s.runs, pin: g.place.pin}
	if g.place.code != nil {
		now.method = g.place.code.method
	}
	if now.method == s.query.browsing && now.method == g.position.method && now.runs == g.position.runs {
		g.position = now // whatever frame is selected meanwhile
	}
	switch {
	case now != g.position:
		if now.method != g.position.method {
			g.source.top = farAway
			g.bytecode.top = farAway
			g.machine.top = farAway
		}
		g.position = now
		g.home()
	case before != g.place.machine:
		g.machine.follow(g.bytecode.cursorBCI())
	}
}

// home puts the cursors where the frame stands, or at the start of a method that is being browsed.
func (g *codeGroup) home() {
	g.source.left = 0
	g.bytecode.left = 0
	g.machine.left = 0
	switch {
	case g.place.inC != nil:
		g.homeInC()
	case g.place.stands():
		g.goTo(g.place.frame.BCI)
	default:
		g.goTo(0)
	}
}

// goTo puts all three cursors at a bytecode index.
func (g *codeGroup) goTo(bci int) {
	g.bytecode.follow(bci)
	g.bytecode.moved()
	if g.place.code != nil && len(g.instructions()) == 0 {
		g.source.showDeclaration(g.place.code.method.Name)
	}
}

// standingBCI is -1 unless the frame stands in the code that is shown.
func (g *codeGroup) standingBCI() int {
	if g.place.stands() && !g.stale {
		return g.place.frame.BCI
	}
	return -1
}

func (g *codeGroup) instructions() []debugger.Instruction {
	if g.place.code == nil {
		return nil
	}
	return g.place.code.bytecode
}

// instructionAt returns the zero instruction if there is none at bci.
func (g *codeGroup) instructionAt(bci int) debugger.Instruction {
	if i, ok := indexOfBCI(g.instructions(), bci); ok {
		return g.instructions()[i]
	}
	return debugger.Instruction{}
}

// absence says why there is no code to show, or is empty if there is some.
func (g *codeGroup) absence() string {
	switch {
	case g.place.code != nil:
		return ""
	case g.state == debugger.Exited && g.attached && g.wayBack:
		return "The program has exited. rs steps back into it, rc goes back to the last breakpoint, and q lets its process end."
	case g.state == debugger.Exited && g.attached:
		return "The program has exited. q lets its process end."
	case g.state == debugger.Exited && g.wayBack:
		return "The program has exited. rs steps back into it, rc goes back to the last breakpoint, and R starts it again."
	case g.state == debugger.Exited:
		return "The program has exited. R starts it again."
	case g.place.pin != pin{} && g.inPast:
		return "This frame is not on the stack at this time."
	case g.place.pin != pin{}:
		return "This frame has popped."
	case g.state == debugger.Stopped:
		return "This thread has no frames."
	}
	return " "
}

// atBCI handles the keys that act on a place in the code.
func (g *codeGroup) atBCI(a action, bci int) request {
	in := g.instructionAt(bci)
	if in.Op == "" {
		return nil
	}
	return atLocation(a, fmt.Sprintf("%s@%d", g.place.code.method, bci), in.Breakpoint)
}

func atLocation(a action, location string, mark debugger.Mark) request {
	switch {
	case a == runToCursor:
		return func(m *model) { m.submit(runTo(location)) }
	case a == toggleBreakpoint && mark.ID == 0:
		return func(m *model) { m.submit(setBreakpoint(location)) }
	case mark.ID == 0:
		return nil
	case a == toggleBreakpoint || a == remove:
		return func(m *model) { m.submit(deleteBreakpoint(mark.ID)) }
	case a == toggleEnabled:
		return func(m *model) { m.submit(enableBreakpoint(mark.ID, !mark.Enabled)) }
	}
	return nil
}

func (g *codeGroup) hints() []hint { return []hint{{"b", "break"}, {"t", "run to here"}} }

// A linked pane takes other panes' cursors along with its own.
type linked interface{ moved() }

func markGlyph(mark debugger.Mark) line {
	switch {
	case mark.ID == 0:
		return styled(plain, " ")
	case mark.Enabled:
		return styled(bad, "●")
	}
	return styled(muted, "○")
}

func digits(n int) int { return len(fmt.Sprint(n)) }
