package jni

import (
	"runtime"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// argForm is how C passes the arguments of a Java method.
type argForm uint8

const (
	ellipsis argForm = iota
	vaList
	valueArray
)

// dispatch is how a call chooses its method.
type dispatch uint8

const (
	virtualCall dispatch = iota
	nonvirtualCall
	staticCall
)

// appendArgs reads a method's arguments, which start at argument first. It leaves C's va_list as it was.
func (a *activation) appendArgs(args []interp.Slot, method *vm.Method, form argForm, first int) []interp.Slot {
	params := classfile.ParamsOf(method.Descriptor)
	if params == "" || params[0] == ')' {
		return args
	}
	var rest variadicArgs
	switch form {
	case ellipsis:
		rest = a.passed.after(1 + first)
	case vaList:
		rest = abis[runtime.GOARCH].readList(a.pointer(first))
	}
	for i := 0; params != "" && params[0] != ')'; i++ {
		var param string
		var value word
		param, params = classfile.NextType(params)
		if form == valueArray {
			value = memory.Slice[word](a.pointer(first), i+1)[i]
		} else {
			value = rest.next(param[0])
		}
		args = append(args, a.fromC(method.Class.Loader, param, value))
	}
	return args
}

func callMethod(how dispatch, wanted byte, form argForm) step {
	id := 1
	if how == nonvirtualCall {
		id = 2
	}
	return func(a *activation) (word, error) {
		method := a.methods.get(a.args[id], "method")
		// Libraries often call for another primitive type, or none, than the method returns.
		result := classfile.ResultOf(method.Descriptor)
		if wanted != 'V' && result != "V" && isReference(wanted) != isReference(result[0]) {
			misusef("the method '%s' returns another type", method.Signature())
		}
		var args []interp.Slot
		switch {
		case method.IsStatic() && how != staticCall:
			misusef("the method '%s' is static", method.Signature())
		case !method.IsStatic() && how == staticCall:
			misusef("the method '%s' is not static", method.Signature())
		case how != staticCall:
			receiver := a.ref(0)
			if receiver == heap.Null {
				return 0, a.Throw("java/lang/NullPointerException", "")
			}
			if !a.ClassOf(receiver).IsSubtypeOf(method.Class) {
				misusef("%s has no method '%s'", a.typeOf(receiver), method.Signature())
			}
			args = vm.Refs(receiver)
			if how == virtualCall {
				selected, err := a.Select(a.ClassOf(receiver), method)
				if err != nil {
					return 0, err
				}
				method = selected
			}
		}
		return a.invoke(method, a.appendArgs(args, method, form, id+1), func(value interp.Slot) (word, error) {
			if wanted == 'V' || result == "V" {
				return 0, nil
			}
			return a.toC(result[0], value), nil
		})
	}
}

// allocate makes an instance, and goes on with a local reference to it.
func (a *activation) allocate(class *vm.Class, then func(object word) (word, error)) (word, error) {
	if class.File == nil || class.IsInterface() || class.Flags.Has(classfile.Abstract) || class.Name == "java/lang/Class" {
		return 0, a.Throw("java/lang/InstantiationException", class.JavaName())
	}
	finalizer := a.BootClass("java/lang/ref/Finalizer")
	if class.HasFinalizer() {
		if err := a.Initialize(finalizer); err != nil {
			return 0, err
		}
	}
	if err := a.Initialize(class); err != nil {
		return 0, err
	}
	if err := a.Reserve(uint64(class.Record().Size)); err != nil {
		return 0, err
	}
	object := a.local(a.Heap.New(class.Offset))
	if !class.HasFinalizer() {
		return then(object)
	}
	return a.invoke(finalizer.DeclaredMethod("register", ""), vm.Refs(a.refs.get(object)), func(interp.Slot) (word, error) {
		return then(object)
	})
}

// construct is allocate with a constructor. The arguments are read late, since allocation may collect.
func (a *activation) construct(class *vm.Class, constructor *vm.Method, appendArgs func([]interp.Slot) []interp.Slot,
	then func(object word) (word, error),
) (word, error) {
	return a.allocate(class, func(object word) (word, error) {
		return a.invoke(constructor, appendArgs(vm.Refs(a.refs.get(object))), func(interp.Slot) (word, error) { return then(object) })
	})
}

func asResult(object word) (word, error) { return object, nil }

func allocObject(a *activation) (word, error) { return a.allocate(a.class(0), asResult) }

func newObject(form argForm) step {
	return func(a *activation) (word, error) {
		class, constructor := a.class(0), a.methods.get(a.args[1], "method")
		if constructor.Name != "<init>" || !class.IsSubtypeOf(constructor.Class) {
			misusef("'%s' is not a constructor of %s", constructor.Signature(), class.JavaName())
		}
		return a.construct(class, constructor, func(args []interp.Slot) []interp.Slot { return a.appendArgs(args, constructor, form, 2) }, asResult)
	}
}
