package tui

// A C frame is shown through its native frame: the panes keep that frame's method, and draw the C
// frame's source, machine code and variables in place of the method's.

import (
	"fmt"
	"path/filepath"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// inJava names a Java frame where a C frame could be named.
func inJava(id debugger.FrameID) debugger.CFrameID { return debugger.CFrameID{FrameID: id, Index: -1} }

func selectionOf(session *debugger.Session) debugger.CFrameID {
	if id, inC := session.SelectedC(); inC {
		return id
	}
	return inJava(session.Selected())
}

func (s *snapshot) selection() debugger.CFrameID {
	return debugger.CFrameID{FrameID: s.selected, Index: s.selectedC - 1}
}

// cPlace completes the place of a native frame with one of its C frames.
func (l *loader) cPlace(s *snapshot, p place, id debugger.CFrameID) place {
	frame := p.frame.C.Frames()[id.Index]
	p.inC = &frame
	p.pc = frame.Address
	p.code = &code{method: p.frame.Method}
	source, err := l.session.CSource(frame)
	if err != nil {
		p.code.noSource = err.Error()
	}
	p.code.source = source
	if function, err := l.session.CMachineCode(id); err == nil {
		p.machine = newMachineListing(function)
	}
	if stop := s.status.LatestStop; err != nil || stop.Machine != nil { // Else the source has their room.
		p.registers, _ = l.session.CRegisters(id)
	}
	locals, err := l.session.CLocals(id)
	p.locals = l.valueRows(locals, err, localsPath, s.query.unfolded)
	return p
}

// standingInC is the C frame whose code is shown, or nil.
func (g *codeGroup) standingInC() *debugger.CFrame {
	if g.stale {
		return nil
	}
	return g.place.inC
}

// homeInC puts the cursors where a C frame stands.
func (g *codeGroup) homeInC() {
	g.source.moveTo(g.place.inC.Line - 1)
	if g.place.machine != nil {
		g.machine.moveTo(g.place.machine.rowAt(g.place.pc))
	}
}

// A stackRow is a row of the Frames pane.
type stackRow struct {
	command.FrameRow
	c int // the index of its C frame, or -1
}

func (r stackRow) id(thread debugger.ThreadID) debugger.CFrameID {
	return debugger.CFrameID{FrameID: debugger.FrameID{Thread: thread, Depth: r.Depth}, Index: r.c}
}

// withCFrames puts the C frames of each native frame above it.
func withCFrames(frames []command.FrameRow) (rows []stackRow) {
	for _, f := range frames {
		for i := 0; i < len(f.C.Frames()) && f.Folded == 0; i++ {
			rows = append(rows, stackRow{f, i})
		}
		rows = append(rows, stackRow{f, -1})
	}
	return rows
}

func (r stackRow) drawC(gutter line, here bool, width int) row {
	f := r.C.Frames()[r.c]
	gutter = gutter.join(styled(warning, fmt.Sprintf("C .%d", r.c)).padTo(7))
	text := styled(function, f.Name())
	switch {
	case f.Line > 0:
		text = text.add(muted, fmt.Sprintf(":%d", f.Line))
	case f.Library != "" && gutter.width()+text.width()+len(filepath.Base(f.Library)) < width:
		text = text.add(muted, " "+filepath.Base(f.Library))
	}
	return row{gutter, text, shadeIf(here, currentShade)}
}
