package race

// Each lock remembers which others have been taken while it was held. A cycle among those nestings could
// have been a deadlock if its threads differ, no lock was held around all of it, and no nesting had to be
// over before the next began.

import (
	"slices"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const (
	nestingsKept = 32 // for each lock
	longestCycle = 6
	// mostSteps bounds one search for a cycle.
	mostSteps = 2_000
)

// An entry is a thread's hold on a monitor or lock.
type entry struct {
	shadow *shadow
	at     code.Site
	// height is that of a synchronized method's frame.
	height vm.Height
	// before is the thread's clock before it got the lock.
	before vector `snapshot:"shallow"`
	// again says that the thread is only getting the monitor back, after a wait.
	again bool
}

type lock struct {
	nestings []*nesting
}

type nesting struct {
	thread      *vm.Thread `snapshot:"shallow"`
	held, taken entry
	when        epoch
	around      []*shadow // the other locks that the thread held
}

func (d *Detector) beginEntry(t *thread, top vm.Frame, object heap.Ref) {
	if object != heap.Null {
		t.entering = &entry{shadow: d.shadows.of(object), at: code.Of(top), before: t.clock}
		t.entering.shadow.isMonitor = true
	}
}

// completeEntry comes at the thread's next probe. It has held the monitor since, so nobody has released it.
func (d *Detector) completeEntry(t *thread) {
	e := *t.entering
	t.entering = nil
	t.acquire(e.shadow.find(monitorOffset))
	if !e.again {
		d.hold(t, e)
	}
}

func (d *Detector) enterMethod(t *thread, top vm.Frame) {
	monitor := d.shadows.of(top.Locked())
	if slices.ContainsFunc(t.held, func(e entry) bool { return e.height == top.Height && e.shadow == monitor }) {
		return // the method begins with a loop
	}
	before := t.clock
	t.acquire(monitor.find(monitorOffset))
	d.hold(t, entry{shadow: monitor, at: code.Of(top), height: top.Height, before: before})
}

func (d *Detector) exitMonitor(t *thread, object heap.Ref) {
	if object != heap.Null {
		d.release(t, object, monitorOffset)
		t.letGo(d.shadows.find(object))
	}
}

func (d *Detector) tookLock(t *thread, top vm.Frame) {
	for f := range t.Frames() {
		if f.Height != top.Height {
			d.hold(t, entry{shadow: d.shadows.of(receiver(top)), at: code.Of(f), before: t.beforeLock})
			return
		}
	}
}

func (d *Detector) unlock(t *thread, top vm.Frame) { t.letGo(d.shadows.find(receiver(top))) }

func (t *thread) letGo(of *shadow) {
	for i, e := range slices.Backward(t.held) {
		if e.shadow == of {
			t.held = slices.Delete(t.held, i, i+1)
			return
		}
	}
}

// hold notes a lock that the program's code has taken, and its nesting in those that the thread holds.
func (d *Detector) hold(t *thread, taken entry) {
	const deepest = 8
	if !taken.at.Method.IsProgram() {
		return
	}
	if taken.shadow.lock == nil {
		taken.shadow.lock = &lock{}
	}
	isReentry := slices.ContainsFunc(t.held, func(e entry) bool { return e.shadow == taken.shadow })
	for i := max(len(t.held)-deepest, 0); i < len(t.held) && !isReentry; i++ {
		d.nest(t, t.held[i], taken)
	}
	t.held = append(t.held, taken)
}

func (d *Detector) nest(t *thread, held, taken entry) {
	outer := held.shadow.lock
	known := slices.IndexFunc(outer.nestings, func(n *nesting) bool {
		return n.taken.shadow == taken.shadow && n.thread == t.Thread && n.taken.at == taken.at
	})
	if known >= 0 {
		return
	}
	n := &nesting{thread: t.Thread, held: held, taken: taken, when: d.stamp(t)}
	for _, e := range t.held {
		n.around = append(n.around, e.shadow)
	}
	if len(outer.nestings) == nestingsKept {
		outer.nestings = slices.Delete(outer.nestings, 0, 1)
	}
	outer.nestings = append(outer.nestings, n)
	steps := mostSteps
	if cycle := findCycle([]*nesting{n}, &steps); cycle != nil {
		d.reportOrder(cycle)
	}
}

// findCycle extends a chain of nestings until it comes back to its first lock.
func findCycle(chain []*nesting, steps *int) []*nesting {
	last := chain[len(chain)-1].taken.shadow
	if last == chain[0].held.shadow {
		return chain
	}
	for _, next := range last.lock.nestings {
		*steps--
		if *steps < 0 || len(chain) == longestCycle || slices.ContainsFunc(chain, next.excludes) {
			continue
		}
		if cycle := findCycle(append(slices.Clip(chain), next), steps); cycle != nil {
			return cycle
		}
	}
	return nil
}

// excludes reports whether two nestings can never be under way at once.
func (n *nesting) excludes(other *nesting) bool {
	return n.thread == other.thread || n.held.before.hasSeen(other.when) || other.held.before.hasSeen(n.when) ||
		slices.ContainsFunc(n.around, func(s *shadow) bool { return slices.Contains(other.around, s) })
}

func (d *Detector) reportOrder(cycle []*nesting) {
	var sites []code.Site
	for _, n := range cycle {
		sites = append(sites, n.held.at, n.taken.at)
	}
	if !slices.ContainsFunc(sites, func(at code.Site) bool { return d.own.Method(at.Method) }) || !d.isFirst("", sites...) {
		return
	}
	var order LockOrder
	for _, n := range slices.Concat(cycle[1:], cycle[:1]) {
		order.Nestings = append(order.Nestings, Nesting{
			Thread: hang.ThreadName(n.thread),
			Held:   d.lockName(n.held.shadow), HeldAt: d.place(n.held.at, 0),
			Taken: d.lockName(n.taken.shadow), TakenAt: d.place(n.taken.at, 0),
		})
	}
	d.summary.LockOrders++
	d.options.OnLockOrder(order)
}

func (d *Detector) lockName(of *shadow) string {
	object := d.machine.Heap.GetWeak(of.handle)
	if object == heap.Null || d.shadows.find(object) != of {
		return "a lock that has been collected"
	}
	return hang.ObjectName(d.machine, d.options.Inspector, object)
}
