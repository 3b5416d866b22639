package debugger

import (
	"fmt"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
)

// RequestFramePop asks for a stop when a frame is about to pop, by return or by exception.
func (s *Session) RequestFramePop(id FrameID) (FramePop, error) {
	t, f, err := s.frame(id)
	if err != nil {
		return FramePop{}, err
	}
	if err := s.framePops.Add(t, f); err != nil {
		return FramePop{}, fmt.Errorf("frame %d, %s, %w", id.Depth, s.names.methodOf(f.Method).Short(), err)
	}
	return FramePop{inspect.ThreadName(t), id.Thread, s.describe(t, f, id.Depth)}, nil
}

// CancelFramePop withdraws the request for one frame.
func (s *Session) CancelFramePop(id FrameID) error {
	t, f, err := s.frame(id)
	if err != nil {
		return err
	}
	if !s.framePops.Has(t, f) {
		return fmt.Errorf("frame %d has no frame-pop request", id.Depth)
	}
	s.framePops.Remove(t, f)
	return nil
}

// FramePops lists the requests of all threads.
func (s *Session) FramePops() (requests []FramePop) {
	if s.framePops.Len() == 0 || s.alive() != nil {
		return nil
	}
	for _, t := range s.machine.Threads() {
		for depth, f := range core.Numbered(t) {
			if s.framePops.Has(t, f) {
				requests = append(requests, FramePop{inspect.ThreadName(t), ThreadID(t.ID), s.describe(t, f, depth)})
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

func (s *Session) reportFramePop(e *core.Event) { s.addOutcome(s.stopFor(ReasonFramePop), e.Outcome()) }
