package hunt

// A run that goes on and on may be stuck, or only long. It counts as a spin on one of two grounds.
// Either it has come back to a state in which it was long before, with no timeout or clock to get it
// out; or other seeds have ended, and this one has taken far longer than any of them.

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

const (
	// firstLook is the cost at which a run is first suspected. Each later look comes a half later.
	firstLook = 50_000_000
	// A run's budget is overrun times the cost of the longest that has ended, and at least leastBudget.
	overrun     = 200
	leastBudget = 1_000_000_000
)

type spinCheck struct {
	next int64
	// states has the fingerprints since the program last read the clock.
	states []uint64
	hasher maphash.Hash
	clocks []*vm.Method // probed until the program calls one
	// waits is how many timed waits each thread had begun at the last look.
	waits map[*vm.Thread]int
}

func (t *trial) lookForSpin() {
	t.spin.next += t.spin.next / 2
	longest := t.worker.longest.Load()
	var why string
	switch {
	case t.cameFullCircle():
		why = "The run does not end, and its state is the same as long before."
	case longest > 0 && t.cost > max(overrun*longest, leastBudget):
		why = fmt.Sprintf("The run has not ended after %d times the work of the longest that did.", t.cost/longest)
	default:
		return
	}
	f := &failure{kind: string(hang.Spin), endless: true, summary: why, threads: []string{hang.ThreadName(t.Current())}}
	if findings := t.watcher.Diagnose(true); len(findings) > 0 {
		f.kind = string(findings[0].Kind)
		f.threads = findings[0].Threads
		f.findings = findings
	}
	t.fail(f)
	t.end()
}

func (t *trial) cameFullCircle() bool {
	s := &t.spin
	if s.clocks == nil {
		system := t.BootClass("java/lang/System")
		s.states, s.clocks = nil, []*vm.Method{system.DeclaredMethod("nanoTime", ""), system.DeclaredMethod("currentTimeMillis", "")}
		s.clocks = append(s.clocks, t.BootClass("java/time/Clock").DeclaredMethod("currentInstant", ""))
		for _, clock := range s.clocks {
			t.subscription.AddProbe(clock, 0)
		}
	}
	state := t.fingerprint()
	sleeper := t.awaitsTimeout()
	seen := slices.Contains(s.states, state)
	s.states = append(s.states, state)
	return seen && !sleeper
}

// awaitsTimeout reports whether a thread has been in one wait since the last look, which will end.
func (t *trial) awaitsTimeout() (found bool) {
	const never = 365 * 24 * time.Hour
	waits := map[*vm.Thread]int{}
	for _, thread := range t.Threads() {
		waits[thread] = thread.TimedWaits
		ends := thread.Wait.Kind == vm.WaitIO || thread.Wait.Timed && time.Duration(thread.Wait.Deadline-t.Nanotime()) < never
		if ends && t.spin.waits[thread] == thread.TimedWaits {
			at, _ := t.placeOf(thread)
			found = found || at != nil || !thread.Daemon || thread.Wait.Kind == vm.WaitIO || thread.ID > t.worker.bootThreads
		}
	}
	t.spin.waits = waits
	return found
}

// probed notices that the program reads the clock, and so may be waiting for a time to come.
func (s *spinCheck) probed(probes *vm.Subscription, thread *vm.Thread, top vm.Frame) {
	if !slices.Contains(s.clocks, top.Method) {
		return
	}
	for f := range thread.Frames() {
		if name := f.Method.Class.Name; strings.HasPrefix(name, "java/util/concurrent/") || strings.HasPrefix(name, "java/lang/ref/") {
			return // to time one wait
		}
		if f.Method.IsProgram() {
			for _, clock := range s.clocks {
				probes.RemoveProbe(clock, 0)
			}
			s.clocks = nil
			return
		}
	}
}

// fingerprint sums up the numbers in the program's frames, in its static fields and in all live
// objects. It leaves out references, which change when objects move.
func (t *trial) fingerprint() (sum uint64) {
	h := &t.spin.hasher
	number := func(n uint64) { _, _ = h.Write(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), n)) }
	fields := func(c *vm.Class, object heap.Ref) {
		for i := range c.Fields {
			if f := c.Fields[i]; !f.IsReference() && f.IsStatic() == (object == heap.Null) && f.Name != "threadStatus" {
				number(uint64(f.Get(object)))
			}
		}
	}
	h.Reset()
	for _, thread := range t.Threads() {
		for f := range thread.Frames() {
			if !f.Method.IsProgram() {
				continue
			}
			number(uint64(f.Method.Offset))
			for _, local := range f.Locals() {
				switch local.Kind {
				case bytecode.Int, bytecode.Float:
					number(uint64(local.Slot.Int()))
				case bytecode.Long, bytecode.Double:
					number(uint64(local.Slot))
				default:
				}
			}
		}
	}
	for _, c := range t.Classes() {
		if !c.IsJDK() {
			fields(c, heap.Null)
		}
	}
	sum = h.Sum64()
	for object := range t.inspector.Reach().Objects() {
		h.Reset()
		class := t.ClassOf(object)
		if class.IsArray() && class.Element.Primitive != 0 {
			size := t.Heap.Length(object) * int(vm.SizeOfType(class.Element.Primitive))
			_, _ = h.Write(memory.Slice[byte](t.inspector.ElementAddr(object, 0), size))
		}
		for ; class != nil; class = class.Super {
			fields(class, object)
		}
		sum += h.Sum64()
	}
	return sum
}
