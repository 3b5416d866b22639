package trace

import (
	"cmp"
	"slices"

	"example.com/vmdbg/vm"
)

const (
	// RingLength is how many records a Ring keeps of each thread.
	RingLength = 1024
	// keptEnded is how many ended threads it keeps them for.
	keptEnded = 32
)

// A Ring keeps each thread's last records, so that one busy thread cannot push out what a stuck one
// did. Calls come to it from the machine's call log, with neither arguments nor returns, and become
// records only when they are read.
type Ring struct {
	tracer *Tracer
	lanes  map[*vm.Thread]*lane // nil is for records of no thread
	gone   []*vm.Thread         // those of them that have ended
	count  uint64
	logs   bool // it takes calls from the log
}

type lane struct {
	slots []slot
	next  int // the oldest slot, once all are in use
}

// A slot holds a record, or else a call.
type slot struct {
	order  uint64
	call   vm.LoggedCall // without a Method if the slot holds a record
	record *keptRecord   // whose memory is used again
}

type keptRecord struct {
	text, json []byte
	depth      int
	within     activation
}

type activation struct {
	method *vm.Method
	height vm.Height
}

// A Line is a record that has been read from a Ring.
type Line struct {
	Thread     *vm.Thread // nil if it is of none
	Depth      int        // among its thread's lines
	Text, JSON string

	order uint64
}

// NewRing returns an empty ring.
func NewRing() *Ring { return &Ring{lanes: map[*vm.Thread]*lane{}} }

func (g *Ring) attach(tr *Tracer) (text, fields bool) {
	g.tracer = tr
	return true, true
}

func (g *Ring) ended(t *vm.Thread) {
	if g.lanes[t] == nil {
		return
	}
	g.gone = append(g.gone, t)
	if len(g.gone) > keptEnded {
		delete(g.lanes, g.gone[0])
		g.gone = g.gone[1:]
	}
}

// logCalls is the category calls, as fast as it can be.
func (g *Ring) logCalls() {
	g.logs = true
	g.tracer.Observe(vm.Log, nil)
	g.tracer.Subscribe(vm.Listener{Logged: func(t *vm.Thread, calls []vm.LoggedCall) {
		l := g.lane(t)
		for i := range calls {
			g.take(l).call = calls[i]
		}
	}})
}

func (g *Ring) lane(t *vm.Thread) *lane {
	l := g.lanes[t]
	if l == nil {
		l = &lane{}
		g.lanes[t] = l
	}
	return l
}

// take returns the slot for a lane's next record.
func (g *Ring) take(l *lane) *slot {
	if len(l.slots) < RingLength {
		l.slots = append(l.slots, slot{})
	}
	s := &l.slots[l.next]
	g.count++
	s.order, l.next = g.count, (l.next+1)&(RingLength-1)
	return s
}

func (g *Ring) put(r *Record) {
	var t *vm.Thread
	var top vm.Frame
	if r.thread != nil {
		t = r.thread.Thread
		top, _ = t.TopFrame()
	}
	g.tracer.machine.DrainLog()
	s := g.take(g.lane(t))
	s.call.Method = 0
	if s.record == nil {
		s.record = &keptRecord{}
	}
	*s.record = keptRecord{append(s.record.text[:0], r.text...), r.appendJSON(s.record.json[:0]), r.depth, activation{top.Method, top.Height}}
}

// Tail returns the last n records of the thread with an ID, or with 0 of each thread, in the order in
// which they happened.
func (g *Ring) Tail(id, n int) (lines []Line) {
	for t, l := range g.lanes {
		if id == 0 || t != nil && t.ID == id {
			lines = append(lines, g.read(t, l, n)...)
		}
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Compare(a.order, b.order) })
	return lines
}

// read works out how a lane's last calls nest. It has no returns, but each call names the frame that
// made it, and all calls above that frame must have returned.
func (g *Ring) read(t *vm.Thread, l *lane, n int) (lines []Line) {
	var open []activation
	returnTo := func(caller activation) {
		for len(open) > 0 && open[len(open)-1] != caller && open[len(open)-1].height >= caller.height {
			open = open[:len(open)-1]
		}
	}
	slots := slices.Concat(l.slots[l.next:], l.slots[:l.next])
	for _, s := range slots[max(len(slots)-n, 0):] {
		line := Line{Thread: t, order: s.order}
		if s.call.Method == 0 {
			returnTo(s.record.within)
			line.Depth = s.record.depth
			line.Text = string(s.record.text)
			line.JSON = string(s.record.json)
			if g.logs {
				line.Depth = len(open)
			}
		} else {
			caller, index, height := g.tracer.machine.Caller(&s.call)
			returnTo(activation{caller, height})
			r := g.describe(t, &s.call, caller, index)
			line.Depth = len(open)
			line.Text = string(r.text)
			line.JSON = string(r.appendJSON(nil))
			open = append(open, activation{r.method.Method, s.call.Height})
		}
		lines = append(lines, line)
	}
	shallowest := slices.MinFunc(lines, func(a, b Line) int { return a.Depth - b.Depth }).Depth
	for i := range lines {
		lines[i].Depth -= shallowest
	}
	return lines
}

func (g *Ring) describe(t *vm.Thread, call *vm.LoggedCall, caller *vm.Method, index int) *Record {
	tr := g.tracer
	r := tr.begin("call", t, tr.machine.Method(call.Method))
	r.String("kind", kindName(call.Kind))
	r.Say("→ ", r.method.short.printable)
	if call.Receiver != 0 {
		class := tr.machine.ClassAt(call.Receiver)
		r.String("receiverClass", tr.inspector.ClassName(class))
		if class != r.method.Class {
			r.Say(" on a ")
			r.SayName(tr.inspector.ClassName(class))
		}
	}
	r.Say("  ", kindName(call.Kind))
	if caller == nil {
		return r
	}
	r.String("caller", tr.method(caller).full.plain)
	r.Say(", from ", tr.method(caller).short.printable)
	if caller.Code != nil {
		if at := positionIn(caller, int(caller.Instr(index).BCI)); at.Line >= 0 {
			r.position("callerLine", "callerFile", at)
		}
	}
	return r
}
