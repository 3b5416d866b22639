package jdwp

// This file finds the instructions at which events can happen.

import (
	"maps"
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/debugger/internal/watch"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
)

// sites is nil if the location is not the start of an instruction. A subroutine has one for each call.
func (at location) sites() []core.Site {
	return core.SitesWhere(at.method, func(site core.Site) bool { return int64(site.BCI()) == at.bci })
}

// inEachMethod makes a SitesIn for the classes that the request's filters admit.
func (r *request) inEachMethod(sitesOf func(*vm.Method) []core.Site) func(*vm.Class) []core.Site {
	return func(class *vm.Class) (sites []core.Site) {
		if !r.admitsClass(class) {
			return nil
		}
		for _, m := range class.Methods {
			if !m.IsAbstract() && !isGlue(m) {
				sites = append(sites, sitesOf(m)...)
			}
		}
		return sites
	}
}

// returnsOf leaves out the end by exception, for which there is no exit event.
func returnsOf(m *vm.Method) []core.Site {
	return slices.DeleteFunc(core.ExitsOf(m), func(at core.Site) bool { return at.Index == core.ByException })
}

// An entryTracker tells a method's entry from a jump back to its first instruction. For the few
// methods that begin with a loop, it follows which frames have been entered already.
type entryTracker struct {
	machine *vm.Machine
	looping map[*vm.Method]bool
	entered map[activation]*vm.Method
}

type activation struct {
	thread *vm.Thread
	height vm.Height
}

func newEntryTracker(m *vm.Machine) *entryTracker {
	return &entryTracker{machine: m, looping: map[*vm.Method]bool{}, entered: map[activation]*vm.Method{}}
}

func (et *entryTracker) sitesOf(m *vm.Method) []core.Site {
	if et.looping[m] { // The method has been redefined, and its old frames are no longer its own.
		delete(et.looping, m)
		maps.DeleteFunc(et.entered, func(_ activation, entered *vm.Method) bool { return entered == m })
	}
	if m.Code == nil || !beginsWithLoop(m.Decoded()) {
		return []core.Site{core.EntryOf(m)}
	}
	et.looping[m] = true
	for _, t := range et.machine.Threads() {
		for f := range t.Frames() {
			if f.Method == m && !f.IsPreamble() {
				et.entered[activation{t, f.Height}] = m
			}
		}
	}
	return append(core.ExitsOf(m), core.EntryOf(m))
}

func beginsWithLoop(code *bytecode.Code) (loops bool) {
	for _, in := range code.Instrs {
		code.Jumps(in, func(target int) { loops = loops || target == 0 })
	}
	return loops
}

// note hears of an event at one of those sites, and reports whether it is an entry.
func (et *entryTracker) note(e *core.Event) bool {
	if !et.looping[e.Frame.Method] {
		return true
	}
	frame := activation{e.Thread, e.Frame.Height}
	if e.AtExit() {
		delete(et.entered, frame)
		return false
	}
	isEntry := et.entered[frame] == nil
	et.entered[frame] = e.Frame.Method
	return isEntry
}

func (et *entryTracker) forget(t *vm.Thread, from vm.Height) {
	maps.DeleteFunc(et.entered, func(frame activation, _ *vm.Method) bool { return frame.thread == t && frame.height >= from })
}

// watched is the watchpoint of a request for a field.
func (r *request) watched() *watch.Field {
	filter := watch.Filter{Read: r.kind == fieldAccess, Write: r.kind == fieldModification}
	return &watch.Field{Filter: filter, Field: symbols.FieldOf(r.field.Class.Name, r.field.Field)}
}

// accessAt is the access to the request's field that an event's instruction makes, or nil. A class of
// the same name in another loader has the same sites.
func (c *client) accessAt(r *request, e *core.Event) *watch.Access {
	access := r.watched().AccessAt(c.target, e.Frame)
	switch {
	case access == nil:
		return nil
	case r.field.IsStatic():
		named := e.Frame.Method.Class.Loader.Loaded(r.field.Class.Name)
		if named != nil && named != r.field.Class {
			return nil
		}
	case !c.machine.ClassOf(access.Holder()).IsSubtypeOf(r.field.Class):
		return nil
	}
	return access
}

// catchPendingAccesses is for a watchpoint that is set when its class has just been prepared, as
// debuggers do. The instruction that needed the class has begun, but has yet to make its access.
func (c *client) catchPendingAccesses(r *request) {
	if c.machine.Program.Seed != nil || c.isReplay() {
		return // Beginning an instruction again would cost these runs a tick.
	}
	for _, t := range c.machine.Threads() {
		for depth, f := range core.Numbered(t) {
			if !slices.Contains(r.armed.Sites(), core.Site{Method: f.Method, Index: f.Index}) || !f.HasBegun() {
				continue
			}
			th := c.threads.of(t.Object())
			if depth > 0 || th.owed.phase == 0 {
				f.AnnounceAgain()
				th.owed.repeatedAt = f.Height
			}
		}
	}
}
