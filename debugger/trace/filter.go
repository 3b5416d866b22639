package trace

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A Filter applies a Scope to one machine.
//
// A thread works for the user while it has a frame of the program's own, and the machine has started
// no loading or linking above the newest one. So what the class loader does with a HashMap is told
// from what the program does with one, and a thread with no such frame never counts.
type Filter struct {
	Scope
	machine       *vm.Machine
	subscriptions []*vm.Subscription
	verdicts      []verdict // by interp.Method.ID
	matched       []bool    // for each glob
	// userFrames has Thread.Linking for each of the program's frames, oldest first. It is kept for
	// Behalf, once methods are observed.
	userFrames map[*vm.Thread][]int
}

type verdict uint8

const (
	undecided verdict = iota
	included
	excluded
)

// NewFilter returns a filter, which costs the machine nothing before Observe.
func NewFilter(machine *vm.Machine, scope Scope) *Filter {
	return &Filter{Scope: scope, machine: machine, matched: make([]bool, len(scope.only))}
}

// Includes reports whether a method is in scope, at least while its thread works for the user.
func (f *Filter) Includes(m *vm.Method) bool {
	v := entry(&f.verdicts, m.Record().ID)
	if *v == undecided {
		*v = excluded
		if (IsUser(m.Class) || f.Reach == All || f.Reach == Behalf && !m.Hidden) && f.Matches(m) {
			*v = included
		}
	}
	return *v == included
}

// entry is an element of a table that grows as needed.
func entry[T any](table *[]T, id uint32) *T {
	if missing := int(id) + 1 - len(*table); missing > 0 {
		*table = append(*table, make([]T, missing)...)
	}
	return &(*table)[id]
}

// Matches reports whether --only lets a method through.
func (f *Filter) Matches(m *vm.Method) bool {
	matches := len(f.only) == 0
	for i := range f.only {
		if f.only[i].matches(m) {
			matches, f.matched[i] = true, true
		}
	}
	return matches
}

// Unmatched lists the globs that match no loaded method in scope.
func (f *Filter) Unmatched() (globs []string) {
	for _, c := range f.machine.Classes() {
		for i := 0; i < len(c.Methods) && slices.Contains(f.matched, false); i++ {
			f.Includes(c.Methods[i])
		}
	}
	for i, g := range f.only {
		if !f.matched[i] {
			globs = append(globs, g.text)
		}
	}
	return globs
}

// Admits reports whether the thread's top frame, which runs m, is in scope. It is for the methods
// given to Observe, and takes constant time. It also serves as an Observer's Steps.
func (f *Filter) Admits(t *vm.Thread, m *vm.Method) bool {
	if !f.Includes(m) {
		return false
	}
	if f.Reach != Behalf {
		return true
	}
	frames := f.userFrames[t]
	return len(frames) > 0 && frames[len(frames)-1] == t.Linking()
}

// Site is the frame that what the thread does now is put down to: its newest in scope. There is none
// unless the thread works for the user or the scope is All. It walks the stack and needs no Observe.
func (f *Filter) Site(t *vm.Thread) (site vm.Frame, found bool) {
	for frame, linking := range t.LinkingFrames() {
		if linking != t.Linking() && f.Reach != All {
			break
		}
		if !found && f.Includes(frame.Method) {
			site, found = frame, true
		}
		if found && (f.Reach == All || IsUser(frame.Method.Class)) {
			return site, true
		}
	}
	return vm.Frame{}, false
}

// Observe makes observers hear of each method in scope that want accepts, or of all if want is nil,
// in the classes loaded now and later. Call it before adding an observer that uses Admits.
func (f *Filter) Observe(interest vm.Interest, want func(*vm.Method) bool) {
	if f.Reach == Behalf && f.userFrames == nil {
		f.followUser()
	}
	f.EachMethod(func(m *vm.Method) {
		if (want == nil || want(m)) && f.Includes(m) {
			f.ObserveMethod(m, interest)
		}
	})
}

// ObserveMethod observes one method, whether or not it is in scope.
func (f *Filter) ObserveMethod(m *vm.Method, interest vm.Interest) {
	if len(f.subscriptions) == 0 {
		f.Subscribe(vm.Listener{})
	}
	f.subscriptions[0].Observe(m, interest)
}

// Subscribe adds a listener, which hears until Cancel.
func (f *Filter) Subscribe(listener vm.Listener) {
	listener.HearsDebugger = true
	f.subscriptions = append(f.subscriptions, f.machine.Subscribe(listener))
}

// Cancel ends all that Subscribe and Observe have begun.
func (f *Filter) Cancel() {
	for _, s := range f.subscriptions {
		s.Cancel()
	}
	f.subscriptions = nil
}

// EachMethod visits the methods of all classes, now and as they load. Unless the scope is All it waits
// for the program's first class, so that the JDK boots at full speed.
func (f *Filter) EachMethod(visit func(*vm.Method)) {
	visited, begun := 0, f.Reach == All || slices.ContainsFunc(f.machine.Classes(), IsUser)
	catchUp := func() {
		for ; begun && visited < len(f.machine.Classes()); visited++ {
			c := f.machine.Classes()[visited]
			for i := range c.Methods {
				visit(c.Methods[i])
			}
		}
	}
	catchUp()
	f.Subscribe(vm.Listener{ClassLoaded: func(c *vm.Class) {
		begun = begun || IsUser(c)
		catchUp()
	}})
}

// followUser keeps userFrames.
func (f *Filter) followUser() {
	f.userFrames = map[*vm.Thread][]int{}
	f.EachMethod(func(m *vm.Method) {
		if IsUser(m.Class) {
			f.ObserveMethod(m, vm.Calls)
		}
	})
	for _, t := range f.machine.Threads() {
		for frame, linking := range t.LinkingFrames() {
			if IsUser(frame.Method.Class) {
				frame.ObserveReturn()
				f.userFrames[t] = append(f.userFrames[t], linking)
			}
		}
		slices.Reverse(f.userFrames[t])
	}
	f.Subscribe(vm.Listener{
		Called: func(t *vm.Thread, frame vm.Frame) bool {
			isUser := IsUser(frame.Method.Class)
			if isUser {
				f.userFrames[t] = append(f.userFrames[t], t.Linking())
			}
			return isUser
		},
		Returned: func(t *vm.Thread, frame vm.Frame, _ interp.Slot, _ heap.Ref) {
			if frames := f.userFrames[t]; len(frames) > 0 && IsUser(frame.Method.Class) {
				f.userFrames[t] = frames[:len(frames)-1]
			}
		},
		ThreadEnded: func(t *vm.Thread) { delete(f.userFrames, t) },
	})
}
