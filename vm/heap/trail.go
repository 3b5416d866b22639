package heap

import (
	"cmp"
	"slices"
	"sync"

	"example.com/vmdbg/vm/memory"
)

// An Epoch is the time between two collections, and counts those before it.
type Epoch int

// A Sighting is where an object was in one epoch. A replay puts it in the same place.
type Sighting struct {
	Epoch Epoch
	Ref   Ref
}

// A Trail holds the moves of collections, so that an object can be followed backwards in time as well
// as forwards.
type Trail struct {
	first Epoch
	hops  []hop // that end each epoch from first on
	moves int64
}

type move struct{ from, to Ref }

type hop struct {
	major      bool
	start, end Ref    // of where it put objects
	moves      []move // by to
	byFrom     func() []move
}

// Epoch is the present one.
func (h *Heap) Epoch() Epoch { return Epoch(h.minor + h.major) }

// NewTrail begins a trail in the present epoch.
func (h *Heap) NewTrail() *Trail { return &Trail{first: h.Epoch()} }

// SetTrail has collections add to a trail, or with nil to none. It returns the one before.
func (h *Heap) SetTrail(t *Trail) (old *Trail) {
	old, h.trail = h.trail, t
	return old
}

// Size is the trail's memory in bytes.
func (t *Trail) Size() int64 { return 8*t.moves + 64*int64(len(t.hops)) }

func (t *Trail) end() Epoch { return t.first + Epoch(len(t.hops)) }

func (t *Trail) add(h hop) {
	moves := slices.Clone(h.moves) // to its size
	h.moves, h.byFrom = moves, sync.OnceValue(func() []move {
		return slices.SortedFunc(slices.Values(moves), func(a, b move) int { return cmp.Compare(a.from, b.from) })
	})
	t.hops, t.moves = append(t.hops, h), t.moves+int64(len(moves))
}

// Trim keeps only the way between two epochs.
func (t *Trail) Trim(from, to Epoch) {
	from, to = min(max(from, t.first), t.end()), min(to, t.end())
	t.hops, t.first, t.moves = slices.Clone(t.hops[from-t.first:max(from, to)-t.first]), from, 0
	for _, h := range t.hops {
		t.moves += int64(len(h.moves))
	}
}

// Presence says how an object stands to the present.
type Presence uint8

// The presences.
const (
	Present Presence = iota
	Unborn
	Gone // collected, or beyond the trail
)

// Follow follows an object along the heap's trail, as near to the present as it exists.
func (h *Heap) Follow(s Sighting) (Sighting, Presence) {
	t, now := h.trail, h.Epoch()
	if s.Epoch != now && (t == nil || min(s.Epoch, now) < t.first || max(s.Epoch, now) > t.end()) {
		return s, Gone
	}
	young := func(r Ref) bool { return h.Addr(r) < h.nurseryStart+memory.Addr(nurseryReserve) }
	for ; s.Epoch > now; s.Epoch-- {
		switch hop := &t.hops[s.Epoch-1-t.first]; {
		case young(s.Ref) || s.Ref >= hop.end:
			return s, Unborn
		case s.Ref >= hop.start:
			i, _ := slices.BinarySearchFunc(hop.moves, s.Ref, func(m move, r Ref) int { return cmp.Compare(m.to, r) })
			s.Ref = hop.moves[i].from
		}
	}
	for ; s.Epoch < now; s.Epoch++ {
		if hop := &t.hops[s.Epoch-t.first]; hop.major || young(s.Ref) {
			i, found := slices.BinarySearchFunc(hop.byFrom(), s.Ref, func(m move, r Ref) int { return cmp.Compare(m.from, r) })
			if !found {
				return s, Gone
			}
			s.Ref = hop.byFrom()[i].to
		}
	}
	if at := h.Addr(s.Ref); at >= h.oldTop || young(s.Ref) && at >= h.nurseryTop() {
		return s, Unborn
	}
	return s, Present
}
