package hang

// Which threads could end a wait? Those that can reach the awaited object, and whose code calls a method
// that signals it. A reach answers both for a set of threads at once. Objects are traced as a collector
// traces them, except that a static field is a root only if reachable code reads it. Code is found by
// rapid type analysis: it starts from what is still ahead of each frame, and a virtual call leads to the
// classes of which an object has been reached or is made.
//
// It is an estimate, so it shapes suspicions and explanations, and never makes a hang certain.

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

const (
	// maxReach bounds the objects that are looked at. Beyond it, everything counts as within reach.
	maxReach = 1_000_000
	// nearHops is how many references a near reach follows in a row.
	nearHops = 8
)

type selector struct{ name, descriptor string }

type reach struct {
	*graph
	// near keeps to what one task is about: a few references, no executor, and of a library's code only
	// the methods and not the static fields. In a framework, everything else leads to everything.
	near bool
	// objectsOnly leaves out all code.
	objectsOnly bool

	objects   map[heap.Ref]int // by how many references each was reached
	instances map[*vm.Class][]heap.Ref
	classes   map[*vm.Class]bool
	methods   map[*vm.Method]bool
	selectors map[selector]bool
	calls     map[string][]site // by the name of the method that they call
	written   map[string]bool   // names of fields
	// lostFields may have held any object, in instances that have been collected.
	lostFields map[*vm.Field]bool
	// setsAtomic says that the user's code changes some atomic variable.
	setsAtomic bool
	// unloaded says that the user's code uses a class of its own that is not loaded yet, and might do anything.
	unloaded bool

	untraced []heap.Ref
	unread   []*vm.Method
}

func (g *graph) newReach() *reach {
	return &reach{
		graph: g, objects: map[heap.Ref]int{heap.Null: 0}, instances: map[*vm.Class][]heap.Ref{},
		classes: map[*vm.Class]bool{}, methods: map[*vm.Method]bool{}, selectors: map[selector]bool{},
		calls: map[string][]site{}, written: map[string]bool{}, lostFields: map[*vm.Field]bool{},
	}
}

func (g *graph) newNearReach() *reach {
	r := g.newReach()
	r.near = true
	return r
}

// isBoundary holds for the objects that lead to everything.
func (j *jdk) isBoundary(object heap.Ref) bool {
	return j.isAny(object, threadClass, "java/lang/Class", "java/lang/ClassLoader", "java/lang/ThreadGroup", "java/lang/Module")
}

func (r *reach) contains(object heap.Ref) bool {
	_, reached := r.objects[object]
	return reached || len(r.objects) >= maxReach
}

// addThread adds a thread's objects, and the code that is still ahead of it.
func (r *reach) addThread(n *node) {
	for depth, f := range n.frames {
		if depth > n.own && n.own >= 0 && code.IsTestFramework(f.Method.Class) && !slices.ContainsFunc(n.frames[depth:], r.isOwn) {
			break // the tests after this one do nothing for it
		}
		f.VisitRefs(func(ref *heap.Ref) { r.addObject(*ref, 0) })
		if f.Method.Class.IsJDK() || r.methods[f.Method] {
			continue
		}
		for _, at := range code.Of(f).Onward(true, nil) {
			r.read(at)
		}
	}
	if len(n.frames) > 0 && n.State() == vm.Runnable && n.frames[0].Method.IsProgram() && n.frames[0].Method.Code != nil && n.frames[0].Index >= 0 {
		r.read(code.Of(n.frames[0]))
	}
	if len(n.frames) == 0 { // it has yet to call run
		r.addClass(r.ClassOf(n.Object()))
	}
	r.addObject(r.ref(n.Object(), "threadLocals"), 0)
	if !n.runsProgram() && poolOf(n) == heap.Null {
		r.addObject(r.threadTask(n.Object()), 0)
	}
	r.addObject(n.Object(), 0)
}

// threadTask is the Runnable that a thread was given.
func (j *jdk) threadTask(thread heap.Ref) heap.Ref {
	for _, path := range [][]string{{"target"}, {"task"}, {"holder", "task"}} {
		if task := j.ref(thread, path...); task != heap.Null {
			return task
		}
	}
	return heap.Null
}

func (r *reach) addObject(object heap.Ref, hops int) {
	if !r.contains(object) {
		r.objects[object] = hops
		r.untraced = append(r.untraced, object)
	}
}

func (r *reach) addMethod(m *vm.Method) {
	if m != nil && !r.objectsOnly && !r.methods[m] && !m.Class.IsJDK() {
		r.methods[m] = true
		r.unread = append(r.unread, m)
	}
}

// finish follows all that has been added.
func (r *reach) finish() {
	for len(r.untraced)+len(r.unread) > 0 {
		objects, methods := r.untraced, r.unread
		r.untraced = nil
		r.unread = nil
		for _, object := range objects {
			r.trace(object)
		}
		for _, m := range methods {
			for _, at := range code.All(m) {
				r.read(at)
			}
		}
	}
}

func (r *reach) trace(object heap.Ref) {
	hops := r.objects[object] + 1
	class := r.ClassOf(object)
	if r.near && (hops > nearHops || hops > 1 && r.is(object, concurrent+"Executor")) {
		return
	}
	if !class.IsJDK() {
		r.instances[class] = append(r.instances[class], object)
	}
	if r.isBoundary(object) {
		r.traceBoundary(object, hops)
		return
	}
	r.addClass(class)
	r.Heap.EachRef(object, func(_ uint64, target heap.Ref) { r.addObject(target, hops) })
	if class.Name == "java/lang/reflect/Method" || class.Name == "java/lang/invoke/MemberName" {
		r.addReflected(object)
	}
}

// traceBoundary follows the fields that the program has added to a thread or a class loader, and the task
// of a thread that has not been started.
func (r *reach) traceBoundary(object heap.Ref, hops int) {
	if r.near {
		return
	}
	for _, part := range r.partsOf(variable{object: object}) {
		r.addObject(part.object, hops)
	}
	if r.is(object, threadClass) && r.number(r.ThreadFields(object), "threadStatus") == 0 {
		r.addClass(r.ClassOf(object))
		r.addObject(r.threadTask(object), hops)
	}
}

func (g *graph) isOwn(f vm.Frame) bool { return g.own.Method(f.Method) }

// isActive reports whether a thread is in a method.
func (g *graph) isActive(m *vm.Method) bool {
	if g.active == nil {
		g.active = map[*vm.Method]bool{}
		for _, n := range g.all() {
			for _, f := range n.frames {
				g.active[f.Method] = true
			}
		}
	}
	return g.active[m]
}

// addReflected adds the methods that a Method or a method handle stands for, unless the call has been made.
func (r *reach) addReflected(member heap.Ref) {
	mirror := r.ref(member, "clazz")
	name := r.ref(member, "name")
	if mirror == heap.Null || name == heap.Null {
		return
	}
	class := r.ClassOfMirror(mirror)
	if class.IsJDK() {
		return
	}
	wanted := r.GoString(name)
	for _, m := range class.Methods {
		if m.Name == wanted && !r.isActive(m) {
			r.addMethod(m)
		}
	}
}

// addClass adds the methods of an instantiated class that reachable code, or the JDK, may call.
func (r *reach) addClass(class *vm.Class) {
	if class == nil || r.classes[class] {
		return
	}
	r.classes[class] = true
	if class.IsJDK() {
		return
	}
	for _, m := range class.Methods {
		if r.selectors[selector{m.Name, m.Descriptor}] || !m.IsStatic() && m.Name != "<init>" && (class.Hidden || overridesJDK(class, m)) {
			r.addMethod(m)
		}
	}
	r.addClass(class.Super)
	for _, implemented := range class.Interfaces {
		r.addClass(implemented)
	}
}

func overridesJDK(class *vm.Class, m *vm.Method) bool {
	if class.IsJDK() {
		return class.FindMethod(m.Name, m.Descriptor) != nil
	}
	return overridesJDK(class.Super, m) || slices.ContainsFunc(class.Interfaces, func(c *vm.Class) bool { return overridesJDK(c, m) })
}

func (r *reach) read(at site) {
	in := at.Instr()
	from := at.Method.Class
	switch {
	case in.Op == bytecode.Getstatic:
		field := at.Field()
		if field != nil && field.IsReference() && (!r.near || r.own.Class(from)) {
			r.addObject(field.Get(heap.Null).Ref(), 1)
		}
	case code.IsFieldWrite(in.Op):
		r.written[at.Member().Name] = true
	case in.Op == bytecode.New:
		r.addClass(code.Named(from, at.Method.File.Pool.ClassName(in.Index())))
	case in.Op == bytecode.Invokedynamic:
		if body, ok := at.LambdaBody(); ok {
			r.calls[body.Name] = append(r.calls[body.Name], at)
			r.setsAtomic = r.setsAtomic || r.own.Class(from) && code.ChangesAtomic(body)
			r.addSelector(selector{body.Name, body.Descriptor})
			if class := code.Named(from, body.Class); class != nil {
				r.addMethod(class.FindMethod(body.Name, body.Descriptor))
			}
		}
	case at.IsCall():
		r.readCall(at)
	}
}

func (r *reach) readCall(at site) {
	called := at.Member()
	r.calls[called.Name] = append(r.calls[called.Name], at)
	if at.IsVirtualCall() {
		r.addSelector(selector{called.Name, called.Descriptor})
	} else {
		r.addMethod(at.Callee())
	}
	if !r.own.Class(at.Method.Class) {
		return
	}
	r.setsAtomic = r.setsAtomic || at.ChangesAtomic()
	isThrowable := strings.HasSuffix(called.Class, "Exception") || strings.HasSuffix(called.Class, "Error")
	inPackage := called.Class[:max(strings.LastIndexByte(called.Class, '/'), 0)] == at.Method.Class.Package()
	r.unloaded = r.unloaded || inPackage && !isThrowable && !at.IsVirtualCall() && at.Class() == nil
}

func (r *reach) addSelector(s selector) {
	if r.selectors[s] {
		return
	}
	r.selectors[s] = true
	for _, m := range r.methodsOf(s) {
		if r.classes[m.Class] || len(r.instances[m.Class]) > 0 {
			r.addMethod(m)
		}
	}
}

// methodsOf lists the instance methods with one name and descriptor in all classes outside the JDK.
func (g *graph) methodsOf(s selector) []*vm.Method {
	if g.declared == nil {
		g.declared = map[selector][]*vm.Method{}
		for m := range g.programMethods {
			if key := (selector{m.Name, m.Descriptor}); !m.IsStatic() {
				g.declared[key] = append(g.declared[key], m)
			}
		}
	}
	return g.declared[s]
}

func (j *jdk) programMethods(yield func(*vm.Method) bool) {
	for _, class := range j.Classes() {
		if class.IsJDK() {
			continue
		}
		for _, m := range class.Methods {
			if !yield(m) {
				return
			}
		}
	}
}
