package jni

import (
	"slices"

	"github.com/ebitengine/purego"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// vmFunctions makes the JavaVM table. Its functions run on C's side.
func (p *process) vmFunctions() []word {
	entry := func(serve func(r *Runtime, result, arg word) word) word {
		return word(purego.NewCallback(func(javaVM, result, arg word) word {
			r, ok := p.runtimes.Load(javaVM)
			if !ok {
				return statusDetached
			}
			return serve(r.(*Runtime), result, arg)
		}))
	}
	attach := func(daemon bool) word {
		return entry(func(r *Runtime, result, args word) word { return r.attach(p, result, args, daemon) })
	}
	// DestroyJavaVM is for a program that has made the VM, and fails for any other.
	destroy := entry(func(*Runtime, word, word) word { return statusError })
	detach := entry(func(r *Runtime, _, _ word) word { return r.detach() })
	return []word{0, 0, 0, destroy, attach(false), detach, entry((*Runtime).getEnv), attach(true)}
}

func (r *Runtime) getEnv(result, version word) word {
	*memory.At[word](result.addr()) = 0
	e := r.envOn(trap.Self())
	switch {
	case e == nil || r.exited.Load():
		return statusDetached
	case !r.supports(version):
		return statusVersion
	}
	*memory.At[word](result.addr()) = e.addr
	return statusOK
}

// attachArgs is a JavaVMAttachArgs.
type attachArgs struct{ version, name, group word }

func (r *Runtime) attach(p *process, result, argsAddr word, daemon bool) word {
	e := r.envOn(trap.Self())
	if e == nil {
		var args attachArgs
		if given := memory.At[attachArgs](argsAddr.addr()); given != nil && r.supports(given.version) {
			args = *given
		}
		e = r.attachThread(p, args, daemon)
	}
	if e == nil || r.exited.Load() {
		return statusError
	}
	*memory.At[word](result.addr()) = e.addr
	return statusOK
}

// attachThread makes the calling OS thread a Java thread. It returns nil if it cannot.
func (r *Runtime) attachThread(p *process, args attachArgs, daemon bool) *env {
	if r.exited.Load() {
		return nil
	}
	name := ""
	if args.name != 0 {
		name = args.name.addr().CString()
	}
	e := r.newEnv(p)
	e.claim()
	r.machine.PostUnlogged(func() { r.envs[r.machine.Spawn(name, daemon, r.attached)] = e })
	join := &function{name: "AttachCurrentThread", serve: joinGroup, failure: statusError}
	if e.request(message{function: join, args: [4]word{args.group}}) != statusOK {
		r.detach()
		return nil
	}
	return e
}

// joinGroup does what Thread.start would have done for the new thread.
func joinGroup(a *activation) (word, error) {
	const threadGroup = "java/lang/ThreadGroup"
	fields := a.ThreadFields(a.Object())
	if a.ref(0) != heap.Null {
		a.SetRefField(fields, "group", a.instance(0, threadGroup))
	}
	add := a.BootClass(threadGroup).DeclaredMethod("add", "(Ljava/lang/Thread;)V")
	if add == nil { // the release's groups keep no list
		return statusOK, nil
	}
	return a.invoke(add, vm.Refs(a.RefField(fields, "group"), a.Object()), func(interp.Slot) (word, error) { return statusOK, nil })
}

func (r *Runtime) detach() word {
	e := r.envOn(trap.Self())
	switch {
	case e == nil || r.exited.Load():
		return statusOK
	case e.depth > 0: // it has Java frames
		return statusError
	}
	e.send(message{})
	defer e.release()
	return e.result()
}

// runAttached is the whole life of an attached thread.
func (r *Runtime) runAttached(c *vm.Call) error {
	a := r.newActivation(c, c.LoaderOf(c.Static("java/lang/ClassLoader", "scl").Get(heap.Null).Ref()))
	a.place = "on a thread that it has attached"
	a.finish = func(word) (vm.Native, error) {
		for _, ref := range a.env.monitors {
			_ = a.Unlock(a.refs.get(ref)) // Java may have left it already
			a.refs.remove(ref)
		}
		// An exception that is still pending is uncaught. C goes on once its handler has run.
		uncaught := a.Heap.Get(a.pending)
		a.Heap.Set(a.pending, heap.Null)
		return func(c *vm.Call) error { return r.exitAttached(c, uncaught) }, nil
	}
	return a.serve(c)
}

func (r *Runtime) exitAttached(c *vm.Call, uncaught heap.Ref) error {
	thread := c.BootClass("java/lang/Thread")
	if uncaught != heap.Null {
		return c.Invoke(thread.DeclaredMethod("dispatchUncaughtException", ""), vm.Refs(c.Object(), uncaught),
			func(c *vm.Call, _ interp.Slot, _ heap.Ref) error { return r.exitAttached(c, heap.Null) })
	}
	return c.Invoke(thread.DeclaredMethod("exit", "()V"), vm.Refs(c.Object()), func(c *vm.Call, _ interp.Slot, _ heap.Ref) error {
		e := r.envs[c.Thread()]
		delete(r.envs, c.Thread())
		r.machine.Post(func() { e.command(order{result: statusOK}) }) // after this quantum, in which the thread ends
		return nil
	})
}

// attachedClassFile is a class with one method, static native void run(). JNI functions are served
// in a native frame, and this gives an attached thread one. As the class is hidden, no trace shows it.
func attachedClassFile() []byte {
	class := classbuild.New("vmdbg/AttachedThread")
	class.Method(classfile.Static|classfile.Native, "run", "()V")
	return class.Bytes()
}

func getVersion(a *activation) (word, error) { return word(slices.Max(a.versions)), nil }

func getJavaVM(a *activation) (word, error) {
	a.Foreign().OpenToC = true
	*memory.At[word](a.pointer(0)) = a.javaVM
	return statusOK, nil
}

func isVirtualThread(a *activation) (word, error) {
	return boolWord(a.ref(0) != heap.Null && isVirtual(a.ClassOf(a.ref(0)))), nil
}

func monitorEnter(a *activation) (word, error) {
	object := a.ref(0)
	if object == heap.Null {
		return 0, a.Throw("java/lang/NullPointerException", "")
	}
	if err := a.Lock(object); err != nil {
		return 0, err
	}
	a.env.monitors = append(a.env.monitors, a.refs.add(globalRef, object, nil))
	return statusOK, nil
}

func monitorExit(a *activation) (word, error) {
	object := a.ref(0)
	if object == heap.Null {
		return 0, a.Throw("java/lang/NullPointerException", "")
	}
	for i, ref := range slices.Backward(a.env.monitors) {
		if a.refs.get(ref) == object {
			a.refs.remove(ref)
			a.env.monitors = slices.Delete(a.env.monitors, i, i+1)
			break
		}
	}
	return statusOK, a.Unlock(object)
}
