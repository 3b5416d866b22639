package tui

import (
	"fmt"
	"path/filepath"
	"slices"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

type framesPane struct {
	view
	*snapshot
	// rows is nil for a stack that is deeper than the snapshot's window, which has a row for each frame.
	rows     []stackRow
	unfolded bool
}

func (p *framesPane) show(s *snapshot) {
	isNew := s.selection() != p.selection() || s.runs != p.runs
	p.unfolded = p.unfolded && s.runs == p.runs
	p.snapshot = s
	p.makeRows()
	if isNew {
		p.moveTo(s.selected.Depth)
	}
	if isNew && p.rows != nil {
		p.moveTo(slices.IndexFunc(p.rows, func(r stackRow) bool { return r.id(s.selected.Thread) == s.selection() }))
	}
}

func (p *framesPane) makeRows() {
	p.rows = nil
	if len(p.frames) == p.depth {
		p.rows = withCFrames(command.FrameRows(p.frames, p.selected.Depth, !p.unfolded))
	}
}

// firstWanted is the start of a window of frames that has those in view well inside it.
func (p *framesPane) firstWanted() int {
	const stride = frameWindow / 3
	if p.rows != nil {
		return 0
	}
	return max(0, p.top/stride-1) * stride
}

// rowAt is false for a frame outside the snapshot's window. The next snapshot will have it.
func (p *framesPane) rowAt(i int) (stackRow, bool) {
	if i < len(p.rows) {
		return p.rows[i], true
	}
	at := i - p.query.firstFrame
	if at >= 0 && at < len(p.frames) {
		return stackRow{command.FrameRow{Frame: p.frames[at]}, -1}, true
	}
	return stackRow{command.FrameRow{Frame: debugger.Frame{Depth: i}}, -1}, false
}

func (p *framesPane) len() int {
	if p.rows != nil {
		return len(p.rows)
	}
	return p.depth
}

func (p *framesPane) caption() caption {
	c := caption{title: "Frames"}
	if p.depth > p.height {
		c.detail = fmt.Sprint(p.depth)
	}
	return c
}

func (p *framesPane) row(i, width int) row {
	const roomy = 34
	f, ok := p.rowAt(i)
	last, _ := p.rowAt(min(p.len(), p.top+p.height) - 1)
	here := f.id(p.selected.Thread) == p.selection() && !f.Continued
	depth := fmt.Sprint(f.Depth)
	if f.Continued || f.Folded > 0 {
		depth = ""
	}
	gutter := pointer(here).add(muted, fmt.Sprintf("%*s ", digits(last.Depth), depth))
	switch {
	case !ok:
		return row{gutter, styled(muted, "…"), unshaded}
	case f.c >= 0:
		return f.drawC(gutter, here, width)
	case f.Folded > 0:
		return row{gutter, styled(muted, "▸ "+f.Name), unshaded}
	case f.Name != "":
		return row{gutter.join(kindLabel(debugger.Inlined).padTo(7)), styled(function, f.Name).add(muted, fmt.Sprint(":", f.Line)), shadeIf(here, currentShade)}
	}
	gutter = gutter.join(kindLabel(f.Kind).padTo(7))
	var where line
	switch {
	case f.Line > 0:
		where = styled(muted, fmt.Sprintf(":%d", f.Line))
		if width >= roomy {
			where = where.add(muted, fmt.Sprintf(" @%d", f.BCI))
		}
	case f.Symbol != "" && width >= roomy+len(filepath.Base(f.Library)):
		where = styled(muted, " "+filepath.Base(f.Library))
	case f.BCI >= 0:
		where = styled(muted, fmt.Sprintf(" @%d", f.BCI))
	}
	if gutter.width()+len(f.Method.Name)+where.width() > width {
		where = nil
	}
	if f.Obsolete {
		where = where.add(bad, " old")
	}
	if f.FramePop {
		where = where.add(bad, " ⚑")
	}
	return row{gutter, methodName(f.Method, f.Hidden, width-gutter.width()-where.width()).join(where), shadeIf(here, currentShade)}
}

func kindLabel(kind debugger.FrameKind) line {
	switch kind {
	case debugger.Compiled:
		return styled(good, "jit")
	case debugger.Inlined:
		return styled(typeName, "inline")
	case debugger.Native:
		return styled(keyword, "native")
	}
	return styled(muted, "interp")
}

// methodName is Class.method within a width. The class gives way first.
func methodName(m debugger.Method, dim bool, width int) line {
	classRole, nameRole := plain, function
	if dim {
		classRole = muted
		nameRole = muted
	}
	short := m.Short()
	class := styled(classRole, short[:len(short)-len(m.Name)-1])
	name := styled(nameRole, m.Name)
	room := width - name.width() - 1
	if room >= min(7, class.width()) {
		return class.clip(room).add(classRole, ".").join(name)
	}
	return name.clip(width)
}

func (p *framesPane) press(a action) request {
	f, ok := p.rowAt(p.cursor)
	id := f.id(p.selected.Thread)
	switch {
	case !ok:
	case f.Folded > 0 && (a == open || a == right):
		return func(*model) {
			p.unfolded = true
			p.makeRows()
		}
	case a == open:
		return func(m *model) { m.submit(selectAnyFrame(id)) }
	case a == toggleFramePop:
		return func(m *model) { m.submit(switchFramePop(id.FrameID)) }
	case a == compareWithCaller && id != p.selection():
		return func(m *model) { m.submit(compareFrames(p.selection(), id)) }
	case a == toggleBreakpoint || a == runToCursor:
		return atLocation(a, f.Method.String(), debugger.Mark{})
	}
	return nil
}

func (p *framesPane) hints() []hint {
	return []hint{{"Enter", "select"}, {"p", "frame pop"}, {"=", "compare"}}
}

type threadsPane struct {
	view
	*snapshot
	nameWidth int
}

func (p *threadsPane) show(s *snapshot) {
	if s.selected.Thread != p.selected.Thread || s.runs != p.runs {
		p.moveTo(slices.IndexFunc(s.threads, func(t debugger.Thread) bool { return t.ID == s.selected.Thread }))
	}
	p.snapshot = s
	p.nameWidth = 0
	for _, t := range s.threads {
		if !t.Daemon {
			p.nameWidth = max(p.nameWidth, len(t.Name))
		}
	}
}

func (p *threadsPane) len() int { return len(p.threads) }

func (p *threadsPane) caption() caption {
	c := caption{title: "Threads"}
	if len(p.threads) > p.height {
		c.detail = fmt.Sprint(len(p.threads))
	}
	return c
}

func (p *threadsPane) row(i, width int) row {
	t := p.threads[i]
	nameRole, stateRole := plain, muted
	switch t.State {
	case "running", "runnable":
		stateRole = good
	case "blocked":
		stateRole = bad
	}
	if t.Frozen {
		t.State = "frozen"
		stateRole = warning
	}
	if t.Daemon {
		nameRole = muted
	}
	here := t.ID == p.selected.Thread
	text := styled(nameRole, t.Name).fit(min(max(p.nameWidth, min(width/3, len("Reference Handler"))), width/2)).add(plain, " ")
	if t.WaitsFor == "" || t.Frozen {
		text = text.add(stateRole, t.State+" ")
	}
	switch {
	case t.WaitsFor != "":
		text = text.add(stateRole, t.WaitsFor)
	case t.Frame != nil:
		text = text.add(muted, "in "+t.Frame.Method.Short())
	}
	return row{pointer(here).add(plain, " "), text, shadeIf(here, currentShade)}
}

func (p *threadsPane) press(a action) request {
	if p.cursor >= len(p.threads) {
		return nil
	}
	if a != open {
		return steer(a, p.threads[p.cursor].ID)
	}
	return func(m *model) { m.submit(selectFrame(debugger.FrameID{Thread: p.threads[p.cursor].ID})) }
}

func (p *threadsPane) hints() []hint {
	return []hint{{"Enter", "select"}, {"F", "freeze"}, {"N", "run next"}}
}
