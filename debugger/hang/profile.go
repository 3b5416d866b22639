package hang

import (
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

const (
	// sampleTicks is the distance between samples. It is prime, so as not to keep step with a loop.
	sampleTicks = 499_979
	// maxSampled is the deepest stack that is sampled.
	maxSampled = 2_000
	// freshFrames is how many frames that it has not seen before a sample looks at, which keeps it cheap.
	freshFrames = 8
	// slotsCompared is how many local variables of a frame are compared one by one.
	slotsCompared = 32
)

// A profile samples the running thread's stack, to learn which of its frames never return.
type profile struct {
	*jdk
	clock   *clock
	ticks   int64
	tracks  map[*vm.Thread]*track
	stack   []vm.Frame    `snapshot:"-"`
	charged time.Duration // how much of the clock's busy time has been given to samples
}

// A track is what the samples of one thread have in common.
type track struct {
	frames  []stay // oldest first
	last    time.Duration
	epoch   heap.Epoch
	blocked bool // the last sample found it blocked
}

// A stay is an activation that every sample since some moment has found, as far as can be told.
type stay struct {
	method             *vm.Method
	since, busyAtStart time.Duration
	spent              time.Duration
	samples            int
	recent             [16]int // instructions, in a ring

	numbers    [slotsCompared]uint64
	references uint64 // a hash of their addresses
	// changed has a bit for each of numbers that the last sample found changed.
	changed uint32
	// moved says that the last sample found other references.
	moved bool
}

func (p *profile) count(t *vm.Thread, ticks int64) (sampled bool) {
	if p.clock.resting || p.clock.stopped {
		p.clock.rest(false)
	}
	p.ticks += ticks
	if p.ticks < sampleTicks || t.State() == vm.Ended {
		return false
	}
	p.ticks -= sampleTicks
	p.sample(t)
	return true
}

func (p *profile) sample(t *vm.Thread) {
	now := p.clock.now()
	p.clock.mark()
	weight := p.clock.busy - p.charged
	p.charged = p.clock.busy
	p.stack = p.stack[:0]
	for f := range t.Frames() {
		p.stack = append(p.stack, f)
		if len(p.stack) > maxSampled {
			p.ticks -= 4 * sampleTicks
			return
		}
	}
	tr := p.tracks[t]
	if tr == nil {
		tr = new(track)
		p.tracks[t] = tr
	}
	collected := tr.epoch != p.Heap.Epoch()
	tr.epoch = p.Heap.Epoch()
	tr.last = now
	tr.blocked = t.State() == vm.Blocked
	tr.frames = tr.frames[:min(len(tr.frames), len(p.stack))]
	fresh := 0
	for i := range p.stack {
		f := p.stack[len(p.stack)-1-i]
		isNew := i == len(tr.frames) || tr.frames[i].method != f.Method
		if isNew {
			tr.frames = append(tr.frames[:i], stay{method: f.Method, since: now - weight, busyAtStart: p.clock.busy - weight})
		}
		s := &tr.frames[i]
		s.spent += weight
		hasRun := p.compare(s, f, collected)
		if isNew {
			fresh++
		}
		if fresh == freshFrames {
			return
		}
		if hasRun { // so its callee is another activation, even if of the same method
			tr.frames = tr.frames[:i+1]
		}
	}
}

// compare brings a stay up to date, and reports whether its frame has run since the last sample. The
// collector changes references too, but seldom the same ones twice in a row.
func (p *profile) compare(s *stay, f vm.Frame, collected bool) (hasRun bool) {
	var numbers [slotsCompared]uint64
	var references uint64
	for slot, kind := range f.Method.LocalKinds(f.Index) {
		local := *f.Local(slot)
		switch kind {
		case bytecode.Reference:
			references = references*31 + uint64(local.Ref())
			if f.Method.Name == "runWorker" {
				numbers[0] += uint64(p.number(local.Ref(), "completedTasks"))
			}
		case bytecode.Int, bytecode.Float:
			numbers[slot%slotsCompared] += uint64(local.Int())
		case bytecode.Long, bytecode.Double:
			numbers[slot%slotsCompared] += uint64(local)
		default:
		}
	}
	s.changed = 0
	for slot := range numbers {
		if s.samples > 0 && numbers[slot] != s.numbers[slot] {
			s.changed |= 1 << slot
		}
	}
	moved := s.samples > 0 && references != s.references
	elsewhere := s.samples > 0 && s.recent[(s.samples-1)%len(s.recent)] != f.Index
	hasRun = s.changed != 0 || elsewhere || moved && (!collected || s.moved)
	s.numbers = numbers
	s.references = references
	s.moved = moved
	s.recent[s.samples%len(s.recent)] = f.Index
	s.samples++
	return hasRun
}
