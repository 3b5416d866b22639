package jdwp

// A debugger calls a method in a thread that an event has suspended. The call is pushed on that thread's
// own stack and runs like any other code: it can hit breakpoints, and wait for threads that were
// resumed for it. Its reply is sent when it ends. In a replay it runs aside, at once, and is undone.

import (
	"context"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// The options of an invocation.
const (
	singleThreaded = 1
	nonVirtual     = 2
)

// replayBudget is the ticks that a call may take in a replay, where nothing else can interrupt it.
const replayBudget = 200_000_000

func invokeStatic(c *client, in *reader, out *writer) {
	class := in.class()
	caller := in.threadObject()
	m := in.method()
	require(m.IsStatic() && m.Name != "<clinit>" && class.IsSubtypeOf(m.Class), errInvalidMethodID)
	require(!m.Class.IsInterface() || m.Class == class, errInvalidMethodID)
	c.invoke(in, out, caller, vm.Invocation{Method: m})
}

func newInstance(c *client, in *reader, out *writer) {
	class := in.class()
	caller := in.threadObject()
	m := in.method()
	require(m.Name == "<init>" && class.IsSubtypeOf(m.Class), errInvalidMethodID)
	c.invoke(in, out, caller, vm.Invocation{Method: m, New: class})
}

func invokeOnObject(c *client, in *reader, out *writer) {
	receiver := in.object()
	caller := in.threadObject()
	m := in.classAndMethod()
	require(m.Name != "<clinit>" && c.machine.ClassOf(receiver).IsSubtypeOf(m.Class), errInvalidMethodID)
	call := vm.Invocation{Method: m}
	if !m.IsStatic() {
		call.Args = vm.Refs(receiver)
		call.Virtual = true
	}
	c.invoke(in, out, caller, call)
}

// invoke reads the arguments and options that end each of those commands, and starts the call.
func (c *client) invoke(in *reader, out *writer, caller heap.Ref, call vm.Invocation) {
	args := readList(in, in.value)
	options := in.int()
	th := c.threads.of(caller)
	t := c.machine.ThreadOf(caller)
	require(t != nil && th.atEvent && t.State() == vm.Runnable, errInvalidThread)
	require(!th.invoking, errAlreadyInvoking)
	params, _ := classfile.ParseMethodDescriptor(call.Method.Descriptor)
	require(len(args) == len(params), errIllegalArgument)
	for i, arg := range args {
		require(arg.fits(c.machine, params[i]), errTypeMismatch)
		call.Args = append(call.Args, arg.slot)
	}
	call.Virtual = call.Virtual && options&nonVirtual == 0
	if c.isReplay() {
		th.generation++
		err := t.InvokeAside(context.Background(), replayBudget, call, func(result interp.Slot, thrown heap.Ref) {
			c.writeOutcome(out, call, result, thrown)
		})
		require(err == nil, errInternal)
		return
	}
	c.startInvocation(t, th, call, options&singleThreaded != 0, in.id)
	out.postponed = true
}

func (c *client) startInvocation(t *vm.Thread, th *thread, call vm.Invocation, alone bool, replyID uint32) {
	stillOwed := th.owed
	out := c.newWriter()
	finish := func(*core.Event) {
		th.owed = stillOwed
		th.invoking = false
		c.threads.invocations--
		if alone {
			c.suspendFor(th, suspendThread)
		} else {
			c.suspendFor(th, suspendAll)
		}
		c.reply(replyID, out)
	}
	th.owed = owed{}
	th.invoking = true
	c.threads.invocations++
	t.Invoke(call, func(result interp.Slot, thrown heap.Ref) {
		if !c.gone {
			c.writeOutcome(out, call, result, thrown)
			c.target.Offer(&core.Event{Thread: t}, &core.Request{Report: finish})
		}
	})
	if alone {
		th.resume()
	} else {
		c.threads.resumeAll()
	}
}

func (c *client) writeOutcome(out *writer, call vm.Invocation, result interp.Slot, thrown heap.Ref) {
	descriptor := classfile.ResultOf(call.Method.Descriptor)[0]
	if call.New != nil {
		descriptor = byte(tagObject)
	}
	if tagOfType(descriptor) == tagObject {
		c.pins.keepMade(result.Ref())
	}
	c.pins.keepMade(thrown)
	out.value(descriptor, result)
	out.taggedObject(thrown)
}
