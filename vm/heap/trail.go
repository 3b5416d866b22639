package heap

import (
	"cmp"
	"slices"

	"example.com/vmdbg/vm/memory"
)

// mostMoves bounds a trail. Beyond it, the moves that were noted first are forgotten.
const mostMoves = 8 << 20

// An Epoch is the time between two collections, and counts those before it.
type Epoch int

// A Sighting is where an object was in one epoch. A replay puts it in the same place.
type Sighting struct {
	Epoch Epoch
	Ref   Ref
}

// A Trail lets an object be followed through collections, backwards in time as well as forwards.
// To note every move would slow a collection by half, so the first time that one runs only its bounds
// are noted. Those tell that most objects have stayed. Its moves are noted whenever it is replayed.
type Trail struct {
	// Eager has moves noted the first time too.
	Eager bool

	first Epoch
	hops  []hop   // that end each epoch from first on
	noted []Epoch // whose moves it has, oldest first
	moves int
}

type move struct{ from, to Ref }

type hop struct {
	major      bool
	start, end Ref // of where it put objects
	known      bool
	moves      []move // by to
}

// Epoch is the present one.
func (h *Heap) Epoch() Epoch { return Epoch(h.minor + h.major) }

// NewTrail begins a trail in the present epoch.
func (h *Heap) NewTrail() *Trail { return &Trail{first: h.Epoch()} }

// SetTrail has collections add to a trail, or with nil to none. It returns the one before.
func (h *Heap) SetTrail(t *Trail) (old *Trail) {
	old = h.trail
	h.trail = t
	return old
}

// Size is the trail's memory in bytes.
func (t *Trail) Size() int64 {
	return int64(t.moves*memory.SizeOf[move]() + len(t.hops)*memory.SizeOf[hop]())
}

func (t *Trail) end() Epoch { return t.first + Epoch(len(t.hops)) }

// hop is nil if the trail does not have the end of the epoch.
func (t *Trail) hop(e Epoch) *hop {
	if t == nil || e < t.first || e >= t.end() {
		return nil
	}
	return &t.hops[e-t.first]
}

func (t *Trail) wantsMoves(e Epoch) bool {
	hop := t.hop(e)
	return t != nil && t.Eager || hop != nil && !hop.known
}

func (t *Trail) add(e Epoch, h hop) {
	if t == nil {
		return
	}
	if e == t.end() {
		t.hops = append(t.hops, h)
	}
	if !h.known {
		return
	}
	for t.moves += len(h.moves); t.moves > mostMoves && len(t.noted) > 0; t.noted = t.noted[1:] {
		t.forget(t.noted[0])
	}
	*t.hop(e), t.noted = h, append(t.noted, e)
}

func (t *Trail) forget(e Epoch) {
	hop := t.hop(e)
	t.moves -= len(hop.moves)
	hop.known = false
	hop.moves = nil
}

// Trim keeps only the way between two epochs.
func (t *Trail) Trim(from, to Epoch) {
	for _, e := range t.noted {
		t.forget(e)
	}
	from, to = min(max(from, t.first), t.end()), min(to, t.end())
	t.hops = slices.Clone(t.hops[from-t.first : max(from, to)-t.first])
	t.first = from
	t.noted = nil
}

// Presence says how an object stands to the present.
type Presence uint8

// The presences.
const (
	Present Presence = iota
	Unborn
	Gone // collected, or beyond the trail
	// Lost says that the trail lacks the moves of the next collection on the way.
	Lost
)

func (h *Heap) isYoung(r Ref) bool { return h.Addr(r) < h.nurseryStart+memory.Addr(nurseryReserve) }

// Follow follows an object along the heap's trail, as near to the present as it can.
func (h *Heap) Follow(s Sighting) (Sighting, Presence) {
	for ; s.Epoch > h.Epoch(); s.Epoch-- {
		hop := h.trail.hop(s.Epoch - 1)
		switch {
		case hop == nil:
			return s, Gone
		case h.isYoung(s.Ref) || s.Ref >= hop.end:
			return s, Unborn
		case s.Ref < hop.start:
		case !hop.known:
			return s, Lost
		default:
			i, _ := slices.BinarySearchFunc(hop.moves, s.Ref, func(m move, r Ref) int { return cmp.Compare(m.to, r) })
			s.Ref = hop.moves[i].from
		}
	}
	for ; s.Epoch < h.Epoch(); s.Epoch++ {
		hop := h.trail.hop(s.Epoch)
		switch {
		case hop == nil:
			return s, Gone
		case !hop.major && !h.isYoung(s.Ref):
		case !hop.known:
			return s, Lost
		default:
			i := slices.IndexFunc(hop.moves, func(m move) bool { return m.from == s.Ref })
			if i < 0 {
				return s, Gone
			}
			s.Ref = hop.moves[i].to
		}
	}
	if at := h.Addr(s.Ref); at >= h.oldTop || h.isYoung(s.Ref) && at >= h.nurseryTop() {
		return s, Unborn
	}
	return s, Present
}
