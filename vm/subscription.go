package vm

// All who watch a machine do so through subscriptions, which come and go one by one. They hear of
// each event in the order in which they were made.
//
// Subscriptions are outside history, so a checkpoint neither ends one nor brings one back. Their
// probes and observed methods are changes to code, and so inside it: a checkpoint brings back those
// of its own time, less those whose subscription has been cancelled since.

import (
	"slices"

	"example.com/vmdbg/vm/internal/link"
)

// A Subscription is a listener, and the probes and observed methods that it owns.
type Subscription struct {
	listener  Listener
	machine   *Machine
	owner     link.ProbeOwner
	cancelled bool
}

// listening is the machine's side of its subscriptions.
type listening struct {
	audience  audience `snapshot:"-"`
	holdings  []*holdings
	interests Interest // in any method
	log       callLog
}

// audience is the machine's subscriptions. Its slices are replaced and never changed, so a listener
// may subscribe or cancel in the middle of an event.
type audience struct {
	all []*Subscription
	// ofDebugger is those that hear the debugger's own calls.
	ofDebugger []*Subscription
	// aside says that a debugger's call is under way, and muted that it will be undone.
	aside, muted bool
	lastOwner    link.ProbeOwner
}

// holdings is what one subscription has done to the program's code.
type holdings struct {
	owner    *Subscription
	probed   map[*Method]int // how many probes in each
	observed []observedMethod
}

// Subscribe adds a listener.
func (m *Machine) Subscribe(listener Listener) *Subscription {
	m.audience.lastOwner++
	s := &Subscription{listener: listener, machine: m, owner: m.audience.lastOwner}
	m.audience.set(append(slices.Clip(m.audience.all), s))
	return s
}

func (a *audience) set(all []*Subscription) {
	a.all = all
	a.ofDebugger = slices.DeleteFunc(slices.Clone(all), func(s *Subscription) bool { return !s.listener.HearsDebugger })
}

// Cancel ends the subscription, and lets its methods run at full speed again.
func (s *Subscription) Cancel() {
	m := s.machine
	m.DrainLog()
	s.listener = Listener{}
	s.cancelled = true
	m.audience.set(slices.DeleteFunc(slices.Clone(m.audience.all), func(other *Subscription) bool { return other == s }))
	s.Clear()
}

// Clear removes the subscription's probes and ends its observing. It goes on listening.
func (s *Subscription) Clear() {
	m := s.machine
	i := slices.IndexFunc(m.holdings, s.owns)
	if i < 0 {
		return
	}
	held := m.holdings[i]
	s.removeProbes(held)
	m.holdings = slices.Concat(m.holdings[:i], m.holdings[i+1:])
	m.stopObserving(held.observed)
}

func (s *Subscription) owns(held *holdings) bool { return held.owner == s }

func (s *Subscription) holdings() *holdings {
	m := s.machine
	if i := slices.IndexFunc(m.holdings, s.owns); i >= 0 {
		return m.holdings[i]
	}
	held := &holdings{owner: s, probed: map[*Method]int{}}
	m.holdings = append(m.holdings, held)
	return held
}

// clearCancelled removes what a checkpoint has brought back of subscriptions that have ended.
func (m *Machine) clearCancelled() {
	for _, held := range m.holdings {
		if held.owner.cancelled {
			held.owner.Clear()
		}
	}
}

// Mute keeps all events from the listeners without HearsDebugger, until its result is called. It is
// for work that a checkpoint will undo.
func (m *Machine) Mute() (unmute func()) {
	was := m.audience.muted
	m.audience.muted = true
	return func() { m.audience.muted = was }
}

// listeners returns those who hear an event now, once they have heard of all calls before it.
func (m *Machine) listeners() []*Subscription {
	if m.interests&Log != 0 {
		m.DrainLog()
	}
	return m.audience.present()
}

func (a *audience) present() []*Subscription {
	if a.aside || a.muted {
		return a.ofDebugger
	}
	return a.all
}

// lastingListeners is listeners for an event whose effect outlasts a debugger's call.
func (m *Machine) lastingListeners() []*Subscription {
	present := m.listeners()
	if m.audience.muted {
		return present
	}
	return m.audience.all
}
