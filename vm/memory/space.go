package memory

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The map of a Space. Everything that compiled code names lies in the first 2 GiB, so that one base
// register and a 32-bit displacement reach it. The first page stays unmapped to catch null.
const (
	ContextStart Offset = 0x10000 // the interpreter's and compiled code's shared registers
	CursorStart  Offset = 0x10800 // the allocation cursor
	RootsStart   Offset = 0x20000
	CardsStart   Offset = 64 << 20
	StartsStart  Offset = 128 << 20
	RecordsStart Offset = 384 << 20
	HeapStart    Offset = 1 << 30

	// HeapEnd is as far as a 32-bit reference to 8-byte-aligned objects reaches.
	HeapEnd = 32 << 30

	contextPage = 0x1000
	stacksSize  = 32 << 30
	offHeapSize = 64 << 30

	// OffHeapStart and Size bound the blocks that the program allocates outside the heap.
	OffHeapStart = HeapEnd + stacksSize
	Size         = OffHeapStart + offHeapSize
)

// Space is one reservation of address space. Pages cost memory only once they are touched.
type Space struct {
	Base    Addr
	Stacks  *Blocks
	OffHeap *Blocks

	mapping     []byte `snapshot:"shallow"`
	nextRecord  Offset
	keepOffHeap bool
}

// LimitError says that a fixed part of a Space is full. It is raised as a panic, since no caller
// can go on without the memory.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// PreferredBase is where a Space starts if that is free. A program can see the addresses of its
// off-heap blocks, so they had better be the same when it is run again.
const PreferredBase = 1 << 44

// Reserve maps a new Space.
func Reserve() (*Space, error) {
	start, err := unix.MmapPtr(-1, 0, unsafe.Add(nil, PreferredBase), Size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("cannot reserve %d GiB of address space: %w", Size>>30, explainRefusal(err))
	}
	mapping := unsafe.Slice((*byte)(start), Size)
	if err := unix.Mprotect(mapping[:ContextStart], unix.PROT_NONE); err != nil {
		return nil, fmt.Errorf("cannot protect the null page: %w", err)
	}
	base := AddrOf(mapping)
	// Both are only advice, which a kernel without huge pages refuses.
	_ = unix.Madvise(mapping, unix.MADV_NOHUGEPAGE)
	_ = unix.Madvise(mapping[HeapStart:HeapEnd], unix.MADV_HUGEPAGE)
	return &Space{
		Base:       base,
		Stacks:     newBlocks(base+HeapEnd, stacksSize),
		OffHeap:    newBlocks(base+OffHeapStart, offHeapSize),
		mapping:    mapping,
		nextRecord: RecordsStart,
	}, nil
}

// KeepOffHeap makes Close leave the off-heap blocks mapped, for C code that is still using them.
func (s *Space) KeepOffHeap() { s.keepOffHeap = true }

// Close unmaps the Space.
func (s *Space) Close() error {
	if s.keepOffHeap {
		return unix.MunmapPtr(unsafe.Pointer(&s.mapping[0]), OffHeapStart)
	}
	return unix.MunmapPtr(unsafe.Pointer(&s.mapping[0]), Size)
}

// Addr is the address of the record at o.
func (s *Space) Addr(o Offset) Addr { return s.Base + Addr(o) }

// NewRecord returns size zeroed bytes, 8-byte-aligned, that last as long as the Space.
func (s *Space) NewRecord(size int) Offset {
	record := s.nextRecord
	if size > int(HeapStart-record) {
		panic(LimitError(fmt.Sprintf("the program's classes and methods take more than the limit of %d MiB", (HeapStart-RecordsStart)>>20)))
	}
	s.nextRecord += Offset(size+7) &^ 7
	return record
}

// RecordBytes is how much the records take.
func (s *Space) RecordBytes() int64 { return int64(s.nextRecord - RecordsStart) }

// Discard zeroes size bytes at a and gives their whole pages back to the system.
func Discard(a Addr, size int) {
	page := Addr(unix.Getpagesize())
	end := a + Addr(size)
	first, last := (a+page-1)&^(page-1), end&^(page-1)
	if first >= last || unix.Madvise(first.Bytes(int(last-first)), unix.MADV_DONTNEED) != nil {
		clear(a.Bytes(size))
		return
	}
	clear(a.Bytes(int(first - a)))
	clear(last.Bytes(int(end - last)))
}

// Zero zeroes size bytes at a. A small range keeps its pages, since it is likely to be used again.
func Zero(a Addr, size int) {
	const small = 4 << 20
	if size <= small {
		clear(a.Bytes(size))
	} else {
		Discard(a, size)
	}
}

// A Span is mapped memory that is in use. What lies after it is zero, unless it is Scratch.
type Span struct {
	Start   Addr
	Size    int
	Scratch bool
}

// Spans lists what is in use, other than by the heap.
func (s *Space) Spans() []Span {
	stacks, offHeap := s.Base+HeapEnd, s.Base+OffHeapStart
	return []Span{
		{Start: s.Addr(ContextStart), Size: contextPage},
		{Start: s.Addr(RecordsStart), Size: int(s.RecordBytes())},
		{Start: stacks, Size: int(s.Stacks.next - stacks), Scratch: true},
		{Start: offHeap, Size: int(s.OffHeap.next - offHeap)},
	}
}
