package heap

// The collector has two generations.
//
// A minor collection copies all that is live in the nursery to the top of the old generation. Its
// roots are the client's, the handles, and the old objects on marked cards. Since nothing young
// survives it, a stack that has not run since the last collection holds only old references and
// need not be scanned again, which is what makes 100,000 parked threads free.
//
// A copied object's header holds its new place, and the copies are themselves the queue of work.
//
// A major collection traces both generations in the same order, but only marks what it finds. It then
// compacts them in place: see compact.go.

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

// Roots visits the client's references, other than handles, in slots that last until the collection is
// over. With youngOnly it may leave out those that it has not changed since the last collection.
type Roots func(youngOnly bool, visit func(*Ref))

// forwarded, in place of a Shape, says that the lock word is where the object has gone.
const forwarded memory.Offset = 1

const stressMajorPeriod = 512

type collection struct {
	*Heap
	depth Depth
	// The objects to move are those of the nursery and, in a major collection, the old ones.
	nurseryLimit, sourceStart, sourceSpan Ref
	scanned                               memory.Addr
	live                                  *liveMap // nil in a minor collection
	logged                                bool     // for the trail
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
	target, visitRoot, oldBefore := h.oldTop, c.update, h.oldUsed()
	h.sinceMajor += uint64(h.nurseryTop() - h.nurseryStart)
	if depth == Minor {
		h.minor++
		c.scanned = h.oldTop
		c.scanCards()
	} else {
		h.major++
		c.emptyGroups()
		c.sourceStart, c.sourceSpan = h.refAt(h.oldStart), Ref(h.oldUsed()>>RefShift)
		c.live = h.newLiveMap()
		target = h.oldStart
		visitRoot = c.markRoot
	}
	c.updateAll(h.Handles())
	roots(depth == Minor, visitRoot)
	c.drain()
	pending := c.processReferences()
	for i, r := range h.handles.weak {
		h.handles.weak[i] = c.survivor(r)
	}
	if depth != Minor {
		c.compact(pending)
		c.buryGroups()
		h.adaptNursery(oldBefore - min(h.oldUsed(), oldBefore))
	}
	h.trail.add(epoch, hop{major: depth != Minor, start: h.refAt(target), end: h.refAt(h.oldTop), known: c.logged, moves: c.moved})
	h.resetNursery()
	return pending
}

func (c *collection) moves(r Ref) bool {
	return r-1 < c.nurseryLimit-1 || r-c.sourceStart < c.sourceSpan
}

// survivor is where r is now, or Null when nothing has reached it so far.
func (c *collection) survivor(r Ref) Ref {
	if !c.moves(r) || c.live != nil && c.live.isMarked(c.live.wordOf(r)) {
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

// move keeps an object alive and returns where it is now.
func (c *collection) move(r Ref) Ref {
	if c.live != nil {
		c.live.reach(r)
		return r
	}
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
	if c.live == nil {
		for c.scanned < c.oldTop {
			if !c.logged && c.shape(c.Header(c.refAt(c.scanned)).Shape).Form == Instance {
				c.scanInstances()
				continue
			}
			c.scanned += c.scan(c.refAt(c.scanned), 0, ^memory.Addr(0))
		}
		return
	}
	for more := true; more; more = c.traceGroups() {
		c.markGrey()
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
