package interp

// The loop's helpers are spelt with conversions rather than with the accessors of other packages: in
// a function that large Go inlines only the very smallest of callees.

import (
	"unsafe"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

type pointer = unsafe.Pointer

func pointerTo(a memory.Addr) pointer { return pointer(memory.At[byte](a)) }

func slot(p pointer, at int32) *Slot      { return (*Slot)(unsafe.Add(p, at)) }
func i32(p pointer, at int32) int32       { return *(*int32)(unsafe.Add(p, at)) }
func u32(p pointer, at int32) uint32      { return *(*uint32)(unsafe.Add(p, at)) }
func i64(p pointer, at int32) int64       { return *(*int64)(unsafe.Add(p, at)) }
func f32(p pointer, at int32) float32     { return *(*float32)(unsafe.Add(p, at)) }
func f64(p pointer, at int32) float64     { return *(*float64)(unsafe.Add(p, at)) }
func setInt(p pointer, v int32)           { *(*uint64)(p) = uint64(uint32(v)) }
func setLong(p pointer, v int64)          { *(*int64)(p) = v }
func setFloat(p pointer, v float32)       { *(*uint64)(p) = uint64(*(*uint32)(pointer(&v))) }
func setDouble(p pointer, v float64)      { *(*float64)(p) = v }
func object(b pointer, r uint32) pointer  { return unsafe.Add(b, uintptr(r)<<heap.RefShift) }
func class(b pointer, at uint32) *Class   { return (*Class)(unsafe.Add(b, at)) }
func method(b pointer, at uint32) *Method { return (*Method)(unsafe.Add(b, at)) }
func context(b pointer) *Context          { return (*Context)(unsafe.Add(b, memory.ContextStart)) }
func cursor(b pointer) *heap.Cursor       { return (*heap.Cursor)(unsafe.Add(b, memory.CursorStart)) }
func header(fp pointer) *Header           { return (*Header)(unsafe.Add(fp, -HeaderBytes)) }
func lockOf(o pointer) *LockWord          { return (*LockWord)(unsafe.Add(o, heap.LockOffset)) }
func advance(pc *Instr, by int32) *Instr  { return (*Instr)(unsafe.Add(pointer(pc), by)) }

func markCard(b, at pointer) {
	*(*byte)(unsafe.Add(b, uintptr(memory.CardsStart)+(uintptr(at)-uintptr(b))>>heap.CardShift)) = 1
}
