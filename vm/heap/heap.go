package heap

import (
	"fmt"
	"iter"

	"example.com/vmdbg/vm/memory"
)

const (
	// MaxSize is the largest heap. It leaves as much again within reach of a Ref, for what is
	// allocated while a collection has to wait.
	MaxSize = 14 << 30

	nurseryReserve = 64 << 20
	oldReserve     = memory.HeapEnd - uint64(memory.HeapStart) - nurseryReserve

	usualNursery = 16 << 20
	// ChunkSize is how much of the nursery is zeroed at a time, just ahead of use, so that it is still
	// in the cache. No nursery is smaller, so an object of a quarter of this is never large.
	ChunkSize = 128 << 10
	// What a program may still allocate once its heap is exhausted, to handle the error.
	emergencyNursery = 64 << 10
	smallestOldLimit = 32 << 20
)

// Cursor is the zeroed part of the nursery that the interpreter and compiled code allocate from by
// themselves. Its fields are in Ref units.
type Cursor struct {
	Top, Limit uint64
	// End is how far compiled code may move Limit, just as extendCursor would. It is zero once a collection is due.
	End uint64
}

// Config sizes a Heap.
type Config struct {
	Size uint64 // how much may be live
	// AdaptsNursery lets the nursery grow beyond its first size.
	AdaptsNursery bool
	// CollectsBulkSooner is explained at nextOldLimit.
	CollectsBulkSooner bool
	// ReferentOffset and NextOffset locate two fields of the objects whose Form is a strength.
	ReferentOffset, NextOffset uint32
}

// Stats counts what a Heap has done.
type Stats struct {
	Used, Committed, Size uint64
	Minor, Major          int
}

// Heap is a nursery and an old generation. Allocation never collects: when the nursery is full it
// spills into the old generation, and the client collects when it next finds that convenient. So
// Go code may hold a Ref across allocations.
type Heap struct {
	Config
	// GroupsOf gives reach the groups that an object of a Mixed shape keeps alive.
	GroupsOf func(object Ref, reach func(Group))

	base   memory.Addr
	cursor *Cursor

	nurseryStart, nurseryEnd memory.Addr
	nurserySize              uint64
	oldStart, oldTop         memory.Addr
	oldLimit                 uint64 // the use of the old generation that makes a major collection due
	spilled                  bool
	sinceMajor               uint64 // how much has been allocated in the nursery since the last major collection

	handles      handleTable
	groups       groupTable
	trail        *Trail `snapshot:"-"`
	stress       bool
	stressFrom   int
	minor, major int
}

// New lays a heap out in space.
func New(space *memory.Space, config Config) *Heap {
	start := space.Addr(memory.HeapStart)
	h := &Heap{
		Config:       config,
		base:         space.Base,
		cursor:       memory.At[Cursor](space.Addr(memory.CursorStart)),
		nurseryStart: start,
		nurserySize:  firstNurserySize(config.Size),
		oldStart:     start + nurseryReserve,
		oldTop:       start + nurseryReserve,
		oldLimit:     min(smallestOldLimit, config.Size),
		groups:       groupTable{all: make([]group, 1), chargeLimit: smallestChargeLimit},
		handles:      handleTable{next: Handle(memory.RootsStart)},
	}
	h.resetNursery()
	return h
}

// Stress makes a collection due at every allocation, and then gradually less often, so that a
// program of any size still ends.
func (h *Heap) Stress() {
	h.stress = true
	h.stressFrom = h.minor + h.major
	h.setNurseryEnd(h.nurseryTop())
	h.cursor.Limit = h.cursor.Top
}

func (h *Heap) resetNursery() {
	size := h.nurserySize
	if h.oldUsed() > h.Size {
		size = emergencyNursery
	}
	if h.stress {
		size = min(size, uint64(h.minor+h.major-h.stressFrom)/4&^7)
	}
	h.spilled = false
	h.setNurseryEnd(h.nurseryStart + memory.Addr(size))
	h.cursor.Top = uint64(h.refAt(h.nurseryStart))
	h.cursor.Limit = h.cursor.Top
}

func (h *Heap) setNurseryEnd(end memory.Addr) {
	h.nurseryEnd = end
	if !h.spilled {
		h.cursor.End = uint64(h.refAt(end))
	}
}

func (h *Heap) nurseryTop() memory.Addr { return h.Addr(Ref(h.cursor.Top)) }
func (h *Heap) oldUsed() uint64         { return uint64(h.oldTop - h.oldStart) }

// isLarge says that copying an object would cost more than keeping it until a major collection.
func (h *Heap) isLarge(size uint64) bool { return size > h.nurserySize/4 }

// Due reports whether the client should collect before it allocates size more bytes.
func (h *Heap) Due(size uint64) bool {
	if h.isLarge(size) {
		return h.oldUsed()+size > h.oldLimit
	}
	return h.spilled || size > uint64(h.nurseryEnd-h.nurseryTop())
}

// FitsNursery reports whether size more bytes would come from the nursery.
func (h *Heap) FitsNursery(size uint64) bool { return !h.isLarge(size) && !h.Due(size) }

// Cursor says how far the nursery has been used.
func (h *Heap) Cursor() Cursor { return *h.cursor }

// ReturnTo forgets the objects that have been made since an earlier Cursor. Each must have fitted the nursery.
func (h *Heap) ReturnTo(earlier Cursor) {
	start := h.Addr(Ref(earlier.Top))
	clear(start.Bytes(int(h.nurseryTop() - start)))
	*h.cursor = earlier
}

// Spilled reports whether the nursery has overflowed since the last collection.
func (h *Heap) Spilled() bool { return h.spilled }

// Fits reports whether size more bytes stay within the heap's size, just after a collection.
func (h *Heap) Fits(size uint64) bool { return h.oldUsed()+size <= h.Size }

// New allocates a zeroed instance.
func (h *Heap) New(shape memory.Offset) Ref {
	r := h.allocate(uint64(h.shape(shape).Size))
	h.Header(r).Shape = shape
	return r
}

// NewArray allocates a zeroed array.
func (h *Heap) NewArray(shape memory.Offset, length int32) Ref {
	r := h.allocate(h.shape(shape).ArraySize(length))
	*h.Header(r) = Header{Shape: shape, Length: length}
	return r
}

// Clone allocates a copy of r's fields or elements.
func (h *Heap) Clone(r Ref) Ref {
	size := h.SizeOf(r)
	clone := h.allocate(size)
	copy(h.Addr(clone).Bytes(int(size)), h.Addr(r).Bytes(int(size)))
	header := h.Header(clone)
	header.Lock = 0
	header.Hash = 0
	if h.Addr(clone) >= h.nurseryEnd && h.shape(header.Shape).Form != PrimitiveArray {
		h.Touch(h.Addr(clone), size)
	}
	return clone
}

func (h *Heap) allocate(size uint64) Ref {
	top := h.cursor.Top
	end := top + size>>RefShift
	if end > h.cursor.Limit && !h.extendCursor(size) {
		if h.oldUsed()+size > oldReserve-nurseryReserve {
			panic(memory.LimitError(fmt.Sprintf("the heap has outgrown the limit of %d GiB", MaxSize>>30)))
		}
		if !h.isLarge(size) {
			h.spilled = true
			h.cursor.End = 0
			h.cursor.Limit = top // so that the next allocation asks whether a collection is due
		}
		return h.claimOld(size)
	}
	h.cursor.Top = end
	return Ref(top)
}

// extendCursor zeroes enough of the nursery for size bytes, if they belong there and fit.
func (h *Heap) extendCursor(size uint64) bool {
	needed := h.nurseryTop() + memory.Addr(size)
	if h.isLarge(size) || needed > h.nurseryEnd {
		return false
	}
	from, to := h.Addr(Ref(h.cursor.Limit)), min(needed+ChunkSize, h.nurseryEnd)
	clear(from.Bytes(int(to - from)))
	h.cursor.Limit = uint64(h.refAt(to))
	return true
}

// Stats reports the heap's use.
func (h *Heap) Stats() Stats {
	used := min(h.oldUsed()+uint64(h.nurseryTop()-h.nurseryStart), h.Size)
	return Stats{
		Used:      used,
		Committed: max(used, min(h.oldLimit+h.nurserySize, h.Size)),
		Size:      h.Size,
		Minor:     h.minor,
		Major:     h.major,
	}
}

// Objects yields every object, reachable or not.
func (h *Heap) Objects() iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for _, span := range [][2]memory.Addr{{h.oldStart, h.oldTop}, {h.nurseryStart, h.nurseryTop()}} {
			for a := span[0]; a < span[1]; a += memory.Addr(h.SizeOf(h.refAt(a))) {
				if !yield(h.refAt(a)) {
					return
				}
			}
		}
	}
}
