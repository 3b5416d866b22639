package debugger

// The types in this file are plain values: they stay as they are when the program runs on. Their
// strings hold the program's own text unchanged, so pass them through Escape on the way to a terminal.

// A State says what the program is doing.
type State string

// The states of a session.
const (
	Starting State = "starting" // the class library is booting
	Running  State = "running"
	Stopped  State = "stopped"
	Exited   State = "exited"
)

// Status is the session at a glance.
type Status struct {
	Program   string `json:"program"` // the main class, jar or module, as it was given
	JDK       string `json:"jdk"`     // the class library's version
	State     State  `json:"state"`
	HeapUsed  int64  `json:"heapUsed"` // in bytes
	HeapLimit int64  `json:"heapLimit"`
	Classes   int    `json:"classes"` // loaded so far
	Regions   int    `json:"regions"` // of compiled code in use
	FramePops bool   `json:"framePopEvents"`
	InPast    bool   `json:"inPast,omitempty"` // what the program does next has happened already
	// Replayed is, while a backward command runs, the percentage of its current replay that is done. It may need several.
	Replayed   int   `json:"-"`
	LatestStop *Stop `json:"-"` // nil before the first
}

// A Reason says why the program stopped.
type Reason string

// The reasons for a stop.
const (
	ReasonEntry      Reason = "entry"
	ReasonBreakpoint Reason = "breakpoint"
	ReasonStep       Reason = "step"
	ReasonFramePop   Reason = "framepop"
	ReasonWatch      Reason = "watch"
	ReasonException  Reason = "exception"
	ReasonHang       Reason = "hang"  // it is certain; Frame is the guilty thread's newest of the user's own code
	ReasonCrash      Reason = "crash" // C has met a fatal signal; to go on ends the program with code 134
	ReasonRace       Reason = "race"  // before an access that races; Frame is the newest outside the JDK
	ReasonPause      Reason = "pause"
	ReasonStart      Reason = "start" // a backward run has reached the beginning of history
	ReasonEnd        Reason = "end"   // a replay has reached the end of its recording
	ReasonExit       Reason = "exit"  // the program has ended: only ExitCode is set
)

// A Stop is the end of a run.
type Stop struct {
	Reason      Reason         `json:"reason"`
	Thread      string         `json:"thread"`
	ThreadID    ThreadID       `json:"threadId"`
	Frame       *Frame         `json:"frame,omitempty"`       // the newest frame; nil if the thread has none
	Breakpoints []BreakpointID `json:"breakpoints,omitempty"` // those that were hit here
	// Value is what Frame is about to return or throw, at a frame pop or an exit breakpoint, and what
	// the finished frame returned or threw, after a step out of it. It is nil for void.
	Value       *Value  `json:"value,omitempty"`
	ByException bool    `json:"byException"`        // Value is an exception
	Uncaught    bool    `json:"uncaught,omitempty"` // Value is being thrown, and nothing will catch it
	Access      *Access `json:"access,omitempty"`   // at a watchpoint
	Problem     string  `json:"problem,omitempty"`  // why a condition could not be evaluated
	// Findings are the causes of a hang, or what looks stuck at a pause.
	Findings []Finding `json:"findings,omitempty"`
	ExitCode int       `json:"-"`
	// Machine is set at the end of Session.StepMachine.
	Machine *MachineState `json:"machine,omitempty"`
	// CFrame is set at a stop in C. It is the index in Frame.C of the frame that has been selected.
	CFrame *int `json:"cFrame,omitempty"`
	// Signal, such as SIGSEGV, is that of a crash. BadAddress is what the crash could not reach, if anything.
	Signal     string   `json:"signal,omitempty"`
	BadAddress *Address `json:"badAddress,omitempty"`
}

// A ThreadID names a thread for the whole session. The first thread is 1. One that C has started and
// Java does not know has the kernel's number for it, negated.
type ThreadID int

// A Thread is a live Java thread.
type Thread struct {
	ID       ThreadID `json:"id"`
	Name     string   `json:"name"`
	State    string   `json:"state"`              // running, runnable, blocked, waiting or sleeping
	WaitsFor string   `json:"waitsFor,omitempty"` // in a few words, such as "monitor of Ledger#3"
	Daemon   bool     `json:"daemon"`
	Frozen   bool     `json:"frozen,omitempty"`
	Frame    *Frame   `json:"frame,omitempty"` // the newest
}

// A FrameID names a frame until the program runs again. The newest frame has depth 0.
type FrameID struct {
	Thread ThreadID
	Depth  int
}

// A FrameKind says how a frame is being executed.
type FrameKind string

// The kinds of frame.
const (
	Interpreted FrameKind = "interpreted"
	Compiled    FrameKind = "compiled"
	Inlined     FrameKind = "inlined"
	Native      FrameKind = "native"
)

// A Frame is one activation of a method.
type Frame struct {
	Method   Method    `json:"method"`
	Kind     FrameKind `json:"kind"`
	BCI      int       `json:"bci"`            // -1 in a native frame
	Line     int       `json:"line"`           // -1 if unknown
	File     string    `json:"file,omitempty"` // such as Main.java
	Depth    int       `json:"depth"`
	Hidden   bool      `json:"hidden,omitempty"`   // generated glue that Java's stack traces leave out
	Obsolete bool      `json:"obsolete,omitempty"` // its method has been redefined, and it finishes in the old code
	FramePop bool      `json:"framePop,omitempty"` // a frame pop is requested
	Library  string    `json:"library,omitempty"`  // the path of the JNI library that a native frame is in
	Symbol   string    `json:"symbol,omitempty"`   // its C function; an offset such as +0x1139 if the library does not name it
	C        *CStack   `json:"c,omitempty"`        // the C frames that it has made
	// Inline is the innermost function that Kotlin has inlined here. File and Line are then within it.
	Inline *InlineFrame `json:"inline,omitempty"`
	// Own says that the user has written the method, and not the authors of a library.
	Own bool `json:"-"`
}

// A Stack is a slice of a thread's frames, newest first.
type Stack struct {
	Count  int     `json:"count"` // the whole stack's depth
	Frames []Frame `json:"frames"`
}

// An ObjectID names an object for as long as it lives. The first is 1. A struct or array in C has a
// negative one, which lasts until the program runs again.
type ObjectID int

// A Value is a Java value, read from the heap without running any of the program's code.
type Value struct {
	Name string `json:"name,omitempty"` // of the local, field or element
	Type string `json:"type"`           // as in Java source: int[], java.lang.String
	Text string `json:"value"`          // a number, a string's own characters, null, or Cell#17
	// Summary is a glimpse of an object's contents, such as {x: 1, y: 2}, or for the common values of
	// the JDK what their toString would return.
	Summary   string   `json:"summary,omitempty"`
	Truncated bool     `json:"truncated,omitempty"` // Text is only the start of a long string
	Object    ObjectID `json:"id,omitempty"`        // 0 for primitives and null
	Children  int      `json:"children,omitempty"`  // how many fields or elements Session.Children has for it
	// Used says whether the object has received a call. It is nil unless a trace of receivers knows.
	Used *bool `json:"used,omitempty"`

	made    bool   // a string that an expression has made, which is no object
	caption string // of an exception: its Text and Summary, without naming its class twice
}

// Source is the text of a source file.
type Source struct {
	Name        string       // such as Main.java
	Path        string       // where it was found
	Lines       []string     // line n is Lines[n-1]; shared, so do not write to it
	Breakpoints map[int]Mark // by line number
	Inlined     bool         // It is not the method's own file, but that of a function inlined into it.
}

// A Mark is a breakpoint as a listing shows it. The zero Mark is no breakpoint.
type Mark struct {
	ID      BreakpointID `json:"id"`
	Enabled bool         `json:"enabled"`
}

// An Instruction is one bytecode, as it stands in the class file.
type Instruction struct {
	BCI        int    `json:"bci"`
	Line       int    `json:"line"`           // -1 if unknown
	File       string `json:"file,omitempty"` // of the line, if that is not the method's own
	Op         string `json:"op"`
	Operands   string `json:"operands,omitempty"` // with constants and locals' names resolved
	Targets    []int  `json:"targets,omitempty"`  // where it may jump
	Meaning    string `json:"-"`                  // what the opcode does, in one line
	Breakpoint Mark   `json:"breakpoint,omitzero"`
}

// An Address is a place in machine code.
type Address uint64

// A Region is the machine code of one compilation.
type Region struct {
	Method  Method   `json:"method"`
	Start   Address  `json:"start"`
	Size    int      `json:"size"`
	Tier    int      `json:"tier"`
	Inlined []Method `json:"inlined,omitempty"`
	Why     string   `json:"why"`               // it was compiled
	Dropped string   `json:"dropped,omitempty"` // why it is no longer entered
}

// MachineCode is a region's instructions, in address order.
type MachineCode struct {
	Region       Region               `json:"region"`
	Instructions []MachineInstruction `json:"instructions"`
	InlinedCalls []InlinedCall        `json:"inlinedCalls,omitempty"` // numbered from 1
	// Library and Symbol are set, as in a Frame, for the C function of a native method. Its tier is 0.
	Library string `json:"library,omitempty"`
	Symbol  string `json:"symbol,omitempty"`
}

// A MachineInstruction is one instruction of a region.
type MachineInstruction struct {
	Address Address `json:"address"`
	Text    string  `json:"text"`
	BCI     int     `json:"bci"`            // of the bytecode that it belongs to; -1 for entry code and the like
	Cold    bool    `json:"cold,omitempty"` // on a rare path, which is laid out after the common ones
	// Method is set if the bytecode is that of an inlined method, and InlinedCall then numbers one of a MachineCode's.
	Method      Method `json:"method,omitzero"`
	InlinedCall int    `json:"inlinedCall,omitempty"`
}

// A BreakpointID names a breakpoint for the whole session. The first is 1.
type BreakpointID int

// A BreakpointKind says what a breakpoint waits for.
type BreakpointKind string

// The kinds of breakpoint.
const (
	AtLocation BreakpointKind = ""
	Catch      BreakpointKind = "catch" // Location is a class of exceptions, or "" for all
	Watch      BreakpointKind = "watch" // Location is Class.field, or a field or element in the selected frame
)

// A BreakpointRequest says where to stop.
type BreakpointRequest struct {
	// Location is Class.method, Class.method(int,String), Class.method(I)I, Class.method@12,
	// File.java:42, File.java:42#2 for the second lambda on that line, Class:42, a glob such as com.acme.*.save*, *0xADDRESS in compiled code,
	// or in C file.c:42 or the name of a function.
	Location  string `json:"location"`
	Exit      bool   `json:"exit,omitempty"`      // stop when the method is about to pop
	Temporary bool   `json:"temporary,omitempty"` // delete at the first stop

	Kind     BreakpointKind `json:"kind,omitempty"`
	Uncaught bool           `json:"uncaught,omitempty"` // Catch only what nothing else will
	Read     bool           `json:"read,omitempty"`     // Watch reads
	Write    bool           `json:"write,omitempty"`    // Watch writes; implied without Read
	Trigger
}

// A Breakpoint is a request and what has become of it.
type Breakpoint struct {
	ID BreakpointID `json:"id"`
	BreakpointRequest
	Enabled bool     `json:"enabled"`
	Hits    int      `json:"hits"`
	Pending bool     `json:"pending"`           // no class that it names is loaded yet
	Sites   []Site   `json:"sites"`             // where it is installed
	Warning string   `json:"warning,omitempty"` // why it may never be hit
	Object  ObjectID `json:"object,omitempty"`  // the one that it watches; a restart deletes it
	InC     bool     `json:"inC,omitempty"`     // it is pending until a library is loaded, not a class
}

// A Site is a place where a breakpoint is installed.
type Site struct {
	Method Method `json:"method,omitzero"`
	BCI    int    `json:"bci"`            // -1 in a native method
	Line   int    `json:"line"`           // -1 if unknown
	File   string `json:"file,omitempty"` // of the line, if that is not the method's own
	C      CFrame `json:"c,omitzero"`     // in place of Method, in C
}

// A FramePop is a request to stop when one activation is about to pop.
type FramePop struct {
	Thread   string   `json:"thread"`
	ThreadID ThreadID `json:"threadId"`
	Frame    Frame    `json:"frame"`
}

// A StepKind says how far Session.Step goes.
type StepKind int

// The kinds of step.
const (
	StepInstruction StepKind = iota // one bytecode, into calls
	NextInstruction                 // one bytecode, over calls
	StepLine                        // one source line, into calls of the program's own code
	NextLine                        // one source line, over calls
	StepOut                         // out of the selected frame
)
