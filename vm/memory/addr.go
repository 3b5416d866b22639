// Package memory owns the address space that a machine maps for itself: Java's heap and stacks,
// the records that compiled code reads, and the program's off-heap blocks. Go's collector never
// looks there, so no Go pointer may be stored in it.
//
// It is not offered as API.
package memory

import "unsafe"

// Addr is a real address outside Go's heap.
type Addr uintptr

// Offset is the distance of a record from the base of its Space. Zero means none.
type Offset uint32

// At views the memory at a as a T, which must hold no Go pointers.
func At[T any](a Addr) *T { return *(**T)(unsafe.Pointer(&a)) }

// Slice views the memory at a as n values of T, which must hold no Go pointers.
func Slice[T any](a Addr, n int) []T {
	if n == 0 {
		return nil
	}
	return unsafe.Slice(At[T](a), n)
}

// SizeOf is the number of bytes that a T takes.
func SizeOf[T any]() int {
	var value T
	return int(unsafe.Sizeof(value))
}

// AddrOf is the address of mapped bytes. They must not belong to Go's heap.
func AddrOf(mapped []byte) Addr { return Addr(unsafe.Pointer(unsafe.SliceData(mapped))) }

// AddrOfValue is the address of a value that is mapped, or else pinned.
func AddrOfValue[T any](mapped *T) Addr { return Addr(unsafe.Pointer(mapped)) }

// Bytes views the n bytes at a.
func (a Addr) Bytes(n int) []byte { return Slice[byte](a, n) }

// Plus moves a by a signed number of bytes.
func (a Addr) Plus(bytes int32) Addr { return a + Addr(bytes) }

// CString copies the bytes at a up to the first zero.
func (a Addr) CString() string {
	n := 0
	for *At[byte](a + Addr(n)) != 0 {
		n++
	}
	return string(a.Bytes(n))
}
