package hang

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// A reach is what some threads or tasks can get at: the objects that they lead to, and the methods
// that their code may call. A static field counts only if that code reads it. It is an estimate, so
// it shapes suspicions and explanations, and never makes a hang certain.
type reach struct {
	*graph
	objects map[heap.Ref]bool
	classes map[*vm.Class]bool
	methods map[*vm.Method]bool
	called  map[string]bool
	pending []heap.Ref
	unread  []*vm.Method
}

// maxReach bounds the objects that are looked at. Beyond it, everything counts as within reach.
const maxReach = 300_000

func (g *graph) newReach() *reach {
	return &reach{
		graph: g, objects: map[heap.Ref]bool{heap.Null: true},
		classes: map[*vm.Class]bool{}, methods: map[*vm.Method]bool{}, called: map[string]bool{},
	}
}

// isBoundary holds for the objects that lead to everything.
func (j *jdk) isBoundary(object heap.Ref) bool {
	return j.isAny(object, threadClass, "java/lang/Class", "java/lang/ClassLoader", "java/lang/ThreadGroup", "java/lang/Module")
}

func (r *reach) addThread(n *node) {
	for _, f := range n.frames {
		r.addMethod(f.Method)
		f.VisitRefs(func(ref *heap.Ref) { r.addObject(*ref) })
	}
	if n.Object() != heap.Null {
		r.objects[n.Object()], r.pending = true, append(r.pending, n.Object())
	}
}

func (r *reach) addObject(object heap.Ref) {
	if !r.objects[object] && len(r.objects) < maxReach {
		if r.objects[object] = true; !r.isBoundary(object) {
			r.pending = append(r.pending, object)
		}
	}
}

func (r *reach) addMethod(m *vm.Method) {
	if !r.methods[m] && !m.Class.IsJDK() {
		r.methods[m], r.unread = true, append(r.unread, m)
	}
}

func (r *reach) finish() {
	for len(r.pending)+len(r.unread) > 0 {
		objects, methods := r.pending, r.unread
		r.pending, r.unread = nil, nil
		for _, object := range objects {
			r.Heap.EachRef(object, func(_ uint64, target heap.Ref) { r.addObject(target) })
			r.addCallbacks(r.ClassOf(object))
		}
		for _, m := range methods {
			r.readMethod(m)
		}
	}
}

// addCallbacks adds what the JDK may call in an object: the body of a lambda or of a task.
func (r *reach) addCallbacks(class *vm.Class) {
	for ; class != nil && !r.classes[class]; class = class.Super {
		r.classes[class] = true
		for i := range class.Methods {
			if m := class.Methods[i]; class.Hidden || m.Name == "run" || m.Name == "call" || m.Name == "compute" {
				r.addMethod(m)
			}
		}
	}
}

func (r *reach) readMethod(m *vm.Method) {
	for i, in := range m.Decoded().Instrs {
		switch at := (site{m, i}); {
		case in.Op == bytecode.Getstatic:
			if field := r.fieldAt(at); field != nil && field.IsReference() {
				r.addObject(field.Get(heap.Null).Ref())
			}
		case in.Op == bytecode.Invokedynamic:
			for j := range m.Class.Methods {
				if body := m.Class.Methods[j]; strings.HasPrefix(body.Name, "lambda$"+m.Name+"$") {
					r.addMethod(body)
				}
			}
		case in.Op.IsInvoke():
			called := at.member()
			r.called[called.Name] = true
			for _, target := range r.methodsNamed(called.Name, called.Descriptor) {
				if class := r.classAt(at); class == nil || target.Class.IsSubtypeOf(class) || class.IsSubtypeOf(target.Class) {
					r.addMethod(target)
				}
			}
		}
	}
}

// methodsNamed lists the methods of that name and descriptor in all of the program's classes.
func (g *graph) methodsNamed(name, descriptor string) []*vm.Method {
	if g.declared == nil {
		g.declared = map[[2]string][]*vm.Method{}
		for m := range g.programMethods {
			key := [2]string{m.Name, m.Descriptor}
			g.declared[key] = append(g.declared[key], m)
		}
	}
	return g.declared[[2]string{name, descriptor}]
}

func (j *jdk) programMethods(yield func(*vm.Method) bool) {
	for _, class := range j.Classes() {
		for i := 0; i < len(class.Methods) && !class.IsJDK(); i++ {
			if !yield(class.Methods[i]) {
				return
			}
		}
	}
}

// wakers are the methods that end a wait, or nil if any might.
func (j *jdk) wakers(w *wait) []string {
	switch {
	case w.means == onNotify:
		return []string{"notify", "notifyAll"}
	case j.is(w.subject, concurrent+"CountDownLatch"):
		return []string{"countDown"}
	case j.is(w.subject, concurrent+"Semaphore"):
		return []string{"release"}
	case j.is(w.subject, locks+"Condition"):
		return []string{"signal", "signalAll"}
	case j.is(w.subject, concurrent+"CyclicBarrier"):
		return []string{"await", "reset"}
	case j.is(w.subject, concurrent+"BlockingQueue") && takes(w.method):
		return []string{"put", "offer", "add", "addAll", "transfer", "tryTransfer", "putFirst", "putLast", "offerFirst", "offerLast", "addFirst", "addLast", "push"}
	}
	return nil
}

func takes(method string) bool {
	return strings.HasPrefix(method, "take") || strings.HasPrefix(method, "poll")
}

// canEnd reports whether what is within reach could end a wait.
func (r *reach) canEnd(w *wait) bool {
	r.finish()
	if w.subject == heap.Null {
		return r.called["unpark"]
	}
	if !r.objects[w.subject] && len(r.objects) < maxReach {
		return false
	}
	wakers := r.wakers(w)
	// A future that is within reach may feed a queue without any code of the program's.
	return wakers == nil || w.method != "" && r.is(w.subject, concurrent+"BlockingQueue") && r.feedsQueues() ||
		slices.ContainsFunc(wakers, func(name string) bool { return r.called[name] })
}

func (r *reach) feedsQueues() bool {
	return r.classes[r.Boot.Loaded(completionService+"$QueueingFuture")]
}
