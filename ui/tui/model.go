package tui

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/ui/internal/history"
)

// A model is the whole screen's state.
type model struct {
	screen      *Screen
	remote      bool // Another process holds the terminal.
	options     Options
	interpreter *command.Interpreter
	loader      *loader
	queue
	query     query
	snapshot  *snapshot
	status    debugger.Status // fresher than the snapshot's while the program runs
	wantedBCI int             // for the cursor, once the method being browsed has arrived; else -1
	ticking   bool

	panes    [paneCount]pane
	code     *codeGroup
	frames   *framesPane
	console  *consolePane
	hang     *hangPane
	timeline *timelinePane

	theme         *theme
	width, height int
	layout        layout
	slots         []slot
	chosen        paneID // by the user
	focus         paneID // the chosen pane, or the one that stands in for it
	zoomed        bool
	raised        [paneCount]int // when each pane last came to the front of its slot
	raises        int
	movedBorders  map[borderID]int
	drag          drag

	reversing reversing
	input     input
	history   *history.History
	searched  string // in lower case
	notice    line   // takes the place of the key hints until the next key
	finder    *finder
	help      *view
	catalog   *catalog

	drawn   string
	closing bool
	err     error
}

type (
	tick          struct{}
	backgroundMsg struct{ dark bool }
)

// tickInterval paces output and progress while a job is active.
const tickInterval = 40 * time.Millisecond

func newModel(screen *Screen, in *command.Interpreter, options Options, t *theme, h *history.History) *model {
	empty := &snapshot{status: in.Session().Status()}
	m := &model{
		screen: screen, options: options, interpreter: in, loader: &loader{session: in.Session()},
		snapshot: empty, status: empty.status, wantedBCI: -1, theme: t, chosen: sourceID, focus: sourceID, input: newInput(), history: h,
		frames: &framesPane{snapshot: empty}, console: &consolePane{}, hang: &hangPane{}, timeline: &timelinePane{},
		movedBorders: map[borderID]int{},
	}
	for id, row := range paneTable {
		if row.pane != nil {
			m.panes[id] = row.pane(m)
		}
	}
	m.panes[hangID] = m.hang
	m.code = m.addPlace(sourceID, func(s *snapshot) place { return s.here })
	for side := range empty.sides {
		m.addPlace(sourceID.onSide(side), func(s *snapshot) place { return s.sides[side] })
	}
	m.submit(start())
	for _, line := range options.Commands {
		line = strings.TrimSpace(line)
		if line != "" { // typed, it would repeat a step
			m.waiting = append(m.waiting, typedCommand(in, line))
		}
	}
	return m
}

func (m *model) addPlace(first paneID, pick func(*snapshot) place) *codeGroup {
	g := newCodeGroup(pick)
	copy(m.panes[first:], []pane{g.source, g.bytecode, g.machine, newLocalsPane(pick), newOperandsPane(pick)})
	return g
}

func (m *model) Init() tea.Cmd { return func() tea.Msg { return tick{} } }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
	case tea.KeyMsg:
		cmd = m.keys(msg)
	case tea.MouseMsg:
		m.mouse(msg)
	case tea.ResumeMsg:
		cmd = tea.Batch(tea.EnableMouseCellMotion, tea.WindowSize())
	case backgroundMsg:
		m.theme = newTheme(m.theme.profile, msg.dark)
	case tick:
		m.ticking, m.status = false, m.interpreter.Session().Status()
		m.screen.inbox.emptyInto(&m.console.scrollback)
	case jobDone:
		m.finish(msg)
	case request:
		msg(m)
	case fault:
		m.closing = true
		m.err = msg
	}
	if m.closing {
		return m, tea.Quit
	}
	m.arrange()
	cmd = tea.Batch(cmd, m.dispatch())
	if m.active != nil && !m.ticking {
		m.ticking = true
		cmd = tea.Batch(cmd, tea.Tick(tickInterval, func(time.Time) tea.Msg { return tick{} }))
	}
	return m, cmd
}

// arrange lays out the slots and scrolls the panes in them.
func (m *model) arrange() {
	if m.width < minWidth || m.height < minHeight {
		m.slots = nil
		return
	}
	here := m.snapshot.here
	m.code.stale = m.running()
	p := plan{
		layout: m.layout, width: m.width, height: m.height, comparing: m.query.comparing(), explaining: m.query.explaining,
		hasSource: here.hasSource(), hasMachine: here.machine != nil,
		consoleRows: max(m.console.answerRows+4, m.timelineRows()), hasRegisters: m.snapshot.machineState() != nil, sizing: m.sizing(),
	}
	if here.code == nil && m.status.State == debugger.Exited { // the output is all that is left to see
		p.consoleRows = m.height
	}
	m.slots = p.slots()
	m.focus = m.chosen
	if m.slotOf(m.focus) == nil {
		m.focus = m.front(m.slots[0])
	}
	m.focus = m.front(*m.slotOf(m.focus))
	if m.zoomed {
		m.slots = []slot{{rect: rect{0, 1, m.width, m.height - 2}, tabs: []paneID{m.focus}}}
	}
	m.query.timeline = 0
	for _, s := range m.slots {
		id := m.front(s)
		if id == consoleID {
			m.console.arrange(s.w-2, m.rowsIn(s))
		}
		if id == timelineID {
			m.query.timeline = m.timeline.arrange(s.w - 2)
		}
		if id == hangID {
			m.hang.arrange(s.w - 3)
		}
		m.panes[id].viewport().settle(m.panes[id].len(), m.rowsIn(s))
	}
	m.query.firstFrame = m.frames.firstWanted()
}

// rowsIn is how many of its pane's rows a slot has room for.
func (m *model) rowsIn(s slot) int {
	if m.front(s) == consoleID {
		return max(0, s.h-3) // the command line has one
	}
	return max(0, s.h-2)
}

func (m *model) slotOf(id paneID) *slot {
	for i, s := range m.slots {
		if slices.Contains(s.tabs, id) {
			return &m.slots[i]
		}
	}
	return nil
}

// front is the tab that a slot shows: the one that the user chose last, or else the first.
func (m *model) front(s slot) paneID {
	return slices.MaxFunc(s.tabs, func(a, b paneID) int { return cmp.Compare(m.raised[a], m.raised[b]) })
}

func (m *model) raise(id paneID) {
	s := m.slotOf(id)
	if s == nil || m.front(*s) != id {
		m.raises++
		m.raised[id] = m.raises
	}
}

func (m *model) setFocus(id paneID) {
	m.raise(id)
	m.chosen = id
	m.focus = id
}

func (m *model) report(text string, err error) {
	if err != nil {
		m.warn(err.Error())
	} else if text != "" {
		m.notice = styled(good, text)
	}
}

func (m *model) warn(text string) { m.notice = styled(bad, text) }

// started takes the outcome of the run to main.
func (m *model) started(outcome command.Outcome) {
	stopped, _ := outcome.Result.(command.Stopped)
	switch {
	case outcome.Err != nil:
		m.closing = true
		m.err = outcome.Err
	case stopped.Reason == debugger.ReasonExit:
		m.closing, m.err = true, &LaunchError{Output: m.console.String(), ExitCode: stopped.ExitCode}
	case stopped.Reason == debugger.ReasonHang:
		m.showHang(true)
	case m.options.Hint != "":
		m.console.answer(warning, m.options.Hint)
	}
}

// excerpt is the line of code that follows a stop, which the panes show anyway.
var excerpt = regexp.MustCompile(`\n[ *o]> .*`)

// conclude shows the outcome of a command.
func (m *model) conclude(outcome command.Outcome, typed bool) {
	outcome, warnings := splitWarnings(outcome)
	defer m.showWarnings(warnings)
	text := outcome.Text()
	r := plain
	switch result := outcome.Result.(type) {
	case command.Quit:
		m.closing = true
	case command.Backtrace:
		text = result.Folded()
	case command.Calls:
		if !typed {
			m.startTyping(typingCommand)
			m.input.set("stepinto ")
		}
	case command.Hang:
		m.showHang(true)
		return
	case command.Stopped:
		if result.Reason == debugger.ReasonHang {
			m.showHang(true)
			result.Findings = nil // the view has them
		}
		if !typed && result.Reason == debugger.ReasonStep && result.Value == nil {
			return
		}
		result.Displays = nil // they stand above the locals
		outcome.Result = result
		m.console.say(muted, excerpt.ReplaceAllString(outcome.Text(), ""))
		return
	}
	if outcome.Fatal() {
		m.closing = true
		m.err = outcome.Err
	}
	if outcome.Err != nil {
		r = bad
		if !typed {
			m.warn(outcome.Err.Error())
			return
		}
	}
	if text != "" {
		m.console.answer(r, text)
		m.raise(consoleID)
	}
}

func (m *model) browse(method debugger.Method, bci int) {
	m.compare([2]pin{})
	if m.query.browsing == method {
		m.code.goTo(bci)
	} else {
		m.query.browsing = method
		m.wantedBCI = max(0, bci)
	}
	switch {
	case m.focus == regionsID:
		m.setFocus(machineID)
	case m.focus < sourceID || m.focus > machineID:
		m.chosen = sourceID
	}
}

// compare shows two frames side by side, or stops doing so if the pins are zero.
func (m *model) compare(pins [2]pin) {
	if m.chosen >= numberedPanes {
		m.chosen = sourceID
	}
	m.query.pins = pins
	m.zoomed = false
	m.console.answerRows = 0
}

// unfold shows that many children of a value.
func (m *model) unfold(path string, children int) {
	unfolded := map[string]int{}
	maps.Copy(unfolded, m.query.unfolded)
	unfolded[path] = children
	if children == 0 {
		maps.DeleteFunc(unfolded, func(other string, _ int) bool { return isBelow(other, path) })
	}
	m.query.unfolded = unfolded
}
