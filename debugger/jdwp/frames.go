package jdwp

import (
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// isShown is false for the frames that HotSpot would not have: the machine's own glue, and an
// initialiser that is still waiting for those of its superclasses.
func isShown(f vm.Frame) bool {
	return !isGlue(f.Method) && (!f.IsPreamble() || f.Method.Name != "<clinit>")
}

// shownFrames lists a thread's frames for the debugger, newest first.
func shownFrames(t *vm.Thread) (frames []vm.Frame) {
	for f := range t.Frames() {
		if isShown(f) {
			frames = append(frames, f)
		}
	}
	return frames
}

// shownFrame is one of those, by its depth.
func shownFrame(t *vm.Thread, depth int) (vm.Frame, bool) {
	for f := range t.Frames() {
		if !isShown(f) {
			continue
		}
		if depth == 0 {
			return f, true
		}
		depth--
	}
	return vm.Frame{}, false
}

func isGlue(m *vm.Method) bool { return m.Class.IsInvoker() || m.Hidden && m.Name == "<clinit>" }

// A frame's ID has its thread's generation in the upper half and its depth in the lower.
func (th *thread) frameID(depth int) int64 { return int64(th.generation)<<32 | int64(depth) }

// frame reads a thread and one of its frames.
func (c *client) frame(in *reader) (*vm.Thread, vm.Frame) {
	t, th := c.suspendedThread(in)
	id := in.long()
	depth := int(uint32(id))
	f, exists := shownFrame(t, depth)
	require(exists && id == th.frameID(depth), errInvalidFrameID)
	return t, f
}

func frameCount(c *client, in *reader, out *writer) {
	t, _ := c.suspendedThread(in)
	out.int(len(shownFrames(t)))
}

func listFrames(c *client, in *reader, out *writer) {
	t, th := c.suspendedThread(in)
	first, count := in.int(), in.int()
	frames := shownFrames(t)
	if count == -1 {
		count = len(frames) - first
	}
	require(count == 0 || first >= 0 && first < len(frames), errInvalidIndex)
	require(count == 0 || count > 0 && first+count <= len(frames), errInvalidLength)
	out.int(count)
	for depth := first; depth < first+count; depth++ {
		out.long(th.frameID(depth))
		out.location(locationOf(frames[depth]))
	}
}

// receiverOf is a frame's this, or null if it is static or has put something else in that slot.
func receiverOf(f vm.Frame) heap.Ref {
	if f.Method.IsStatic() || f.Locals()[0].Kind != bytecode.Reference {
		return heap.Null
	}
	return f.Local(0).Ref()
}

func thisObject(c *client, in *reader, out *writer) {
	_, f := c.frame(in)
	if f.Method.Code == nil {
		out.taggedObject(heap.Null)
		return
	}
	out.taggedObject(receiverOf(f))
}

// descriptorOfLocal is the type of the variable that a slot holds, where the frame stands.
func descriptorOfLocal(f vm.Frame, slot int) string {
	require(f.Method.Code != nil, errOpaqueFrame)
	for _, v := range core.VariablesOf(f, f.Locals()) {
		if v.Slot == slot {
			return v.Descriptor
		}
	}
	panic(errInvalidSlot)
}

func localValues(c *client, in *reader, out *writer) {
	_, f := c.frame(in)
	count := in.count()
	out.int(count)
	for range count {
		slot := in.int()
		wanted := in.tag()
		require(wanted != tagVoid, errInvalidTag)
		require(value{tag: wanted}.fits(c.machine, descriptorOfLocal(f, slot)), errTypeMismatch)
		out.value(byte(wanted), *f.Local(slot))
	}
}

func setLocalValues(c *client, in *reader, _ *writer) {
	t, f := c.frame(in)
	values := map[int]value{}
	for range in.count() {
		slot := in.int()
		values[slot] = in.value()
		require(values[slot].fits(c.machine, descriptorOfLocal(f, slot)), errTypeMismatch)
	}
	f = core.Writable(t, f.Height)
	for slot, v := range values {
		*f.Local(slot) = v.slot
	}
}

func popFrames(c *client, in *reader, _ *writer) {
	t, f := c.frame(in)
	frames := shownFrames(t)
	require(frames[len(frames)-1].Height != f.Height, errNoMoreFrames)
	err := t.PopFrames(f.Height)
	require(err == nil, errOpaqueFrame)
	th := c.threads.of(t.Object())
	th.generation++
	th.owed = owed{}
	c.framesDropped(t, f.Height)
}

// forceEarlyReturn only notes the value. The frame ends when its thread is resumed.
func forceEarlyReturn(c *client, in *reader, _ *writer) {
	t, th := c.suspendedThread(in)
	v := in.value()
	f, hasFrames := shownFrame(t, 0)
	require(hasFrames, errNoMoreFrames)
	require(t.CanReturnFrom(f.Height) == nil, errOpaqueFrame)
	require(v.fits(c.machine, classfile.ResultOf(f.Method.Descriptor)), errTypeMismatch)
	forced := &forcedReturn{value: v}
	if v.tag == tagObject {
		forced.object = c.machine.Heap.NewHandle(v.slot.Ref())
	}
	th.owed = owed{forced: forced}
}

// A forcedReturn is a return that is due when its thread is resumed.
type forcedReturn struct {
	value    value
	object   heap.Handle // holds the value if that is a reference
	reported bool        // Its exit events have been sent.
}

func (r *forcedReturn) slot(h *heap.Heap) interp.Slot {
	if r.value.tag == tagObject {
		return vm.RefSlot(h.Get(r.object))
	}
	return r.value.slot
}

// finishReturn takes a forced return one stage further: to its events, and then out of the frame.
func (c *client) finishReturn(t *vm.Thread, th *thread, forced *forcedReturn) {
	e := core.NewEvent(core.Instruction, t)
	result := forced.slot(c.machine.Heap)
	if !forced.reported {
		forced.reported = true
		th.owed.forced = forced
		c.send(occurrence{Event: e, result: result}, c.requests.ofKinds(methodExit, methodExitWithValue))
		return
	}
	if forced.value.tag == tagObject {
		c.machine.Heap.FreeHandle(forced.object)
	}
	c.requests.framesEnding(t, e.Frame.Height)
	_ = t.ReturnFrom(e.Frame.Height, result) // forceEarlyReturn has checked it, and the frame has not moved since.
}
