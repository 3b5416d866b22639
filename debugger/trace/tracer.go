// Package trace reports what a program does, to a stream or into a ring buffer. It runs none of the
// program's code and leaves its schedule as it is.
//
// A category is a row of the table in categories.go. Its function adds a vm.Observer, which makes a
// Record of each thing in scope and emits it. Sinks know no category.
//
// It is not offered as API.
package trace

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// Config says what to trace.
type Config struct {
	Categories []Category
	Scope      Scope
	// Inspector numbers the objects. If it is nil, the tracer has its own.
	Inspector *inspect.Inspector
}

// A Sink takes records: it is a Stream or a Ring.
type Sink interface {
	// attach comes first, and says which of a record's two forms the sink reads.
	attach(*Tracer) (text, fields bool)
	put(*Record)
	// ended comes after a thread's last record.
	ended(*vm.Thread)
}

// A Tracer traces one machine, on that machine's goroutine.
type Tracer struct {
	*Filter
	// Receivers is nil unless they are being traced.
	Receivers *Receivers

	machine    *vm.Machine
	compiler   *jit.Compiler // nil if there is none
	inspector  *inspect.Inspector
	categories []Category
	sink       Sink
	record     Record
	// atEnd is what categories have to do when tracing ends.
	atEnd []func()

	methods      []*method // by interp.Method.ID
	threads      map[*vm.Thread]*thread
	latest       *thread
	threadName   *vm.Field
	receiverText []byte
}

// Start starts tracing a machine, which may have run already. The compiler may be nil.
func Start(machine *vm.Machine, compiler *jit.Compiler, config Config, sink Sink) *Tracer {
	tr := &Tracer{
		Filter: NewFilter(machine, config.Scope), machine: machine, compiler: compiler, inspector: config.Inspector,
		categories: config.Categories, sink: sink, threads: map[*vm.Thread]*thread{},
	}
	if tr.inspector == nil {
		tr.inspector = inspect.New(machine)
	}
	tr.record.inspector = tr.inspector
	tr.record.hasText, tr.record.hasFields = sink.attach(tr)
	for _, c := range config.Categories {
		c.start(tr)
	}
	tr.Subscribe(vm.Listener{ThreadEnded: func(t *vm.Thread) {
		delete(tr.threads, t)
		sink.ended(t)
	}})
	return tr
}

// Stop makes the records that sum up, and lets the machine run at full speed again.
func (tr *Tracer) Stop() {
	tr.Cancel()
	for _, finish := range tr.atEnd {
		finish()
	}
	tr.atEnd = nil
}

func (tr *Tracer) has(category string) bool { return slices.Contains(Names(tr.categories), category) }

// begin starts the one record that is under way. The thread and the method may be nil.
func (tr *Tracer) begin(event string, t *vm.Thread, m *vm.Method) *Record {
	return tr.beginIn(&tr.record, event, t, m)
}

func (tr *Tracer) beginIn(r *Record, event string, t *vm.Thread, m *vm.Method) *Record {
	r.event = event
	r.thread = nil
	r.method = nil
	r.depth = 0
	r.text = r.text[:0]
	r.fields = r.fields[:0]
	if t != nil {
		r.thread = tr.thread(t)
		r.depth = len(r.thread.open)
	}
	if m != nil {
		r.method = tr.method(m)
	}
	return r
}

func (tr *Tracer) emit(r *Record) { tr.sink.put(r) }

// A thread is what a tracer keeps of one.
type thread struct {
	*vm.Thread
	name   spelling
	prefix string // of its lines of text
	// The name is that of this string, until the next collection.
	nameObject heap.Ref
	epoch      heap.Epoch
	open       []vm.Height // the calls that have been reported and have not returned
}

func (th *thread) rename(name string) {
	th.name = spell(name)
	th.prefix = "[" + th.name.printable + "] "
}

func (tr *Tracer) thread(t *vm.Thread) *thread {
	if tr.latest == nil || tr.latest.Thread != t {
		tr.latest = tr.findThread(t)
	}
	th := tr.latest
	object := t.Object()
	if object == heap.Null {
		return th
	}
	if tr.threadName == nil {
		tr.threadName = tr.machine.BootClass("java/lang/Thread").FindField("name", "")
	}
	h := tr.machine.Heap
	name := *heap.Field[heap.Ref](h, object, tr.threadName.Offset)
	if name != heap.Null && (name != th.nameObject || h.Epoch() != th.epoch) {
		th.rename(tr.machine.GoString(name))
		th.nameObject = name
		th.epoch = h.Epoch()
	}
	return th
}

func (tr *Tracer) findThread(t *vm.Thread) *thread {
	if known := tr.threads[t]; known != nil {
		return known
	}
	th := &thread{Thread: t}
	tr.threads[t] = th
	switch {
	case t.State() == vm.Ended:
		th.rename(inspect.ThreadName(t))
	case t.ID == 1:
		th.rename("main") // before it has an object to say so
	default:
		th.rename("")
	}
	return th
}

// A method is what a tracer has worked out about one.
type method struct {
	*vm.Method
	full   spelling // with its descriptor
	short  spelling // Class.name, without the package
	params []parameter
	result string
	// These are the text of its call up to the first argument, and of its return up to the result.
	callText, returnText string
}

type parameter struct {
	name       string // empty without debug information
	after      string // the text between its value and the next
	descriptor string
	slot       int
}

func (tr *Tracer) method(m *vm.Method) *method {
	known := entry(&tr.methods, m.Record().ID)
	if *known == nil {
		*known = describeMethod(m)
	}
	return *known
}

func describeMethod(m *vm.Method) *method {
	class := m.Class.JavaName()
	described := &method{
		Method: m, full: spell(inspect.UTF8(m.String())),
		short: spell(inspect.UTF8(class[strings.LastIndexByte(class, '.')+1:] + "." + m.Name)),
	}
	var variables []classfile.Variable
	if m.Code != nil {
		variables = m.Code.Variables()
	}
	var descriptors []string
	descriptors, described.result = classfile.ParseMethodDescriptor(m.Descriptor)
	slot := m.Layout.ArgSlots - classfile.ArgSlots(m.Descriptor)
	described.callText, described.returnText = "→ "+described.short.printable+"(", "← "+described.short.printable
	if described.result != "V" {
		described.returnText += " = "
	}
	described.params = make([]parameter, len(descriptors))
	before := &described.callText
	for i, descriptor := range descriptors {
		p := &described.params[i]
		*p = parameter{name: nameAt(variables, slot, 0), descriptor: descriptor, slot: slot}
		if i > 0 {
			*before += ", "
		}
		if p.name != "" {
			*before += spell(p.name).printable + "="
		}
		before, slot = &p.after, slot+classfile.Slots(descriptor)
	}
	*before += ")"
	return described
}

// nameAt names the local variable in a slot at a bytecode index, or is "".
func nameAt(variables []classfile.Variable, slot, bci int) string {
	for _, v := range variables {
		if v.Slot == slot && v.Start <= bci && bci < v.Start+v.Length {
			return inspect.UTF8(v.Name)
		}
	}
	return ""
}
