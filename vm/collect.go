package vm

import (
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// referenceQueue holds the references that the JDK's handler thread has yet to take, linked by their
// discovered field.
type referenceQueue struct {
	head    heap.Ref
	handler *Thread
}

// Reserve makes room for size more bytes, or throws OutOfMemoryError. It may collect, so a native
// method calls it first and reads its references afterwards.
func (t *Thread) Reserve(size uint64) error {
	if !t.Heap.Due(size) {
		return nil
	}
	if size <= t.Heap.Size {
		for depth := t.Heap.NextDepth(size); depth <= heap.ClearSoft; depth++ {
			t.machine.Collect(depth)
			if t.Heap.Fits(size) {
				if t.machine.HasPendingReferences() {
					t.machine.Yield() // or one turn of allocating could outrun the finalizers and cleaners
				}
				return nil
			}
		}
	}
	return t.runOutOfHeap("Java heap space")
}

func (t *Thread) runOutOfHeap(message string) error {
	const standardOutput, status = 1, 3 // as in HotSpot
	if !t.machine.Program.ExitOnOutOfMemory || t.standsIn {
		return t.Throw(outOfMemory, message)
	}
	_, _ = t.machine.Host().Write(standardOutput, []byte("Terminating due to java.lang.OutOfMemoryError: "+message+"\n")) // nowhere to report a failure
	t.machine.Halt(status)
	return errNotYet
}

// ReserveArray is Reserve for an array of the given class, and also checks its length.
func (t *Thread) ReserveArray(array *Class, length int32) error {
	const longest = 1<<31 - 3 // as in HotSpot
	switch {
	case length < 0:
		return t.Throwf("java/lang/NegativeArraySizeException", "%d", length)
	case length > longest:
		return t.runOutOfHeap("Requested array size exceeds VM limit")
	}
	if err := t.checkClassBuffer(length); err != nil {
		return err
	}
	return t.Reserve(array.Record().ArraySize(length))
}

// NewMultiArray makes nested arrays of the given lengths. It may collect first.
func (t *Thread) NewMultiArray(array *Class, lengths []int32) (heap.Ref, error) {
	total, count := 0.0, 1.0
	for i, c := 0, array; i < len(lengths); i, c = i+1, c.Element {
		if lengths[i] < 0 {
			return heap.Null, t.ReserveArray(c, lengths[i])
		}
		total += count * float64(c.Record().ArraySize(lengths[i]))
		count *= float64(lengths[i])
	}
	if err := t.Reserve(uint64(min(total, 2*heap.MaxSize))); err != nil {
		return heap.Null, err
	}
	return t.machine.nestArrays(array, lengths), nil
}

func (m *Machine) nestArrays(c *Class, lengths []int32) heap.Ref {
	array := m.Heap.NewArray(c.Offset, lengths[0])
	for i := 0; len(lengths) > 1 && i < int(lengths[0]); i++ {
		m.SetElement(array, i, m.nestArrays(c.Element, lengths[1:]))
	}
	return array
}

// Collect runs the collector.
func (m *Machine) Collect(depth heap.Depth) {
	m.announceCollecting()
	defer m.announceCollected()
	defer m.sampleCollection()()
	defer m.countCollection()()
	unloads := depth != heap.Minor && m.Heap.HasGroups()
	if unloads {
		m.holdRunningClasses()
	}
	pending := m.Heap.Collect(depth, m.visitRoots)
	if unloads {
		m.unloadDeadClasses()
	}
	m.current.dirty = true
	for _, reference := range pending {
		m.SetRefField(reference, "discovered", m.references.head)
		m.references.head = reference
	}
	if handler := m.references.handler; handler != nil && len(pending) > 0 {
		m.references.handler = nil
		handler.wake()
	}
}

func (m *Machine) visitRoots(youngOnly bool, visit func(*heap.Ref)) {
	visit(&m.references.head)
	for _, mon := range m.monitors.all {
		visit(&mon.object)
	}
	for _, t := range m.Threads() {
		visit(&t.Wait.Object)
		if t.dirty || !youngOnly {
			t.dirty = false
			visit(&t.exception)
			t.visitFrames(youngOnly, visit)
		}
	}
}

// Touch records that a reference was written into a frame other than the running one.
func (t *Thread) Touch() {
	t.dirty = true
	t.watermarks = nil
}

// VisitRefs visits the references that the frame holds.
func (f Frame) VisitRefs(visit func(*heap.Ref)) {
	if f.Locked() != heap.Null {
		visit(&f.at.Header().Locked)
	}
	for _, offset := range f.Method.RefMap(f.Index) {
		if f.owns(offset) {
			visit(memory.At[heap.Ref](memory.Addr(f.at).Plus(offset)))
		}
	}
}

// HasPendingReferences reports whether the collector has found references for the JDK to handle.
func (m *Machine) HasPendingReferences() bool { return m.references.head != heap.Null }

// TakePendingReferences returns the head of their list, and empties it.
func (m *Machine) TakePendingReferences() (head heap.Ref) {
	head = m.references.head
	m.references.head = heap.Null
	return head
}

// AwaitPendingReferences blocks until there are some.
func (t *Thread) AwaitPendingReferences() error {
	if t.machine.HasPendingReferences() {
		return nil
	}
	t.machine.references.handler = t
	return t.block(Wait{Kind: WaitReferences})
}
