package vm

// Threads are green, and one runs at a time. A thread's quantum is a number of ticks, which are
// method entries and backward branches; they are the same in every tier, so the schedule does not
// depend on what is compiled. Between quanta the scheduler takes in what other goroutines have
// posted and wakes the threads whose timeouts have passed.
//
// A stop leaves the running thread its unused ticks, so being watched does not change the schedule.

import (
	"cmp"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/journal"
)

// Quantum is the ticks of a whole turn.
const Quantum = 20_000

type scheduler struct {
	threads          []*Thread
	numbered         []*Thread // by the number in their lock word, which starts at 1
	freeNumbers      []int
	started          int
	ended            int // how many of threads have ended
	nonDaemons       int
	pendingIO        int
	awaiters         map[host.Ticket]awaiter
	signalDispatcher func(host.Signal) *Method

	seeded   *seededRun // nil in a run without a seed
	ready    ThreadQueue
	timers   timerQueue
	carriers carriers
	current  *Thread
	turn     Turn // counts the quanta that have been given out
	// midQuantum says that current has been stopped, and goes on when the machine does.
	midQuantum bool
	granted    int64 // the ticks that its quantum began with
	alarm      `snapshot:"-"`

	inTurn       bool
	stopped      bool
	exited       bool
	shuttingDown bool
	exitCode     int
	failure      error `snapshot:"shallow"`
	// deadEnd is why a replay has stopped in the middle of a turn. The machine can go on only from a checkpoint.
	deadEnd     error        `snapshot:"shallow"`
	traceBuffer []TraceEntry `snapshot:"shallow"`

	mailbox `snapshot:"-"`
}

// mailbox is how other goroutines reach the machine.
type mailbox struct {
	pauseWanted atomic.Bool
	hasPosted   atomic.Bool
	postedMutex sync.Mutex
	posted      []func()
	// unlogged is work that PostUnlogged has queued. It waits until no replay is under way.
	unlogged []func()
}

func (s *scheduler) init() {
	s.numbered = []*Thread{nil}
	s.alarm.at = Never()
}

// Run runs the program until it exits, a listener calls Stop, or Pause is called. An error ends the
// machine: it is a *Fault if vmdbg is to blame. But a *journal.Stop only says that a replay can go no further.
func (m *Machine) Run() (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *journal.Stop:
			if err = cause; cause.Diverged || m.inTurn {
				m.deadEnd = cause
			}
		default:
			m.fail(m.newFault(cause))
		}
		m.journal.Flush()
		m.announceStopped()
		err = cmp.Or(m.failure, err)
	}()
	if m.deadEnd != nil {
		return m.deadEnd
	}
	m.checkMappings()
	m.skipIdleTime()
	m.takeTurns()
	m.ChargeThread()
	m.checkMappings()
	if m.exited && m.failure == nil && m.journal != nil {
		m.journal.Exited()
	}
	return nil
}

func (m *Machine) takeTurns() {
	for m.stopped = m.exited; !m.stopped; {
		if !m.midQuantum && !m.dispatch() {
			return
		}
		t := m.current
		m.inTurn = true
		if t.mount == unmounted {
			t.takeCarrier()
		}
		t.takeTurn()
		m.inTurn = false
		m.DrainLog()
		m.midQuantum = t.state == Runnable && m.context.Ticks >= 0
		if !m.midQuantum && t.state == Runnable {
			m.ready.Push(t)
		}
		if !m.midQuantum {
			m.endTurn(t)
		}
	}
}

func (m *Machine) endTurn(t *Thread) {
	t.lastTicks = m.ticksUsed()
	m.announceTurnEnded(t, t.lastTicks)
	m.announceBetweenTurns(t)
}

// dispatch chooses the next thread, waiting for one if need be. It reports false for a pause.
func (m *Machine) dispatch() bool {
	for {
		if m.hasPosted.Load() {
			m.runPosted()
		}
		if m.pauseWanted.Load() && m.pauseWanted.Swap(false) || m.stopped || m.alarm.at.Turn <= m.turn {
			return false
		}
		m.admit()
		if t, ticks := m.nextThread(); t != nil {
			if t != m.current {
				m.ChargeThread()
			}
			m.switchTo(t)
			m.setTicks(ticks)
			m.granted = ticks
			m.nextTurn()
			t.lastTurn = m.turn
			m.midQuantum = true
			return true
		}
		m.announceIdle()
		if m.stopped {
			return false
		}
		m.ChargeThread()
		m.awaitOutside()
		m.skipIdleTime()
	}
}

func (m *Machine) nextTurn() {
	m.turn++
	if m.journal != nil {
		m.journal.NextTurn()
	}
}

func (m *Machine) switchTo(t *Thread) {
	m.current = t
	context := m.context
	context.Owner, context.Thread, context.StackLimit = t.owner, t.object, t.stack.limit()
}

func (m *Machine) idle() {
	m.journal.Flush()
	if len(m.timers) == 0 {
		<-m.host.Doorbell()
		return
	}
	timer := time.NewTimer(time.Duration(m.timers[0].Wait.Deadline - m.Nanotime()))
	defer timer.Stop()
	select {
	case <-m.host.Doorbell():
	case <-timer.C:
	}
}

// Post has the machine's goroutine call work between two quanta. Any goroutine may call it. No
// journal hears of it, so it is not for work that the program can see.
func (m *Machine) Post(work func()) {
	m.postedMutex.Lock()
	m.posted = append(m.posted, work)
	m.hasPosted.Store(true)
	m.postedMutex.Unlock()
	m.host.Ring()
}

// PostUnlogged is Post for what C code does to the program. It waits for the end of any replay.
func (m *Machine) PostUnlogged(work func()) {
	m.Post(func() { m.unlogged = append(m.unlogged, work) })
}

func (m *Machine) runPosted() {
	m.postedMutex.Lock()
	posted := m.posted
	m.posted = nil
	m.hasPosted.Store(false)
	m.postedMutex.Unlock()
	for _, work := range posted {
		work()
	}
}

// Pause makes Run return at the end of the current quantum. Any goroutine may call it.
func (m *Machine) Pause() {
	m.pauseWanted.Store(true)
	m.host.Ring()
}

// Stop makes Run return before another instruction is carried out. It is for listeners.
func (m *Machine) Stop() { m.stopped = true }

// Halt ends the program at once.
func (m *Machine) Halt(code int) {
	m.exitCode = code
	m.exited = true
	m.stopped = true
}

func (m *Machine) fail(err error) {
	m.failure = err
	m.Halt(1)
}

// Exited reports whether the program has ended, and with what status.
func (m *Machine) Exited() (code int, exited bool) { return m.exitCode, m.exited }

// Current is the thread that ran last.
func (m *Machine) Current() *Thread { return m.current }
