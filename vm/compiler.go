package vm

import (
	"math"
	"time"

	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/launch"
	"example.com/vmdbg/vm/memory"
)

// hotness is how many calls and loop rounds make a method worth compiling.
const hotness = 500

// Compiler is what the machine needs of a JIT.
type Compiler interface {
	// Stubs returns the entry of a method without machine code, and Context.ReturnToGo.
	Stubs() (callGo, returnToGo memory.Addr)
	// Compile makes m's machine code and sets its Entry, or reports that it cannot.
	Compile(m *Method, why string) bool
	// Drop ends m's machine code. No frame is in it any more.
	Drop(m *Method, why string)
	// EntryAt is where m's machine code takes frame up at an instruction, if it can be entered there.
	EntryAt(m *Method, index int, frame interp.Frame) (interp.Entry, bool)
	// Run runs machine code from an entry, and from each that the handler gives for an exit, until it gives none.
	Run(first interp.Entry, handler interp.ExitHandler)
	// TakeExit comes first at each of those exits, some of which only the compiler understands.
	TakeExit(interp.Exit) interp.Exit
	// CallSite describes the caller at a return address.
	CallSite(returnAddress memory.Addr) *CallSite
	// IsInvalid reports whether an address lies in optimised code that has been invalidated.
	IsInvalid(address memory.Addr) bool
	// Invalidate ends the optimised code that holds m's, and reports whether there was any.
	Invalidate(m *Method, why string) bool
	// Forget drops the profile of a body that has no machine code any more and will not run again.
	Forget(m *Method)
	// DropUnloaded frees what is kept about the machine code of classes that have been unloaded.
	DropUnloaded()
	// Code is the memory that checkpoints save beside the compiler's Go data.
	Code() memory.Span
	// Rewound comes after a checkpoint has been restored.
	Rewound()
}

// SetCompiler gives the machine a JIT. It must come before the first Run.
func (m *Machine) SetCompiler(c Compiler) {
	m.compiler = c
	m.Stubs.CallGo, m.context.ReturnToGo = c.Stubs()
}

func firstBudget(program *launch.Program) int32 {
	if program.Execution == launch.CompileAlways {
		return 0
	}
	return hotness
}

// warm counts a call or a loop round that the interpreter did not, and reports whether the method
// has machine code.
func (m *Machine) warm(method *Method, why string) bool {
	if !method.SpendBudget() {
		return method.IsCompiled()
	}
	if m.Program.Execution == launch.CompileAlways {
		why = "-Xcomp"
	}
	if m.Program.Execution == launch.InterpretOnly || !m.compile(method, why) {
		method.SetBudget(math.MaxInt32)
	}
	return method.IsCompiled()
}

// chargeCrossing comes when the top frame is entered. If just one of caller and callee is interpreted,
// the call and its return both go through Go, which costs as much as interpreting many calls. So the
// interpreted one is brought that much nearer to being compiled.
func (t *Thread) chargeCrossing(callee *Method) {
	const cost = 7
	header := t.top.Header()
	distance := header.Link &^ interp.LinkFlags
	switch {
	case header.Return != t.context.ReturnToGo:
		callee.Hasten(cost)
	case callee.IsCompiled() && distance != 0:
		t.machine.methodOf(t.top + interp.Frame(distance)).Hasten(cost)
	}
}

// considerLoop moves a frame whose loop has become hot into machine code: on-stack replacement.
func (t *Thread) considerLoop() {
	header := t.top.Header()
	method := t.machine.methodOf(t.top)
	if method.Record().Budget < 0 && t.machine.warm(method, "hot loop") && !t.IsStepped() {
		header.Method |= interp.Compiled
	}
}

// considerNative offers a native method to the compiler once, which has bodies for a few.
func (m *Machine) considerNative(method *Method) {
	if !method.Offered && isPlainNative(method) && m.Program.Execution != launch.InterpretOnly {
		method.Offered = true
		m.compile(method, "intrinsic")
	}
}

func (m *Machine) compile(method *Method, why string) bool {
	start := time.Now()
	if m.compiler != nil && m.compiler.Compile(method, why) {
		method.SetCompiled()
	}
	m.Tally.Compiling += time.Since(start)
	return method.IsCompiled()
}

// Compile compiles a method now, and reports whether it has machine code. Its class must be linked.
func (m *Machine) Compile(method *Method) bool {
	if method.Code == nil || method.Class.State == Loaded && !method.Class.IsTrusted() || method.Prepare() != nil {
		return false
	}
	return method.IsCompiled() || m.compile(method, "requested")
}

// Deoptimize drops a method's machine code. Its frames go on in the interpreter, until it is hot again.
func (m *Machine) Deoptimize(method *Method) {
	m.invalidate(method, "requested")
	if method.IsCompiled() {
		m.drop(method, "requested")
		m.eachFrameOf(method, Frame.Deoptimize)
		if method.Code != nil {
			method.SetBudget(hotness)
		}
	}
}

// recompile replaces a method's machine code under its frames, which stay compiled.
func (m *Machine) recompile(method *Method, why string) {
	m.invalidate(method, why)
	if !method.IsCompiled() {
		return
	}
	m.drop(method, why)
	method.Offered = false
	if method.Code != nil {
		m.compile(method, why)
	}
}

func (m *Machine) drop(method *Method, why string) {
	m.eachFrameOf(method, func(f Frame) {
		if f.inCall {
			f.park()
		}
	})
	m.DrainLog()
	method.SetInterpreted()
	m.compiler.Drop(method, why)
}

func (m *Machine) eachFrameOf(method *Method, visit func(Frame)) {
	for _, t := range m.Threads() {
		for frame := range t.Frames() {
			if frame.Method == method {
				visit(frame)
			}
		}
	}
}
