package tui

import (
	"fmt"
	"path"
	"strings"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// header is the top row: what the program is doing, and a few figures for as far as they fit.
func (m *model) header() line {
	s := m.status
	name := path.Base(s.Program)
	if !strings.HasSuffix(name, ".jar") && !strings.HasSuffix(name, ".java") {
		name = name[strings.LastIndexByte(name, '.')+1:]
	}
	l := styled(badge, " vmdbg ").join(styled(strong, " "+name).clip(m.width/4)).add(plain, " ").join(m.pastSign()).join(m.activity())
	var figures line
	for _, figure := range []string{
		fmt.Sprintf("heap %d MiB", (s.HeapUsed+1<<20-1)>>20), command.Plural(s.Regions, "region"), fmt.Sprintf("%d classes", s.Classes), "JDK " + s.JDK,
	} {
		if l.width()+figures.width()+len(figure)+4 > m.width {
			break
		}
		figures = figures.add(muted, "  "+figure+" ")
	}
	return l.fit(m.width - figures.width()).join(figures).shaded(barShade)
}

func (m *model) activity() line {
	stop := m.snapshot.status.LatestStop
	switch {
	case m.running() || stop == nil:
		elapsed := m.runTime()
		spinner := []rune("◐◓◑◒")
		state := "running"
		if m.status.State == debugger.Starting {
			state = "starting"
		} else if m.goingBack() {
			state = "going back"
		}
		l := styled(runningBadge, fmt.Sprintf(" %c %s ", spinner[int(elapsed/(120*time.Millisecond))%len(spinner)], state))
		l = l.add(plain, fmt.Sprintf(" %.1f s", elapsed.Seconds()))
		if m.goingBack() && m.status.Replayed > 0 {
			l = l.add(muted, fmt.Sprintf("  replaying: %d%%", m.status.Replayed))
		}
		return l
	case stop.Reason == debugger.ReasonExit:
		codeRole := good
		if stop.ExitCode != 0 {
			codeRole = bad
		}
		return styled(exitedBadge, " ■ exited ").add(codeRole, fmt.Sprintf(" with code %d", stop.ExitCode))
	}
	reason := string(stop.Reason)
	if len(stop.Breakpoints) > 0 {
		reason += fmt.Sprintf(" %d", stop.Breakpoints[0])
	}
	l := styled(stoppedBadge, " ■ "+reason+" ")
	if stop.CFrame != nil {
		l = l.add(bad, strings.TrimRight(" "+stop.Signal, " ")).add(muted, " in ").join(styled(function, stop.Frame.C.Frames()[*stop.CFrame].Name()).clip(m.width * 2 / 5))
	} else if stop.Frame != nil {
		l = l.add(muted, " in ").join(methodName(stop.Frame.Method, false, m.width*2/5-m.pastSign().width()))
	}
	return l.add(muted, "  thread ").add(plain, stop.Thread)
}

// footer is the bottom row: a search, completions, a notice, or the keys that matter now.
func (m *model) footer() line {
	var l line
	switch {
	case m.input.mode == typingSearch:
		l = spread(m.input.line(styled(heading, " /"), m.width/2), m.notice.add(plain, " "), m.width)
	case m.input.mode == typingCommand && len(m.input.choices) > 0:
		l = m.input.choicesLine(m.width)
	case m.reversing.pending:
		l = styled(pastBadge, " backwards ")
		l = l.join(hintLine(reversedHints(), m.width-l.width()))
	case m.notice != nil:
		l = styled(plain, " ").join(m.notice)
	default:
		l = hintLine(m.hints(), m.width)
	}
	return l.fit(m.width).shaded(barShade)
}

func (m *model) hints() []hint {
	always := []hint{{":", "command"}, {"?", "help"}}
	switch {
	case m.help != nil:
		return []hint{{"↑ ↓", "scroll"}, {"Esc", "close"}}
	case m.finder != nil:
		return []hint{{"Enter", "open"}, {"Tab", "list its methods"}, {"Ctrl-B", "break"}, {"Esc", "close"}}
	case m.input.mode == typingCommand:
		return []hint{{"Tab", "complete"}, {"↑ ↓", "history"}, {"PgUp", "scroll"}, {"help", "commands"}, {"Esc", "back to the panes"}}
	case m.input.mode == typingInput:
		return []hint{{"Enter", "send the line"}, {"Ctrl-D", "end the input"}, {"F5", "continue"}, {"Esc", "back to the panes"}}
	case m.running() && m.goingBack():
		return append([]hint{{"Ctrl-C", "give up"}, {"q", "quit"}}, always...)
	case m.running():
		return append([]hint{{"Ctrl-C", "pause"}, {">", "type input"}, {"b", "break"}, {"q", "quit"}}, always...)
	case m.status.State == debugger.Exited && m.remote && m.snapshot.wayBack:
		return append([]hint{{"r", "go back"}, {"H", "timeline"}, {"q", "quit"}}, always...)
	case m.status.State == debugger.Exited && m.remote:
		return append([]hint{{"q", "quit"}}, always...)
	case m.status.State == debugger.Exited && m.snapshot.wayBack:
		return append([]hint{{"r", "go back"}, {"H", "timeline"}, {"R", "restart"}, {"q", "quit"}}, always...)
	case m.status.State == debugger.Exited:
		return append([]hint{{"R", "restart"}, {"q", "quit"}}, always...)
	}
	var hints []hint
	if m.searched != "" {
		hints = []hint{{"] [", "matches"}}
	}
	if m.zoomed || m.query.comparing() || m.searched != "" {
		hints = append(hints, hint{"Esc", "back"})
	}
	bytecode, backwards := hint{"i", "bytecode"}, []hint{{"r", "backwards"}, {"Bksp", "step back"}}
	if m.width < mediumWidth { // so that b fits in 80 columns
		bytecode = hint{"i", "stepi"}
		backwards = []hint{{"r", "rev"}}
	}
	hints = append(hints, hint{"c", "continue"}, hint{"n", "next"}, hint{"s", "step"}, bytecode, hint{"o", "out"})
	hints = append(hints, backwards...)
	hints = append(hints, m.panes[m.focus].hints()...)
	hints = append(hints, hint{"f", "find"}, hint{"Tab", "pane"}, hint{"z", "zoom"}, hint{"l", "layout"}, hint{"q", "quit"})
	return append(hints, always...)
}

// hintLine drops hints that do not fit, but never the last two.
func hintLine(hints []hint, width int) line {
	draw := func(l line, h hint) line { return l.add(heading, " "+h.key).add(muted, " "+h.does+" ") }
	var first, kept line
	for _, h := range hints[len(hints)-2:] {
		kept = draw(kept, h)
	}
	for _, h := range hints[:len(hints)-2] {
		if first.width()+draw(nil, h).width()+kept.width() > width {
			break
		}
		first = draw(first, h)
	}
	return first.join(kept)
}
