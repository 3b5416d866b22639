// Package interp is the interpreter's inner loop, and the layout of all that the loop shares with
// compiled code: frames, instructions, and the records of classes and methods. Both handle only
// the common case of each instruction, and leave the rest to package vm.
//
// It is not offered as API.
package interp

import (
	"unsafe"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// Slot is one local variable or operand. A value narrower than 64 bits is in the low bits, and the
// others mean nothing. A long or double is in the first of its two slots.
type Slot uint64

// Context holds the registers of the machine, at memory.ContextStart.
type Context struct {
	Ticks      int64       // left in the running thread's quantum
	StackLimit memory.Addr // no frame may reach below it
	ReturnToGo memory.Addr // the return address of a frame that machine code did not call
	Owner      LockWord    // the running thread, as the owner of a lock
	Thread     heap.Handle // its java.lang.Thread

	// What an Exit leaves behind.
	Frame  Frame
	Result Slot
	Callee memory.Offset

	// The offsets of the fields that lead from a method handle to its Method.
	HandleForm, FormEntry, MemberTarget uint32

	// LogTop is where the next LogEntry goes.
	LogTop, LogEnd memory.Addr
}

// LogEntry is a call that machine code has made of a method whose calls are logged.
type LogEntry struct {
	Method memory.Offset
	First  heap.Ref // the first argument, whatever its type
	Frame  Frame
	Return memory.Addr
}

// LoggedInline marks the Method of a LogEntry that optimised code has made for a call that it inlines.
const LoggedInline memory.Offset = 1

// DisplaySize is the depth to which a Class lists its superclasses.
const DisplaySize = 8

// Class is what running code needs of a class. An object's header points at it. The table of
// virtual methods follows it, and each entry there is zero until its first use.
type Class struct {
	heap.Shape
	ID     uint32
	Mirror heap.Handle
	// Initializer is zero once the class is initialised. Before that only the thread that it names
	// may use the class.
	Initializer LockWord
	Element     memory.Offset // of an array class
	// DisplayOffset is where the records of all subclasses name this class, or zero when a subtype
	// test must use the cache.
	DisplayOffset uint32
	Display       [DisplaySize]memory.Offset
	// Cache is an open hash table of CacheEntry, and CacheMask its size in bytes less one entry.
	Cache     memory.Offset
	CacheMask uint32
	Traits    Traits
	// Array is the class of arrays of this one, and Modifiers what Class.getModifiers returns. Each is
	// zero until the machine has had to work it out.
	Array     memory.Offset
	Modifiers uint32
}

// ModifiersKnown is set in Class.Modifiers, beyond the 16 bits of the flags.
const ModifiersKnown = 1 << 16

// Traits are facts that let compiled code answer for the commonest native methods.
type Traits uint32

// Instantiable and Cloneable say that making or copying an object takes nothing but its memory.
const (
	Primitive Traits = 1 << iota
	Interface
	Instantiable
	Cloneable
)

// CacheEntry maps an interface method to the Method that a class selects for it, or another class
// to IsSubtype or NotSubtype.
type CacheEntry struct{ Key, Value memory.Offset }

// The answers of a subtype test.
const (
	Unknown memory.Offset = iota
	IsSubtype
	NotSubtype
)

// CacheHash is where the search for key starts, before masking.
func CacheHash(key memory.Offset) uint32 { return uint32(key) * CacheMultiplier >> CacheShift }

// The parameters of CacheHash.
const (
	CacheMultiplier = 0x61C88647
	CacheShift      = 12
)

// Lookup finds key in the cache of the class at record. It returns zero when key is not there.
func Lookup(base memory.Addr, record, key memory.Offset) memory.Offset {
	class := memory.At[Class](base + memory.Addr(record))
	for i := CacheHash(key); ; i += 8 {
		entry := memory.At[CacheEntry](base + memory.Addr(class.Cache) + memory.Addr(i&class.CacheMask))
		if entry.Key == key || entry.Key == 0 {
			return entry.Value
		}
	}
}

// Method is what running code needs of a method.
type Method struct {
	Entry memory.Addr   // what compiled code calls, with this record's offset in EAX
	Start memory.Offset // the first instruction
	// Budget counts down calls and loops. Below zero the interpreter hands over, so it stays at
	// zero for a method that is native, compiled or not yet decoded.
	Budget     int32
	ArgBytes   int32
	FrameBytes int32 // how far a frame reaches below its return address
	Class      memory.Offset
	ID         uint32
	Body       memory.Addr // of an observed method: what Entry would be otherwise
}

// LockWord is the state of an object's monitor: zero when free; a thread's number and how often it
// has entered again; or Inflated and the number of a monitor that has waiters.
type LockWord uint32

// The parts of a LockWord.
const (
	OwnerShift          = 8
	MaxReentry LockWord = 1<<OwnerShift - 1
	Inflated   LockWord = 1 << 31
)

// TryLock enters an uncontended monitor.
func (w *LockWord) TryLock(owner LockWord) bool {
	switch {
	case *w == 0:
		*w = owner
	case *w^owner < MaxReentry:
		*w++
	default:
		return false
	}
	return true
}

// TryUnlock leaves an uncontended monitor.
func (w *LockWord) TryUnlock(owner LockWord) bool {
	switch {
	case *w == owner:
		*w = 0
	case *w^owner <= MaxReentry:
		*w--
	default:
		return false
	}
	return true
}

// DisplayStart is the offset of Class.Display.
const DisplayStart = uint32(unsafe.Offsetof(Class{}.Display))

// Where code that is built from loads and stores finds some fields: in a Class, and in the space.
const (
	FormOffset        = int32(unsafe.Offsetof(Class{}.Form))
	MirrorOffset      = int32(unsafe.Offsetof(Class{}.Mirror))
	InitializerOffset = int32(unsafe.Offsetof(Class{}.Initializer))
	OwnerOffset       = int32(memory.ContextStart) + int32(unsafe.Offsetof(Context{}.Owner))
	LogTopOffset      = int32(memory.ContextStart) + int32(unsafe.Offsetof(Context{}.LogTop))
	LogEndOffset      = int32(memory.ContextStart) + int32(unsafe.Offsetof(Context{}.LogEnd))
	ThreadOffset      = int32(memory.ContextStart) + int32(unsafe.Offsetof(Context{}.Thread))
)
