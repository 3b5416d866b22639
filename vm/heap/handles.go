package heap

import "example.com/vmdbg/vm/memory"

// Handle is a root: a fixed place that holds a reference and follows its object through
// collections. It is an offset in the space, so compiled code reads it with one load.
type Handle memory.Offset

// WeakHandle follows an object without keeping it alive.
type WeakHandle uint32

type handleTable struct {
	next     Handle
	free     []Handle
	weak     []Ref
	freeWeak []WeakHandle
}

// NewHandle makes a root that holds r.
func (h *Heap) NewHandle(r Ref) Handle {
	handle := h.handles.take()
	h.Set(handle, r)
	return handle
}

// take returns a handle that is not in use.
func (t *handleTable) take() Handle {
	if n := len(t.free); n > 0 {
		handle := t.free[n-1]
		t.free = t.free[:n-1]
		return handle
	}
	t.next += 4
	if memory.Offset(t.next) > memory.CardsStart {
		panic(memory.LimitError("the program has more than the limit of 16 million static references, constants and JNI references"))
	}
	return t.next - 4
}

// Get reads a handle.
func (h *Heap) Get(handle Handle) Ref { return *memory.At[Ref](h.base + memory.Addr(handle)) }

// Set changes a handle.
func (h *Heap) Set(handle Handle, r Ref) { *memory.At[Ref](h.base + memory.Addr(handle)) = r }

// FreeHandle ends a handle.
func (h *Heap) FreeHandle(handle Handle) {
	h.Set(handle, Null)
	h.handles.free = append(h.handles.free, handle)
}

// Handles views what all handles hold.
func (h *Heap) Handles() []Ref {
	return memory.Slice[Ref](h.base+memory.Addr(memory.RootsStart), int(memory.Offset(h.handles.next)-memory.RootsStart)/4)
}

// NewWeakHandle starts to follow r.
func (h *Heap) NewWeakHandle(r Ref) WeakHandle {
	t := &h.handles
	if n := len(t.freeWeak); n > 0 {
		handle := t.freeWeak[n-1]
		t.freeWeak = t.freeWeak[:n-1]
		t.weak[handle] = r
		return handle
	}
	t.weak = append(t.weak, r)
	return WeakHandle(len(t.weak) - 1)
}

// GetWeak reads a weak handle: Null once its object has been collected.
func (h *Heap) GetWeak(handle WeakHandle) Ref { return h.handles.weak[handle] }

// SetWeak changes a weak handle.
func (h *Heap) SetWeak(handle WeakHandle, r Ref) { h.handles.weak[handle] = r }

// FreeWeakHandle ends a weak handle.
func (h *Heap) FreeWeakHandle(handle WeakHandle) {
	h.handles.weak[handle] = Null
	h.handles.freeWeak = append(h.handles.freeWeak, handle)
}
