package tui

import (
	"strings"

	"example.com/vmdbg/debugger"
)

// traceRows is how many of a thread's records the pane has.
const traceRows = 256

// A tracePane shows the selected thread's last records, newest at the bottom.
type tracePane struct {
	view
	records    []debugger.TraceRecord
	categories []string
	runs       int
	thread     debugger.ThreadID
}

func (p *tracePane) show(s *snapshot) {
	if s.runs != p.runs || s.selected.Thread != p.thread || len(s.trace) != len(p.records) {
		p.moveTo(len(s.trace) - 1)
	}
	p.records = s.trace
	p.categories = s.tracing.Categories
	p.runs = s.runs
	p.thread = s.selected.Thread
}

func (p *tracePane) len() int { return len(p.records) }

func (p *tracePane) caption() caption {
	if p.categories == nil {
		return caption{title: "Trace", empty: "Off. :trace calls keeps each thread's last calls."}
	}
	return caption{title: "Trace", detail: strings.Join(p.categories, ", "), empty: "Nothing yet in this thread."}
}

func (p *tracePane) row(i, width int) row {
	r := p.records[i]
	gutter := styled(plain, " ")
	if p.thread == 0 { // the program has ended, and all threads are shown
		gutter = gutter.add(muted, r.Thread).fit(12).add(plain, " ")
	}
	what, detail, _ := strings.Cut(r.Text, "  ")
	text := styled(plain, strings.Repeat("  ", min(r.Depth, width/6))+what)
	return row{gutter, text.add(muted, "  "+detail), unshaded}
}

func (p *tracePane) press(action) request { return nil }

func (p *tracePane) hints() []hint { return nil }
