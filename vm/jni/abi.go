package jni

// Linux passes arguments alike on both processors: integers and floating-point numbers each in their
// own registers while those last, and the rest on the stack, a word each and in order.

import (
	"math"
	"reflect"
	"runtime"

	"github.com/ebitengine/purego"

	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const (
	// maxWords is how many arguments purego passes in integer registers and on the stack together.
	maxWords       = 32
	floatRegisters = 8
	// maxParams is the most that a Java method has.
	maxParams = 255
)

var abis = map[string]struct {
	intRegisters        int
	contextStackPointer int // its index among the words of a ucontext_t
	readList            func(list memory.Addr) variadicArgs
}{
	"amd64": {6, 20, readListAMD64},
	"arm64": {8, 54, readListARM64},
}

func isFloat(descriptor byte) bool { return descriptor == 'F' || descriptor == 'D' }

func isReference(descriptor byte) bool { return descriptor == 'L' || descriptor == '[' }

// slotOf converts a primitive from C, where the bits above its type may be anything.
func slotOf(descriptor byte, w word) interp.Slot {
	switch descriptor {
	case 'Z':
		return interp.BoolSlot(uint8(w) != 0)
	case 'B':
		return interp.IntSlot(int32(int8(w)))
	case 'C':
		return interp.IntSlot(int32(uint16(w)))
	case 'S':
		return interp.IntSlot(int32(int16(w)))
	case 'I':
		return interp.IntSlot(int32(w))
	case 'F':
		return interp.FloatSlot(math.Float32frombits(uint32(w)))
	}
	return interp.Slot(w)
}

// wordOf converts a primitive for C.
func wordOf(descriptor byte, value interp.Slot) word {
	switch descriptor {
	case 'J', 'D':
		return word(value)
	case 'F':
		return word(math.Float32bits(value.Float()))
	}
	return word(value.Int())
}

// newCaller prepares calls of a C function. Each byte of params, and result, starts a descriptor.
func newCaller(address word, params []byte, result byte) func(args []uintptr) word {
	// A float travels as the low half of a double's bits.
	typeOf := func(descriptor byte) reflect.Type {
		if isFloat(descriptor) {
			return reflect.TypeFor[float64]()
		}
		return reflect.TypeFor[uintptr]()
	}
	hasFloat, types := isFloat(result), make([]reflect.Type, len(params))
	for i, param := range params {
		hasFloat = hasFloat || isFloat(param)
		types[i] = typeOf(param)
	}
	if !hasFloat {
		return func(args []uintptr) word { return callC(uintptr(address), args...) }
	}
	function := reflect.New(reflect.FuncOf(types, []reflect.Type{typeOf(result)}, false))
	purego.RegisterFunc(function.Interface(), uintptr(address))
	return func(args []uintptr) word {
		values := make([]reflect.Value, len(args))
		for i, arg := range args {
			if isFloat(params[i]) {
				values[i] = reflect.ValueOf(math.Float64frombits(uint64(arg)))
			} else {
				values[i] = reflect.ValueOf(arg)
			}
		}
		value := function.Elem().Call(values)[0]
		if isFloat(result) {
			return floatBits(value.Float())
		}
		return word(value.Uint())
	}
}

// passedArgs is all that a variadic callback received.
type passedArgs struct {
	words  [maxWords]word // the integer registers, and then the stack
	floats [floatRegisters]word
}

// after skips the first named arguments.
func (p *passedArgs) after(named int) variadicArgs {
	registers := abis[runtime.GOARCH].intRegisters
	return variadicArgs{ints: p.words[named:registers], floats: p.floats[:], floatStride: 1, stack: p.words[registers:]}
}

// variadicArgs is the arguments that have yet to be read.
type variadicArgs struct {
	ints, floats, stack []word
	floatStride         int
}

func (v *variadicArgs) next(descriptor byte) (w word) {
	switch {
	case isFloat(descriptor) && len(v.floats) > 0:
		w, v.floats = v.floats[0], v.floats[v.floatStride:]
	case !isFloat(descriptor) && len(v.ints) > 0:
		w, v.ints = v.ints[0], v.ints[1:]
	case len(v.stack) > 0:
		w, v.stack = v.stack[0], v.stack[1:]
	default:
		misusef("vmdbg passes at most %d arguments through \"...\"; the forms that end in V and A have no limit", maxWords)
	}
	if descriptor == 'F' { // C has promoted it
		return word(math.Float32bits(float32(math.Float64frombits(uint64(w)))))
	}
	return w
}

func wordsBetween(start, end memory.Addr) []word {
	return memory.Slice[word](start, max(int(end-start), 0)/memory.SizeOf[word]())
}

func readListAMD64(list memory.Addr) variadicArgs {
	const intsEnd, floatsEnd = 6 * 8, 6*8 + floatRegisters*16
	l := memory.At[struct {
		intOffset, floatOffset int32
		stack, saved           memory.Addr
	}](list)
	return variadicArgs{
		ints: wordsBetween(l.saved.Plus(l.intOffset), l.saved+intsEnd), floats: wordsBetween(l.saved.Plus(l.floatOffset), l.saved+floatsEnd),
		floatStride: 2, stack: memory.Slice[word](l.stack, maxParams),
	}
}

func readListARM64(list memory.Addr) variadicArgs {
	l := memory.At[struct {
		stack, intsEnd, floatsEnd memory.Addr
		intOffset, floatOffset    int32
	}](list)
	return variadicArgs{
		ints: wordsBetween(l.intsEnd.Plus(l.intOffset), l.intsEnd), floats: wordsBetween(l.floatsEnd.Plus(l.floatOffset), l.floatsEnd),
		floatStride: 2, stack: memory.Slice[word](l.stack, maxParams),
	}
}
