package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// A hangPane shows the findings and then the locks. Each row that names a frame leads to it.
type hangPane struct {
	view
	report  []command.Row
	rows    []command.Row // the report, wrapped
	width   int
	runs    int
	wayBack bool
	stopped bool
}

// explain is the rows of the hang view.
func explain(session *debugger.Session) []command.Row {
	findings, _ := session.Hangs() // they fail only once the program has exited
	locks, _ := session.Locks()
	return slices.Concat(command.Hang{Findings: findings}.Rows(), []command.Row{{}, {Text: "Locks", Role: command.HeadingRow}},
		indented(command.Locks{Locks: locks}.Rows()))
}

func indented(rows []command.Row) []command.Row {
	for i := range rows {
		rows[i].Text = "  " + rows[i].Text
		if rows[i].Role == command.HeadingRow {
			rows[i].Role = command.DiagramRow
		}
	}
	return rows
}

func (p *hangPane) show(s *snapshot) {
	if s.runs != p.runs {
		p.moveTo(0)
	}
	p.stopped = s.status.State == debugger.Stopped
	p.report = s.hang
	p.runs = s.runs
	p.width = 0
	p.wayBack = s.wayBack
}

// arrange wraps the report at spaces, under each row's own indent.
func (p *hangPane) arrange(width int) {
	if width == p.width {
		return
	}
	p.width = width
	p.rows = nil
	for _, r := range p.report {
		text := []rune(r.Text)
		lead := len(text) - len([]rune(strings.TrimLeft(r.Text, " │▼")))
		indent := strings.Replace(string(text[:lead]), "▼", " ", 1) + "  "
		for len(text) > width {
			cut := width
			for cut > 0 && text[cut] != ' ' {
				cut--
			}
			if cut <= lead+2 {
				break
			}
			p.rows = append(p.rows, command.Row{Text: string(text[:cut]), Role: r.Role, Frame: r.Frame})
			text = append([]rune(indent), text[cut+1:]...)
		}
		p.rows = append(p.rows, command.Row{Text: string(text), Role: r.Role, Frame: r.Frame})
	}
}

func (p *hangPane) len() int { return len(p.rows) }

func (p *hangPane) caption() caption {
	c := caption{title: "Hang", empty: "The program is not stopped."}
	if p.stopped { // there is always a report, once it has been made
		c.empty = "Working out what each thread waits for…"
	}
	if p.wayBack {
		c.note = "To see how it came to this, go back: ro, rs or rc"
	}
	return c
}

func (p *hangPane) row(i, _ int) row {
	roles := [...]role{
		command.DetailRow: muted, command.HeadingRow: warning, command.ThreadRow: strong, command.SourceRow: plain, command.DiagramRow: accent,
	}
	return row{styled(plain, " "), styled(roles[p.rows[i].Role], p.rows[i].Text), unshaded}
}

func (p *hangPane) press(a action) request {
	if p.cursor >= len(p.rows) || p.rows[p.cursor].Frame.Thread == 0 {
		return nil
	}
	frame := p.rows[p.cursor].Frame
	if a == open {
		return func(m *model) { m.submit(selectFrame(frame)) }
	}
	return steer(a, p.rows[p.cursor].Frame.Thread)
}

func (p *hangPane) hints() []hint { return []hint{{"Enter", "go to the frame"}, {"h", "close"}} }

// showHang opens or closes the hang view.
func (m *model) showHang(on bool) {
	m.compare([2]pin{})
	m.query.explaining = on
	if on {
		m.setFocus(hangID)
	}
}

// hangTop has the hang view beside the code and the stack of the frame that is chosen in it.
func (p plan) hangTop() node {
	code := []paneID{sourceID, bytecodeID, machineID}
	if !p.hasSource {
		code = []paneID{bytecodeID, sourceID, machineID}
	}
	switch {
	case p.width >= wideWidth:
		return across(1, tabs(48, hangID), stacked(52, tabs(3, code...), across(2, tabs(1, framesID, threadsID), tabs(1, localsID, operandsID))))
	case p.width >= mediumWidth:
		return across(1, tabs(55, hangID), stacked(45, tabs(3, code...), tabs(2, framesID, threadsID, localsID, operandsID)))
	}
	return stacked(1, tabs(2, hangID), tabs(1, append(code, framesID, threadsID, localsID, operandsID)...))
}

// steer handles the keys that freeze a thread and make it run next. It returns nil for others.
func steer(a action, id debugger.ThreadID) request {
	if a != toggleFrozen && a != runThreadNext {
		return nil
	}
	work := func(ctx context.Context, in *command.Interpreter) request {
		name := "runnext"
		if a == toggleFrozen {
			name = "freeze"
			if slices.ContainsFunc(in.Session().Threads(), func(t debugger.Thread) bool { return t.ID == id && t.Frozen }) {
				name = "thaw"
			}
		}
		outcome := in.Execute(ctx, fmt.Sprint(name, " ", id))
		outcome, warnings := splitWarnings(outcome)
		return func(m *model) {
			m.report(outcome.Text(), outcome.Err)
			m.showWarnings(warnings)
		}
	}
	return func(m *model) { m.submit(job{work: work}) }
}

// describeThreads says what each thread waits for as the threads command does. Once there are too many
// to look through, one stands for all with its stack.
func describeThreads(session *debugger.Session) (described []debugger.Thread) {
	const many = 40
	threads := session.Threads()
	var onlyInC []debugger.Thread // They come last, and are in no group.
	if i := slices.IndexFunc(threads, func(t debugger.Thread) bool { return t.ID < 0 }); i >= 0 {
		threads, onlyInC = threads[:i], threads[i:]
	}
	for _, group := range session.ThreadGroups() {
		ids := group.ThreadIDs
		if len(threads) > many {
			ids = ids[:1]
		}
		for _, id := range ids {
			i, _ := slices.BinarySearchFunc(threads, id, func(t debugger.Thread, id int) int { return int(t.ID) - id })
			t := threads[i]
			if t.WaitsFor != "" {
				t.WaitsFor = group.Doing
			}
			if len(threads) > many && group.Alike > 0 {
				t.Name = fmt.Sprintf("%d× %s", group.Alike+1, group.Thread)
			}
			described = append(described, t)
		}
	}
	slices.SortFunc(described, func(a, b debugger.Thread) int { return int(a.ID - b.ID) })
	return append(described, onlyInC...)
}
