// Package run runs a program to its end, as java does, and explains it if it hangs. It is not
// offered as API.
package run

import (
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
	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/debugger/internal/source"
	"example.com/vmdbg/debugger/outfile"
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
)

func (o *OnHang) String() string { return string(*o) }

// Set reads the flag.
func (o *OnHang) Set(word string) error {
	*o = OnHang(word)
	if *o != Report && *o != Debug && *o != Wait {
		return fmt.Errorf("it must be %s, %s or %s", Report, Debug, Wait)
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
	OnHang  OnHang        // Report if empty
	// Summary, unless nil, is called once the program has ended, and is reported before its exit.
	Summary func() command.Outcome
	// Debugger takes over under OnHang Debug, and returns the exit code.
	Debugger func(*debugger.Program) int
}

// A run's methods belong to the machine's goroutine.
type run struct {
	Options
	machine *vm.Machine
	watcher *hang.Watcher
	printer *command.Printer
	stuck   bool // the machine was stopped for a hang
}

// Program runs a program and returns its exit code. It leaves the machine's memory to the end of
// the process, which frees it faster.
func Program(program *launch.Program, options Options) (int, error) {
	// Reports are no output of the program's, so as text they go to standard error.
	r := &run{Options: options, printer: command.NewPrinter(options.Stderr, options.Stderr, false)}
	stdout, stderr := options.Stdout, options.Stderr
	if options.JSON {
		r.printer = command.NewPrinter(options.Stdout, options.Stderr, true)
		stdout, stderr = r.printer.ProgramOutput()
	}
	var outputs [2]redirectable
	var log *journal.Journal
	if options.OnHang == Debug {
		log = journal.New()
		stdout, stderr = outputs[0].to(stdout), outputs[1].to(stderr)
	}
	runtime, err := boot.New(program, boot.Options{
		Host:            host.Config{Stdin: options.Stdin, Stdout: stdout, Stderr: stderr, Env: options.Env, OwnsSignals: true, OnSignal: r.signalled, OwnedFiles: options.ownedFiles()},
		StressCollector: options.StressCollector,
		Journal:         log,
		Record:          options.Record,
		Warn:            func(text string) { fmt.Fprintln(options.Stderr, "vmdbg:", debugger.Escape(text)) },
	})
	if err != nil {
		return 0, err
	}
	if runtime.Compiler != nil {
		runtime.Compiler.Unhurried = true
	}
	r.machine = runtime.Machine
	for _, out := range options.Outputs {
		out.AwaitLaunch(r.machine)
	}
	if options.Attach != nil {
		options.Attach(runtime.Machine, runtime.Compiler)
	}
	watching := hang.Options{Inspector: inspect.New(r.machine), Source: SourcesOf(program)}
	if options.OnHang != Wait {
		watching.OnHang = r.hung
	}
	if options.Trace != nil {
		options.Trace.Start(r.machine, runtime.Compiler, watching.Inspector)
	}
	var history *rewind.History
	if options.OnHang == Debug {
		history = rewind.New(r.machine, watching.Inspector, rewind.DefaultBudget)
		history.Follow()
	}
	r.watcher = hang.Watch(r.machine, watching)
	err = r.runMachine()
	if _, exited := r.machine.Exited(); r.stuck && !exited {
		r.machine.Host().LeaveSignal(syscall.SIGINT) // it is the debugger's from here on
		hung := boot.Hung(&boot.Handover{
			Runtime: runtime, Inspector: watching.Inspector, Watcher: r.watcher, History: history,
			Redirect: func(stdout, stderr io.Writer) { outputs[0].to(stdout); outputs[1].to(stderr) },
		})
		return options.Debugger((*debugger.Program)(hung)), nil
	}
	if options.Trace != nil {
		options.Trace.Finish()
	}
	runtime.FinishRecording()
	runtime.JNI.FinalizeProcess()
	runtime.JNI.Close()
	code, _ := r.machine.Exited()
	if options.Summary != nil {
		r.printer.Print(options.Summary())
	}
	if !options.JSON || err != nil {
		return code, err
	}
	_ = r.printer.Close() // Err has it
	r.printer.Print(command.Outcome{Result: command.Stopped{Stop: &debugger.Stop{Reason: debugger.ReasonExit, ExitCode: code}}})
	return code, r.printer.Err()
}

// ownedFiles are the streams that are the program's alone, because vmdbg will have nothing to say there.
func (o *Options) ownedFiles() []*os.File {
	if o.OnHang == Debug || o.Trace != nil || o.Summary != nil {
		return nil
	}
	streams := []any{o.Stdin, o.Stdout}
	if o.OnHang == Wait && o.Timeout == 0 {
		streams = append(streams, o.Stderr)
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

// runMachine runs with the timeout and SIGQUIT in force.
func (r *run) runMachine() error {
	var over atomic.Bool
	defer over.Store(true)
	later := func(work func()) {
		r.machine.Post(func() {
			if !over.Load() {
				work()
			}
		})
	}
	if r.Timeout > 0 {
		defer time.AfterFunc(r.Timeout, func() { later(r.timedOut) }).Stop()
	}
	quits := make(chan os.Signal, 1)
	signal.Notify(quits, syscall.SIGQUIT)
	defer close(quits)
	defer signal.Stop(quits)
	go func() {
		for range quits {
			later(func() { r.reportAll("the program goes on after this report") })
		}
	}()
	return r.machine.Run()
}

func (r *run) hung() {
	findings := r.watcher.Diagnose(false)
	switch {
	case len(findings) == 0:
	case r.OnHang == Debug:
		r.stuck = true
		r.machine.Stop()
	default:
		r.report("the program hangs", command.Hang{Findings: findings})
		r.machine.Journal().Finish("the program hung")
		r.machine.Halt(ExitHung)
	}
}

func (r *run) timedOut() {
	r.reportAll(fmt.Sprintf("the program has not ended after %v", r.Timeout))
	r.machine.Journal().Finish(fmt.Sprintf("the program was stopped after %v", r.Timeout))
	r.machine.Halt(ExitHung)
}

// signalled explains Ctrl-C, if anything looks stuck, before the program shuts down. Any goroutine may call it.
func (r *run) signalled(sig host.Signal) {
	if sig != syscall.SIGINT {
		return
	}
	r.machine.Post(func() {
		if findings := r.watcher.Diagnose(true); len(findings) > 0 {
			r.report("interrupted", command.Hang{Findings: findings})
		}
	})
}

func (r *run) reportAll(occasion string) {
	r.report(occasion, command.Hang{Findings: r.watcher.Diagnose(true), Threads: r.watcher.Overview()})
}

func (r *run) report(occasion string, report command.Hang) {
	recording.Diagnosed(r.machine.Journal(), report.Findings, report.Threads)
	if r.Trace != nil {
		r.Trace.Stream.Flush()
	}
	if !r.JSON {
		fmt.Fprintf(r.Stderr, "\nvmdbg: %s\n\n", occasion)
	}
	r.printer.Print(command.Outcome{Result: report})
}

// SourcesOf looks for source only once a report asks for some.
func SourcesOf(program *launch.Program) func(*vm.Class) []string {
	finder, path := source.NewFinder(program.SourceDirs, program.JDK.Home), sync.OnceValue(program.OpenPath)
	return func(c *vm.Class) []string {
		_, origin, _ := path().Class(c.Name) // without an origin, the other places are still searched
		if file := finder.Find(source.Class{Name: inspect.UTF8(c.Name), SourceFile: inspect.UTF8(c.File.SourceFile), Origin: origin}); file != nil {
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
