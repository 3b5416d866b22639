package vm

// A checkpoint is the machine's mapped memory and all the Go data that can be reached from it, the
// compiler's included. A field that is added anywhere is therefore saved without further ado; what
// must not be, or need not be, says so in its tag (see package snapshot).

import (
	"reflect"
	"time"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/snapshot"
)

// A Checkpoint is a machine's whole state at one time, without the outside world.
type Checkpoint struct{ saved *snapshot.Snapshot }

func newKeeper() *snapshot.Keeper {
	return snapshot.NewKeeper(
		// These lie in their class's slices,
		reflect.TypeFor[Method](), reflect.TypeFor[Field](),
		// these in the mapped memory,
		reflect.TypeFor[interp.Context](), reflect.TypeFor[interp.Class](), reflect.TypeFor[interp.Method](), reflect.TypeFor[heap.Cursor](),
		// this is outside history,
		reflect.TypeFor[Subscription](),
		// and these never change.
		reflect.TypeFor[classfile.Class](), reflect.TypeFor[classfile.Method](), reflect.TypeFor[classfile.Field](),
		reflect.TypeFor[bytecode.Code](), reflect.TypeFor[bytecode.Flow](), reflect.TypeFor[time.Location](),
	)
}

// Save makes a checkpoint, between two runs or during an event.
func (m *Machine) Save() Checkpoint { return m.SaveLike(Checkpoint{}) }

// SaveLike is Save, and shares memory with another checkpoint where it can. A replay makes anew the
// pages that a later checkpoint has already.
func (m *Machine) SaveLike(other Checkpoint) Checkpoint {
	return Checkpoint{m.keeper.Save(m, m.spans(), other.saved)}
}

// Restore goes to a checkpoint, between two runs or in the very event that made it. Classes and
// threads that did not exist then must not be used again: running on makes new ones.
func (m *Machine) Restore(c Checkpoint) {
	m.keeper.Restore(c.saved, m.spans())
	if m.compiler != nil {
		m.compiler.Rewound()
	}
	m.clearCancelled()
}

// Release ends a checkpoint.
func (m *Machine) Release(c Checkpoint) { m.keeper.Release(c.saved) }

// ReleaseAll ends every checkpoint, and gives their memory back to the system.
func (m *Machine) ReleaseAll() error { return m.keeper.Close() }

// CheckpointBytes is the memory that the checkpoints take together.
func (m *Machine) CheckpointBytes() int64 { return m.keeper.Size() }

// MappedBytes is how much of the mapped memory the checkpoint holds, whether or not it shares that.
func (c Checkpoint) MappedBytes() int64 { return c.saved.PageBytes() }

// MappedBytes is how much mapped memory a checkpoint would have to look at.
func (m *Machine) MappedBytes() (total int64) {
	for _, span := range m.spans() {
		total += int64(span.Size)
	}
	return total
}

func (m *Machine) spans() []memory.Span {
	spans := append(m.Space.Spans(), m.Heap.Spans()...)
	if m.compiler != nil {
		spans = append(spans, m.compiler.Code())
	}
	return spans
}

// Keep makes checkpoints save the data behind a pointer too. It must come before the first of them.
func (m *Machine) Keep(pointer any) { m.kept = append(m.kept, pointer) }

// A StateKeeper is a Machine, or a Call on one.
type StateKeeper interface{ keeps() *[]any }

func (m *Machine) keeps() *[]any { return &m.kept }

// StateOf is the machine's one T, which starts as the zero value. Native methods keep their state
// there, since checkpoints do not see into closures.
func StateOf[T any](keeper StateKeeper) *T {
	all := keeper.keeps()
	for _, kept := range *all {
		if state, ok := kept.(*T); ok {
			return state
		}
	}
	state := new(T)
	*all = append(*all, state)
	return state
}
