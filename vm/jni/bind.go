package jni

import (
	"fmt"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// mangle escapes a name or descriptor, which is in modified UTF-8, for use in a C symbol.
func mangle(name string) string {
	var symbol strings.Builder
	for _, c := range classfile.DecodeString(name) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
			symbol.WriteByte(byte(c))
		case c == '/':
			symbol.WriteString("_")
		case c == '_':
			symbol.WriteString("_1")
		case c == ';':
			symbol.WriteString("_2")
		case c == '[':
			symbol.WriteString("_3")
		default:
			fmt.Fprintf(&symbol, "_0%04x", c)
		}
	}
	return symbol.String()
}

// lookUp finds a method's C function among the libraries of its class loader, or returns nil.
func (r *Runtime) lookUp(method *vm.Method) *cFunction {
	if len(r.libraries[method.Class.Loader]) == 0 {
		return nil
	}
	params, _ := classfile.ParseMethodDescriptor(method.Descriptor)
	short := "Java_" + mangle(method.Class.Name) + "_" + mangle(method.Name)
	for _, symbol := range []string{short, short + "__" + mangle(strings.Join(params, ""))} {
		for _, l := range r.libraries[method.Class.Loader] {
			address := l.find(symbol)
			// The search covers what a library depends on, and libjava's functions would call HotSpot.
			if address != 0 && (!method.Class.IsJDK() || r.process.holds(l, address)) {
				return &cFunction{address: address, name: symbol}
			}
		}
	}
	return nil
}

func (r *Runtime) bind(_ *vm.Thread, method *vm.Method) (vm.Native, error) {
	if code := r.lookUp(method); code != nil {
		return r.body(method, code), nil
	}
	return r.foreignNative(method), nil
}

// body makes the native method that calls a C function.
func (r *Runtime) body(method *vm.Method, code *cFunction) vm.Native {
	r.bound[method] = code
	descriptors, result := classfile.ParseMethodDescriptor(method.Descriptor)
	params := []byte{'J', 'L'} // the JNIEnv*, and the receiver or class
	for _, descriptor := range descriptors {
		params = append(params, descriptor[0])
	}
	if len(params) > maxWords {
		return func(c *vm.Call) error {
			return c.Throwf(unsatisfiedLink, "'%s' has more than vmdbg's limit of %d parameters for a native method", method.Signature(), maxWords-2)
		}
	}
	call, loader := newCaller(code.address, params, result[0]), method.Class.Loader
	return func(c *vm.Call) error {
		if err := refuseInDetour(c); err != nil {
			return err
		}
		a := r.newActivation(c, loader)
		a.code = code
		a.finish = func(value word) (vm.Native, error) {
			if result == "V" || a.Heap.Get(a.pending) != heap.Null {
				return nil, nil
			}
			return nil, c.Return(a.fromC(loader, result, value))
		}
		args := make([]uintptr, len(params))
		args[0] = uintptr(a.env.addr)
		if method.IsStatic() {
			args[1] = uintptr(a.local(method.Class.Mirror()))
		} else {
			args[1] = uintptr(a.local(c.This()))
		}
		for i, param := range params[2:] {
			args[2+i] = uintptr(a.toC(param, c.Arg(i)))
		}
		return a.start(func() word { return call(args) })
	}
}

// nativeMethod is a JNINativeMethod.
type nativeMethod struct{ name, descriptor, address word }

func registerNatives(a *activation) (word, error) {
	class, count := a.class(0), max(a.int(2), 0)
	for _, entry := range memory.Slice[nativeMethod](a.buffer(1, count), count) {
		name, descriptor := checkPointer(entry.name).CString(), checkPointer(entry.descriptor).CString()
		if !classfile.ValidMethodDescriptor(descriptor) {
			return 0, a.Throwf(noSuchMethod, "Method '%s.%s%s' name or signature does not match", class.JavaName(), name, descriptor)
		}
		method := class.FindMethod(name, descriptor)
		switch {
		case method == nil:
			return 0, a.Throwf(noSuchMethod, "Method '%s' name or signature does not match", vm.Signature(class, name, descriptor))
		case !method.IsNative():
			return 0, a.Throwf(noSuchMethod, "Method '%s' is not declared as native", vm.Signature(class, name, descriptor))
		case entry.address == 0:
			a.unbind(method)
		default:
			a.machine.SetNative(method, a.body(method, &cFunction{address: entry.address}))
		}
	}
	return statusOK, nil
}

func unregisterNatives(a *activation) (word, error) {
	class := a.class(0)
	for i := range class.Methods {
		a.unbind(class.Methods[i])
	}
	return statusOK, nil
}

func (r *Runtime) unbind(method *vm.Method) {
	if r.bound[method] != nil {
		delete(r.bound, method)
		r.machine.SetNative(method, nil)
	}
}
