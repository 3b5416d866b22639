package jni

import (
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// refKind is a jobjectRefType.
type refKind uint8

const (
	invalidRef refKind = iota
	localRef
	globalRef
	weakRef
)

func (k refKind) String() string { return [...]string{"invalid", "local", "global", "weak global"}[k] }

// A jobject is a serial number, an index in the table and a kind. The serial number tells a stale
// reference from the one that has taken its place.
const (
	kindBits    = 2
	serialShift = 32
)

func kindOf(ref word) refKind { return refKind(ref & (1<<kindBits - 1)) }

func indexOf(ref word) uint32 { return uint32(ref) >> kindBits }

type refEntry struct {
	ref    word // zero when free
	strong heap.Handle
	weak   heap.WeakHandle
	// A local reference is frame.refs[position].
	frame    *localFrame
	position int
}

type localFrame struct{ refs []word }

type refTable struct {
	heap    *heap.Heap
	entries []refEntry
	free    []uint32
	serial  uint32
}

// add makes a reference. Only a local one has a frame.
func (t *refTable) add(kind refKind, object heap.Ref, frame *localFrame) word {
	if object == heap.Null {
		return 0
	}
	index := uint32(len(t.entries))
	if n := len(t.free); n > 0 {
		index, t.free = t.free[n-1], t.free[:n-1]
	} else {
		t.entries = append(t.entries, refEntry{})
	}
	t.serial++
	entry := refEntry{ref: word(t.serial)<<serialShift | word(index)<<kindBits | word(kind), frame: frame}
	if kind == weakRef {
		entry.weak = t.heap.NewWeakHandle(object)
	} else {
		entry.strong = t.heap.NewHandle(object)
	}
	if frame != nil {
		entry.position = len(frame.refs)
		frame.refs = append(frame.refs, entry.ref)
	}
	t.entries[index] = entry
	return entry.ref
}

func (t *refTable) isLive(ref word) bool {
	return ref != 0 && int(indexOf(ref)) < len(t.entries) && t.entries[indexOf(ref)].ref == ref
}

// wasLive reports whether a word that is no reference looks as if it has been one.
func (t *refTable) wasLive(ref word) bool {
	serial := uint32(ref >> serialShift)
	return kindOf(ref) != invalidRef && int(indexOf(ref)) < len(t.entries) && serial != 0 && serial <= t.serial
}

func (t *refTable) entry(ref word) *refEntry {
	switch {
	case t.isLive(ref):
	case !t.wasLive(ref):
		misusef("%#x is not a reference", ref)
	case kindOf(ref) == localRef:
		misusef("a local reference was used after its deletion or its native method's return; NewGlobalRef makes one that lasts")
	default:
		misusef("a %s reference was used after its deletion", kindOf(ref))
	}
	return &t.entries[indexOf(ref)]
}

func (t *refTable) get(ref word) heap.Ref {
	switch {
	case ref == 0:
		return heap.Null
	case kindOf(ref) == weakRef:
		return t.heap.GetWeak(t.entry(ref).weak)
	}
	return t.heap.Get(t.entry(ref).strong)
}

func (t *refTable) remove(ref word) {
	entry := t.entry(ref)
	if kindOf(ref) == weakRef {
		t.heap.FreeWeakHandle(entry.weak)
	} else {
		t.heap.FreeHandle(entry.strong)
	}
	if frame := entry.frame; frame != nil {
		last := frame.refs[len(frame.refs)-1]
		frame.refs[entry.position] = last
		t.entries[indexOf(last)].position = entry.position
		frame.refs = frame.refs[:len(frame.refs)-1]
	}
	*entry = refEntry{}
	t.free = append(t.free, indexOf(ref))
}

// The high bits of a jmethodID and of a jfieldID.
const (
	methodTag word = 0x6d << 40
	fieldTag  word = 0x66 << 40
)

// idTable numbers methods or fields.
type idTable[T any] struct {
	tag     word
	members []*T
	ids     map[*T]word
}

func (t *idTable[T]) id(member *T) word {
	if t.ids == nil {
		t.ids = map[*T]word{}
	}
	if t.ids[member] == 0 {
		t.ids[member] = t.tag + word(len(t.members))
		t.members = append(t.members, member)
	}
	return t.ids[member]
}

func (t *idTable[T]) get(id word, what string) *T {
	if id == 0 {
		misusef("the %s ID is NULL", what)
	}
	if id-t.tag >= word(len(t.members)) {
		misusef("%#x is not a %s ID", id, what)
	}
	return t.members[id-t.tag]
}

func (a *activation) local(object heap.Ref) word {
	return a.refs.add(localRef, object, a.locals[len(a.locals)-1])
}

func (a *activation) popLocals() {
	frame := a.locals[len(a.locals)-1]
	for len(frame.refs) > 0 {
		a.refs.remove(frame.refs[len(frame.refs)-1])
	}
	a.locals = a.locals[:len(a.locals)-1]
}

// ref is argument i, which may be NULL.
func (a *activation) ref(i int) heap.Ref { return a.refs.get(a.args[i]) }

// instance is argument i, an instance of a bootstrap class.
func (a *activation) instance(i int, class string) heap.Ref {
	object := a.ref(i)
	if object == heap.Null || !a.ClassOf(object).Extends(class) {
		misusef("expected a %s, not %s", strings.ReplaceAll(class, "/", "."), a.typeOf(object))
	}
	return object
}

func (a *activation) object(i int) heap.Ref { return a.instance(i, "java/lang/Object") }

func (a *activation) class(i int) *vm.Class { return a.ClassOfMirror(a.instance(i, "java/lang/Class")) }

func (a *activation) typeOf(object heap.Ref) string {
	if object == heap.Null {
		return "NULL"
	}
	return "an instance of " + a.ClassOf(object).SourceName()
}

func (a *activation) int(i int) int { return int(int32(a.args[i])) }

// pointer is argument i, which must not be NULL.
func (a *activation) pointer(i int) memory.Addr { return checkPointer(a.args[i]) }

func checkPointer(w word) memory.Addr {
	const pageSize = 4096
	if w < pageSize {
		misusef("it was given NULL where it needs an address")
	}
	return w.addr()
}

func (a *activation) text(i int) string { return a.pointer(i).CString() }

// toC converts a value of the type whose descriptor starts with the given byte.
func (a *activation) toC(descriptor byte, value interp.Slot) word {
	if isReference(descriptor) {
		return a.local(value.Ref())
	}
	return wordOf(descriptor, value)
}

// fromC converts a value of a type that a class of the given loader names.
func (a *activation) fromC(loader *vm.Loader, descriptor string, w word) interp.Slot {
	if !isReference(descriptor[0]) {
		return slotOf(descriptor[0], w)
	}
	object := a.refs.get(w)
	if object != heap.Null && !a.mayBe(a.ClassOf(object), loader, descriptor) {
		misusef("expected a %s, not %s", classfile.SourceName(descriptor), a.typeOf(object))
	}
	return vm.RefSlot(object)
}

// mayBe guards compiled code, which trusts declared types. Like the verifier it lets anything pass
// for an interface; and it loads no class, so it also lets anything pass for one that is not loaded.
func (a *activation) mayBe(class *vm.Class, loader *vm.Loader, descriptor string) bool {
	switch {
	case descriptor[0] == '[':
		return class.IsArray() && a.mayBe(class.Element, loader, descriptor[1:])
	case descriptor[0] != 'L' || class.Primitive != 0:
		return class.Primitive == descriptor[0]
	}
	name := descriptor[1 : len(descriptor)-1]
	if strings.HasPrefix(name, "java/") {
		loader = a.Boot
	}
	wanted := loader.Loaded(name)
	return wanted == nil || wanted.IsInterface() || class.IsSubtypeOf(wanted)
}

func newRef(kind refKind) step {
	return func(a *activation) (word, error) {
		if kind == localRef {
			return a.local(a.ref(0)), nil
		}
		return a.refs.add(kind, a.ref(0), nil), nil
	}
}

func deleteRef(kind refKind) step {
	return func(a *activation) (word, error) {
		ref := a.args[0]
		// Deleting a local reference twice is harmless on HotSpot, so libraries do it.
		if ref == 0 || kind == localRef && kindOf(ref) == localRef && !a.refs.isLive(ref) && a.refs.wasLive(ref) {
			return 0, nil
		}
		if a.refs.isLive(ref) && kindOf(ref) != kind {
			misusef("expected a %s reference, not a %s one", kind, kindOf(ref))
		}
		a.refs.remove(ref)
		return 0, nil
	}
}

func getObjectRefType(a *activation) (word, error) {
	if !a.refs.isLive(a.args[0]) {
		return word(invalidRef), nil
	}
	return word(kindOf(a.args[0])), nil
}

func isSameObject(a *activation) (word, error) { return boolWord(a.ref(0) == a.ref(1)), nil }

func ensureLocalCapacity(a *activation) (word, error) {
	if a.int(0) < 0 {
		return statusError, nil
	}
	return statusOK, nil
}

func pushLocalFrame(a *activation) (word, error) {
	if a.int(0) < 0 {
		return statusError, nil
	}
	a.locals = append(a.locals, &localFrame{})
	return statusOK, nil
}

func popLocalFrame(a *activation) (word, error) {
	result := a.ref(0)
	if len(a.locals) > 1 {
		a.popLocals()
	}
	return a.local(result), nil
}
