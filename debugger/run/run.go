// Package run runs a program to its end, as java does, and explains it if it hangs. It is not
// offered as API.
package run

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/attachapi"
	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/debugger/internal/source"
	"example.com/vmdbg/debugger/jdwp"
	"example.com/vmdbg/debugger/outfile"
	"example.com/vmdbg/debugger/race"
	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
)

// ExitHung is the exit code after a hang or a timeout.
const ExitHung = 124

// OnHang is what to do when a hang is certain. It is a flag.Value.
type OnHang string

// The ways to meet a hang.
const (
	Report OnHang = "report"
	Debug  OnHang = "debug"
	Wait   OnHang = "wait"
	Attach OnHang = "attach"
)

func (o *OnHang) String() string { return string(*o) }

// Set reads the flag.
func (o *OnHang) Set(word string) error {
	*o = OnHang(word)
	if *o != Report && *o != Debug && *o != Wait && *o != Attach {
		return fmt.Errorf("it must be %s, %s, %s or %s", Report, Debug, Attach, Wait)
	}
	return nil
}

// Options are what a run needs beside its program.
type Options struct {
	Stdin           io.Reader
	Stdout, Stderr  io.Writer
	Env             []string
	StressCollector bool
	// Record, unless empty, names the file that the run is saved in.
	Record string
	// Outputs are files that keep their old contents unless the program launches.
	Outputs []*outfile.File
	// Attach, unless nil, is given the machine before it runs. The compiler is nil if there is none.
	Attach func(*vm.Machine, *jit.Compiler)
	// Trace, unless nil, is started before the program, and finished before its exit is reported.
	Trace *trace.Job
	// JSON makes Stdout a stream of events, which carry the program's output too.
	JSON    bool
	Timeout time.Duration // zero for none
	// Stuck, unless zero, is for how long a suspicion may hold unchanged. Races looks for data races.
	Stuck  time.Duration
	Races  bool
	OnHang OnHang // Report if empty
	// Summary, unless nil, is called once the program has ended, and is reported before its exit.
	Summary func() command.Outcome
	// Debugger takes over under OnHang Debug, and returns the exit code.
	Debugger func(*debugger.Program) int

	// Gate, unless nil, lets debuggers attach. With Suspend, the program waits at main for the first.
	Gate    *Gate
	Suspend bool
	// History is the memory that the run's own history may take, from main on. It keeps none unless that is above zero.
	History int64
	// TestDebugger, unless nil, borrows the program at its first test method.
	TestDebugger Debugger
}

// A run's methods belong to the machine's goroutine.
type run struct {
	Options
	tools    *attachapi.Listener
	runtime  *boot.Runtime
	machine  *vm.Machine
	watcher  *hang.Watcher
	watching hang.Options
	detector *race.Detector // nil without Races
	told     map[string]bool
	history  *rewind.History // nil if none is kept
	printer  *command.Printer
	outputs  [2]redirectable // only under OnHang Debug
	timeout  countdown
	debugs   bool // The machine was stopped for a hang, which Options.Debugger is to get.
	over     bool // The machine has ended, or is that debugger's.
	lending

	server *jdwp.Server // nil without -agentlib:jdwp
	toldOf []string     // the hang that has been reported while its debugger was connected
}

// Program runs a program and returns its exit code. It leaves the machine's memory to the end of
// the process, which frees it faster.
func Program(program *launch.Program, options Options) (int, error) {
	r := &run{Options: options, tools: attachapi.New()}
	defer r.tools.Close()
	if r.Gate == nil {
		r.Gate = NewGate()
	}
	if err := r.boot(program); err != nil {
		return 0, err
	}
	r.watch(program)
	err := r.runMachine()
	if r.server != nil {
		r.server.Close()
	}
	_, exited := r.machine.Exited()
	if r.debugs && !exited {
		return r.debugHang(), nil
	}
	return r.finish(err)
}

// boot makes the machine.
func (r *run) boot(program *launch.Program) (err error) {
	// Reports are no output of the program's, so as text they go to standard error.
	r.printer = command.NewPrinter(r.Stderr, r.Stderr, false)
	stdout, stderr := r.Stdout, r.Stderr
	if r.JSON {
		r.printer = command.NewPrinter(r.Stdout, r.Stderr, true)
		stdout, stderr = r.printer.ProgramOutput()
	}
	if r.OnHang == Debug {
		stdout, stderr = r.outputs[0].to(stdout), r.outputs[1].to(stderr)
		r.History = cmp.Or(r.History, rewind.DefaultBudget)
	}
	if err := r.openServer(program, stdout); err != nil {
		return err
	}
	var log *journal.Journal
	if r.keepsHistory() {
		log = journal.New()
	}
	r.runtime, err = boot.New(program, boot.Options{
		Host: host.Config{
			Stdin: r.Stdin, Stdout: stdout, Stderr: stderr, Env: r.Env,
			OwnsSignals: true, OnSignal: r.signalled, OwnedFiles: r.ownedFiles(),
		},
		StressCollector: r.StressCollector,
		Journal:         log,
		Tools:           r.tools,
		Explain:         r.findingsAsText,
		Record:          r.Record,
		Warn:            func(text string) { fmt.Fprintln(r.Stderr, "vmdbg:", debugger.Escape(text)) },
	})
	if err != nil {
		return err
	}
	r.machine = r.runtime.Machine
	r.runtime.C.OnCrash = r.reportCrash
	if r.runtime.Compiler != nil {
		r.runtime.Compiler.Unhurried = true
	}
	return nil
}

func (o *Options) keepsHistory() bool { return o.History > 0 }

// watch connects all that follows the machine.
func (r *run) watch(program *launch.Program) {
	for _, out := range r.Outputs {
		out.AwaitLaunch(r.machine)
	}
	if r.Attach != nil {
		r.Attach(r.machine, r.runtime.Compiler)
	}
	r.watching = hang.Options{Inspector: inspect.New(r.machine), Source: SourcesOf(program)}
	if r.OnHang != Wait {
		r.watching.OnHang = r.hung
	}
	if r.Trace != nil {
		r.Trace.Start(r.machine, r.runtime.Compiler, r.watching.Inspector)
	}
	if r.keepsHistory() || r.OnHang == Debug {
		r.history = rewind.New(r.machine, r.watching.Inspector, r.History)
		r.history.Follow()
	}
	if r.server != nil {
		r.watching.OnFrozen = func() {} // The debugger has suspended those threads, and knows it.
	}
	r.detectRaces()
	r.watcher = hang.Watch(r.machine, r.watching)
	r.awaitDebuggers()
	if r.server != nil {
		r.server.Attach(r.machine)
		r.server.OnDisconnect = r.watcher.Resume
	}
}

// debugHang gives a hung program to the debugger for good.
func (r *run) debugHang() int {
	r.machine.Host().LeaveSignal(syscall.SIGINT) // it is the debugger's from here on
	handover := r.handover()
	handover.Redirect = func(stdout, stderr io.Writer) {
		r.outputs[0].to(stdout)
		r.outputs[1].to(stderr)
	}
	return r.Debugger((*debugger.Program)(boot.HandedOver(handover)))
}

// finish completes the outputs of a program that has ended, perhaps with a failure of the machine's.
func (r *run) finish(failure error) (int, error) {
	if r.Trace != nil {
		r.Trace.Finish()
	}
	r.runtime.FinishRecording()
	r.runtime.JNI.FinalizeProcess()
	r.runtime.JNI.Close()
	code, _ := r.machine.Exited()
	code = r.concludeRaces(code)
	if r.Summary != nil {
		r.printer.Print(r.Summary())
	}
	if !r.JSON || failure != nil {
		return code, failure
	}
	_ = r.printer.Close() // Err has it
	r.printer.Print(command.Outcome{Result: command.Stopped{Stop: &debugger.Stop{Reason: debugger.ReasonExit, ExitCode: code}}})
	return code, r.printer.Err()
}

// ownedFiles are the streams that are the program's alone, because vmdbg will have nothing to say there.
func (r *run) ownedFiles() []*os.File {
	if r.OnHang == Debug || r.Trace != nil || r.Summary != nil || r.server != nil {
		return nil
	}
	streams := []any{r.Stdin, r.Stdout}
	if r.OnHang == Wait && r.Timeout == 0 && r.Stuck == 0 && !r.Races {
		streams = append(streams, r.Stderr)
	}
	var files []*os.File
	for _, stream := range streams {
		if file, ok := stream.(*os.File); ok {
			files = append(files, file)
		}
	}
	return files
}

// Recorded is the program that replays a run which Options.Record has saved. The recording must have been matched.
func Recorded(r *recording.Recording) *debugger.Program { return (*debugger.Program)(boot.Recorded(r)) }

// runMachine runs to the program's end or to a hang that is to be debugged, with the timeout and SIGQUIT in force.
func (r *run) runMachine() error {
	defer func() { r.over = true }()
	r.timeout = countdown{left: r.Timeout, expired: func() { r.later(r.timedOut) }}
	r.timeout.resume()
	defer r.timeout.pause()
	defer r.awaitStuck()()
	quits := make(chan os.Signal, 1)
	signal.Notify(quits, syscall.SIGQUIT)
	defer close(quits)
	defer signal.Stop(quits)
	go func() {
		for range quits {
			if !r.tools.TakeSignal() {
				r.later(func() { r.reportAll("the program goes on after this report") })
			}
		}
	}()
	for {
		err := r.runOnce()
		if _, exited := r.machine.Exited(); exited || err != nil {
			return err
		}
		if r.debugs {
			r.Gate.close()
			return nil
		}
		r.serveDebuggers()
	}
}

// later has the machine's goroutine do some work, unless a debugger has the machine by then. Any goroutine may call it.
func (r *run) later(work func()) {
	r.machine.Post(func() {
		if !r.over && !r.lent {
			work()
		}
	})
}

// SourcesOf looks for source only once a report asks for some.
func SourcesOf(program *launch.Program) func(linemap.File) []string {
	finder, path := source.NewFinder(program.SourceDirs, program.JDK.Home, program.Encoding), sync.OnceValue(program.OpenPath)
	return func(f linemap.File) []string {
		_, origin, _ := path().Class(f.Class) // without an origin, the other places are still searched
		file := finder.Find(source.Class{Name: inspect.UTF8(f.Class), SourceFile: f.Name, Origin: origin})
		if file != nil {
			return file.Lines
		}
		return nil
	}
}

// A redirectable is an output of the program's that a debugger can take over.
type redirectable struct{ target atomic.Pointer[io.Writer] }

func (r *redirectable) to(w io.Writer) io.Writer {
	r.target.Store(&w)
	return r
}

func (r *redirectable) Write(b []byte) (int, error) { return (*r.target.Load()).Write(b) }
