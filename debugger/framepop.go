package debugger

// A frame-pop request is an activation, known by its thread and height, and probes on the exits of
// its method. A frame keeps its height through changes of tier, and every way out is probed, so the
// request ends with its frame and no later frame at that height can meet it.
//
// In a recursive method, other activations would pay for those probes at every return. So a request
// that is bothered too often sleeps, without probes, until the machine says that its frame is on top.
//
// The pop is a stop of its own. Where the program has already stopped at the frame's exit, the probe
// has had its turn, so the request is due: it fires as soon as the program is to run again.

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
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
	probes              []*probe // nil while it sleeps
	bothered, tolerance int
}

func (s *Session) armFramePop(a activation, request *framePop) {
	request.probes = s.addProbes(exitsOf(a.method), func(*event) { // offerFramePop sees to its own frame
		if request.bothered++; request.bothered < request.tolerance {
			return
		}
		request.bothered, request.tolerance = 0, 2*request.tolerance
		for f := range a.thread.Frames() {
			if f.Height == a.height && f.Watch() {
				s.removeProbes(request.probes)
				request.probes = nil
				return
			}
		}
	})
}

// uncovered wakes a thread's requests, in the order of its frames.
func (s *Session) uncovered(t *vm.Thread) {
	for f := range t.Frames() {
		if a := activationOf(t, f); s.framePops[a] != nil && s.framePops[a].probes == nil {
			s.armFramePop(a, s.framePops[a])
		}
	}
}

// RequestFramePop asks for a stop when a frame is about to pop, by return or by exception.
func (s *Session) RequestFramePop(id FrameID) (FramePop, error) {
	t, f, err := s.frame(id)
	if err != nil {
		return FramePop{}, err
	}
	a, name := activationOf(t, f), fmt.Sprintf("frame %d, %s,", id.Depth, s.methodOf(f.Method).Short())
	switch {
	case f.Kind() == vm.NativeFrame:
		return FramePop{}, fmt.Errorf("%s is native, and a native frame takes no frame-pop request", name)
	case s.framePops[a] != nil:
		return FramePop{}, fmt.Errorf("%s already has a frame-pop request", name)
	case slices.Contains(s.popping, a):
		return FramePop{}, fmt.Errorf("%s is already popping", name)
	}
	s.framePops[a] = &framePop{tolerance: firstTolerance}
	s.armFramePop(a, s.framePops[a])
	return FramePop{t.Name(), id.Thread, s.describe(t, f, id.Depth)}, nil
}

// CancelFramePop withdraws the request for one frame.
func (s *Session) CancelFramePop(id FrameID) error {
	t, f, err := s.frame(id)
	if err == nil && !s.dropFramePop(activationOf(t, f)) {
		err = fmt.Errorf("frame %d has no frame-pop request", id.Depth)
	}
	return err
}

func (s *Session) dropFramePop(a activation) (existed bool) {
	request := s.framePops[a]
	if request != nil {
		delete(s.framePops, a)
		s.removeProbes(request.probes)
	}
	return request != nil
}

// FramePops lists the requests of all threads.
func (s *Session) FramePops() (requests []FramePop) {
	if len(s.framePops) == 0 || s.alive() != nil {
		return nil
	}
	for _, t := range s.machine.Threads() {
		for depth, f := range numbered(t) {
			if s.framePops[activationOf(t, f)] != nil {
				requests = append(requests, FramePop{t.Name(), ThreadID(t.ID), s.describe(t, f, depth)})
			}
		}
	}
	return requests
}

// DeliverFramePops switches frame-pop stops on or off. A request ends with its frame either way.
func (s *Session) DeliverFramePops(on bool) {
	s.deliverPops = on
	s.republish()
}

func (s *Session) offerFramePop(e *event) {
	a := activationOf(e.thread, e.frame)
	if e.stop != nil || s.framePops[a] == nil || !e.atExit() {
		return
	}
	if s.dropFramePop(a); s.deliverPops {
		s.popping = append(s.popping, a)
		s.addOutcome(e.stopFor(ReasonFramePop), e)
	}
}

// deliverDuePop ends the requests of frames that stand at their exit, until one of them is a stop.
func (s *Session) deliverDuePop() {
	if len(s.framePops) == 0 {
		return
	}
	for _, t := range s.machine.Threads() {
		_, hasFrames := topFrame(t)
		if !hasFrames || t.Exception() != heap.Null && t != s.unwinding {
			continue
		}
		e := newEvent(t, t.Exception())
		s.offerFramePop(e)
		if s.conclude(e); e.stop != nil {
			return
		}
	}
}
