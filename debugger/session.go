// Package debugger runs a Java program on vmdbg's own JVM, stops it, and looks inside. It knows no
// terminal, and it is the one package of vmdbg that other Go programs may rely on.
//
// A Session is for one goroutine at a time, and the calls that run the program block until it stops.
// Meanwhile, any goroutine may cancel that call's context, which pauses the program, and may call
// Status, Input and CloseInput.
package debugger

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/debugger/internal/source"
	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
)

// A Program is a java command line that has been checked.
type Program boot.Subject

// ParseProgram reads the arguments that would follow the word java, finds the JDK, and compiles the
// program if it is a .java file. The caller's own flags, if any, may stand among the Java options.
func ParseProgram(args []string, flags *flag.FlagSet) (*Program, error) {
	p, err := launch.Parse(args, flags, os.Getenv)
	if err != nil {
		return nil, err
	}
	return (*Program)(boot.Launched(p)), nil
}

// Options are a session's surroundings.
type Options struct {
	// Stdin is the program's standard input. If it is nil, Session.Input supplies that.
	Stdin io.Reader
	// Stdout and Stderr take the program's output. They are called while it runs, perhaps from
	// another goroutine, and must not call the session. Output for a nil writer is dropped.
	Stdout, Stderr io.Writer
	// SourcePath lists folders and jars to search for source, before those found from the class path.
	SourcePath []string
	// HistoryBudget is the memory in bytes that going backwards may take. Zero stands for 1 GiB, and
	// less than that switches history off.
	HistoryBudget int64
	// Record, unless empty, names a file in which the run is saved for vmdbg replay.
	Record string
}

// Errors that callers tell apart.
var (
	ErrExited      = errors.New("the program has exited")
	ErrNoSource    = errors.New("no source")
	ErrNotCompiled = errors.New("not compiled")
)

// A Session is one program under the debugger.
type Session struct {
	program *launch.Program
	replay  *recording.Recording // nil for a live run
	options Options
	catalog *catalog
	sources *source.Finder

	// These outlast a restart.
	breakpoints    []*breakpoint
	lastBreakpoint BreakpointID
	deliverPops    bool
	tracing        *tracing
	passUncaught   bool
	displays       []display
	lastDisplay    DisplayID
	warnings       []string

	*life

	input   atomic.Pointer[typedInput]
	mu      sync.Mutex // guards status and running
	status  Status
	running *vm.Machine
}

// A life is one run of the program, from boot to exit or restart.
type life struct {
	runtime   *boot.Runtime
	machine   *vm.Machine
	compiler  *jit.Compiler // nil if there is none
	inspector *inspect.Inspector
	watcher   *hang.Watcher
	hung      bool // it was taken over at a hang, which is its first stop
	launched  bool // the main class is loaded: from here on, breakpoints are installed

	classes map[string][]*vm.Class // by Method.Class; see loaded
	indexed int                    // how many of the machine's classes that has

	listings map[Method]listing
	named    map[*vm.Method]Method // the screen asks for thousands at each step

	tracer *trace.Tracer // nil while nothing is traced
	ring   *trace.Ring

	machineStepping machineStepping
	heat            heat

	history   *rewind.History
	backwards bool // a search of history is under way, or the jump at its end
	muted     bool // the breakpoints are not in place
	scan      *scan

	subscription *vm.Subscription
	probes       probeTable
	framePops    map[activation]*framePop
	popping      []activation // frames whose pop has been reported, until the program runs again
	unwinding    *vm.Thread   // stopped just before an exception pops its top frame
	step         *step
	stop         *Stop // what the hooks have found in the current run
	selected     FrameID

	ctx      context.Context // of the current run, for the calls that conditions make
	lookups  lookups
	shown    shownDisplays
	reported report
	judged   verdict
}

// NewSession prepares a session. It runs nothing: call Start.
func NewSession(p *Program, options Options) (*Session, error) {
	program, hung, replay := (*boot.Subject)(p).Parts()
	catalog, err := openCatalog(program)
	if err != nil {
		return nil, err
	}
	s := &Session{
		program: program, replay: replay, options: options, catalog: catalog, deliverPops: true,
		sources: source.NewFinder(slices.Concat(options.SourcePath, program.SourceDirs), program.JDK.Home),
	}
	if hung != nil {
		s.takeOver(hung)
		return s, nil
	}
	if err := s.beginLife(); err != nil {
		return nil, errors.Join(err, catalog.close())
	}
	for _, note := range program.Notes {
		if options.Stderr != nil {
			fmt.Fprintln(options.Stderr, note)
		}
	}
	return s, nil
}

// beginLife replaces the machine, if there is one, by a new one.
func (s *Session) beginLife() error {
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
		_ = typed.add("", true) // frees any reader
		return err
	}
	err = s.endLife()
	s.life = newLife(runtime)
	s.history = rewind.New(s.machine, s.inspector, budget)
	s.input.Store(typed)
	s.subscribe()
	s.startTracer()
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b *breakpoint) bool { return b.object != 0 })
	for _, b := range s.breakpoints {
		b.sites, b.probes, b.arrivals = nil, nil, arrivals{}
	}
	s.publish(Starting, nil)
	return err
}

func newLife(runtime *boot.Runtime) *life {
	return &life{
		runtime: runtime, machine: runtime.Machine, compiler: runtime.Compiler, inspector: inspect.New(runtime.Machine),
		classes: map[string][]*vm.Class{}, listings: map[Method]listing{}, named: map[*vm.Method]Method{},
		probes: probeTable{}, framePops: map[activation]*framePop{},
	}
}

func (s *Session) endLife() error {
	if s.life == nil {
		return nil
	}
	_ = s.CloseInput() // it may be closed already, or not be ours
	err := s.runtime.Close()
	s.life = nil
	return err
}

// Close ends the program, without running its shutdown hooks, and frees the machine. The session
// must not be used afterwards.
func (s *Session) Close() error {
	if s.life == nil {
		return nil
	}
	return errors.Join(s.endLife(), s.sources.Close(), s.catalog.close())
}

// Status is safe to call at any time. While the program runs, its figures are those of the previous call.
func (s *Session) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != nil {
		s.running.Pause() // the run loop publishes fresh figures and goes on
	}
	return s.status
}

// publish brings Status up to date.
func (s *Session) publish(state State, latest *Stop) {
	stats := s.machine.Heap.Stats()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = Status{
		Program: s.program.Main, JDK: s.program.JDK.Version, State: state, LatestStop: latest, FramePops: s.deliverPops,
		HeapUsed: int64(stats.Used), HeapLimit: int64(stats.Size), Classes: len(s.machine.Classes()), Regions: s.liveRegions(),
		InPast: s.history.InPast(),
	}
}

// republish is publish for a call that does not run the program.
func (s *Session) republish() { s.publish(s.status.State, s.status.LatestStop) }

// alive returns ErrExited once the program has.
func (s *Session) alive() error {
	if _, exited := s.machine.Exited(); exited {
		return ErrExited
	}
	return nil
}
