package hang

// Here one thread runs at a time and every read goes to memory, so a loop that waits for a plain field ends.
// HotSpot's compilers read such a field once, before the loop. If the loop synchronises with nothing, any
// write that would end it is a race, so the loop can be told from its code alone.

import (
	"fmt"
	"slices"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// hotSamples is how many samples show a loop to be one that HotSpot would compile.
const hotSamples = 3

// lookForRacyLoop comes after a thread has been sampled.
func (w *Watcher) lookForRacyLoop(t *vm.Thread) {
	tr := w.profile.tracks[t]
	if tr == nil || w.options.OnRacyLoop == nil {
		return
	}
	for i := range tr.frames {
		s := &tr.frames[i]
		if s.samples != hotSamples || !w.own.Method(s.method) {
			continue
		}
		for _, l := range code.LoopsAround(s.method, s.recent[:hotSamples]...) {
			if flag, ok := racyFlag(l); ok && !w.racyLoops[l] {
				w.racyLoops[l] = true
				at := NewPlace(s.method, code.At(s.method, l.Head).Line(), 0, w.options.Source)
				w.options.OnRacyLoop(fmt.Sprintf("the loop of %s at %v may never end under java: its exit rests on %s, which is not volatile.",
					ThreadName(t), at, fieldName(flag)))
			}
		}
	}
}

// racyFlag is the plain field that alone can end a loop which does not synchronise.
func racyFlag(l code.Loop) (*vm.Field, bool) {
	exit := l.Exit()
	changes := func(read site) bool { return read.Field() != nil && !read.Field().Flags.Has(classfile.Final) }
	flags := filter(exit.Flags, changes)
	if flags == nil || !exit.OnlyFromOutside() || exit.Atomic || maySynchronise(l.Sites(), 0) {
		return nil, false
	}
	return flags[0].Field(), true
}

func maySynchronise(sites []site, callsDown int) bool {
	const deepest = 3
	return slices.ContainsFunc(sites, func(at site) bool {
		op := at.Instr().Op
		switch {
		case op.IsFieldAccess():
			return at.Field() == nil || at.Field().Flags.Has(classfile.Volatile)
		case !op.IsInvoke():
			return op == bytecode.Monitorenter
		case !at.IsCall() || at.Callee() == nil:
			return true
		}
		callee := at.Callee()
		if callee.Class.Name == "java/lang/Math" && callee.Name != "random" {
			return false
		}
		return callsDown == deepest || !callee.IsProgram() || callee.Code == nil || callee.IsSynchronized() || maySynchronise(code.All(callee), callsDown+1)
	})
}
