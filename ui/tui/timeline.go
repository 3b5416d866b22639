package tui

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
)

// A timelinePane has a lane for each thread that has run, under the reason why history begins late, if it does.
type timelinePane struct {
	view
	history           debugger.History
	preface           []line
	selected, stopped debugger.ThreadID
	runs              int
	atStart           bool
	lost              bool // the cursor is yet to find the selected thread
}

func (p *timelinePane) show(s *snapshot) {
	p.lost = p.lost || s.runs != p.runs || s.selected.Thread != p.selected || len(s.history.Lanes) != len(p.history.Lanes)
	p.history = s.history
	p.selected = s.selected.Thread
	p.stopped = 0
	p.runs = s.runs
	if stop := s.status.LatestStop; stop != nil {
		p.stopped = stop.ThreadID
		p.atStart = stop.Reason == debugger.ReasonStart || stop.Reason == debugger.ReasonEntry
	}
}

// arrange fits the pane to a width, and returns how many columns its lanes have room for.
func (p *timelinePane) arrange(width int) int {
	p.preface = nil
	if p.history.Begins != "" {
		p.preface = appendWrapped(nil, warning, p.history.Begins, max(2, width-2))
	}
	i := slices.IndexFunc(p.history.Lanes, func(l debugger.Lane) bool { return l.ThreadID == p.selected })
	if p.lost && i >= 0 {
		p.moveTo(len(p.preface) + i)
	}
	p.lost = false
	_, columns := laneWidths(width)
	return columns
}

func laneWidths(width int) (name, columns int) {
	const margins = 4
	name = min(20, width/4)
	return name, max(1, width-name-margins)
}

func (p *timelinePane) len() int { return len(p.preface) + len(p.history.Lanes) }

func (p *timelinePane) caption() caption {
	h, c := p.history, caption{title: "Timeline", empty: "It is drawn when the program stops."}
	if h.Problem != "" {
		c.empty = "There is no history: " + h.Problem + "."
	}
	if len(h.Lanes) > 0 {
		c.detail = fmt.Sprintf("turn %d of %d", h.Turn-h.FirstTurn+1, h.LastTurn-h.FirstTurn+1)
		c.note = "━ ran  ◆ here  ┄ runs later"
	}
	if h.Begins != "" && p.top > 0 {
		c.note = "History begins late; the first row says why"
	}
	return c
}

func (p *timelinePane) row(i, width int) row {
	if i < len(p.preface) {
		return row{gutter: styled(plain, " "), text: p.preface[i]}
	}
	lane := p.history.Lanes[i-len(p.preface)]
	here := lane.ThreadID == p.selected
	name, columns := laneWidths(width)
	gutter := pointer(here).add(plain, " ").join(styled(plain, lane.Thread).fit(name)).add(plain, " ")
	return row{gutter, p.track(lane, columns), shadeIf(here, currentShade)}
}

func (p *timelinePane) text(i int) string {
	if i < len(p.preface) {
		return p.preface[i].String()
	}
	return p.history.Lanes[i-len(p.preface)].Thread
}

// track draws a lane, stretched if history has fewer turns than there are cells.
func (p *timelinePane) track(lane debugger.Lane, cells int) line {
	columns := len(lane.Ran)
	now := min((2*p.history.Column+1)*cells/(2*columns), cells-1)
	if p.atStart {
		now = 0
	} else if p.history.Turn == p.history.LastTurn {
		now = cells - 1
	}
	draw := func(from, to int, ran string) string {
		var b strings.Builder
		for cell := from; cell < to; cell++ {
			if lane.Ran[cell*columns/cells] {
				b.WriteString(ran)
			} else {
				b.WriteByte(' ')
			}
		}
		return b.String()
	}
	mark := "│"
	if lane.ThreadID == p.stopped {
		mark = "◆"
	}
	return styled(accent, draw(0, now, "━")).add(current, mark).add(muted, draw(now+1, cells, "┄"))
}

func (p *timelinePane) press(a action) request {
	i := p.cursor - len(p.preface)
	if a != open || i < 0 || i >= len(p.history.Lanes) {
		return nil
	}
	lane := p.history.Lanes[i]
	return func(m *model) {
		m.submit(sessionJob(func(s *debugger.Session) (string, error) {
			if !slices.ContainsFunc(s.Threads(), func(t debugger.Thread) bool { return t.ID == lane.ThreadID }) {
				return "", fmt.Errorf("thread %s is not alive at this time", lane.Thread)
			}
			return "", s.Select(debugger.FrameID{Thread: lane.ThreadID})
		}))
	}
}

func (p *timelinePane) hints() []hint { return []hint{{"Enter", "select"}} }

// timelineRows is how many rows the bottom of the screen should have for the timeline's sake.
func (m *model) timelineRows() int {
	s := m.slotOf(timelineID)
	if s == nil || m.front(*s) != timelineID || m.chosen != timelineID && m.width >= wideWidth {
		return 0
	}
	rows := m.timeline.len() + 2
	if m.width >= wideWidth && m.height >= tallHeight && m.layout != jitLayout {
		rows = rows*5/3 + 1 // it is under the breakpoints
	}
	return min(rows, m.height*2/5)
}
