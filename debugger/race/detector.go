package race

import (
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// Options connect a Detector.
type Options struct {
	Inspector *inspect.Inspector
	// Source returns the lines of a class's source file, or nil.
	Source func(linemap.File) []string
	// Moments has the moment of each access noted, so that a debugger can go there.
	Moments bool
	// OnRace is called before the second access of a race, once for each pair of places. It may stop the machine.
	OnRace func(Race)
	// OnLockOrder is called once for each set of places.
	OnLockOrder func(LockOrder)
}

// A Detector follows one machine. Its methods belong to the machine's goroutine.
type Detector struct {
	machine      *vm.Machine
	options      Options          `snapshot:"-"`
	subscription *vm.Subscription `snapshot:"-"`
	own          *code.Own        // nil until the JDK has booted
	// active says that the program has started a thread. All that it did before is ordered before that one.
	active bool

	threads map[*vm.Thread]*thread
	current *thread
	slots   []slot
	starts  int
	ended   vector `snapshot:"shallow"` // the clocks of the threads that have ended, joined

	methods  map[*vm.Method]*probedMethod
	budget   budget
	shadows  shadows
	stacks   map[uint64]*stack `snapshot:"shallow"`
	frames   []frame           `snapshot:"-"`
	reported map[string]bool   `snapshot:"grows"`
	seen     map[seenRace]bool `snapshot:"grows"`
	summary  Summary
}

// Detect starts to follow a machine that has not come to its main class yet.
func Detect(m *vm.Machine, options Options) *Detector {
	d := &Detector{
		machine: m, options: options,
		threads: map[*vm.Thread]*thread{}, methods: map[*vm.Method]*probedMethod{}, stacks: map[uint64]*stack{}, reported: map[string]bool{}, seen: map[seenRace]bool{},
		shadows: shadows{heap: m.Heap, recent: map[heap.Ref]*shadow{}, settled: map[heap.Ref]*shadow{}},
		budget:  budget{credit: firstCredit},
	}
	d.subscription = m.Subscribe(vm.Listener{
		MainClass: d.Begin, MethodPrepared: d.addProbes, Instruction: d.probed,
		ThreadStarted: d.threadStarted, ThreadEnded: d.threadEnded, TurnEnded: d.turnEnded, Woken: d.woken,
		Thrown: d.thrown, Unwinding: d.unwinding, Collected: d.shadows.collected,
		ClassRedefined: d.redefined, ClassUnloaded: d.unloaded,
	})
	m.Keep(d)
	return d
}

// Begin is only for a detector that has missed the loading of the main class.
func (d *Detector) Begin(main *vm.Class) {
	d.own = code.NewOwn(d.machine, main)
}

// Activate is for a detector that joins a program which may have started threads already.
func (d *Detector) Activate() { d.activate(nil) }

// Cancel ends the detection.
func (d *Detector) Cancel() { d.subscription.Cancel() }

// Summary says what has been found so far.
func (d *Detector) Summary() Summary { return d.summary }

// activate takes up the threads as they are, and probes the code that has run so far.
func (d *Detector) activate(started *vm.Thread) {
	d.active = true
	for _, t := range d.machine.Threads() {
		if t == started {
			continue
		}
		state := d.addThread(t, nil)
		state.isService = d.isService(t)
		for f := range t.Frames() {
			if f.Method.Name == "<clinit>" {
				state.initializing = append([]*vm.Class{f.Method.Class}, state.initializing...)
			}
		}
	}
	for _, class := range d.machine.Classes() {
		d.addProbesIn(class)
	}
}

func (d *Detector) isService(t *vm.Thread) bool {
	if t.Object() == heap.Null {
		return false
	}
	class := d.machine.ClassOf(t.Object()).Name
	return strings.HasPrefix(class, "java/lang/ref/") || class == "jdk/internal/misc/InnocuousThread" && strings.Contains(t.Name(), "Cleaner")
}

func (d *Detector) threadStarted(by, started *vm.Thread) {
	if !d.active && (d.own == nil || d.isService(started)) {
		return
	}
	if !d.active {
		d.activate(started)
	}
	parent := d.threadOf(by)
	d.catchUp(parent)
	d.starts++
	child := d.addThread(started, parent.publish())
	child.isService = d.isService(started)
	d.welcome(child)
}

func (d *Detector) woken(t *vm.Thread) {
	if state := d.threads[t]; state != nil {
		d.welcome(state)
	}
}

func (d *Detector) threadEnded(t *vm.Thread) {
	if !d.active {
		return
	}
	ended := d.threadOf(t)
	d.catchUp(ended)
	ended.release(d.shadows.variable(d.shadows.of(t.Object()), endOffset))
	d.ended = d.ended.join(ended.clock)
	d.slots[ended.now.slot].users--
	delete(d.threads, t)
	if d.budget.newcomer == ended {
		d.budget.newcomer = nil
	}
	d.current = nil
}

func (d *Detector) turnEnded(t *vm.Thread, ticks int64) {
	if state := d.threads[t]; state != nil {
		d.finishPostponed(state)
		if d.budget.newcomer == state {
			d.budget.newcomer = nil
		}
		d.earn(ticks)
	}
}

// thrown orders an interrupt before the exception that it causes.
func (d *Detector) thrown(t *vm.Thread, exception heap.Ref) {
	if d.active && d.machine.ClassOf(exception).Name == "java/lang/InterruptedException" {
		flag := d.machine.BootClass("java/lang/Thread").FindField("interrupted", "Z")
		d.threadOf(t).acquire(d.shadows.find(t.Object()).find(wordOf(offset(flag.Offset))))
	}
}

func (d *Detector) unwinding(t *vm.Thread, _ heap.Ref) {
	if !d.active || t.InRuntimeWork() {
		return
	}
	top, _ := t.TopFrame()
	if top.Locked() != heap.Null && d.methods[top.Method] != nil {
		state := d.threadOf(t)
		d.catchUp(state)
		d.exitMonitor(state, top.Locked())
	}
}

func (d *Detector) redefined(class *vm.Class, _ vm.Replacements) {
	d.unloaded(class)
	d.addProbesIn(class)
}

func (d *Detector) unloaded(class *vm.Class) {
	for m, probed := range d.methods {
		if m.Class == class {
			probed.gone = true
			delete(d.methods, m)
		}
	}
}

// probed leaves out what a thread does to load and link. The locks of that work are in no program's
// plan, and would hide races by chance.
func (d *Detector) probed(t *vm.Thread, isProbed, _ bool) {
	if !isProbed || t.InRuntimeWork() {
		return
	}
	state := d.threadOf(t)
	top, _ := t.TopFrame()
	m := d.methods[top.Method]
	if m == nil {
		return
	}
	d.catchUp(state)
	s := &m.sites[top.Index]
	if s.hook != nil {
		s.hook(d, state, top)
	}
	if s.locks {
		d.enterMethod(state, top)
	}
	switch s.action {
	case enterMonitor:
		d.beginEntry(state, top, operand(top, 0).Ref())
	case exitMonitor:
		d.exitMonitor(state, operand(top, 0).Ref())
	case exitMethod:
		d.exitMonitor(state, top.Locked())
	case unknownField, volatileField, plainField:
		d.accessField(state, top, m, s)
	case element:
		d.accessElement(state, top, m)
	case copyElements:
		d.copyElements(state, top, m)
	case plainUnsafe:
		d.accessByOffset(state, top, m)
	case freeze:
		d.freeze(state, top, m)
	case noAction:
	}
}

// catchUp completes what a thread's last probes announced, and what it has done since.
func (d *Detector) catchUp(t *thread) {
	if t.entering != nil {
		d.completeEntry(t)
	}
	if t.postponed != nil {
		d.finishPostponed(t)
	}
}
