package jdwp

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func threadCommands() map[byte]command {
	return map[byte]command{
		1:  {run: func(c *client, in *reader, out *writer) { out.string(c.textField(in.threadObject(), "name")) }},
		2:  {run: func(c *client, in *reader, _ *writer) { c.threads.of(in.threadObject()).suspends++ }},
		3:  {run: resumeThread},
		4:  {run: threadStatus},
		5:  {run: func(c *client, in *reader, out *writer) { out.object(c.groupOf(in.threadObject())) }},
		6:  {run: listFrames},
		7:  {run: frameCount},
		8:  {run: ownedMonitors},
		9:  {run: contendedMonitor},
		10: {stopThread, changes},
		11: {interruptThread, changes},
		12: {run: func(c *client, in *reader, out *writer) { out.int(c.threads.count(in.threadObject())) }},
		13: {run: ownedMonitorsWithDepths},
		14: {forceEarlyReturn, changes},
		15: {run: func(c *client, in *reader, out *writer) { out.bool(isVirtual(c.machine, in.threadObject())) }},
	}
}

func isVirtual(m *vm.Machine, object heap.Ref) bool {
	return isInstance(m, object, "java/lang/BaseVirtualThread")
}

// liveThreads lists the chosen ones among the objects of the live threads.
func (c *client) liveThreads(chosen func(heap.Ref) bool) (objects []heap.Ref) {
	for _, t := range c.machine.Threads() {
		object := t.Object()
		if c.machine.ThreadFields(object) != heap.Null && chosen(object) {
			objects = append(objects, object)
		}
	}
	return objects
}

// suspendedThread reads a thread that is suspended and alive.
func (c *client) suspendedThread(in *reader) (*vm.Thread, *thread) {
	object := in.threadObject()
	require(c.threads.count(object) > 0, errThreadNotSuspended)
	t := c.machine.ThreadOf(object)
	require(t != nil, errInvalidThread)
	return t, c.threads.of(object)
}

func resumeThread(c *client, in *reader, _ *writer) {
	c.threads.of(in.threadObject()).resume()
	c.resumed()
}

// The states of a thread.
const (
	threadNotStarted = iota - 1
	threadZombie
	threadRunning
	threadSleeping
	threadMonitor
	threadWaiting
)

func threadStatus(c *client, in *reader, out *writer) {
	object := in.threadObject()
	t := c.machine.ThreadOf(object)
	out.int(c.stateOf(object, t))
	if t != nil && c.threads.count(object) > 0 {
		out.int(1)
	} else {
		out.int(0)
	}
}

func (c *client) stateOf(object heap.Ref, t *vm.Thread) int {
	if t == nil {
		fields := c.machine.ThreadFields(object)
		if fields == heap.Null || c.machine.IntField(fields, "threadStatus") == 0 {
			return threadNotStarted
		}
		return threadZombie
	}
	switch t.Wait.Kind {
	case vm.WaitSleep:
		return threadSleeping
	case vm.WaitMonitor:
		return threadMonitor
	case vm.WaitNotify, vm.WaitPark:
		return threadWaiting
	}
	return threadRunning
}

// groupOf is null for a thread that has ended.
func (c *client) groupOf(object heap.Ref) heap.Ref {
	fields := c.machine.ThreadFields(object)
	if fields == heap.Null || c.stateOf(object, c.machine.ThreadOf(object)) == threadZombie {
		return heap.Null
	}
	return c.machine.RefField(fields, "group")
}

// A heldMonitor is a monitor with the depth of the frame that entered it.
type heldMonitor struct {
	object heap.Ref
	depth  int
}

// monitorsOf lists each monitor that a thread owns once, with the newest frame that has entered it.
func (c *client) monitorsOf(t *vm.Thread) (held []heldMonitor) {
	listed := map[heap.Ref]bool{}
	for depth, f := range shownFrames(t) {
		for _, object := range slices.Backward(f.Monitors()) {
			if !listed[object] && c.machine.MonitorOwner(object) == t { // A thread in wait has given its monitor up.
				listed[object] = true
				held = append(held, heldMonitor{object, depth})
			}
		}
	}
	return held
}

func ownedMonitors(c *client, in *reader, out *writer) {
	t, _ := c.suspendedThread(in)
	writeList(out, c.monitorsOf(t), func(held heldMonitor) { out.taggedObject(held.object) })
}

func ownedMonitorsWithDepths(c *client, in *reader, out *writer) {
	t, _ := c.suspendedThread(in)
	writeList(out, c.monitorsOf(t), func(held heldMonitor) {
		out.taggedObject(held.object)
		out.int(held.depth)
	})
}

func contendedMonitor(c *client, in *reader, out *writer) {
	const waitIsNoContention = 23 // the release from which Object.wait no longer counts
	t, _ := c.suspendedThread(in)
	if t.Wait.Kind == vm.WaitNotify && c.machine.Program.JDK.Release >= waitIsNoContention {
		out.taggedObject(heap.Null)
		return
	}
	out.taggedObject(awaitedMonitor(t))
}

func stopThread(c *client, in *reader, _ *writer) {
	object := in.threadObject()
	throwable := in.instance("java/lang/Throwable", errInvalidObject)
	t := c.machine.ThreadOf(object)
	require(t != nil, errInvalidThread)
	if isVirtual(c.machine, object) {
		require(c.threads.count(object) > 0, errThreadNotSuspended)
	}
	t.StopWith(throwable)
	// A thread that stands before an instruction throws there, and has nothing more to report of it.
	top, _ := t.TopFrame()
	th := c.threads.of(object)
	if th.owed.phase != entryPhase {
		th.owed = owed{}
		top.AnnounceAgain()
	}
}

func interruptThread(c *client, in *reader, _ *writer) {
	object := in.threadObject()
	t := c.machine.ThreadOf(object)
	require(t != nil, errInvalidThread)
	c.machine.SetBoolField(object, "interrupted", true)
	t.Interrupt()
}

func (in *reader) group() heap.Ref {
	return in.instance("java/lang/ThreadGroup", errInvalidThreadGroup)
}

func groupName(c *client, in *reader, out *writer) { out.string(c.textField(in.group(), "name")) }

func groupParent(c *client, in *reader, out *writer) {
	out.object(c.machine.RefField(in.group(), "parent"))
}

func groupChildren(c *client, in *reader, out *writer) {
	m := c.machine
	group := in.group()
	writeList(out, c.liveThreads(func(object heap.Ref) bool { return !isVirtual(m, object) && c.groupOf(object) == group }), out.object)
	entries := func(array, count string) []heap.Ref {
		if !m.HasField(group, array) || m.RefField(group, array) == heap.Null {
			return nil
		}
		return m.Elements(m.RefField(group, array))[:m.IntField(group, count)]
	}
	subgroups := slices.Clone(entries("groups", "ngroups"))
	for _, weak := range entries("weaks", "nweaks") { // Since JDK 19 a group holds most of its subgroups weakly.
		if weak != heap.Null {
			subgroups = append(subgroups, m.RefField(weak, "referent"))
		}
	}
	writeList(out, slices.DeleteFunc(subgroups, func(subgroup heap.Ref) bool { return subgroup == heap.Null }), out.object)
}
