package onepass

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
)

// TranslateSteppable is Translate for the machine stepper. It ignores probes, makes entry points where
// wantsEntry asks for them, and gives each bytecode a side exit. It also returns the offset of each side
// exit in the data section.
func (t *Translator) TranslateSteppable(m *vm.Method, p *profile.Method, wantsEntry func(index int) bool) (*codecache.Region, map[int]int) {
	exits := map[int]int{}
	t.begin(m, p)
	t.isSteppable = true
	for index := range t.code.Instrs {
		if wantsEntry(index) {
			t.region.Place(index).Flags |= codecache.IsTarget
		}
	}
	t.prologue()
	t.eachInstruction(func() {
		t.Switch(amd64.Data)
		exits[t.index] = t.Len(amd64.Data)
		t.leave(interp.Stepped, t.index)
		t.Switch(amd64.Hot)
		unprobed := *t.in
		unprobed.Op = m.UnprobedOp(t.index)
		t.in = &unprobed
		t.instruction()
	})
	return t.region, exits
}
