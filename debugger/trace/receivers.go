package trace

import (
	"cmp"
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// Receivers marks the objects that receive a call. The mark is a spare bit of the object's header,
// and objects are counted by walking what is new before each collection, so allocation is untouched.
type Receivers struct {
	tracer  *Tracer
	classes []classUse // by interp.Class.ID
	// inherited has the JDK's methods that count when one of the program's objects receives them.
	inherited []bool
	counted   heap.Watermark
}

type classUse struct {
	allocated, used int
	own             bool // it is the program's, and in scope
}

// A Use says how many objects of a class have been allocated, and how many have received a call.
type Use struct {
	Class           string
	Allocated, Used int
}

func traceReceivers(tr *Tracer) {
	r := &Receivers{tracer: tr}
	tr.Receivers = r
	r.Reset()
	// Constructors are no use of an object, but are observed so that no compiler does away with it.
	tr.Observe(vm.Calls, func(m *vm.Method) bool { return !m.IsStatic() })
	for _, c := range tr.machine.Classes() {
		r.classLoaded(c)
	}
	tr.Subscribe(vm.Listener{
		ClassLoaded: r.classLoaded,
		Called:      r.called,
		Collecting:  r.count,
		Collected:   func() { r.counted = tr.machine.Heap.Watermark() },
	})
	tr.atEnd = append(tr.atEnd, r.report)
}

func canUse(m *vm.Method) bool { return !m.IsStatic() && m.Name != "<init>" }

func (r *Receivers) classLoaded(c *vm.Class) {
	if !IsUser(c) {
		return
	}
	own, seen := len(r.tracer.only) == 0, map[*vm.Class]bool{nil: true}
	var inherit func(*vm.Class)
	inherit = func(from *vm.Class) {
		if seen[from] {
			return
		}
		seen[from] = true
		for i := range from.Methods {
			if m := from.Methods[i]; canUse(m) && r.tracer.Matches(m) {
				own, *entry(&r.inherited, m.Record().ID) = true, true
				r.tracer.ObserveMethod(m, vm.Calls)
			}
		}
		inherit(from.Super)
		for _, super := range from.Interfaces {
			inherit(super)
		}
	}
	inherit(c)
	r.use(c).own = own
}

func (r *Receivers) use(c *vm.Class) *classUse { return entry(&r.classes, c.Record().ID) }

func (r *Receivers) called(t *vm.Thread, f vm.Frame) bool {
	if m := f.Method; canUse(m) {
		object := f.Local(0).Ref()
		if header := t.Heap.Header(object); header.Hash&heap.UsedMark == 0 {
			if use := r.use(t.ClassOf(object)); use.own && *entry(&r.inherited, m.Record().ID) || r.tracer.Admits(t, m) {
				header.Hash |= heap.UsedMark
				use.used++
			}
		}
	}
	return false
}

func (r *Receivers) count() {
	machine := r.tracer.machine
	for object := range machine.Heap.ObjectsSince(r.counted) {
		r.use(machine.ClassOf(object)).allocated++
	}
	r.counted = machine.Heap.Watermark()
}

// Reset takes all marks away, and with them the counts of objects used.
func (r *Receivers) Reset() {
	h := r.tracer.machine.Heap
	for object := range h.Objects() {
		h.Header(object).Hash &^= heap.UsedMark
	}
	for i := range r.classes {
		r.classes[i].used = 0
	}
}

// Used reports whether an object has received a call, if it has or if such a call would be known of.
func (r *Receivers) Used(object heap.Ref) (used, known bool) {
	machine := r.tracer.machine
	used = machine.Heap.Header(object).Hash&heap.UsedMark != 0
	return used, used || r.tracer.Reach == All || r.use(machine.ClassOf(object)).own
}

// Uses lists the classes in scope that have objects, those with the most unused ones first.
func (r *Receivers) Uses() (uses []Use) {
	r.count()
	everything := r.tracer.Reach == All && len(r.tracer.only) == 0
	for _, c := range r.tracer.machine.Classes() {
		if use := r.use(c); use.allocated > 0 && (use.own || use.used > 0 || everything) {
			uses = append(uses, Use{r.tracer.inspector.ClassName(c), use.allocated, use.used})
		}
	}
	slices.SortStableFunc(uses, func(a, b Use) int {
		return cmp.Or(cmp.Compare(b.Allocated-b.Used, a.Allocated-a.Used), cmp.Compare(a.Class, b.Class))
	})
	return uses
}

func (r *Receivers) report() {
	for _, use := range r.Uses() {
		record := r.tracer.begin("used", nil, nil)
		record.String("class", use.Class)
		record.Int("allocated", use.Allocated)
		record.Int("used", use.Used)
		record.SayName(use.Class)
		record.Sayf(": %d allocated, %d used", use.Allocated, use.Used)
		r.tracer.emit(record)
	}
	r.tracer.Receivers = nil
}
