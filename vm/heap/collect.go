package heap

// The collector copies, breadth first, in two generations.
//
// A minor collection moves all that is live in the nursery to the top of the old generation. Its
// roots are the client's, the handles, and the old objects on marked cards. Since nothing young
// survives it, a stack that has not run since the last collection holds only old references and
// need not be scanned again, which is what makes 100,000 parked threads free.
//
// A major collection is the same algorithm with both generations as its source and the spare half
// of the space as its target. The source's pages then go back to the system, which also leaves the
// old generation zeroed above its top.
//
// A copied object's header holds its new place. The copies are themselves the queue of work.

import (
	"bytes"

	"example.com/vmdbg/vm/memory"
)

// Depth is how hard a collection tries.
type Depth uint8

// The depths, from cheapest.
const (
	Minor     Depth = iota
	Major           // both generations
	ClearSoft       // and soft references give way
)

// Roots visits the client's references, other than handles. With youngOnly it may leave out those
// that it has not changed since the last collection.
type Roots func(youngOnly bool, visit func(*Ref))

// forwarded, in place of a Shape, says that the lock word is where the object has gone.
const forwarded memory.Offset = 1

const stressMajorPeriod = 512

type collection struct {
	*Heap
	depth Depth
	// The objects to move are those of the nursery and, in a major collection, of the old half.
	nurseryLimit, sourceStart, sourceSpan Ref
	scanned                               memory.Addr
	logged                                bool // for the trail
	moved                                 []move
	groupSearch
	discovered [Phantom + 1][]Ref
}

// NextDepth is the collection that is due before size bytes are allocated.
func (h *Heap) NextDepth(size uint64) Depth {
	if h.oldUsed()+size > h.oldLimit || h.groups.areDue() || h.stress && (h.minor+h.major)%stressMajorPeriod == 0 {
		return Major
	}
	return Minor
}

// Collect collects, and returns the reference objects whose referents it found unreachable.
func (h *Heap) Collect(depth Depth, roots Roots) []Ref {
	c := collection{Heap: h, depth: depth, nurseryLimit: h.refAt(h.nurseryStart + nurseryReserve)}
	epoch := h.Epoch()
	c.logged = h.trail.wantsMoves(epoch)
	sourceStart, sourceTop, target := h.oldStart, h.oldTop, h.oldTop
	if depth == Minor {
		h.minor++
		c.scanned = h.oldTop
		c.scanCards()
	} else {
		h.major++
		c.emptyGroups()
		c.sourceStart, c.sourceSpan = h.refAt(sourceStart), Ref(h.oldUsed()>>RefShift)
		h.oldStart, h.oldTop, h.spareStart = h.spareStart, h.spareStart, h.oldStart
		c.scanned = h.oldTop
		target = h.oldTop
	}
	c.updateAll(h.Handles())
	roots(depth == Minor, c.update)
	c.drain()
	pending := c.processReferences()
	for i, r := range h.handles.weak {
		h.handles.weak[i] = c.survivor(r)
	}
	h.trail.add(epoch, hop{major: depth != Minor, start: h.refAt(target), end: h.refAt(h.oldTop), known: c.logged, moves: c.moved})
	if depth != Minor {
		c.buryGroups()
		clear(h.cardsOf(sourceStart, sourceTop))
		memory.Discard(sourceStart, int(sourceTop-sourceStart))
		h.oldLimit = min(max(2*h.oldUsed(), smallestOldLimit), h.Size)
	}
	h.resetNursery()
	return pending
}

func (c *collection) moves(r Ref) bool {
	return r-1 < c.nurseryLimit-1 || r-c.sourceStart < c.sourceSpan
}

// survivor is where r is now, or Null when nothing has reached it so far.
func (c *collection) survivor(r Ref) Ref {
	if !c.moves(r) {
		return r
	}
	if header := c.Header(r); header.Shape == forwarded {
		return Ref(header.Lock)
	}
	return Null
}

func (c *collection) update(slot *Ref) {
	if c.moves(*slot) {
		*slot = c.move(*slot)
	}
}

func (c *collection) updateAll(slots []Ref) {
	for i, r := range slots {
		if c.moves(r) {
			slots[i] = c.move(r)
		}
	}
}

func (c *collection) move(r Ref) Ref {
	header := c.Header(r)
	if header.Shape == forwarded {
		return Ref(header.Lock)
	}
	const small = 64 // bytes, up to which a loop beats a call
	shape := c.shape(header.Shape)
	size := uint64(shape.Size)
	if shape.IsArray() {
		size = shape.ArraySize(header.Length)
	}
	from, to := c.Addr(r), c.oldTop
	moved := c.claimOld(size)
	if shape.Group != Permanent {
		c.noteGroupOf(moved, shape.Group)
	}
	if size > small {
		copy(to.Bytes(int(size)), from.Bytes(int(size)))
	} else {
		for i := memory.Addr(0); i < memory.Addr(size); i += 8 {
			*memory.At[uint64](to + i) = *memory.At[uint64](from + i)
		}
	}
	header.Shape = forwarded
	header.Lock = uint32(moved)
	if c.logged {
		c.moved = append(c.moved, move{r, moved})
	}
	return moved
}

func (c *collection) drain() {
	for more := true; more; more = c.traceGroups() {
		for c.scanned < c.oldTop {
			c.scanned += c.scan(c.refAt(c.scanned), 0, ^memory.Addr(0))
		}
	}
}

// scan updates the references of r and returns its size. Of an array it updates only the elements
// between from and to.
func (c *collection) scan(r Ref, from, to memory.Addr) memory.Addr {
	start, header := c.Addr(r), c.Header(r)
	shape := c.shape(header.Shape)
	switch shape.Form {
	case Instance:
	case RefArray:
		first := max(start+ElementsOffset, from)
		if last := min(start+ElementsOffset+4*memory.Addr(header.Length), to); first < last {
			c.updateAll(memory.Slice[Ref](first, int(last-first)/4))
		}
		fallthrough
	case PrimitiveArray:
		return memory.Addr(shape.ArraySize(header.Length))
	default:
		c.discover(r, shape.Form)
	}
	for _, offset := range c.refOffsets(shape) {
		if slot := memory.At[Ref](start + memory.Addr(offset)); c.moves(*slot) {
			*slot = c.move(*slot)
		}
	}
	return memory.Addr(shape.Size)
}

func (c *collection) scanCards() {
	end := c.oldTop
	cards := c.cardsOf(c.oldStart, end)
	done := c.oldStart // an instance that straddles two marked cards is scanned once
	for i := 0; ; {
		skip := bytes.IndexByte(cards[i:], 1)
		if skip < 0 {
			return
		}
		i += skip
		cards[i] = 0
		from := c.oldStart + memory.Addr(i)<<CardShift
		to := min(from+cardSize, end)
		for a := max(c.Addr(*c.coveringObject(from)), done); a < to; {
			r := c.refAt(a)
			a += c.scan(r, from, to)
			if c.shape(c.Header(r).Shape).Form != RefArray {
				done = a
			}
		}
	}
}
