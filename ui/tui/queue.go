package tui

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// The session is for one goroutine at a time, and running the program blocks it. So the screen never
// calls it: it queues jobs, each of which ends with a snapshot. What needs the session while the
// program runs, such as a new breakpoint, pauses it for a moment and then lets it go on.

const (
	// briefRun is how long a run may take before the screen shows it as one. Keys typed meanwhile wait their turn.
	briefRun = 150 * time.Millisecond
	// maxSteps keeps a held key from stepping on for long after it is let go.
	maxSteps = 64
)

type queue struct {
	waiting []job
	active  *activeJob
	// yielded is when the run began that is paused for other jobs, if there is one.
	yielded time.Time
}

type activeJob struct {
	job
	began    time.Time
	cancel   context.CancelFunc
	finished chan struct{}
	yielding bool // it was paused for other jobs, and is to be taken up again
}

type jobDone struct {
	then     request
	snapshot *snapshot
}

// A fault is a panic in vmdbg itself.
type fault struct {
	value any
	stack []byte
}

func (f fault) Error() string { return fmt.Sprintf("internal error: %v\n\n%s", f.value, f.stack) }

// running reports whether the program has been running for long enough to show it.
func (m *model) running() bool {
	return m.runTime() > briefRun
}

// runTime is how long the current run has lasted.
func (m *model) runTime() time.Duration {
	switch {
	case !m.yielded.IsZero():
		return time.Since(m.yielded)
	case m.active != nil && m.active.runs:
		return time.Since(m.active.began)
	}
	return 0
}

func (m *model) submit(j job) {
	live := m.running() && m.status.State != debugger.Starting && m.snapshot.runs > 0
	switch {
	case j.runs && live && m.goingBack():
		m.warn("Still going back. Ctrl-C gives up.")
	case j.runs && live:
		m.warn("The program is running. Ctrl-C pauses it.")
	case j.runs && len(m.waiting) >= maxSteps:
	default:
		m.waiting = append(m.waiting, j)
		if live && m.active != nil && m.active.runs && !m.active.resumable {
			m.report("That waits until the program stops. Ctrl-C pauses it.", nil)
		}
	}
}

// pause interrupts the active job and forgets the waiting ones. It reports whether there was one.
func (m *model) pause() bool {
	if !m.yielded.IsZero() {
		m.yielded = time.Time{}
		m.query.browsing = debugger.Method{}
	}
	m.waiting = nil
	if m.active != nil {
		m.active.yielding = false
		m.active.cancel()
	}
	return m.active != nil
}

// dispatch starts the next job, if the session is free.
func (m *model) dispatch() tea.Cmd {
	if a := m.active; a != nil {
		if a.resumable && m.running() && len(m.waiting) > 0 && !m.waiting[0].runs {
			a.yielding = true
			a.cancel()
		}
		return nil
	}
	var j job
	began := time.Now()
	switch {
	case len(m.waiting) > 0 && (m.query.equal(m.snapshot.query) || m.waiting[0].runs):
		j = m.waiting[0]
		m.waiting = m.waiting[1:]
		if j.runs {
			m.query.browsing = debugger.Method{}
			m.console.answerRows = 0
			m.console.scrolledBack = false
		}
	case !m.query.equal(m.snapshot.query): // the empty job takes a snapshot
	case !m.yielded.IsZero():
		j = keyCommand(m.interpreter, "continue")
		began = m.yielded
		m.yielded = time.Time{}
	default:
		return nil
	}
	if j.echo != "" {
		m.console.answer(accent, j.echo)
	}
	if j.runs {
		m.query.firstFrame = 0
	}
	ctx, cancel := context.WithCancel(context.Background())
	active := &activeJob{job: j, began: began, cancel: cancel, finished: make(chan struct{})}
	m.active = active
	// The job starts here and not in the command, so that it finishes even if the screen closes first.
	result := make(chan tea.Msg, 1)
	go func(in *command.Interpreter, l *loader, q query) {
		defer close(active.finished)
		defer cancel()
		result <- perform(ctx, j, in, l, q)
	}(m.interpreter, m.loader, m.query)
	return func() tea.Msg { return <-result }
}

func perform(ctx context.Context, j job, in *command.Interpreter, l *loader, q query) (msg tea.Msg) {
	defer func() {
		if value := recover(); value != nil {
			msg = fault{value, debug.Stack()}
		}
	}()
	var then request
	if j.work != nil {
		then = j.work(ctx, in)
	}
	return jobDone{then, l.snapshot(q)}
}

func (m *model) finish(done jobDone) {
	a, s := m.active, done.snapshot
	stop := s.status.LatestStop
	s.runs = m.snapshot.runs
	if a.yielding && stop != nil && stop.Reason == debugger.ReasonPause {
		m.active = nil
		m.yielded = a.began
		shown := m.snapshot.here.code
		if shown != nil && m.query.browsing == (debugger.Method{}) {
			m.query.browsing = shown.method // so that the code stays under the cursor
		}
		return
	}
	if a.runs {
		s.runs++
	}
	if a.runs && !s.here.hasSource() {
		m.raised[sourceID] = 0 // so that bytecode comes to the front again
	}
	if a.runs || s.selection() != m.snapshot.selection() && m.yielded.IsZero() {
		m.query.browsing = debugger.Method{}
	}
	before := m.snapshot
	m.active = nil
	m.snapshot = s
	m.status = s.status
	m.travelled(before)
	for _, p := range m.panes {
		p.show(s)
	}
	if m.wantedBCI >= 0 && s.query.browsing == m.query.browsing {
		m.code.goTo(m.wantedBCI)
		m.wantedBCI = -1
	}
	m.screen.inbox.emptyInto(&m.console.scrollback)
	if done.then != nil {
		done.then(m)
	}
}
