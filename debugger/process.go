package debugger

import (
	"cmp"
	"context"
	"time"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/framescope"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/debugger/internal/source"
	"example.com/vmdbg/debugger/internal/stepping"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/journal"
)

// A process is one run of the program, from boot to exit or restart.
type process struct {
	runtime   *boot.Runtime
	target    *core.Target
	machine   *vm.Machine
	inspector *inspect.Inspector
	symbols   *symbols.Table
	history   *rewind.History
	watcher   *hang.Watcher
	races     races
	lambdas   expr.Lambdas
	started   time.Time
	dated     map[*source.File]bool // The age of these has been checked.

	loan *loan // nil unless the program is only borrowed

	hung      bool // It was taken over at a hang, which is its first stop.
	launched  bool // The main class is loaded. From here on, breakpoints are armed.
	backwards bool // A search of history is under way, or the jump at its end.

	tracer *trace.Tracer // nil while nothing is traced
	ring   *trace.Ring

	stop     *Stop // what the current run has found
	selected FrameID
	calls    context.Context // for the calls that conditions make in the current run

	view
}

// A view is all that refers to the machine's classes, threads and frames. The restore of a checkpoint
// replaces it, since none of those need exist afterwards.
type view struct {
	names     *methodNames
	scopes    *framescope.Maker
	listings  map[Method]listing
	code      *compiledCode
	framePops *stepping.FramePops
	throws    throwJudge
	shown     shownDisplays
	c         cView
}

// beginProcess replaces the machine, if there is one, by a new one.
func (s *Session) beginProcess() error {
	var typed *typedInput
	stdin := s.options.Stdin
	if stdin == nil {
		typed = newTypedInput()
		stdin = typed
	}
	budget := cmp.Or(s.options.HistoryBudget, rewind.DefaultBudget)
	var log *journal.Journal
	if budget > 0 {
		log = journal.New()
	}
	runtime, err := s.boot(boot.Options{Journal: log, Host: host.Config{Stdin: stdin, Stdout: s.options.Stdout, Stderr: s.options.Stderr}})
	if err != nil {
		_ = typed.add("", true) // This frees any reader.
		return err
	}
	err = s.endProcess()
	inspector := inspect.New(runtime.Machine)
	s.connect(&process{runtime: runtime, inspector: inspector, history: rewind.New(runtime.Machine, inspector, budget)})
	s.input.Store(typed)
	s.detectRaces()
	s.startTracer()
	s.breakpoints.restart()
	s.variables.ForgetObjects()
	s.target.Add(&core.Request{On: core.MainClassLoaded, Accept: s.launch})
	s.publish(Starting, nil)
	return err
}

// takeOver begins a process with a run that has hung, or is on loan. Its Start stops at once.
func (s *Session) takeOver(run *boot.Handover) {
	if run.Loan != nil {
		s.borrow(run)
		return
	}
	run.Redirect(s.options.Stdout, s.options.Stderr)
	run.History.Unfollow()
	s.connect(&process{runtime: run.Runtime, inspector: run.Inspector, history: run.History, watcher: run.Watcher, launched: true, hung: true})
	s.armBreakpoints()
	s.publish(Starting, nil)
}

// connect completes a process that has its runtime, inspector and history, and makes it the session's.
func (s *Session) connect(p *process) {
	s.process = p
	p.started = time.Now()
	p.dated = map[*source.File]bool{}
	p.machine = p.runtime.Machine
	s.watchForHangs()
	p.target = core.New(p.machine, p.inspector, s.catalog, p.history)
	p.symbols = p.target.Symbols
	p.history.Restored = s.restored
	p.runtime.C.OnStop = s.stopInC
	s.renewView()
}

// launch hears of the main class. It asks for the stop at main's entry, and arms the breakpoints.
func (s *Session) launch(e *core.Event) (isHit bool) {
	s.launched = true
	if main := symbols.WrittenMain(e.Class); main != nil {
		entry := &core.Request{Report: func(*core.Event) { s.stopFor(ReasonEntry) }}
		entry.Accept = func(*core.Event) bool {
			entry.Remove()
			if s.latestStop() == nil { // The user has seen nothing earlier, so history can begin here.
				s.history.Begin()
			}
			return true
		}
		s.target.Add(entry, core.Site{Method: main, Index: main.FirstLineIndex()})
	}
	s.armBreakpoints()
	return false
}

func (s *Session) renewView() {
	names := newMethodNames(s.symbols)
	s.view = view{
		names:     names,
		scopes:    framescope.NewMaker(s.target, &s.variables, &s.lambdas),
		listings:  map[Method]listing{},
		code:      newCompiledCode(s.runtime.Compiler, s.program.Execution, names),
		framePops: stepping.NewFramePops(s.target, func() bool { return s.deliverPops }, s.reportFramePop),
	}
}

// restored is called when the machine has gone to another time. Whoever took it there arms the
// breakpoints again, if they are wanted.
func (s *Session) restored() {
	s.target.Reset()
	s.breakpoints.disarmed()
	if s.tracer != nil {
		s.tracer.Cancel()
		s.tracer = nil
	}
	s.renewView()
}

// forgetClasses drops what is cached about the machine's classes, after some have been undone or replaced.
func (s *Session) forgetClasses() {
	s.symbols.Forget()
	s.scopes = framescope.NewMaker(s.target, &s.variables, &s.lambdas)
	clear(s.names.known)
	clear(s.listings)
}

func (s *Session) endProcess() error {
	if s.process == nil {
		return nil
	}
	if s.loan != nil {
		return s.giveBack()
	}
	_ = s.CloseInput() // It may be closed already, or not be ours.
	err := s.runtime.Close()
	s.process = nil
	return err
}
