package run

import (
	"errors"
	"sync"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm"
)

// A Debugger borrows a running program for one session, which it must close. It reports whether the
// user wants the program ended.
type Debugger func(*debugger.Program) (kill bool)

// A State is what a run is doing, as far as debuggers are concerned.
type State string

// The states.
const (
	Running  State = "running"
	Waiting  State = "waiting" // at main, for a debugger
	Hung     State = "hung"
	Attached State = "attached"
)

// A Gate is how debuggers on other goroutines reach a run, one at a time.
type Gate struct {
	visits chan visit // holds the one that waits for the machine to pause

	mu       sync.Mutex
	machine  *vm.Machine // nil until there is one
	state    State
	occupied bool
}

type visit struct {
	debug Debugger
	left  func()
	done  chan struct{}
}

// NewGate returns a gate for Options.
func NewGate() *Gate { return &Gate{visits: make(chan visit, 1), state: Running} }

// State is safe to call at any time.
func (g *Gate) State() State {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.occupied {
		return Attached
	}
	return g.state
}

// Visit pauses the run, has it call debug on its own goroutine, and then left, once the gate is open for
// the next debugger. If the program ends first, so does the process, and Visit never returns.
func (g *Gate) Visit(debug Debugger, left func()) error {
	v := visit{debug, left, make(chan struct{})}
	if !g.enter(v) {
		return errors.New("another debugger is attached")
	}
	<-v.done
	return nil
}

func (g *Gate) enter(v visit) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.occupied {
		return false
	}
	g.occupied = true
	g.visits <- v
	if g.machine != nil {
		g.machine.Pause()
	}
	return true
}

// close refuses all further visits, because the run has a debugger for good.
func (g *Gate) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.occupied = true
	if len(g.visits) > 0 {
		v := <-g.visits
		close(v.done)
	}
}

// occupy keeps visitors out for a debugger that comes another way. It reports false if one is in already.
func (g *Gate) occupy() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	was := g.occupied
	g.occupied = true
	return !was
}

// vacate lets the next debugger in.
func (g *Gate) vacate() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.occupied = false
}

func (g *Gate) connect(machine *vm.Machine) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.machine = machine
}

func (g *Gate) setState(state State) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.state = state
}
