package run

// A run lends its machine to a debugger and takes it back, any number of times. The debugger's session
// runs on the run's own goroutine, so the machine never has two masters.

import (
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/testmethod"
	"example.com/vmdbg/vm"
)

// exitKilled is the exit code of a program that a debugger has ended, as a shell reports SIGKILL.
const exitKilled = 128 + int(syscall.SIGKILL)

// lending is a run's state between debuggers.
type lending struct {
	launched bool
	lent     bool
	// One of these is set while the machine is stopped: at the loading of the main class, or at a test.
	atMain *vm.Class
	atTest *vm.Thread
}

// awaitDebuggers has the machine stop wherever a debugger may be wanted.
func (r *run) awaitDebuggers() {
	r.Gate.connect(r.machine)
	r.machine.Subscribe(vm.Listener{MainClass: func(main *vm.Class) {
		if r.launched { // A session is replaying.
			return
		}
		r.launched = true
		if r.Suspend || len(r.Gate.visits) > 0 {
			r.atMain = main
			r.machine.Stop()
		}
	}})
	if r.TestDebugger == nil {
		return
	}
	testmethod.AwaitFirst(r.machine, func(t *vm.Thread) {
		if !r.lent { // The test has a debugger already.
			r.atTest = t
			r.machine.Stop()
		}
	})
}

// serveDebuggers comes each time that the machine has stopped.
func (r *run) serveDebuggers() {
	switch {
	case r.atTest != nil:
		if r.Gate.occupy() {
			defer r.Gate.vacate()
		}
		r.lend(r.TestDebugger)
	case r.atMain != nil && r.Suspend:
		r.waitAtMain()
	case r.launched && len(r.Gate.visits) > 0:
		r.receive(<-r.Gate.visits)
	}
}

func (r *run) waitAtMain() {
	signals := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	r.invite(Waiting, "the program waits at main")
	r.timeout.pause()
	select {
	case v := <-r.Gate.visits:
		signal.Stop(signals)
		r.receive(v)
	case sig := <-signals: // None of the program has run, so it has no shutdown hooks.
		r.machine.Halt(128 + int(sig.(syscall.Signal)))
	}
}

// invite tells the user how to attach.
func (r *run) invite(state State, occasion string) {
	r.Gate.setState(state)
	fmt.Fprintf(r.Stderr, "vmdbg: %s; open the debugger with: vmdbg attach %d\n", occasion, os.Getpid())
}

func (r *run) receive(v visit) {
	defer close(v.done)
	r.lend(v.debug)
	r.Gate.vacate()
	v.left()
}

func (r *run) lend(borrower Debugger) {
	handover := r.handover()
	handover.Loan = &boot.Loan{Main: r.atMain, Test: r.atTest}
	r.atMain, r.atTest = nil, nil
	r.timeout.pause()
	r.lent = true
	kill := borrower((*debugger.Program)(boot.HandedOver(handover)))
	r.lent = false
	_, exited := r.machine.Exited()
	if kill && !exited {
		r.machine.Journal().Finish("the program was killed in the debugger")
		r.machine.Halt(exitKilled)
	}
	r.watcher.SetOptions(r.watching)
	r.watcher.Resume()
	if len(r.watcher.Diagnose(false)) == 0 {
		r.Gate.setState(Running)
	}
	go debug.FreeOSMemory() // A service may run on for weeks.
	r.timeout.resume()
}

func (r *run) handover() *boot.Handover {
	return &boot.Handover{Runtime: r.runtime, Inspector: r.watching.Inspector, Watcher: r.watcher, History: r.history}
}
