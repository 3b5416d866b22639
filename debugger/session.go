// Package debugger runs a Java program on vmdbg's own JVM, stops it, and looks inside. It knows no
// terminal, and it is the one package of vmdbg that other Go programs may rely on.
//
// A Session is for one goroutine at a time, and the calls that run the program block until it stops.
// Meanwhile, any goroutine may cancel that call's context, which pauses the program, and may call
// Status, Input and CloseInput.
package debugger

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"

	"example.com/vmdbg/vm/launch"
)

// A Program is a java command line that has been checked.
type Program struct{ launch *launch.Program }

// ParseProgram reads the arguments that would follow the word java, finds the JDK, and compiles the
// program if it is a .java file. The caller's own flags, if any, may stand among the Java options.
func ParseProgram(args []string, flags *flag.FlagSet) (*Program, error) {
	p, err := launch.Parse(args, flags, os.Getenv)
	if err != nil {
		return nil, err
	}
	return &Program{p}, nil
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
}

// Errors that callers tell apart.
var (
	ErrExited      = errors.New("the program has exited")
	ErrNoSource    = errors.New("no source")
	ErrNotCompiled = errors.New("not compiled")
)

var errNoMachine = errors.New("the session is not connected to a machine yet")

// A Session is one program under the debugger.
type Session struct{}

// NewSession prepares a session. It runs nothing: call Start.
func NewSession(p *Program, options Options) (*Session, error) { return nil, errNoMachine }

// Close ends the program, without running its shutdown hooks, and frees the machine.
func (s *Session) Close() error { return errNoMachine }

// Start boots the class library and runs to the first bytecode of main, or to the program's exit if
// it cannot be launched, which the program's standard error then explains.
func (s *Session) Start(ctx context.Context) (*Stop, error) { return nil, errNoMachine }

// Restart starts the program again from the top, keeping breakpoints.
func (s *Session) Restart(ctx context.Context) (*Stop, error) { return nil, errNoMachine }

// Continue runs until something stops the program, it exits, or ctx ends.
func (s *Session) Continue(ctx context.Context) (*Stop, error) { return nil, errNoMachine }

// Step takes count steps in the selected thread. Any other stop ends them early.
func (s *Session) Step(ctx context.Context, kind StepKind, count int) (*Stop, error) {
	return nil, errNoMachine
}

// Status is safe to call at any time. While the program runs, its figures may lag a little.
func (s *Session) Status() Status { return Status{} }

// Input adds to the program's standard input. It is safe to call at any time, and does not block.
func (s *Session) Input(text string) error { return errNoMachine }

// CloseInput ends the program's standard input. It is safe to call at any time.
func (s *Session) CloseInput() error { return errNoMachine }

// Threads lists the live threads, oldest first.
func (s *Session) Threads() []Thread { return nil }

// Selected is the frame that commands act on. Each stop selects the newest frame of its thread.
func (s *Session) Selected() FrameID { return FrameID{} }

// Select chooses a thread and one of its frames.
func (s *Session) Select(frame FrameID) error { return errNoMachine }

// Stack returns at most limit frames of a thread, or all if limit is negative, beginning at depth start.
// A negative start counts from the oldest frame.
func (s *Session) Stack(thread ThreadID, start, limit int) (Stack, error) {
	return Stack{}, errNoMachine
}

// Frame describes one frame.
func (s *Session) Frame(id FrameID) (Frame, error) { return Frame{}, errNoMachine }

// Locals returns the variables in scope. Without debug information they are named for their slots.
func (s *Session) Locals(id FrameID) ([]Value, error) { return nil, errNoMachine }

// Operands returns the operand stack, bottom first. A long or double is one value.
func (s *Session) Operands(id FrameID) ([]Value, error) { return nil, errNoMachine }

// Children returns at most limit of an object's fields or elements, beginning with number start.
func (s *Session) Children(object ObjectID, start, limit int) ([]Value, error) {
	return nil, errNoMachine
}

// FindMethods returns the methods that a location names, whether or not their classes are loaded.
func (s *Session) FindMethods(location string) ([]Method, error) { return nil, errNoMachine }

// Source returns the file that declares a method, or an error that wraps ErrNoSource.
func (s *Session) Source(m Method) (Source, error) { return Source{}, errNoMachine }

// Bytecode lists a method's instructions. A native or abstract method has none.
func (s *Session) Bytecode(m Method) ([]Instruction, error) { return nil, errNoMachine }

// MachineCode returns a method's current compiled code, or an error that wraps ErrNotCompiled.
func (s *Session) MachineCode(m Method) (MachineCode, error) { return MachineCode{}, errNoMachine }

// Regions lists the compiled code, oldest first.
func (s *Session) Regions() []Region { return nil }

// Compile compiles a method now.
func (s *Session) Compile(m Method) error { return errNoMachine }

// Deoptimize drops a method's compiled code and moves its frames to the interpreter.
func (s *Session) Deoptimize(m Method) error { return errNoMachine }

// Break sets a breakpoint.
func (s *Session) Break(request BreakpointRequest) (Breakpoint, error) {
	return Breakpoint{}, errNoMachine
}

// Breakpoints lists the breakpoints, oldest first.
func (s *Session) Breakpoints() []Breakpoint { return nil }

// DeleteBreakpoint removes a breakpoint.
func (s *Session) DeleteBreakpoint(id BreakpointID) error { return errNoMachine }

// EnableBreakpoint switches a breakpoint on or off.
func (s *Session) EnableBreakpoint(id BreakpointID, enabled bool) error { return errNoMachine }

// RequestFramePop asks for a stop when a frame is about to pop, by return or by exception.
func (s *Session) RequestFramePop(id FrameID) (FramePop, error) { return FramePop{}, errNoMachine }

// CancelFramePop withdraws the request for one frame.
func (s *Session) CancelFramePop(id FrameID) error { return errNoMachine }

// FramePops lists the requests of all threads.
func (s *Session) FramePops() []FramePop { return nil }

// DeliverFramePops switches frame-pop stops on or off. A request ends with its frame either way.
func (s *Session) DeliverFramePops(on bool) {}

// CompleteLocation returns the class and method names that begin with prefix, sorted.
func (s *Session) CompleteLocation(prefix string) []string { return nil }

// Locate returns the first place that a location names. A line need not have code.
func (s *Session) Locate(location string) (Site, error) { return Site{}, errNoMachine }
