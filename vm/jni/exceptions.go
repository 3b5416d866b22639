package jni

import (
	"fmt"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const throwable = "java/lang/Throwable"

func throwObject(a *activation) (word, error) {
	a.Heap.Set(a.pending, a.instance(0, throwable))
	return statusOK, nil
}

func throwNew(a *activation) (word, error) {
	class, hasMessage, descriptor := a.class(0), a.args[1] != 0, "()V"
	if !class.Extends(throwable) {
		misusef("%s is not a Throwable", class.JavaName())
	}
	if hasMessage {
		descriptor = "(Ljava/lang/String;)V"
	}
	constructor := class.DeclaredMethod("<init>", descriptor)
	if constructor == nil {
		return 0, a.Throwf(noSuchMethod, "%s: method '%s' not found", class.JavaName(), vm.Signature(nil, "<init>", descriptor))
	}
	appendMessage := func(args []interp.Slot) []interp.Slot {
		if !hasMessage {
			return args
		}
		return append(args, vm.RefSlot(a.NewName(a.text(1))))
	}
	return a.construct(class, constructor, appendMessage, func(exception word) (word, error) {
		a.Heap.Set(a.pending, a.refs.get(exception))
		a.refs.remove(exception)
		return statusOK, nil
	})
}

func exceptionOccurred(a *activation) (word, error) { return a.local(a.Heap.Get(a.pending)), nil }

func exceptionCheck(a *activation) (word, error) {
	return boolWord(a.Heap.Get(a.pending) != heap.Null), nil
}

func exceptionClear(a *activation) (word, error) {
	a.Heap.Set(a.pending, heap.Null)
	return 0, nil
}

func exceptionDescribe(a *activation) (word, error) {
	exception := a.Heap.Get(a.pending)
	if exception == heap.Null {
		return 0, nil
	}
	printTrace, err := a.Select(a.ClassOf(exception), a.BootClass(throwable).DeclaredMethod("printStackTrace", "()V"))
	if err != nil {
		return 0, err
	}
	const standardError = 2
	_, _ = a.Host().Write(standardError, fmt.Appendf(nil, "Exception in thread \"%s\" ", a.Name())) // nowhere to report a failure
	return a.invoke(printTrace, vm.Refs(exception), func(interp.Slot) (word, error) { return exceptionClear(a) })
}

func fatalError(a *activation) (word, error) { return 0, a.report(a.text(0)) }
