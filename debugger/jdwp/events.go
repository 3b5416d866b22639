package jdwp

// One instruction can be the occasion of several events. HotSpot sends a method's entry, a step and a
// breakpoint in one set. It sends a field's access or a method's exit in a set of its own, and only
// once the thread has been resumed from the first, so a request made in between still counts.

import (
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

// A phase is a stage in the reporting of an instruction.
type phase int

const (
	entryPhase phase = iota
	breakpointPhase
	effectPhase
)

// owed is what a thread has yet to report or do before it moves on.
type owed struct {
	phase  phase // of its instruction; nothing is owed for entryPhase
	forced *forcedReturn
	start  bool // The main thread reports its own start after the VM's.
	// repeatedAt is the height of a frame whose instruction will be announced again, for its effect alone.
	repeatedAt vm.Height
}

// An occurrence is an event of the core, as filters and packets see it.
type occurrence struct {
	*core.Event
	result interp.Slot // at a method's exit
}

// class is the one that class filters look at, or nil. For a wait, it is that of the monitor's object.
func (o occurrence) class() *vm.Class {
	if o.Class != nil || o.Frame.Method == nil {
		return o.Class
	}
	return o.location().method.Class
}

// location is where HotSpot says that the event happens.
func (o occurrence) location() location {
	f := o.Frame
	if o.Kind == core.MonitorContended && !f.IsPreamble() { // Its interpreter has moved past the monitorenter by then.
		return location{f.Method, int64(core.Site{Method: f.Method, Index: f.Index + 1}.BCI())}
	}
	return locationOf(f)
}

// dispatch sends an event to the candidates that its hits have made.
func (c *client) dispatch(e *core.Event) {
	if e.Kind != core.Instruction {
		c.send(occurrence{Event: e}, c.takeCandidates())
		return
	}
	th := c.threads.of(e.Thread.Object())
	from := entryPhase
	if th.owed.repeatedAt == e.Frame.Height {
		th.owed.repeatedAt = 0
		from = effectPhase
	}
	c.dispatchInstruction(e, th, from)
}

func (c *client) takeCandidates() []*request {
	candidates := c.requests.candidates
	c.requests.candidates = nil
	slices.SortFunc(candidates, func(a, b *request) int { return a.id - b.id })
	return slices.Compact(candidates)
}

func (c *client) dispatchInstruction(e *core.Event, th *thread, from phase) {
	candidates := c.takeCandidates()
	o := occurrence{Event: e}
	var groups [][]*request
	if from == entryPhase {
		groups = append(groups, withKinds(candidates, methodEntry), withKinds(candidates, singleStep))
	}
	breakpoints := withKinds(candidates, breakpoint)
	if from <= breakpointPhase {
		groups = append(groups, breakpoints)
	}
	c.send(o, groups...)
	switch {
	case th.suspends > 0 && breakpoints == nil && from == entryPhase:
		th.owed.phase = breakpointPhase
	case th.suspends > 0:
		th.owed.phase = effectPhase
	default:
		if e.AtExit() {
			o.result = e.Outcome().Value.Slot
		}
		c.send(o, withKinds(candidates, fieldAccess, fieldModification, methodExit, methodExitWithValue))
	}
}

// finishEvents lets each thread that is not suspended catch up on what it owes. It reports whether one did.
func (c *client) finishEvents() bool {
	var next *thread
	for _, th := range c.threads.known {
		owes := th.owed.phase != entryPhase || th.owed.forced != nil || th.owed.start
		if owes && th.suspends == 0 && (next == nil || th.id < next.id) {
			next = th
		}
	}
	if next == nil {
		return false
	}
	due := next.owed
	next.owed = owed{repeatedAt: due.repeatedAt}
	t := c.threads.live(next)
	switch {
	case due.start:
		c.send(occurrence{Event: core.NewEvent(core.ThreadStarted, t)}, c.requests.ofKinds(threadStart))
	case due.forced != nil:
		c.finishReturn(t, next, due.forced)
	default:
		e := c.target.HitsAt(t)
		e.Report()
		c.dispatchInstruction(e, next, due.phase)
	}
	return true
}

// send sends one set of events, for the requests whose filters pass. Within a group the newest comes first.
func (c *client) send(o occurrence, groups ...[]*request) {
	set := eventSet{out: c.newWriter()}
	for _, group := range groups {
		for _, r := range slices.Backward(group) {
			c.offer(&set, r, o)
		}
	}
	if o.Kind == core.ClassUnloaded { // It belongs to no thread, and HotSpot suspends none for it.
		set.policy = suspendNone
	}
	c.publish(set, o.Thread)
}

// An eventSet is the events of one packet.
type eventSet struct {
	out    *writer
	count  int
	policy suspendPolicy
}

func (set *eventSet) add(kind eventKind, requestID int, policy suspendPolicy) {
	set.out.byte(byte(kind))
	set.out.int(requestID)
	set.count++
	set.policy = max(set.policy, policy)
}

func (c *client) offer(set *eventSet, r *request, o occurrence) {
	if !r.armed.InForce() { // An earlier event of the same stop has used it up.
		return
	}
	passes, expired := r.apply(o)
	if passes {
		set.add(r.kind, r.id, r.policy)
		c.writeEvent(set.out, r, o)
	}
	if expired {
		c.requests.removeIf(func(other *request) bool { return other == r })
	}
}

func (c *client) writeEvent(out *writer, r *request, o occurrence) {
	switch r.kind {
	case vmDeath:
		return
	case classUnload:
		out.signature(o.Class)
		return
	}
	out.thread(o.Thread)
	switch r.kind {
	case threadStart, threadDeath:
		return
	case classPrepare:
		out.taggedClass(o.Class)
		out.signature(o.Class)
		out.int(statusVerified | statusPrepared)
		return
	case contendedEnter, contendedEntered, monitorWait, monitorWaited:
		out.taggedObject(objectWithID(c.target, o.Monitor))
	}
	out.location(o.location())
	switch r.kind {
	case methodExitWithValue:
		out.value(classfile.ResultOf(o.Frame.Method.Descriptor)[0], o.result)
	case exception:
		out.taggedObject(o.Exception())
		out.location(catchLocation(o.Event))
	case monitorWait:
		out.long(o.Timeout.Milliseconds())
	case monitorWaited:
		out.bool(o.TimedOut)
	case fieldAccess, fieldModification:
		access := c.accessAt(r, o.Event)
		out.taggedClass(r.field.Class)
		out.field(r.field)
		out.taggedObject(access.Holder())
		if access.Writes {
			out.value(r.field.Descriptor[0], access.New().Slot)
		}
	}
}

// publish suspends what a set's policy says, and sends the set unless it is empty. The thread may be nil.
func (c *client) publish(set eventSet, t *vm.Thread) {
	if set.count == 0 {
		return
	}
	if t != nil && set.policy != suspendNone {
		c.suspendFor(c.threads.of(t.Object()), set.policy)
	} else if set.policy != suspendNone {
		set.policy = suspendAll
		c.threads.suspendAll()
	}
	var head encoder
	head.byte(byte(set.policy))
	head.int(set.count)
	c.outbox.post(append(head.data, set.out.data...))
}

func (c *client) suspendFor(th *thread, policy suspendPolicy) {
	if policy == suspendAll {
		c.threads.suspendAll()
	} else {
		th.suspends++
	}
	th.atEvent = true
}

// reportStart sends the event that no request asks for.
func (c *client) reportStart(main *vm.Thread, suspend bool) {
	set := eventSet{out: c.newWriter()}
	if suspend {
		set.add(vmStart, 0, suspendAll)
	} else {
		set.add(vmStart, 0, suspendNone)
	}
	set.out.thread(main)
	c.threads.of(main.Object()).owed.start = true
	c.publish(set, main)
}

// reportDeath sends the events that were asked for, and one that always comes.
func (c *client) reportDeath() {
	if c.exited {
		return
	}
	set := eventSet{out: c.newWriter()}
	last := &core.Event{Thread: c.machine.Current()}
	for _, r := range slices.Backward(c.requests.ofKinds(vmDeath)) {
		c.offer(&set, r, occurrence{Event: last})
	}
	set.add(vmDeath, 0, suspendNone)
	c.threads.all = 0 // Only this event can still hold the program back.
	c.publish(set, nil)
}

// holdsDeath reports whether the debugger has yet to resume from that event, or to release it.
func (c *client) holdsDeath() bool { return !c.exited && (c.threads.all > 0 || c.outbox.held) }

// An outbox sends event sets, or keeps them while the debugger holds events.
type outbox struct {
	conn    *connection
	held    bool
	waiting [][]byte
	lastID  uint32
}

func (o *outbox) post(set []byte) {
	o.waiting = append(o.waiting, set)
	o.flush()
}

func (o *outbox) flush() {
	const composite = 64<<8 | 100
	if o.held {
		return
	}
	for _, set := range o.waiting {
		o.lastID++
		o.conn.send(packet{id: o.lastID, code: composite, data: set})
	}
	o.waiting = nil
}

// isFull reports whether the program should wait until events are released.
func (o *outbox) isFull() bool { return len(o.waiting) >= mostUnsent }
