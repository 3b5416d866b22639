package hang

import (
	"time"

	"example.com/vmdbg/vm"
)

const (
	// sampleTicks is the distance between samples. It is prime, so as not to keep step with a loop.
	sampleTicks = 499_979
	// maxSampled is the deepest stack that is sampled.
	maxSampled = 2_000
)

// A profile samples the running thread's stack, to learn which of its frames never return.
type profile struct {
	ticks  int64
	tracks map[*vm.Thread]*track
	stack  []site

	mark    time.Time     // up to which the clocks have been brought
	clock   time.Duration // how long the machine has been let run
	busy    time.Duration // how much of that it was not idle
	charged time.Duration // how much of that has been given to samples
	resting bool
}

// A track is what the samples of one thread have in common.
type track struct {
	frames  []stay // oldest first
	last    time.Duration
	blocked bool // a recent sample found it blocked
}

// A stay is a method that every sample since some moment has found at one depth.
type stay struct {
	method             *vm.Method
	since, busyAtStart time.Duration
	spent              time.Duration
	samples            int
	recent             [16]int // instructions, in a ring
}

func (p *profile) resume() { p.mark, p.resting = time.Now(), false }

func (p *profile) advance() {
	now := time.Now()
	passed := now.Sub(p.mark)
	if p.mark, p.clock = now, p.clock+passed; !p.resting {
		p.busy += passed
	}
}

func (p *profile) rest() {
	p.advance()
	p.resting = true
}

func (p *profile) count(t *vm.Thread, ticks int64) {
	if p.resting {
		p.advance()
		p.resting = false
	}
	if p.ticks += ticks; p.ticks >= sampleTicks && t.State() != vm.Ended {
		p.ticks -= sampleTicks
		p.sample(t)
	}
}

func (p *profile) sample(t *vm.Thread) {
	p.advance()
	weight := p.busy - p.charged
	p.charged, p.stack = p.busy, p.stack[:0]
	for f := range t.Frames() {
		if p.stack = append(p.stack, site{f.Method, f.Index}); len(p.stack) > maxSampled {
			p.ticks -= 4 * sampleTicks
			return
		}
	}
	tr := p.tracks[t]
	if tr == nil {
		if tr = new(track); p.tracks == nil {
			p.tracks = map[*vm.Thread]*track{}
		}
		p.tracks[t] = tr
	}
	tr.last, tr.blocked = p.clock, t.State() == vm.Blocked
	tr.frames = tr.frames[:min(len(tr.frames), len(p.stack))]
	for i := range p.stack {
		at := p.stack[len(p.stack)-1-i]
		if i == len(tr.frames) || tr.frames[i].method != at.method {
			tr.frames = append(tr.frames[:i], stay{method: at.method, since: p.clock - weight, busyAtStart: p.busy - weight})
		}
		s := &tr.frames[i]
		s.recent[s.samples%len(s.recent)] = at.index
		s.samples, s.spent = s.samples+1, s.spent+weight
	}
}
