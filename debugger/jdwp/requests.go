package jdwp

import (
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
)

// A request is one of the debugger's event requests. A request of the core stands for it, whose hits
// make it a candidate; its filters then decide between two runs.
type request struct {
	id      int
	kind    eventKind
	policy  suspendPolicy
	filters []filter

	// A breakpoint has a location, a watchpoint a field, and a step its plan.
	at    *location
	field *vm.Field
	plan  *stepPlan

	armed   *core.Request
	step    *step
	entries *entryTracker
}

// A requestTable is a debugger's requests.
type requestTable struct {
	all    []*request // oldest first
	lastID int
	// candidates is those that have been hit by the event that is being reported.
	candidates []*request
}

func (rt *requestTable) ofKinds(kinds ...eventKind) []*request { return withKinds(rt.all, kinds...) }

func withKinds(requests []*request, kinds ...eventKind) (chosen []*request) {
	for _, r := range requests {
		if slices.Contains(kinds, r.kind) {
			chosen = append(chosen, r)
		}
	}
	return chosen
}

func (rt *requestTable) removeIf(chosen func(*request) bool) {
	rt.all = slices.DeleteFunc(rt.all, func(r *request) bool {
		if !chosen(r) {
			return false
		}
		r.armed.Remove()
		if r.step != nil {
			r.step.end()
		}
		return true
	})
}

// framesEnding comes before a thread's frames from a height up end without running their returns.
func (rt *requestTable) framesEnding(t *vm.Thread, height vm.Height) {
	for _, r := range rt.all {
		if r.entries != nil {
			r.entries.forget(t, height)
		}
		if r.step != nil && r.step.thread == t {
			r.step.leave(height)
		}
	}
}

// framesDropped follows the popping of a thread's frames from a height up. Its step begins anew.
func (c *client) framesDropped(t *vm.Thread, height vm.Height) {
	c.requests.framesEnding(t, height)
	for _, r := range c.requests.all {
		if r.step != nil && r.step.thread == t {
			r.step.begin()
		}
	}
}

func (in *reader) eventKind() eventKind {
	kind := eventKind(in.byte())
	_, fromCore := coreKindOf(kind)
	others := []eventKind{singleStep, breakpoint, fieldAccess, fieldModification, methodEntry, methodExit, methodExitWithValue, vmStart, vmDeath}
	require(fromCore || slices.Contains(others, kind), errInvalidEventType)
	return kind
}

// coreKindOf is for the events that need no probe.
func coreKindOf(kind eventKind) (core.Kind, bool) {
	found, ok := map[eventKind]core.Kind{
		exception:        core.Thrown,
		threadStart:      core.ThreadStarted,
		threadDeath:      core.ThreadExited,
		classPrepare:     core.ClassPrepared,
		classUnload:      core.ClassUnloaded,
		contendedEnter:   core.MonitorContended,
		contendedEntered: core.MonitorEntered,
		monitorWait:      core.MonitorWaiting,
		monitorWaited:    core.MonitorWaited,
	}[kind]
	return found, ok
}

func setRequest(c *client, in *reader, out *writer) {
	r := &request{kind: in.eventKind(), policy: suspendPolicy(in.byte())}
	require(r.policy <= suspendAll, errIllegalArgument)
	r.filters = readList(in, func() filter { return c.readFilter(in, r) })
	switch r.kind {
	case breakpoint:
		require(r.at != nil, errInternal)
		require(r.at.sites() != nil, errInvalidLocation)
	case fieldAccess, fieldModification:
		require(r.field != nil, errInternal)
	case singleStep:
		require(r.plan != nil, errInternal)
		// A thread has one step at a time.
		c.requests.removeIf(func(other *request) bool { return other.plan != nil && other.plan.thread == r.plan.thread })
	}
	c.requests.lastID++
	r.id = c.requests.lastID
	c.requests.all = append(c.requests.all, r)
	c.arm(r)
	if r.field != nil {
		c.catchPendingAccesses(r)
	}
	out.int(r.id)
}

func clearRequest(c *client, in *reader, _ *writer) {
	kind := in.eventKind()
	id := in.int()
	c.requests.removeIf(func(r *request) bool { return r.kind == kind && r.id == id })
}

func clearBreakpoints(c *client, _ *reader, _ *writer) {
	c.requests.removeIf(func(r *request) bool { return r.kind == breakpoint })
}

// rearm follows a reset of the target.
func (c *client) rearm() {
	for _, r := range c.requests.all {
		c.arm(r)
	}
}

// arm gives the core the request that stands for r. Its probes go only where r's class filters let an
// event through, so all other code stays compiled as it is.
func (c *client) arm(r *request) {
	armed := &core.Request{
		Accept: func(e *core.Event) bool { return r.mayPass(occurrence{Event: e}) },
		Report: func(*core.Event) { c.requests.candidates = append(c.requests.candidates, r) },
	}
	var sites []core.Site
	switch r.kind {
	case breakpoint:
		sites = r.at.sites()
	case methodEntry:
		r.entries = newEntryTracker(c.machine)
		armed.SitesIn = r.inEachMethod(r.entries.sitesOf)
		armed.Accept = func(e *core.Event) bool {
			isEntry := r.entries.note(e)
			return isEntry && r.mayPass(occurrence{Event: e})
		}
	case methodExit, methodExitWithValue:
		armed.SitesIn = r.inEachMethod(returnsOf)
	case fieldAccess, fieldModification:
		armed.SitesIn = func(class *vm.Class) []core.Site {
			if !r.admitsClass(class) {
				return nil
			}
			return r.watched().BytecodeSitesIn(c.target, class)
		}
	case singleStep:
		r.step = startStep(c.target, r, armed)
	default:
		armed.On, _ = coreKindOf(r.kind)
	}
	r.armed = c.target.Add(armed, sites...)
}
