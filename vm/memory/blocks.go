package memory

import "math/bits"

const (
	smallestBlockShift = 4
	discardFrom        = 256 << 10
)

// Blocks hands out pieces of one range in power-of-two sizes. Rounding up wastes only address
// space, since the unused tail of a large block is never touched.
type Blocks struct {
	next, end Addr
	free      [64][]Addr
	shifts    map[Addr]uint8
}

func newBlocks(start Addr, size uint64) *Blocks {
	return &Blocks{next: start, end: start + Addr(size), shifts: map[Addr]uint8{}}
}

// Allocate returns a 16-byte-aligned block with any contents, or zero when there is no room.
func (b *Blocks) Allocate(size uint64) Addr {
	shift := max(bits.Len64(max(size, 1)-1), smallestBlockShift)
	if shift >= len(b.free) {
		return 0
	}
	var block Addr
	free := b.free[shift]
	switch {
	case len(free) > 0:
		block = free[len(free)-1]
		b.free[shift] = free[:len(free)-1]
	case b.end-b.next >= 1<<shift:
		block = b.next
		b.next += 1 << shift
	default:
		return 0
	}
	b.shifts[block] = uint8(shift)
	return block
}

// SizeOf is the usable size of a block, or zero when block is not one.
func (b *Blocks) SizeOf(block Addr) uint64 {
	if shift, ok := b.shifts[block]; ok {
		return 1 << shift
	}
	return 0
}

// Free takes a block back. It reports false when block is not one.
func (b *Blocks) Free(block Addr) bool {
	shift, ok := b.shifts[block]
	if !ok {
		return false
	}
	delete(b.shifts, block)
	if 1<<shift >= discardFrom {
		Discard(block, 1<<shift)
	}
	b.free[shift] = append(b.free[shift], block)
	return true
}
