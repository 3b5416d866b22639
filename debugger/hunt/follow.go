package hunt

// A schedule is written down as a list of turns: this thread runs until it blocks, or until it comes
// to this instruction for the nth time. Such a list still means something with turns taken out.

import (
	"slices"
	"time"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/explore"
)

const (
	// mostTurns is how many turns of a run are kept, from its end.
	mostTurns = 50_000
	// mostVisits is how often a site is counted before it is given up, since counting is slow.
	mostVisits = 20_000
	// freeTurn is how many ticks a directed turn may last beyond all of its thread's in the original.
	freeTurn = 200_000
	// longestSkip is the furthest that a directed run moves the clock for a timeout.
	longestSkip = 60 * time.Millisecond
)

// A site names an instruction in a way that holds in any run.
type site struct {
	class, method, descriptor string
	index                     int
}

func siteOf(m *vm.Method, index int) site { return site{m.Class.Name, m.Name, m.Descriptor, index} }

type turn struct {
	thread int
	// until is where the thread is preempted, before its visit-th time there. It is zero if it is not.
	until site
	visit int
	ticks int64
	// timedOut says that the turn begins with the end of a timed wait.
	timedOut bool
	// shown is how it ends.
	shown command.Switch
	// ofProgram says that the thread is in the program's code at the turn's end, or has ended.
	ofProgram bool
}

func (t turn) isPreempted() bool { return t.until != site{} }

type visitor struct {
	thread int
	site   site
}

// A follower notes the turns of one run. With a script, it directs that run too.
type follower struct {
	// sites are those at which visits are counted.
	sites   []site
	directs bool
	script  []turn
	ticks   map[int]int64 // of each thread in the original

	trial        *trial
	subscription *vm.Subscription
	byClass      map[string][]site
	visits       map[visitor]int
	hot          map[site]bool // given up
	threads      map[int]*vm.Thread
	deadline     map[int]int64 // of each thread's timed wait

	turns   []turn
	running *vm.Thread // whose turn is the last of turns, until that is closed
	halted  bool       // it has blocked, ended or yielded

	active    int // in script, or -1
	arrived   bool
	directed  *vm.Thread
	allowance int64
}

// attach joins a trial, and returns its director.
func (f *follower) attach(t *trial) explore.Director {
	if f == nil {
		return nil
	}
	f.trial = t
	f.active = -1
	f.hot = map[site]bool{}
	f.byClass, f.visits, f.threads, f.deadline = map[string][]site{}, map[visitor]int{}, map[int]*vm.Thread{}, map[int]int64{}
	for _, s := range f.sites {
		f.byClass[s.class] = append(f.byClass[s.class], s)
	}
	f.subscription = t.Subscribe(vm.Listener{ClassLoaded: f.addProbes, Instruction: f.probed, TurnEnded: f.turnEnded})
	for _, c := range t.Classes() {
		f.addProbes(c)
	}
	if f.directs {
		return f.next
	}
	return nil
}

func (f *follower) addProbes(c *vm.Class) {
	for _, s := range f.byClass[c.Name] {
		if m := c.DeclaredMethod(s.method, s.descriptor); m != nil && s.index < len(m.Decoded().Instrs) {
			f.subscription.AddProbe(m, s.index)
		}
	}
}

func (f *follower) probed(thread *vm.Thread, _, _ bool) {
	if thread.InRuntimeWork() {
		return
	}
	top, _ := thread.TopFrame()
	here := visitor{thread.ID, siteOf(top.Method, top.Index)}
	f.visits[here]++
	if f.visits[here] > mostVisits && !f.hot[here.site] && slices.Contains(f.sites, here.site) {
		f.hot[here.site] = true
		f.subscription.RemoveProbe(top.Method, top.Index)
	}
	if f.active >= 0 {
		if now := f.script[f.active]; now.until == here.site && now.visit == f.visits[here] {
			f.arrived = true
			f.trial.Yield()
		}
	}
}

func (f *follower) turnEnded(thread *vm.Thread, ticks int64) {
	if f.trial.failure != nil {
		return
	}
	if f.running != thread || f.halted {
		f.open(thread)
	}
	last := &f.turns[len(f.turns)-1]
	last.ticks += ticks
	f.allowance -= ticks
	f.halted = thread.State() != vm.Runnable || thread.LeftOff() == vm.Yielded && !f.arrived
	if f.halted {
		f.describe(last, thread)
	}
	if thread.Wait.Timed {
		f.deadline[thread.ID] = thread.Wait.Deadline
	}
}

// open begins a turn. The thread that ran before has not moved since, so it can still be asked where it is.
func (f *follower) open(thread *vm.Thread) {
	if f.running != nil && !f.halted {
		last := &f.turns[len(f.turns)-1]
		last.until, last.visit = f.position(f.running)
		f.describe(last, f.running)
	}
	if len(f.turns) == mostTurns {
		f.turns = slices.Delete(f.turns, 0, mostTurns/2)
	}
	deadline, timed := f.deadline[thread.ID]
	delete(f.deadline, thread.ID)
	next := turn{thread: thread.ID, timedOut: timed && deadline <= f.trial.Nanotime()}
	next.shown.From = hang.ThreadName(thread)
	f.turns = append(f.turns, next)
	f.running = thread
	f.halted = false
}

// finish is called at the failure.
func (f *follower) finish() {
	if thread := f.trial.Current(); thread != f.running || f.halted && thread.State() == vm.Runnable {
		f.open(thread)
		f.turns[len(f.turns)-1].ofProgram = true
	}
}

func (f *follower) position(thread *vm.Thread) (at site, visit int) {
	for frame := range thread.Frames() {
		if frame.IsPreamble() && !frame.IsUpcall() {
			visit = -1 // it has only just been called, so the call will do
			continue
		}
		at = siteOf(frame.Method, max(frame.Index, 0))
		if frame.HasBegun() {
			visit = -1
		}
		return at, f.visits[visitor{thread.ID, at}] + visit + 1
	}
	return site{}, 0
}

func (f *follower) describe(t *turn, thread *vm.Thread) {
	shown := &t.shown
	shown.From = hang.ThreadName(thread)
	switch {
	case thread.State() == vm.Ended:
		shown.Why = command.Ended
		t.ofProgram = true
		return
	case thread.State() == vm.Blocked:
		shown.Why = command.Blocked
	case f.halted:
		shown.Why = command.Yielded
	default:
		shown.Why = command.Preempted
	}
	shown.At, shown.Inside = f.trial.placeOf(thread)
	t.ofProgram = shown.At != nil || thread.ID > f.trial.worker.bootThreads
	if shown.Why != command.Preempted {
		shown.Inside = nil
	}
}

// next is the director. It follows the script as far as that can be followed, and otherwise lets
// each thread run until it blocks, the one that has waited longest first.
func (f *follower) next(ready []*vm.Thread) *vm.Thread {
	for _, thread := range ready {
		f.threads[thread.ID] = thread
	}
	if f.directed != nil && !f.halted && !f.arrived && f.allowance > 0 {
		return f.directed
	}
	if f.active >= 0 && (!f.halted || !f.script[f.active].isPreempted()) {
		f.script = slices.Delete(f.script, f.active, f.active+1)
	}
	f.active = slices.IndexFunc(f.script, f.canTake)
	f.arrived = false
	f.directed = ready[0]
	if f.active >= 0 {
		f.directed = f.threads[f.script[f.active].thread]
	}
	f.allowance = freeTurn + f.ticks[f.directed.ID]
	return f.directed
}

func (f *follower) canTake(t turn) bool {
	thread := f.threads[t.thread]
	switch {
	case thread == nil || t.isPreempted() && f.visits[visitor{t.thread, t.until}] >= t.visit:
		return false
	case thread.State() == vm.Blocked:
		return t.timedOut && thread.Wait.Timed && time.Duration(thread.Wait.Deadline-f.trial.Nanotime()) <= longestSkip
	}
	return thread.State() == vm.Runnable
}
