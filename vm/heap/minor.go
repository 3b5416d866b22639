package heap

import "example.com/vmdbg/vm/memory"

// scanInstances is the inner loop of a minor collection. It does what scan and move do, for as long as
// the next copy to scan is a plain instance, but keeps its state in registers and makes no call for a small object.
func (c *collection) scanInstances() {
	const small = 64 // bytes
	base, scanned, top, youngSpan := c.base, c.scanned, c.oldTop, c.nurseryLimit-1
	for scanned < top {
		shape := memory.At[Shape](base + memory.Addr(memory.At[Header](scanned).Shape))
		if shape.Form != Instance {
			break
		}
		offsets := base + memory.Addr(shape.Refs)
		for end := offsets + 4*memory.Addr(shape.RefCount); offsets < end; offsets += 4 {
			slot := memory.At[Ref](scanned + memory.Addr(*memory.At[uint32](offsets)))
			if *slot-1 >= youngSpan {
				continue
			}
			from := base + memory.Addr(*slot)<<RefShift
			header := memory.At[Header](from)
			if header.Shape == forwarded {
				*slot = Ref(header.Lock)
				continue
			}
			target := memory.At[Shape](base + memory.Addr(header.Shape))
			size := memory.Addr(target.Size)
			startsCard := (top-1)>>CardShift != (top+size-1)>>CardShift
			if target.IsArray() || size > small || startsCard {
				c.oldTop = top
				*slot = c.move(*slot)
				top = c.oldTop
				continue
			}
			*memory.At[[2]uint64](top) = *memory.At[[2]uint64](from) // no object is smaller
			for i := memory.Addr(16); i < size; i += 8 {
				*memory.At[uint64](top + i) = *memory.At[uint64](from + i)
			}
			*slot = Ref((top - base) >> RefShift)
			header.Shape = forwarded
			header.Lock = uint32(*slot)
			top += size
		}
		scanned += memory.Addr(shape.Size)
	}
	c.scanned = scanned
	c.oldTop = top
}
