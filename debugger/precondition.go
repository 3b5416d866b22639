package debugger

import "example.com/vmdbg/vm"

// preconditionAt is the part of a breakpoint's condition that the machine can test by itself, or nil.
func (b *breakpoint) preconditionAt(at site) *vm.Precondition {
	if b.trigger.condition == nil || at.bci() < 0 || b.reason != ReasonBreakpoint {
		return nil
	}
	return b.trigger.condition.Precondition(at.method, at.index)
}

// reconsider works a probe's precondition out again once it has fired often, since the classes of its
// fields may not have been loaded at first.
func (s *Session) reconsider(p *probe) {
	const often = 100
	if p.fired++; p.fired == often && p.owner != nil {
		p.precondition = p.owner.preconditionAt(p.site)
		s.narrow(p.site)
	}
}

// narrow lets compiled code pass a site, while its only probe would not fire.
func (s *Session) narrow(at site) {
	if probes := s.probes[at]; len(probes) == 1 && probes[0].precondition != nil {
		s.subscription.NarrowProbe(at.method, at.index, probes[0].precondition)
	}
}
