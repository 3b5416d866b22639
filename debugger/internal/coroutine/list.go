package coroutine

import (
	"cmp"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// A Coroutine is one that has not finished.
type Coroutine struct {
	Job    heap.Ref
	Name   string     // its CoroutineName, or else its job's, such as StandaloneCoroutine#7
	Thread *vm.Thread // nil unless it is running
	Frames []Frame    // newest first
	Awaits *Coroutine // that it joins, if any
}

// A Frame is a suspended call.
type Frame struct {
	Method       *vm.Method
	BCI          int
	Callee       string // such as ReceiveChannel.receive, or "" if the function has not begun
	Continuation heap.Ref
}

// List finds the coroutines that anything still refers to, by walking the heap.
func List(m *vm.Machine, in *inspect.Inspector) (all []*Coroutine) {
	if !slices.ContainsFunc(m.Classes(), func(c *vm.Class) bool { return c.Name == continuationClass }) {
		return nil
	}
	byJob := map[heap.Ref]*Coroutine{}
	var joins []Object
	for ref := range in.Reach().Objects() {
		o := Object{m, ref}
		if o.extends("kotlinx/coroutines/ResumeOnCompletion") || o.extends("kotlinx/coroutines/ResumeAwaitOnCompletion") {
			joins = append(joins, o)
		}
		if !o.extends(continuationClass) || o.field("intercepted").extends("kotlin/coroutines/jvm/internal/CompletedContinuation") {
			continue
		}
		frames, job := o.stack()
		c := byJob[job.Ref]
		switch {
		case frames == nil || !job.isActiveJob():
		case c == nil:
			byJob[job.Ref] = &Coroutine{Job: job.Ref, Frames: frames}
			all = append(all, byJob[job.Ref])
		case len(frames) > len(c.Frames):
			c.Frames = frames
		}
	}
	for _, join := range joins {
		_, waiter := join.field("continuation").field("delegate").field("continuation").stack()
		if c := byJob[waiter.Ref]; c != nil {
			c.Awaits = cmp.Or(byJob[join.field("job").Ref], c.Awaits)
		}
	}
	markRunning(m, byJob)
	for _, c := range all {
		job := Object{m, c.Job}
		c.Name = nameIn(job.field("context"))
		if job.extends(suspendingMain) {
			c.Name = "main"
		}
		if c.Name == "" {
			c.Name = in.Name(c.Job)
		}
	}
	slices.SortStableFunc(all, func(a, b *Coroutine) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func markRunning(m *vm.Machine, byJob map[heap.Ref]*Coroutine) {
	for _, t := range m.Threads() {
		var newest *Coroutine
		for f := range t.Frames() {
			continuation, found := Of(m, f)
			if !found {
				continue
			}
			frames, job := continuation.stack()
			c := byJob[job.Ref]
			if c != nil && c != newest {
				newest = c
				frames[0] = Frame{Method: f.Method, BCI: f.BCI(), Continuation: continuation.Ref}
				c.Thread = t
				c.Frames = frames
				c.Awaits = nil
			}
		}
	}
}

// stack follows a continuation's completions, to the job at their end.
func (o Object) stack() (frames []Frame, job Object) {
	for i := 0; o.Ref != heap.Null && i < mostFrames; i++ {
		m := o.StateMachine()
		if m != nil && m.Code != nil {
			frames = append(frames, o.frame(m))
		}
		job = o
		o = o.next()
	}
	return frames, job
}

// frame finds the call that follows the setting of the continuation's label. The compiler numbers those in order.
func (o Object) frame(m *vm.Method) Frame {
	f := Frame{Method: m, Continuation: o.Ref}
	label := 0
	if field := o.class().FindField("label", "I"); field != nil {
		label = int(field.Get(o.Ref).Int() & 0xffff) // the top bit marks one that is being resumed
	}
	passed := -1 // settings of the label since the switch
	for _, in := range m.Decoded().Instrs {
		switch {
		case passed < 0 && in.Op == bytecode.Tableswitch:
			passed = 0
			f.BCI = int(in.BCI)
		case passed >= 0 && passed < label && in.Op == bytecode.Putfield && m.File.Pool.Member(in.Index()).Name == "label":
			passed++
			f.BCI = int(in.BCI)
		case label > 0 && passed == label && in.Op.IsInvoke() && in.Op != bytecode.Invokedynamic:
			callee := m.File.Pool.Member(in.Index())
			if strings.HasSuffix(callee.Descriptor, ")Ljava/lang/Object;") {
				f.BCI = int(in.BCI)
				f.Callee = inspect.UTF8(callee.Class[strings.LastIndexByte(callee.Class, '/')+1:] + "." + strings.TrimSuffix(callee.Name, "$default"))
				return f
			}
		}
	}
	return f
}

// suspendingMain takes the place of a job, in a program whose main suspends.
const suspendingMain = "kotlin/coroutines/jvm/internal/RunSuspend"

func (o Object) isActiveJob() bool {
	if !o.extends("kotlinx/coroutines/AbstractCoroutine") {
		return o.extends(suspendingMain)
	}
	state := o.field("_state$volatile", "_state")
	if state.Ref == heap.Null {
		return false
	}
	incomplete := state.class().Loader.Loaded("kotlinx/coroutines/Incomplete")
	return incomplete != nil && state.class().IsSubtypeOf(incomplete)
}

// nameIn finds the CoroutineName in a context, or returns "".
func nameIn(context Object) string {
	const mostElements = 64
	for range mostElements {
		for _, element := range []Object{context, context.field("element")} {
			if element.extends("kotlinx/coroutines/CoroutineName") {
				return element.Machine.GoString(element.field("name").Ref)
			}
		}
		context = context.field("left")
	}
	return ""
}
