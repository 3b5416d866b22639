package host

// A wait is known by its ticket, and ends with an Answer. Both are plain data, so a wait can outlive
// the thread's Go objects, which a checkpoint may replace. While the program is in its past, the
// waits of the present go on, and their answers stay in the mailbox until it has caught up.

import (
	"errors"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/vmdbg/vm/journal"
)

// A Ticket names one wait.
type Ticket uint64

// An Answer is how a wait has ended. Each kind of wait has its own fields.
type Answer struct {
	Outcome   Outcome
	Addresses []netip.Addr
	Names     []string
	Exit      Exit
}

// An Arrival is the answer for a ticket or, without one, a signal or a tool's request.
type Arrival struct {
	Ticket Ticket
	Answer Answer
	Signal Signal
	Tool   ToolRequest

	era int
}

type requestKind uint8

const (
	forDescriptors requestKind = iota
	forAddresses
	forNames
	forExit
	forLinger
)

// A request has all that it takes to start a wait again.
type request struct {
	kind        requestKind
	timeout     time.Duration
	interests   []Interest
	name        string
	child       PID
	interrupted bool
}

// pendingSignalLimit bounds the signals not yet fetched; as in the kernel, more are dropped.
const pendingSignalLimit = 64

// mailbox is where other goroutines leave arrivals.
type mailbox struct {
	hasMail  atomic.Bool
	doorbell chan struct{}
	mutex    sync.Mutex
	arrivals []Arrival
	signals  int // among them

	era     int // answers to the waits of a future that was dropped have an earlier one
	watches map[Ticket]*watch
}

func (m *mailbox) init() { m.doorbell, m.watches = make(chan struct{}, 1), map[Ticket]*watch{} }

// Doorbell is where an idle machine waits for arrivals, and for Ring.
func (m *mailbox) Doorbell() <-chan struct{} { return m.doorbell }

// Ring wakes an idle machine. Any goroutine may call it.
func (m *mailbox) Ring() {
	select {
	case m.doorbell <- struct{}{}:
	default:
	}
}

func (m *mailbox) post(a Arrival) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if a.Ticket == 0 {
		if m.signals == pendingSignalLimit {
			return
		}
		m.signals++
	}
	m.arrivals = append(m.arrivals, a)
	m.hasMail.Store(true)
	m.Ring()
}

func (m *mailbox) signalled(sig Signal) { m.post(Arrival{Signal: sig}) }

func (m *mailbox) take() (a Arrival) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	a = m.arrivals[0]
	m.arrivals = m.arrivals[1:]
	if a.Ticket == 0 {
		m.signals--
	}
	m.hasMail.Store(len(m.arrivals) > 0)
	return a
}

// NextArrival takes and logs what has really come, unless the program is in its past.
func (h *Host) NextArrival() (Arrival, bool) {
	for h.hasMail.Load() && !h.journal.Replaying() && !h.journal.Detouring() {
		a := h.take()
		kind := journal.Signalled
		if a.Tool.ID != 0 {
			kind = journal.Requested
		} else if a.Ticket != 0 {
			kind = journal.Answered
			if a.era != h.era {
				continue
			}
		}
		if h.journal != nil {
			h.codeArrival(kind, h.journal.LogEvent(kind), a)
		}
		delete(h.watches, a.Ticket)
		delete(h.ledger.waits, a.Ticket)
		return a, true
	}
	return Arrival{}, false
}

// ReplayArrival reads the event that the journal has opened.
func (h *Host) ReplayArrival(kind journal.Kind, c *journal.Coder) Arrival {
	a := h.codeArrival(kind, c, Arrival{})
	if _, waiting := h.ledger.waits[a.Ticket]; kind != journal.Signalled && kind != journal.Requested && !waiting {
		h.journal.Diverge("an answer comes for which no thread waits")
	}
	delete(h.ledger.waits, a.Ticket)
	return a
}

func (h *Host) codeArrival(kind journal.Kind, c *journal.Coder, a Arrival) Arrival {
	switch kind {
	case journal.Signalled:
		a.Signal = codeValue(c, a.Signal)
	case journal.Requested:
		a.Tool = codeValue(c, a.Tool)
	default:
		a.Ticket = h.ledger.tickets - Ticket(c.Uint(uint64(h.ledger.tickets-a.Ticket)))
		if h.ledger.waits[a.Ticket].kind == forDescriptors {
			a.Answer.Outcome = Outcome(c.Uint(uint64(a.Answer.Outcome)))
		} else {
			a.Answer = codeValue(c, a.Answer)
		}
	}
	h.journal.Close()
	return a
}

// Watch starts a wait until one of the interests is met or the timeout has passed.
func (h *Host) Watch(timeout time.Duration, interests ...Interest) (Ticket, error) {
	return h.begin(request{kind: forDescriptors, timeout: timeout, interests: interests})
}

// LookupHost starts a wait for the Addresses of a host name. It is TimedOut if no server has answered.
func (h *Host) LookupHost(name string) (Ticket, error) {
	return h.begin(request{kind: forAddresses, name: name})
}

// LookupAddress starts a wait for the Names of an address, the canonical one first.
func (h *Host) LookupAddress(address netip.Addr) (Ticket, error) {
	return h.begin(request{kind: forNames, name: address.String()})
}

// WaitChild starts a wait for the Exit of a child process.
func (h *Host) WaitChild(pid PID) (Ticket, error) { return h.begin(request{kind: forExit, child: pid}) }

// WaitLinger starts a wait for the end of the close that has just reported ErrWouldBlock.
func (h *Host) WaitLinger() (Ticket, error) { return h.begin(request{kind: forLinger}) }

func (h *Host) begin(r request) (Ticket, error) {
	ticket := h.ledger.tickets + 1
	if err := h.order(call{callWait, "Wait", acts, noFD, r.name}, func(*direct) error { return h.start(ticket, r) }); err != nil {
		return 0, err
	}
	if h.ledger.waits == nil {
		h.ledger.waits = map[Ticket]request{}
	}
	h.ledger.tickets, h.ledger.waits[ticket] = ticket, r
	return ticket, nil
}

func (h *Host) start(ticket Ticket, r request) error {
	d, era := h.direct, h.era
	wait := func() Answer { return d.answer(r) }
	if r.kind == forLinger {
		wait = d.lingerWait()
	}
	if r.kind == forDescriptors {
		w, err := d.Watch(r.timeout, r.interests...)
		if err != nil {
			return err
		}
		h.watches[ticket], wait = w, func() Answer { return Answer{Outcome: w.Wait()} }
	}
	go func() { h.post(Arrival{Ticket: ticket, Answer: wait(), era: era}) }()
	return nil
}

// answer blocks.
func (h *direct) answer(r request) (a Answer) {
	var err error
	switch r.kind {
	case forAddresses:
		a.Addresses, err = h.LookupHost(r.name)
	case forNames:
		a.Names, err = h.LookupAddress(r.name)
	default:
		a.Exit, err = h.WaitChild(r.child)
	}
	failure, ok := errors.AsType[*net.DNSError](err)
	if ok && !failure.IsNotFound {
		a.Outcome = TimedOut
	} else if err != nil {
		a.Outcome = Closed
	}
	return a
}

// Interrupt ends a Watch early, unless it has ended.
func (h *Host) Interrupt(ticket Ticket) {
	r, waiting := h.ledger.waits[ticket]
	if !waiting {
		return
	}
	r.interrupted = true
	h.ledger.waits[ticket] = r
	_ = h.order(call{callInterrupt, "Interrupt", acts, noFD, ""}, func(*direct) error { // if it is refused, the wait is not real
		if w := h.watches[ticket]; w != nil {
			w.end(nil)
		}
		return nil
	})
}

// restartWaits ends the waits of a dropped future, and starts those that the program is in now.
func (h *Host) restartWaits() {
	for _, w := range h.watches {
		w.end(nil)
	}
	clear(h.watches)
	h.era++
	for _, ticket := range slices.Sorted(maps.Keys(h.ledger.waits)) {
		switch r := h.ledger.waits[ticket]; {
		case r.interrupted:
			h.post(Arrival{Ticket: ticket, Answer: Answer{Outcome: Interrupted}, era: h.era})
		case h.isSealed(): // nothing will ever come
		case h.start(ticket, r) != nil:
			h.post(Arrival{Ticket: ticket, Answer: Answer{Outcome: Closed}, era: h.era})
		}
	}
}
