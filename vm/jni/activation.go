package jni

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	// patience is how long the machine waits for C before it parks the thread.
	patience = 2 * time.Millisecond
	// C uses no ticks, so a thread's turn also ends after so many messages or so much waiting.
	messagesPerTurn = 1000
	waitingPerTurn  = 20 * time.Millisecond
)

// pace is what C has cost since it last made a thread yield.
type pace struct {
	messages int
	waited   time.Duration
}

// step is a JNI function, or the rest of one. Like a vm.Native it is tried again when the machine
// has had to run Java first. What it throws becomes the pending exception.
type step func(a *activation) (word, error)

// activation is a native frame whose thread is in C, or in a JNI function.
type activation struct {
	*vm.Call
	*Runtime
	env    *env
	code   *cFunction // nil at the bottom of an attached thread, and while a library is being opened
	place  string     // says where the thread is when code does not
	height vm.Height
	// loader is FindClass's.
	loader *vm.Loader
	// finish is the rest of the native method, for when C has returned.
	finish func(result word) (vm.Native, error)

	locals  []*localFrame
	pending heap.Handle

	message
	step step // nil while C has the turn
}

func (r *Runtime) newActivation(c *vm.Call, loader *vm.Loader) *activation {
	a := &activation{
		Call: c, Runtime: r, env: r.envOf(c.Thread()), height: c.Height(), loader: loader,
		locals: []*localFrame{{}}, pending: c.Heap.NewHandle(heap.Null),
	}
	a.env.activations = append(a.env.activations, a)
	c.Catch(a.caught)
	return a
}

func refuseInDetour(c *vm.Call) error {
	if !c.IsLive() {
		return c.Throw("java/lang/UnsupportedOperationException", "C code cannot be called in the past, since what it does cannot be undone")
	}
	return nil
}

// start runs a job on the OS thread, as the rest of the native method.
func (a *activation) start(job func() word) error {
	if a.Entering != nil && a.code != nil {
		a.Entering(a.Thread(), a.code.address.addr())
	}
	a.env.command(order{job: job})
	return a.serve(a.Call)
}

// serve answers C until it returns, or until the machine has something else to do.
func (a *activation) serve(c *vm.Call) error {
	c.Unrepeatable(vm.BecauseOfC)
	for {
		if a.step == nil {
			a.pace.messages++
			if a.pace.messages > messagesPerTurn || a.pace.waited > waitingPerTurn {
				a.pace = pace{}
				return c.Then(c.Retry(), a.serve)
			}
			if !a.receive() {
				return a.park()
			}
		}
		if a.function == nil {
			return a.end()
		}
		result, err := a.attempt(a.step)
		if err == nil {
			a.reply(result)
		} else if thrown, ok := errors.AsType[vm.Thrown](err); ok {
			a.throw(thrown.Exception)
		} else if call, ok := errors.AsType[calling](err); ok {
			return call.error
		} else {
			return c.Then(err, a.serve)
		}
	}
}

func (a *activation) receive() bool {
	m, ok := poll(a.env.messages)
	if !ok {
		start, timer := time.Now(), time.NewTimer(patience)
		defer timer.Stop()
		select {
		case m = <-a.env.messages:
			a.pace.waited += spinTime + time.Since(start)
		case <-timer.C:
			return false
		}
	}
	a.accept(m)
	return true
}

func (a *activation) accept(m message) {
	a.message = m
	a.step = noWork
	if m.function != nil {
		a.step = m.function.serve
	}
}

func noWork(*activation) (word, error) { return 0, nil }

func (a *activation) park() error {
	return a.Await(vm.IOWait{Description: "C code " + a.where(), InC: true}, func() vm.Native {
		var m message
		select {
		case m = <-a.env.messages:
		case <-a.closed:
		}
		return func(c *vm.Call) error {
			a.accept(m)
			return a.serve(c)
		}
	})
}

func (a *activation) where() string {
	if a.code == nil {
		return a.place
	}
	return "in " + a.describe(a.code).String()
}

func (a *activation) reply(result word) {
	a.step = nil
	a.env.command(order{result: result})
}

// throw ends the JNI function with an exception.
func (a *activation) throw(exception heap.Ref) {
	a.Heap.Set(a.pending, exception)
	a.reply(a.function.failure)
}

func (a *activation) caught(c *vm.Call, thrown heap.Ref) error {
	a.throw(thrown)
	return a.serve(c)
}

// end takes C's result. A pending exception goes before it.
func (a *activation) end() error {
	var rest vm.Native
	_, err := a.attempt(func(*activation) (_ word, err error) {
		if a.noStack {
			return 0, a.Throw("java/lang/StackOverflowError", "")
		}
		rest, err = a.finish(a.result)
		return 0, err
	})
	exception := a.Heap.Get(a.pending)
	a.StopCatching()
	a.Heap.FreeHandle(a.pending)
	for len(a.locals) > 0 {
		a.popLocals()
	}
	e := a.env
	e.activations = e.activations[:len(e.activations)-1]
	a.endCriticalSections()
	if e.virtual && len(e.activations)+len(e.monitors) == 0 {
		delete(a.envs, a.Thread())
		a.spare = append(a.spare, e)
	}
	switch {
	case err != nil:
		return err
	case exception != heap.Null:
		return vm.Thrown{Exception: exception}
	case rest != nil:
		return rest(a.Call)
	}
	return nil
}

// calling carries the machine's error out of a step that has called Java and is not to be tried again.
type calling struct{ error }

// invoke ends a step with a call of exactly method. If that returns, then is the rest of the function.
func (a *activation) invoke(method *vm.Method, args []interp.Slot, then func(result interp.Slot) (word, error)) (word, error) {
	err := a.Invoke(method, args, func(c *vm.Call, result interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			return a.caught(c, thrown)
		}
		a.step = func(*activation) (word, error) { return then(result) }
		return a.serve(c)
	})
	if _, thrown := errors.AsType[vm.Thrown](err); thrown {
		return 0, err
	}
	return 0, calling{err}
}

// misuse is a breach of JNI's rules. It ends the program: C would not expect the function to fail,
// and its frames cannot be unwound. It is raised as a panic, so that every argument can be checked
// where it is used.
type misuse string

func misusef(format string, args ...any) { panic(misuse(fmt.Sprintf(format, args...))) }

func (a *activation) attempt(s step) (result word, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case misuse:
			err = a.report(string(cause))
		case interface{ Addr() uintptr }:
			err = a.report(fmt.Sprintf("it was given the invalid address %#x", cause.Addr()))
		default:
			panic(cause)
		}
	}()
	return s(a)
}

func (a *activation) report(cause string) error {
	const mostFrames = 12
	a.SkipExitHandlers()
	var text strings.Builder
	name := "result"
	if a.function != nil {
		name = a.function.name
	}
	fmt.Fprintf(&text, "JNI %s: %s\n\tthread %q, C code %s", name, cause, a.Name(), a.where())
	shown := 0
	for frame := range a.Frames() {
		if frame.Method.Hidden {
			continue
		}
		shown++
		if shown > mostFrames {
			break
		}
		fmt.Fprintf(&text, "\n\tat %s.%s", frame.Method.Class.JavaName(), frame.Method.Name)
		if line := frame.Line(); line >= 0 {
			fmt.Fprintf(&text, ", line %d", line)
		}
	}
	return errors.New(text.String())
}
