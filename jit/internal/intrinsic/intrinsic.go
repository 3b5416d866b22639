// Package intrinsic lists the native methods whose work machine code does itself, since leaving for Go
// costs far more than they do. A native method charges no tick in any tier, so this changes no schedule.
//
// Each has a body in package nativebody, which calls enter. The optimiser also does some in line.
//
// It is not offered as API.
package intrinsic

import (
	"strings"

	"example.com/vmdbg/vm"
)

// ID says what an intrinsic does.
type ID uint8

// The intrinsics. Those from UnsafeGet on have an Intrinsic.Type.
const (
	None ID = iota
	GetClass
	IdentityHash
	CurrentThread
	SameBits // between a float and an int, or a double and a long
	Sqrt
	RefersTo
	IsArray
	IsPrimitive
	IsInterface
	IsInstance
	IsAssignableFrom
	GetModifiers
	CallerClass // which has no body
	ArrayLength
	AllocateInstance
	NewArray
	Clone
	Arraycopy
	Fence
	UnsafeGet
	UnsafePut
	UnsafeCompareAndSet
	UnsafeCompareAndExchange
)

const unsafeClass = "jdk/internal/misc/Unsafe"

var byName = map[string]ID{
	"java/lang/Object.getClass":                      GetClass,
	"java/lang/Object.hashCode":                      IdentityHash,
	"java/lang/Object.clone":                         Clone,
	"java/lang/System.identityHashCode":              IdentityHash,
	"java/lang/System.arraycopy":                     Arraycopy,
	"java/lang/Thread.currentThread":                 CurrentThread,
	"java/lang/Thread.currentCarrierThread":          CurrentThread,
	"java/lang/Float.floatToRawIntBits":              SameBits,
	"java/lang/Float.intBitsToFloat":                 SameBits,
	"java/lang/Double.doubleToRawLongBits":           SameBits,
	"java/lang/Double.longBitsToDouble":              SameBits,
	"java/lang/StrictMath.sqrt":                      Sqrt,
	"java/lang/ref/Reference.refersTo0":              RefersTo,
	"java/lang/Class.isArray":                        IsArray,
	"java/lang/Class.isPrimitive":                    IsPrimitive,
	"java/lang/Class.isInterface":                    IsInterface,
	"java/lang/Class.isInstance":                     IsInstance,
	"java/lang/Class.isAssignableFrom":               IsAssignableFrom,
	"java/lang/Class.getModifiers":                   GetModifiers,
	"jdk/internal/reflect/Reflection.getCallerClass": CallerClass,
	"java/lang/reflect/Array.getLength":              ArrayLength,
	"java/lang/reflect/Array.newArray":               NewArray,
	unsafeClass + ".allocateInstance":                AllocateInstance,
	unsafeClass + ".fullFence":                       Fence,
	unsafeClass + ".loadFence":                       Fence,
	unsafeClass + ".storeFence":                      Fence,
}

// The name of one of Unsafe's accessors is a verb, a type, and perhaps "Volatile" or "Unaligned".
var (
	verbs = map[string]ID{
		"get": UnsafeGet, "put": UnsafePut, "compareAndSet": UnsafeCompareAndSet, "compareAndExchange": UnsafeCompareAndExchange,
	}
	types = map[string]string{
		"Byte": "B", "Char": "C", "Short": "S", "Int": "I", "Long": "J", "Float": "F", "Double": "D", "Reference": "L",
	}
)

// The slots of an accessor's arguments.
const UnsafeObject, UnsafeOffset, UnsafeValue = 1, 2, 4

// The slots of the arguments of Arraycopy.
const Source, SourceIndex, Target, TargetIndex, Length = 0, 1, 2, 3, 4

// Intrinsic is what a native method does.
type Intrinsic struct {
	ID ID
	// Type is the first letter of the descriptor of what an accessor reads or writes.
	Type string
}

// Of looks a native method up.
func Of(machine *vm.Machine, m *vm.Method) Intrinsic {
	if m.Class.Loader != machine.Boot {
		return Intrinsic{}
	}
	if id, ok := byName[m.Class.Name+"."+m.Name]; ok || m.Class.Name != unsafeClass {
		return Intrinsic{ID: id}
	}
	plain := strings.TrimSuffix(strings.TrimSuffix(m.Name, "Volatile"), "Unaligned")
	for verb, id := range verbs {
		name, hasVerb := strings.CutPrefix(plain, verb)
		if hasVerb && types[name] != "" {
			return Intrinsic{id, types[name]}
		}
	}
	return Intrinsic{}
}
