package heap

// A major collection marks what is live, and then slides it to the start of the old generation,
// keeping its order: first the old objects, then the nursery's. It needs no room for a second copy.
//
// The marks are one bit for each word of a live object. An object's new place is thus the number of
// marks before its own, which a running count for each 64 words makes quick to find. So one pass can
// both correct references and move objects (Kermany and Petrank, "The Compressor", 2006).

import (
	"math/bits"

	"example.com/vmdbg/vm/memory"
)

const (
	blockWords   = 64
	smallestBulk = 4 << 10 // bytes
)

// A markBlock has the marks of blockWords words.
type markBlock struct {
	marks  uint64
	target Ref // where its first marked word goes
}

// A liveMap numbers the words of the old generation from 0, and those of the nursery after them.
type liveMap struct {
	blocks              []markBlock
	oldStart, oldWords  Ref
	nursery, firstYoung Ref    // the nursery's start, and the number of that word
	settled             Ref    // how many of the first words stay where they are
	bulk                uint64 // the bytes in large arrays of primitives

	grey  []Ref  // the objects that have their first mark, and have yet to be scanned
	roots []root // outside the heap and its handles
}

// A root keeps its old value, so that it does no harm if a client visits one slot twice.
type root struct {
	slot *Ref
	old  Ref
}

func (h *Heap) newLiveMap() *liveMap {
	l := &liveMap{oldStart: h.refAt(h.oldStart), oldWords: Ref(h.oldUsed() >> RefShift), nursery: h.refAt(h.nurseryStart)}
	// An unmarked word lies after each generation, so that no run of marks goes on beyond one.
	l.firstYoung = l.oldWords + 1
	words := l.firstYoung + Ref(h.cursor.Top) - l.nursery + 1
	l.blocks = make([]markBlock, words/blockWords+1)
	return l
}

func (l *liveMap) wordOf(r Ref) Ref {
	if r < l.oldStart {
		return r - l.nursery + l.firstYoung
	}
	return r - l.oldStart
}

func (l *liveMap) objectAt(word Ref) Ref {
	if word >= l.firstYoung {
		return word - l.firstYoung + l.nursery
	}
	return word + l.oldStart
}

func (l *liveMap) isMarked(word Ref) bool {
	return l.blocks[word/blockWords].marks>>(word%blockWords)&1 != 0
}

// reach notes that an object is live.
func (l *liveMap) reach(r Ref) {
	word := l.wordOf(r)
	block, mark := &l.blocks[word/blockWords], uint64(1)<<(word%blockWords)
	if block.marks&mark == 0 {
		block.marks |= mark
		l.grey = append(l.grey, r)
	}
}

func (l *liveMap) markWords(first, count Ref) {
	for count > 0 {
		offset := first % blockWords
		n := min(count, blockWords-offset)
		l.blocks[first/blockWords].marks |= ^uint64(0) >> (blockWords - n) << offset
		first += n
		count -= n
	}
}

// nextMarked returns the first marked word from the given one on.
func (l *liveMap) nextMarked(word Ref) (Ref, bool) {
	for ; int(word/blockWords) < len(l.blocks); word += blockWords - word%blockWords {
		rest := l.blocks[word/blockWords].marks >> (word % blockWords)
		if rest != 0 {
			return word + Ref(bits.TrailingZeros64(rest)), true
		}
	}
	return 0, false
}

// plan works out the new places, once all is marked.
func (l *liveMap) plan() {
	target := l.oldStart
	for i := range l.blocks {
		block := &l.blocks[i]
		block.target = target
		target += Ref(bits.OnesCount64(block.marks))
		if l.settled == Ref(i)*blockWords {
			l.settled += Ref(bits.TrailingZeros64(^block.marks))
		}
	}
}

// forward returns the new place of a live object. Null stays null.
func (l *liveMap) forward(r Ref) Ref {
	if r == Null || r-l.oldStart < l.settled {
		return r
	}
	word := l.wordOf(r)
	block := &l.blocks[word/blockWords]
	return block.target + Ref(bits.OnesCount64(block.marks&(1<<(word%blockWords)-1)))
}

func (l *liveMap) forwardAll(slots []Ref) {
	for i, r := range slots {
		slots[i] = l.forward(r)
	}
}

// markRoot is update for a slot that compact must correct later.
func (c *collection) markRoot(slot *Ref) {
	if c.moves(*slot) {
		c.live.roots = append(c.live.roots, root{slot, *slot})
		c.live.reach(*slot)
	}
}

// markGrey scans until nothing is grey. It goes breadth first, as a minor collection does, since the
// order in which reference objects are found is one that the program sees.
func (c *collection) markGrey() {
	l := c.live
	var level []Ref
	for len(l.grey) > 0 {
		level, l.grey = l.grey, level[:0]
		for _, r := range level {
			shape := c.shape(c.Header(r).Shape)
			if shape.Group != Permanent {
				c.noteGroupOf(r, shape.Group)
			}
			size := c.scan(r, 0, ^memory.Addr(0))
			if size >= smallestBulk && shape.Form == PrimitiveArray {
				l.bulk += uint64(size)
			}
			l.markWords(l.wordOf(r), Ref(size>>RefShift))
		}
	}
}

// compact moves all that is marked, and corrects the references to it, those in pending too.
func (c *collection) compact(pending []Ref) {
	l, formerTop := c.live, c.oldTop
	l.plan()
	l.forwardAll(pending)
	l.forwardAll(c.Handles())
	l.forwardAll(c.handles.weak)
	for _, root := range l.roots {
		*root.slot = l.forward(root.old)
	}
	clear(c.cardsOf(c.oldStart, formerTop))
	c.oldTop = c.oldStart
	for word, found := l.nextMarked(0); found; word, found = l.nextMarked(word) {
		word = c.slideRun(word)
	}
	c.oldLimit = c.nextOldLimit()
	if c.oldTop < formerTop {
		// The old generation must be zeroed above its top. It keeps the pages that it will fill again.
		kept := max(min(c.oldStart+memory.Addr(c.oldLimit), formerTop), c.oldTop)
		clear(c.oldTop.Bytes(int(kept - c.oldTop)))
		memory.Discard(kept, int(formerTop-kept))
	}
}

// nextOldLimit lets the heap double, so that the work of collecting stays in proportion to that of
// allocating. Large arrays of primitives are little work, and are given only a third more.
func (c *collection) nextOldLimit() uint64 {
	limit := 2 * c.oldUsed()
	if c.CollectsBulkSooner {
		limit -= c.live.bulk * 2 / 3
	}
	return min(max(limit, smallestOldLimit), c.Size)
}

// slideRun moves the live objects that follow one another from a word on, and returns the word after them.
func (c *collection) slideRun(word Ref) Ref {
	l := c.live
	r := l.objectAt(word)
	from, to := c.Addr(r), c.oldTop
	for l.isMarked(word) {
		size := c.forwardFields(r)
		moved := c.claimOld(size)
		if c.logged {
			c.moved = append(c.moved, move{r, moved})
		}
		word += Ref(size >> RefShift)
		r += Ref(size >> RefShift)
	}
	if from != to {
		size := int(c.oldTop - to)
		copy(to.Bytes(size), from.Bytes(size))
	}
	return word
}

// forwardFields corrects the references in r, and returns its size.
func (c *collection) forwardFields(r Ref) uint64 {
	start, header := c.Addr(r), c.Header(r)
	shape := c.shape(header.Shape)
	switch shape.Form {
	case Instance:
	case RefArray:
		c.live.forwardAll(memory.Slice[Ref](start+ElementsOffset, int(header.Length)))
		fallthrough
	case PrimitiveArray:
		return shape.ArraySize(header.Length)
	default:
		referent := Field[Ref](c.Heap, r, c.ReferentOffset)
		*referent = c.live.forward(*referent)
	}
	for _, offset := range c.refOffsets(shape) {
		slot := memory.At[Ref](start + memory.Addr(offset))
		*slot = c.live.forward(*slot)
	}
	return uint64(shape.Size)
}
