package debugger

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
)

// preconditionAt is the part of a breakpoint's condition that the machine can test by itself: a
// comparison of a whole-number local with a constant. It is nil if there is none.
func (b *breakpoint) preconditionAt(at site) *vm.Precondition {
	if b.trigger.condition == nil || at.bci() < 0 || b.reason != ReasonBreakpoint {
		return nil
	}
	c, ok := b.trigger.condition.Precondition()
	if !ok {
		return nil
	}
	for _, v := range at.method.Code.Variables() {
		if v.Name == c.Name && v.Slot < at.method.Layout.MaxLocals && at.bci() >= v.Start && at.bci() < v.Start+v.Length && strings.Contains("BCSIJ", v.Descriptor) {
			relation := slices.Index([]string{"==", "!=", "<", ">=", ">", "<="}, c.Operator)
			return &vm.Precondition{Local: v.Slot, IsLong: v.Descriptor == "J", Branch: interp.IfEq + interp.Op(relation), Value: c.Value}
		}
	}
	return nil
}

// narrow lets compiled code pass a site, while its only probe would not fire.
func (s *Session) narrow(at site) {
	if probes := s.probes[at]; len(probes) == 1 && probes[0].precondition != nil {
		at.method.NarrowProbe(at.index, probes[0].precondition)
	}
}
