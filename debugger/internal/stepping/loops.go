package stepping

// A step by lines hears of each instruction of its frame, so a loop that lies on one line could take it
// hours. Once the step has gone round for a while, it puts probes on the ways out of the instructions
// that it has passed, and lets the frame run at full speed up to one of them.

import (
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
)

// mostRepeated is how many instructions of one frame a step passes before it skips their loop.
const mostRepeated = 5_000

// A rut is the instructions that a step has passed in one frame, since it was last in an older one.
type rut struct {
	method *vm.Method
	height vm.Height
	passed map[int]bool // by index
	count  int
	// These are nil unless the loop is being skipped.
	waysOut, callees *core.Request
}

// notePassed is told of each instruction at which a step by lines does not end.
func (s *Step) notePassed(f vm.Frame) {
	r := &s.rut
	if f.Height > r.height && r.method != nil && !s.suits(f.Method) { // The loop calls the library.
		return
	}
	if f.Height != r.height || f.Method != r.method {
		*r = rut{method: f.Method, height: f.Height, passed: r.passed}
		clear(r.passed)
	}
	if r.passed == nil {
		r.passed = map[int]bool{}
	}
	r.passed[f.Index] = true
	r.count++
	if r.count == mostRepeated && s.suits(f.Method) {
		s.skipLoop()
	}
}

func (s *Step) skipLoop() {
	r := &s.rut
	s.announce(r.height - 1)
	r.waysOut = s.target.Add(&core.Request{Accept: func(e *core.Event) bool {
		e.Stepped = e.Stepped || e.Thread == s.thread && e.Frame.Height == r.height
		return false
	}}, r.exits()...)
	if s.plan.Kind == IntoLine && !s.inLibrary { // In the library the step would have ended in any callee.
		r.callees = WatchEntries(s.target, s.thread, s.target.Symbols.IsOwn)
	}
}

// exits lists the other instructions to which those that have been passed can lead.
func (r *rut) exits() (sites []core.Site) {
	code := r.method.Decoded()
	leadsOut := make([]bool, len(code.Instrs)+1)
	mark := func(index int) { leadsOut[index] = !r.passed[index] }
	for index := range r.passed {
		code.Jumps(code.Instrs[index], mark)
		if code.Instrs[index].Op.FallsThrough() {
			mark(index + 1)
		}
	}
	for _, handler := range r.method.Handlers() {
		mark(handler.Target)
	}
	for index := range code.Instrs {
		if leadsOut[index] {
			sites = append(sites, core.Site{Method: r.method, Index: index})
		}
	}
	return sites
}

// leaveLoop has the step hear of each instruction again, if it has been skipping a loop.
func (s *Step) leaveLoop() {
	if s.rut.waysOut != nil {
		s.rut.end()
		s.announce(s.watchedHeight)
	}
}

func (r *rut) end() {
	r.waysOut.Remove()
	r.callees.Remove()
	*r = rut{passed: r.passed}
}
