package stepping

// A frame-pop request is an activation, known by its thread and height, and probes on the exits of
// its method. A frame keeps its height through changes of tier, and every way out is probed, so the
// request ends with its frame and no later frame at that height can meet it.
//
// In a recursive method, other activations would pay for those probes at every return. So a request
// that they meet too often sleeps, without probes, until the machine says that its frame is on top.
//
// The pop is a stop of its own. Where the program has already stopped at the frame's exit, the probe
// has had its turn, so the request is due: it fires as soon as the program is to run again.

import (
	"errors"
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
)

// An activation names a frame for as long as it lives.
type activation struct {
	thread *vm.Thread
	height vm.Height
	method *vm.Method
}

func activationOf(t *vm.Thread, f vm.Frame) activation { return activation{t, f.Height, f.Method} }

// firstTolerance is how many other activations may meet a request's probes before it sleeps. It
// doubles each time, since going to sleep and waking both recompile the method.
const firstTolerance = 256

type framePop struct {
	exits          *core.Request // disabled while it sleeps
	met, tolerance int
}

// FramePops is the frame-pop requests of one target.
type FramePops struct {
	target   *core.Target
	request  core.Request // in force while there are any
	wanted   func() bool
	pops     map[activation]*framePop
	reported []activation // Their pops have been reported, and the program has not run since.
}

// NewFramePops makes an empty set of requests. A pop is a hit only while wanted says so, and report
// is then called for it. Its request ends either way.
func NewFramePops(target *core.Target, wanted func() bool, report func(*core.Event)) *FramePops {
	p := &FramePops{target: target, wanted: wanted, pops: map[activation]*framePop{}}
	p.request = core.Request{On: core.Exiting | core.Uncovered, Accept: p.accept, Report: report}
	return p
}

// Len counts the requests.
func (p *FramePops) Len() int { return len(p.pops) }

// Has reports whether a frame has a request.
func (p *FramePops) Has(t *vm.Thread, f vm.Frame) bool { return p.pops[activationOf(t, f)] != nil }

// Add makes a request. An error completes a sentence that begins with the frame.
func (p *FramePops) Add(t *vm.Thread, f vm.Frame) error {
	a := activationOf(t, f)
	switch {
	case f.Kind() == vm.NativeFrame:
		return errors.New("is native, and a native frame takes no frame-pop request")
	case p.pops[a] != nil:
		return errors.New("already has a frame-pop request")
	case slices.Contains(p.reported, a):
		return errors.New("is already popping")
	}
	if len(p.pops) == 0 {
		p.target.Add(&p.request)
	}
	pop := &framePop{tolerance: firstTolerance}
	meet := func(*core.Event) bool {
		pop.meet(a)
		return false // The frame's own exit is left to accept.
	}
	pop.exits = p.target.Add(&core.Request{Accept: meet}, core.ExitsOf(a.method)...)
	p.pops[a] = pop
	return nil
}

// meet counts an arrival at the request's probes, and puts it to sleep after too many.
func (pop *framePop) meet(a activation) {
	pop.met++
	if pop.met < pop.tolerance {
		return
	}
	pop.met = 0
	pop.tolerance *= 2
	if f, ok := core.FrameAt(a.thread, a.height); ok && f.Watch() {
		pop.exits.Enable(false)
	}
}

// Remove withdraws a frame's request, if it has one.
func (p *FramePops) Remove(t *vm.Thread, f vm.Frame) {
	a := activationOf(t, f)
	pop := p.pops[a]
	if pop == nil {
		return
	}
	delete(p.pops, a)
	pop.exits.Remove()
	if len(p.pops) == 0 {
		p.request.Remove()
	}
}

func (p *FramePops) accept(e *core.Event) bool {
	if e.Kind == core.Uncovered {
		p.wake(e.Thread)
		return false
	}
	if len(e.Hits) > 0 || !p.Has(e.Thread, e.Frame) {
		return false
	}
	p.Remove(e.Thread, e.Frame)
	if !p.wanted() {
		return false
	}
	p.reported = append(p.reported, activationOf(e.Thread, e.Frame))
	return true
}

// wake gives a thread's sleeping requests their probes again.
func (p *FramePops) wake(t *vm.Thread) {
	for f := range t.Frames() {
		if pop := p.pops[activationOf(t, f)]; pop != nil {
			pop.exits.Enable(true)
		}
	}
}

// Resume comes before the program runs again. It ends the requests of frames that stand at their
// exit, until one of them is a hit. The program must then stay where it is.
func (p *FramePops) Resume() {
	if len(p.pops) > 0 {
		for _, t := range p.target.Machine.Threads() {
			e := p.target.ExitOf(t)
			if e == nil {
				continue
			}
			p.target.Offer(e, &p.request)
			if len(e.Hits) > 0 {
				return
			}
		}
	}
	p.reported = nil
}
