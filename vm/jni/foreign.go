package jni

// The foreign function API. The JDK's Java code knows the calling convention, and describes each call
// as moves between a method's parameters and the processor's registers and stack. The machine makes
// those moves, and C then runs as it does under JNI: a downcall is a native method, and an upcall a
// call back from one.

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ebitengine/purego"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/natives"
	"example.com/vmdbg/vm/trap"
)

// foreign is what a machine has linked.
type foreign struct {
	downcalls []*signature // A stub's "address" is one more than its index.
	functions map[word]*cFunction
	upcalls   map[word]*upcall // by the address of the stub
}

// foreignNative is the body of one of the JDK's native methods for foreign functions, or nil.
func (r *Runtime) foreignNative(method *vm.Method) vm.Native {
	class, isInternal := strings.CutPrefix(method.Class.Name, "jdk/internal/")
	if !isInternal || !method.Class.IsJDK() || !r.machine.Rules().ForeignFunctions || runtime.GOARCH != "amd64" {
		return nil
	}
	switch class + "." + method.Name {
	case "vm/ForeignLinkerSupport.isSupported0":
		return vm.BoolConstant(true)
	case "loader/RawNativeLibraries.load0":
		return r.withC(r.loadRaw)
	case "loader/RawNativeLibraries.unload0":
		return vm.NoWork
	case "loader/NativeLibrary.findEntry0", "loader/NativeLibraries.findEntry0":
		return r.withC(findEntry)
	case "foreign/abi/NativeEntryPoint.makeDowncallStub":
		return r.withC(r.makeDowncallStub)
	case "foreign/abi/NativeEntryPoint.freeDowncallStub0":
		return vm.BoolConstant(true)
	case "foreign/abi/UpcallLinker.makeUpcallStub":
		return r.withC(r.makeUpcallStub)
	case "foreign/abi/UpcallStubs.freeUpcallStub0":
		return r.withC(r.freeUpcallStub)
	}
	return nil
}

// withC readies the process for a native method whose effects no checkpoint holds.
func (r *Runtime) withC(body vm.Native) vm.Native {
	const unsupported = "java/lang/UnsupportedOperationException"
	return func(c *vm.Call) error {
		c.Unrepeatable("the program has used foreign functions")
		if !c.IsLive() {
			return c.Throw(unsupported, "foreign functions cannot be used in the past, since what they do cannot be undone")
		}
		if err := r.setUp(c); err != nil {
			return err
		}
		if _, err := r.Traps(); err != nil {
			return c.Throw(unsupported, err.Error())
		}
		r.sharesOffHeap = true
		return body(c)
	}
}

// loadRaw is RawNativeLibraries.load0(library, name).
func (r *Runtime) loadRaw(c *vm.Call) error {
	name := c.GoString(c.Ref(1))
	l, ofJDK := r.openedAt(name), filepath.IsAbs(name) && natives.IsInJDK(c, name)
	a := r.newActivation(c, c.Boot)
	a.place = "in the initialisers of " + filepath.Base(name)
	a.finish = func(word) (vm.Native, error) {
		if l != nil {
			r.adopt(l)
			c.SetLongField(c.Ref(0), "handle", int64(l.handle))
		}
		return nil, c.ReturnBool(l != nil)
	}
	return a.start(func() word {
		if l == nil {
			l, _ = a.env.process.open(name, ofJDK) // The JDK does not ask why.
		}
		return 0
	})
}

// findEntry is findEntry0(handle, name).
func findEntry(c *vm.Call) error {
	if c.Long(0) == 0 { // one of the JDK's core libraries, which are never opened
		return c.ReturnLong(0)
	}
	address, _ := purego.Dlsym(uintptr(c.Long(0)), c.GoString(c.Ref(1))) // Zero says as much.
	return c.ReturnLong(int64(address))
}

// The kinds of VMStorage on x86-64.
const (
	inInteger = iota
	inFloat
	inX87
	onStack
	inPlaceholder
	// nowhere is for the offset in an array, which is added to the parameter before it.
	nowhere
)

// The placeholders.
const (
	targetAddress = iota
	returnBuffer
	capturedState
)

// storage is a VMStorage.
type storage struct {
	kind  int32
	size  int // on the stack
	index int // of a register, or the offset on the stack
}

// signature says where a call's parameters and results lie.
type signature struct {
	params    []byte // the first of each descriptor
	result    byte
	args      []storage
	results   []storage // With more than one, they are passed in a buffer.
	stackSize int
}

// readSignature is given a MethodType and two arrays of VMStorage.
func readSignature(c *vm.Call, methodType, args, results heap.Ref) (*signature, error) {
	descriptorOf := func(mirror heap.Ref) byte {
		if primitive := c.ClassOfMirror(mirror).Primitive; primitive != 0 {
			return primitive
		}
		return 'L'
	}
	s := &signature{result: descriptorOf(c.RefField(methodType, "rtype")), args: readStorages(c, args), results: readStorages(c, results)}
	for _, param := range c.Elements(c.RefField(methodType, "ptypes")) {
		s.params = append(s.params, descriptorOf(param))
	}
	for _, arg := range s.args {
		if arg.kind == onStack {
			s.stackSize = max(s.stackSize, arg.index+memory.SizeOf[word]())
		}
	}
	for _, result := range s.results {
		if result.kind == inX87 {
			return nil, c.Throw("java/lang/UnsupportedOperationException", "vmdbg does not pass a long double")
		}
	}
	return s, nil
}

func readStorages(c *vm.Call, array heap.Ref) (storages []storage) {
	for _, object := range c.Elements(array) {
		s := storage{kind: nowhere}
		if object != heap.Null {
			field := func(name string) int32 { return c.ClassOf(object).FindField(name, "").Get(object).Int() }
			s = storage{field("type"), int(field("segmentMaskOrSize")), int(field("indexOrOffset"))}
		}
		storages = append(storages, s)
	}
	return storages
}

func (s storage) register(call *trap.Call) *uint64 {
	switch s.kind {
	case inInteger:
		return &call.Integers[s.index]
	case inFloat:
		return &call.Floats[s.index]
	}
	panic(fmt.Sprintf("storage of kind %d is no register", s.kind))
}

func (s storage) store(call *trap.Call, stack []byte, value word) {
	if s.kind != onStack {
		*s.register(call) = uint64(value)
		return
	}
	copy(stack[s.index:][:s.size], binary.LittleEndian.AppendUint64(nil, uint64(value)))
}

func (s storage) load(call *trap.Call) word {
	if s.kind != onStack {
		return word(*s.register(call))
	}
	var value [8]byte
	copy(value[:], (call.Stack + memory.Addr(s.index)).Bytes(s.size))
	return word(binary.LittleEndian.Uint64(value[:]))
}

// eachResult pairs the registers of a result with their places in its buffer.
func (s *signature) eachResult(call *trap.Call, buffer memory.Addr, move func(register, inBuffer *uint64)) {
	for _, result := range s.results {
		move(result.register(call), memory.At[uint64](buffer))
		buffer += 8
		if result.kind == inFloat { // It has room for the whole vector register.
			buffer += 8
		}
	}
}

// bufferSize is enough for any result.
const bufferSize = 2 * 16
