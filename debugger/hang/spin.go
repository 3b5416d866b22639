package hang

import (
	"fmt"
	"slices"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const (
	// spinTime is how long a frame must have been busy to be suspected.
	spinTime = 100 * time.Millisecond
	// pollCount is how many timed waits in a row make a thread a poller.
	pollCount = 3
)

// A spinner is a thread that has been busy in one frame for long.
type spinner struct {
	*node
	loop    loop
	hasLoop bool
	share   float64 // of the time since it began
}

func (d *diagnosis) spinners() (found []spinner) {
	p := &d.profile
	for _, n := range d.all() {
		tr := p.tracks[n.Thread]
		if tr == nil || !n.runsProgram() && poolOf(n) == heap.Null {
			continue
		}
		var s spinner
		progresses := false
		for i := min(len(tr.frames), len(n.frames)) - 1; i >= 0 && !s.hasLoop; i-- {
			stay, depth := &tr.frames[i], len(n.frames)-1-i
			age := p.clock - stay.since
			share := float64(stay.spent) / float64(age)
			// A thread that blocks is always found in the same loop of the JDK's, though it keeps leaving it.
			if n.frames[depth].Method != stay.method || age < spinTime || stay.samples < 2 || tr.blocked && !stay.method.IsProgram() && i > 0 ||
				p.busy-stay.busyAtStart < age/3 || share < 0.2/float64(len(p.tracks)) || !d.stillBusy(n, tr) {
				continue
			}
			mayBeEndless := func(l loop) bool {
				progresses = progresses || l.mustEnd()
				return !l.mustEnd()
			}
			if s.loop, s.hasLoop = loopAround(n, depth, mayBeEndless, stay.recent[:min(stay.samples, len(stay.recent))]...); s.hasLoop || s.node == nil {
				s.node, s.share = n, min(share, 1)
			}
		}
		if s.hasLoop || s.node != nil && !progresses {
			found = append(found, s)
		}
	}
	return found
}

// stillBusy tells a thread that blocks for a moment from one that was busy and has come to rest.
func (d *diagnosis) stillBusy(n *node, tr *track) bool {
	if n.State() == vm.Runnable {
		return true
	}
	return d.anyRunnable && !d.guilty[n] && tr.blocked && d.profile.clock-tr.last < spinTime*time.Duration(1+len(d.profile.tracks)/4)
}

func (d *diagnosis) spinFindings() {
	spinners := d.spinners()
	// Threads that keep waking each other are one livelock.
	key := func(s spinner) site {
		if d.profile.tracks[s.Thread].blocked || !s.hasLoop {
			return site{}
		}
		return site{s.loop.frame.Method, s.loop.head}
	}
	for _, group := range groupBy(spinners, key) {
		var nodes []*node
		share := 0.0
		for _, s := range group {
			nodes, share = append(nodes, s.node), share+s.share
			if s.hasLoop {
				d.loops[s.node] = s.loop
			}
		}
		f := d.add(Spin, false, nodes)
		f.Summary = fmt.Sprintf("%s busy without end, taking %.0f%% of the time.", subject(nodes, "is", "are"), 100*min(share, 1))
		if first := group[0]; first.hasLoop {
			f.Summary = fmt.Sprintf("%s going round a loop in %s, taking %.0f%% of the time.",
				subject(nodes, "keeps", "keep"), shortMethod(first.loop.frame.Method), 100*min(share, 1))
		}
		if len(group) > 1 && key(group[0]) == (site{}) {
			f.Notes = append(f.Notes, "They block and wake each other all the time: a livelock, unless that is work.")
		}
	}
}

// pollFindings reports the threads that keep sleeping and trying again.
func (d *diagnosis) pollFindings() {
	if d.serving || d.anySpins() {
		return
	}
	polling := filter(d.all(), func(n *node) bool {
		if !n.polls() || n.wait.means != onSleep && n.wait.means != onLock || !d.matters(n) {
			return false
		}
		l, ok := programLoop(n)
		if ok {
			_, exits := l.tests()
			if ok = exits != nil && !l.isCounted(); ok {
				d.loops[n] = l
			}
		}
		return ok
	})
	for _, group := range groupBy(polling, func(n *node) site { return site{d.loops[n].frame.Method, d.loops[n].head} }) {
		d.add(Spin, false, group).Summary = fmt.Sprintf("%s pausing and trying again in %s, %d times so far.",
			subject(group, "keeps", "keep"), shortMethod(d.loops[group[0]].frame.Method), group[0].TimedWaits)
	}
}

func (n *node) polls() bool { return n.wait.isBrief() && n.TimedWaits >= pollCount }

func (d *diagnosis) anySpins() bool {
	return slices.ContainsFunc(d.findings, func(f *draft) bool { return f.Kind == Spin })
}
