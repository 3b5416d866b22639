package hang

import (
	"fmt"
	"slices"
	"time"

	"example.com/vmdbg/vm/bytecode"
)

// looksForgiven is how many looks in a row may miss a suspicion, as when one comes in the middle of a heartbeat.
const looksForgiven = 4

// Patience follows suspicions from one look to the next, to tell those that hold unchanged.
type Patience struct {
	watcher *Watcher
	limit   time.Duration
	looks   int
	known   map[string]*sighting
}

type sighting struct {
	since    time.Duration
	lastLook int
}

// NewPatience returns a Patience that runs out when a suspicion has held for the limit.
func (w *Watcher) NewPatience(limit time.Duration) *Patience {
	return &Patience{watcher: w, limit: limit, known: map[string]*sighting{}}
}

// Look returns the findings if one of them has held unchanged for the limit. The time is real time, since
// the caller began to look, even in a seeded run.
func (p *Patience) Look(now time.Duration) []Finding {
	if p.watcher.main == nil {
		return nil
	}
	p.looks++
	d := p.watcher.diagnose(true)
	over := false
	for _, f := range d.findings {
		state := d.stateOf(f)
		if p.known[state] == nil {
			p.known[state] = &sighting{since: now}
		}
		p.known[state].lastLook = p.looks
		over = over || now-p.known[state].since >= p.limit
	}
	for state, s := range p.known {
		if p.looks-s.lastLook > looksForgiven {
			delete(p.known, state)
		}
	}
	if !over {
		return nil
	}
	return d.report(true)
}

// stateOf changes when the first of a finding's threads gets anywhere. Others may join it in the meantime.
func (d *diagnosis) stateOf(f *draft) string {
	n := f.culprits[0]
	state := fmt.Sprint(f.Kind, " ", n.ID, " ")
	l, loops := d.loops[n]
	switch {
	case f.Kind == IdleThreads:
		return state
	case loops && (f.Kind == Spin || n.wait.means != onNotify && n.wait.means != onSignal):
		return state + d.stateOfLoop(n, l)
	case n.TimedWaits >= pollCount:
		return state + stackKey(n)
	}
	turn, _ := n.LastTurn()
	return state + fmt.Sprint(turn)
}

// stateOfLoop has the numbers that a busy loop computes with, since long work changes those.
func (d *diagnosis) stateOfLoop(n *node, l loop) string {
	state := fmt.Sprint(l.Method.Offset, l.Head)
	if l.Exit().OnlyFromOutside() || n.wait.timed || d.ringNotes(l) != nil || !l.Method.IsProgram() {
		return state
	}
	for _, local := range l.frame.Locals() {
		if slices.Contains([]bytecode.Kind{bytecode.Long, bytecode.Double}, local.Kind) {
			state += fmt.Sprint(" ", local.Slot)
		} else if local.Kind == bytecode.Int || local.Kind == bytecode.Float {
			state += fmt.Sprint(" ", local.Slot.Int())
		}
	}
	return state
}
