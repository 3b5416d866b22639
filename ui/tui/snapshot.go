package tui

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// A snapshot is all that the panes draw: plain values, read from the session after each job.
type snapshot struct {
	query       query
	status      debugger.Status
	runs        int // how often the program has run, so that panes can tell a new stop from a new look
	selected    debugger.FrameID
	selectedC   int               // one more than the index of the selected C frame, or 0
	threads     []debugger.Thread // daemons last
	depth       int               // of the selected thread's stack
	frames      []debugger.Frame  // a window of that stack
	breakpoints []debugger.Breakpoint
	regions     []debugger.Region
	heat        map[debugger.Address]float64
	tracing     debugger.TraceOptions
	trace       []debugger.TraceRecord // of the selected thread
	hang        []command.Row          // only if the query asks for it
	history     debugger.History       // likewise
	wayBack     bool                   // the program has exited or hangs, and has a history
	here        place                  // the selected frame, with the code being browsed if there is any
	sides       [2]place               // the frames under comparison
}

// A place is a frame's code and values.
type place struct {
	frame     *debugger.Frame // nil if there is none
	pin       pin
	code      *code
	machine   *machineListing  // nil if the code is not compiled
	pc        debugger.Address // where the frame stands in optimised code, or after stepm in any
	locals    []valueRow
	operands  []valueRow
	inC       *debugger.CFrame       // nil unless the place is one of the frame's C frames
	registers *debugger.MachineState // of that, if they are to be shown
}

// hasSource is also true where there is no code to show.
func (p place) hasSource() bool { return p.code == nil || len(p.code.source.Lines) > 0 }

// stands reports whether the code is that of the frame.
func (p place) stands() bool {
	return p.frame != nil && p.code != nil && p.code.method == p.frame.Method
}

// A pin names a frame for as long as it lives, by counting from the oldest frame.
type pin struct {
	thread  debugger.ThreadID
	height  int
	method  debugger.Method
	cHeight int // likewise among its C frames, or 0 for the Java frame
}

// A query says which of the session's unbounded data the screen wants.
type query struct {
	firstFrame int
	explaining bool            // the hang view is open
	timeline   int             // its columns, or 0 if it does not show
	browsing   debugger.Method // zero for the selected frame's method
	pins       [2]pin          // zero unless comparing
	unfolded   map[string]int  // how many children to show, by value path; never written to
}

// frameWindow is how many frames a snapshot holds. It is well over twice the tallest screen.
const frameWindow = 384

func (q query) equal(other query) bool {
	return q.firstFrame == other.firstFrame && q.explaining == other.explaining && q.browsing == other.browsing && q.pins == other.pins &&
		q.timeline == other.timeline && maps.Equal(q.unfolded, other.unfolded)
}

func (q query) comparing() bool { return q.pins != [2]pin{} }

// code is a method's source and bytecode.
type code struct {
	method   debugger.Method
	source   debugger.Source
	noSource string // why
	bytecode []debugger.Instruction
	arrows   jumpArrows
}

// A loader takes snapshots. It keeps the listings of the last one, which a step rarely changes and
// which are too long to read anew each time.
type loader struct {
	session     *debugger.Session
	status      debugger.Status // of the last one
	breakpoints string          // a digest of what the listings' marks depend on
	code        map[codeKey]*code
	machine     map[debugger.Address]*machineListing
}

func (l *loader) snapshot(q query) *snapshot {
	session := l.session
	s := &snapshot{query: q, status: session.Status(), breakpoints: session.Breakpoints(), regions: session.Regions(), heat: session.Heat()}
	l.readHistory(s)
	l.forgetOtherTimes(s.status)
	digest := digestOf(s.breakpoints)
	if digest != l.breakpoints || len(l.code)+len(l.machine) > 16 {
		l.breakpoints = digest
		l.code = nil
		l.machine = nil
	}
	if l.code == nil {
		l.code, l.machine = map[codeKey]*code{}, map[debugger.Address]*machineListing{}
	}
	if s.status.State == debugger.Stopped {
		s.selected, s.threads = session.Selected(), describeThreads(session)
		if q.explaining {
			s.hang = explain(session)
		}
		daemons := slices.DeleteFunc(slices.Clone(s.threads), func(t debugger.Thread) bool { return !t.Daemon })
		s.threads = append(slices.DeleteFunc(s.threads, func(t debugger.Thread) bool { return t.Daemon }), daemons...)
		if stack, err := session.Stack(s.selected.Thread, q.firstFrame, frameWindow); err == nil {
			s.depth = stack.Count
			s.frames = stack.Frames
		}
		s.selectedC = selectionOf(session).Index + 1
		s.here = l.place(s, s.selection())
		s.here.locals = append(l.displayRows(s), s.here.locals...)
		for i, p := range q.pins {
			s.sides[i] = l.pinned(s, p)
		}
	}
	s.tracing, s.trace = session.Tracing(), session.TraceTail(s.selected.Thread, traceRows)
	if q.browsing != (debugger.Method{}) {
		s.here.inC = nil
		s.here.code = l.codeOf(q.browsing, s.here.fileIn(q.browsing))
		if !s.here.stands() {
			s.here.machine = l.machineOf(s, q.browsing)
		}
	}
	return s
}

func digestOf(breakpoints []debugger.Breakpoint) string {
	var b strings.Builder
	for _, bp := range breakpoints {
		fmt.Fprintln(&b, bp.ID, bp.Enabled, len(bp.Sites))
	}
	return b.String()
}

// pinOf pins a frame.
func pinOf(session *debugger.Session, id debugger.CFrameID) (pin, debugger.Frame, error) {
	frame, err := session.Frame(id.FrameID)
	if err != nil {
		return pin{}, frame, err
	}
	stack, err := session.Stack(id.Thread, 0, 0)
	at := pin{thread: id.Thread, height: stack.Count - id.Depth, method: frame.Method}
	if id.Index >= 0 {
		at.cHeight = max(len(frame.C.Frames())-id.Index, 0)
	}
	return at, frame, err
}

// pinned is an empty place once the frame has popped.
func (l *loader) pinned(s *snapshot, p pin) place {
	if p == (pin{}) {
		return place{}
	}
	if stack, err := l.session.Stack(p.thread, 0, 0); err == nil && stack.Count >= p.height {
		id := inJava(debugger.FrameID{Thread: p.thread, Depth: stack.Count - p.height})
		if frame, err := l.session.Frame(id.FrameID); err == nil && p.cHeight > 0 {
			id.Index = len(frame.C.Frames()) - p.cHeight
		}
		if found := l.place(s, id); found.pin == p {
			return found
		}
	}
	return place{pin: p}
}

func (l *loader) place(s *snapshot, which debugger.CFrameID) place {
	at, frame, err := pinOf(l.session, which)
	if err != nil {
		return place{}
	}
	if at.cHeight > 0 {
		return l.cPlace(s, place{frame: &frame, pin: at}, which)
	}
	id := which.FrameID
	p := place{frame: &frame, pin: at, code: l.codeOf(frame.Method, frame.File)}
	if position, err := l.session.CodePosition(id); err == nil {
		p.machine = l.listing(position.Region)
		if p.machine != nil && position.Region.Tier == 2 {
			p.machine = p.machine.seenFrom(frame.Method, position)
			p.pc = position.Address
		}
	}
	if frame.Symbol != "" {
		if function, err := l.session.MachineCode(frame.Method); err == nil {
			p.machine = newMachineListing(function)
		}
	}
	state := s.machineState()
	if state != nil && id == (debugger.FrameID{Thread: s.status.LatestStop.ThreadID}) {
		p.pc = state.Next.Address
	}
	locals, err := l.session.Locals(id)
	p.locals = l.valueRows(locals, err, localsPath, s.query.unfolded)
	operands, err := l.session.Operands(id)
	for i := range operands {
		operands[i].Name = fmt.Sprint(i)
	}
	slices.Reverse(operands)
	p.operands = l.valueRows(operands, err, operandsPath, s.query.unfolded)
	return p
}

// A codeKey names a method, and one of the source files that its code comes from.
type codeKey struct {
	method debugger.Method
	file   string
}

// fileIn is the file in which the place's frame stands, if it is a frame of a method.
func (p place) fileIn(m debugger.Method) string {
	if p.frame == nil || p.frame.Method != m {
		return ""
	}
	return p.frame.File
}

func (l *loader) codeOf(m debugger.Method, file string) *code {
	if c := l.code[codeKey{m, file}]; c != nil {
		return c
	}
	c := &code{method: m}
	var err error
	c.source, err = l.session.SourceIn(m, file)
	if err != nil {
		c.noSource = err.Error()
	}
	c.bytecode, _ = l.session.Bytecode(m) // the pane says that there is none
	c.arrows = newJumpArrows(c.bytecode)
	l.code[codeKey{m, file}] = c
	return c
}

// machineOf is the code of a method that is being browsed.
func (l *loader) machineOf(s *snapshot, m debugger.Method) *machineListing {
	var best debugger.Region
	for _, r := range s.regions {
		if r.Method == m && r.Dropped == "" && r.Tier >= best.Tier {
			best = r
		}
	}
	if best.Size == 0 {
		return nil
	}
	return l.listing(best)
}

func (l *loader) listing(r debugger.Region) *machineListing {
	listing := l.machine[r.Start]
	if listing != nil && listing.region.Method == r.Method && listing.region.Size == r.Size {
		return listing
	}
	machine, err := l.session.MachineCodeAt(r.Start)
	if err != nil {
		return nil
	}
	l.machine[r.Start] = newMachineListing(machine)
	for _, m := range append(r.Inlined, r.Method) {
		l.machine[r.Start].bytecodes[m], _ = l.session.Bytecode(m) // a native method has none
	}
	return l.machine[r.Start]
}

// A valueRow is one row of a tree of values.
type valueRow struct {
	debugger.Value
	path     string // names the row from one stop to the next
	level    int
	unfolded bool
	more     int    // if not 0, the row stands for that many children of path that are not shown
	problem  string // in place of a value
}

// The roots of value paths.
const localsPath, operandsPath = "locals", "operands"

// displayRows are the displayed expressions, which stand above the selected frame's locals.
func (l *loader) displayRows(s *snapshot) (rows []valueRow) {
	for _, d := range l.session.Displays(context.Background(), s.selected) {
		name := fmt.Sprintf("%d: %s", d.ID, d.Expression)
		if d.OutOfScope {
			d.Problem = "not in scope"
		}
		if d.Value == nil {
			rows = append(rows, valueRow{problem: " " + name + ": " + d.Problem})
			continue
		}
		value := *d.Value
		value.Name = name
		rows = append(rows, l.valueRows([]debugger.Value{value}, nil, localsPath, s.query.unfolded)...)
	}
	return rows
}

func (l *loader) valueRows(values []debugger.Value, err error, parent string, unfolded map[string]int) []valueRow {
	if err != nil {
		return []valueRow{{problem: err.Error()}}
	}
	var rows []valueRow
	for _, v := range values {
		path := parent + "\x00" + v.Name
		shown := min(unfolded[path], v.Children)
		rows = append(rows, valueRow{Value: v, path: path, unfolded: shown > 0})
		if shown == 0 {
			continue
		}
		children, err := l.session.Children(v.Object, 0, shown)
		below := l.valueRows(children, err, path, unfolded)
		if v.Children > shown {
			below = append(below, valueRow{path: path, more: v.Children - shown})
		}
		for _, child := range below {
			child.level++
			rows = append(rows, child)
		}
	}
	return rows
}
