// Package debugger runs a Java program on vmdbg's own JVM, stops it, and looks inside. It knows no
// terminal, and it is the one package of vmdbg that other Go programs may rely on.
//
// A Session is for one goroutine at a time, and the calls that run the program block until it stops.
// Meanwhile, any goroutine may cancel that call's context, which pauses the program, and may call
// Status, Input and CloseInput.
package debugger

// A Session is a client of internal/core. It turns the user's breakpoints, steps and frame pops into
// the core's requests, and the core's events and the machine's state into plain values.

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/attachapi"
	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/source"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/debugger/recording"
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
	// Encoding names the charset of source files, as for javac. The default is UTF-8.
	Encoding string
	// HistoryBudget is the memory in bytes that going backwards may take. Zero stands for 1 GiB, and
	// less than that switches history off.
	HistoryBudget int64
	// Record, unless empty, names a file in which the run is saved for vmdbg replay.
	Record string
	// Races has each data race stop the program.
	Races bool
}

// CheckEncoding fails for a name that Options.Encoding cannot have.
func CheckEncoding(name string) error { return source.CheckEncoding(name) }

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
	tools   *attachapi.Listener // nil unless the session has started the program itself
	catalog *symbols.Catalog

	// These outlast a restart.
	edits        edits
	breakpoints  breakpointList
	displays     displayList
	variables    expr.Variables
	deliverPops  bool
	passUncaught bool
	tracing      *tracing
	warnings     []string

	*process

	input atomic.Pointer[typedInput]
	board statusBoard
}

// NewSession prepares a session. It runs nothing: call Start.
func NewSession(p *Program, options Options) (*Session, error) {
	program, hung, replay := (*boot.Subject)(p).Parts()
	if program.JDWP != nil {
		return nil, errors.New("-agentlib:jdwp is for vmdbg run and vmdbg replay: here vmdbg is itself the debugger, so leave it out")
	}
	catalog, err := symbols.OpenCatalog(program)
	if err != nil {
		return nil, err
	}
	catalog.Sources = source.NewFinder(slices.Concat(options.SourcePath, program.SourceDirs), program.JDK.Home, cmp.Or(options.Encoding, program.Encoding))
	s := &Session{program: program, replay: replay, options: options, catalog: catalog, deliverPops: true}
	if hung != nil {
		s.takeOver(hung)
		return s, nil
	}
	if err := s.beginProcess(); err != nil {
		return nil, errors.Join(err, catalog.Close())
	}
	for _, note := range program.Notes {
		if options.Stderr != nil {
			fmt.Fprintln(options.Stderr, note)
		}
	}
	return s, nil
}

// Close ends the program, without running its shutdown hooks, and frees the machine. The session
// must not be used afterwards.
func (s *Session) Close() error {
	if s.tools != nil {
		s.tools.Close()
	}
	if s.process == nil {
		return nil
	}
	return errors.Join(s.endProcess(), s.edits.workshop.Close(), s.catalog.Sources.Close(), s.catalog.Close())
}

// alive returns ErrExited once the program has.
func (s *Session) alive() error {
	if s.target.Exited() {
		return ErrExited
	}
	return nil
}
