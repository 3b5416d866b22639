// Package core is what every kind of debugger needs of a machine: identities for its classes, methods,
// fields, threads and objects, requests for events, and a queue of the events that have happened. The
// commands, through debugger.Session, and the JDWP server are its two clients.
//
// A client adds requests and calls Run. The core turns each thing that the machine reports into an
// Event and offers it to the requests that it may concern. If one accepts it, the event joins the
// queue and the machine stops. The client takes the event, has each request report it, and decides
// when to call Run again.
//
// A Target belongs to the goroutine that calls Run. Others reach it through Post and Pause.
//
// It is not offered as API.
package core

import (
	"sync"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
)

// A Target is one machine under a debugger.
type Target struct {
	Machine   *vm.Machine
	Inspector *inspect.Inspector
	Symbols   *symbols.Table
	History   *rewind.History

	subscription *vm.Subscription
	requests     []*Request // A change replaces the slice, since requests may be removed during an offer.
	wanted       Kind       // by any of the requests
	probes       map[Site][]*probe

	queue     []*Event
	spare     *Event // An Instruction event without hits is used again, since a step can have millions.
	divert    func(*Event)
	unwinding *vm.Thread // It has stopped just before an exception pops its top frame.

	mu       sync.Mutex // guards posted
	posted   []func()
	doorbell chan struct{}
}

// New starts to listen to a machine. With no requests, that costs the program next to nothing.
func New(m *vm.Machine, inspector *inspect.Inspector, catalog *symbols.Catalog, history *rewind.History) *Target {
	t := &Target{
		Machine: m, Inspector: inspector, Symbols: symbols.NewTable(catalog, m), History: history,
		probes: map[Site][]*probe{}, doorbell: make(chan struct{}, 1),
	}
	t.subscription = m.Subscribe(t.listener())
	return t
}

// Close removes all requests and stops listening. The program can run on without the target.
func (t *Target) Close() {
	for _, r := range t.requests {
		r.Remove()
	}
	t.subscription.Cancel()
}

// Reset must follow the restore of a checkpoint. It ends all requests, since the classes and threads
// that they were placed on may no longer exist.
func (t *Target) Reset() {
	for _, r := range t.requests {
		r.forget()
	}
	t.requests = nil
	t.wanted = 0
	clear(t.probes)
	t.queue = nil
	t.unwinding = nil
	t.Symbols.Forget()
	t.subscription.Clear()
	t.Machine.ForgetWatchers()
}

// Run runs the program until there is an event, the program exits, or Pause or Post is called. It may
// also return for no reason that the caller can see.
func (t *Target) Run() error {
	t.unwinding = nil
	return t.History.Run()
}

// Exited reports whether the program has ended.
func (t *Target) Exited() bool {
	_, exited := t.Machine.Exited()
	return exited
}

// Pause makes Run return soon. Any goroutine may call it.
func (t *Target) Pause() { t.Machine.Pause() }

// Post queues work for Serve, and makes Run return so that the work need not wait. Any goroutine may
// call it, whether or not the program is running.
func (t *Target) Post(work func()) {
	t.mu.Lock()
	t.posted = append(t.posted, work)
	t.mu.Unlock()
	t.Pause()
	select {
	case t.doorbell <- struct{}{}:
	default:
	}
}

// Doorbell delivers a value after Post, for a client that waits while the program is stopped.
func (t *Target) Doorbell() <-chan struct{} { return t.doorbell }

// Serve does the oldest piece of posted work, and reports whether there was any. It comes between two runs.
func (t *Target) Serve() bool {
	t.mu.Lock()
	if len(t.posted) == 0 {
		t.mu.Unlock()
		return false
	}
	work := t.posted[0]
	t.posted = t.posted[1:]
	t.mu.Unlock()
	work()
	return true
}
