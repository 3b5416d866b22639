// Package bytecode decodes, analyses, verifies and disassembles JVM instructions. It is not offered as API.
//
// Decode turns a method into a regular form that the interpreter and the compiler share. Analyze says
// what kind of value each slot holds before each instruction, and Verify proves that it is safe to
// believe so. None of them loads a class or keeps state between calls.
package bytecode

import (
	"fmt"

	"example.com/vmdbg/vm/classfile"
)

// Op is an opcode.
type Op uint8

// format is the layout of the bytes that follow an opcode.
type format uint8

const (
	undefined format = iota
	noOperands
	byteValue
	shortValue
	local
	increment
	narrowConstant
	constant
	interfaceCall
	dynamicCall
	dimensions
	elementType
	branch
	wideBranch
	jumpTable
	widened
)

// formatSizes gives the length of an instruction; for the last two formats, its least length.
var formatSizes = [...]int{
	undefined: 1, noOperands: 1, byteValue: 2, shortValue: 3, local: 2, increment: 3, narrowConstant: 2,
	constant: 3, interfaceCall: 5, dynamicCall: 5, dimensions: 4, elementType: 2, branch: 3, wideBranch: 5,
	jumpTable: 9, widened: 4,
}

// opInfo is a row of the opcode table. The stack effect has one letter for each slot, deepest first:
// I, F, J and D as in descriptors, _ for the second slot of a long or double, A for a reference and R for
// a return address. Lower-case letters name slots that are moved whatever they hold. It is "*" when it
// depends on the operands.
type opInfo struct {
	name         string
	format       format
	pops, pushes string
	explanation  string
}

// String returns the mnemonic.
func (op Op) String() string {
	if name := table[op].name; name != "" {
		return name
	}
	return fmt.Sprintf("opcode %#02x", uint8(op))
}

// Explain says in one line what an opcode does.
func Explain(op Op) string { return table[op].explanation }

// IsBranch reports whether a decoded instruction has a jump target in A.
func (op Op) IsBranch() bool { return table[op].format == branch || op == Ret }

// IsSwitch reports whether a decoded instruction has an index into Code.Switches in A.
func (op Op) IsSwitch() bool { return op == Tableswitch || op == Lookupswitch }

// IsReturn reports whether op returns from the method.
func (op Op) IsReturn() bool { return op >= Ireturn && op <= Return }

// IsInvoke reports whether op calls a method.
func (op Op) IsInvoke() bool { return op >= Invokevirtual && op <= Invokedynamic }

// FallsThrough reports whether the next instruction can run directly after a decoded instruction.
func (op Op) FallsThrough() bool { return (op < Goto || op > Return) && op != Athrow }

func (op Op) isLoad() bool       { return op >= Iload && op <= Aload }
func (op Op) isStore() bool      { return op >= Istore && op <= Astore }
func (op Op) isArrayLoad() bool  { return op >= Iaload && op <= Saload }
func (op Op) isArrayStore() bool { return op >= Iastore && op <= Sastore }
func (op Op) isShuffle() bool    { return op >= Pop && op <= Swap }

// StackEffect returns how many slots a decoded instruction pops and then pushes.
func StackEffect(pool *classfile.Pool, in Instr) (pops, pushes int) {
	pops, pushed := effect(pool, in)
	return pops, len(pushed)
}

// effect returns the number of slots popped, and those pushed in the letters of the opcode table.
func effect(pool *classfile.Pool, in Instr) (pops int, pushes string) {
	if info := &table[in.Op]; info.pops != "*" {
		return len(info.pops), info.pushes
	}
	switch in.Op {
	case Ldc, Ldc2W:
		return 0, letters(constantDescriptor(pool, in.Index()))
	case Multianewarray:
		return int(in.B), "A"
	case Invokedynamic:
		_, _, descriptor := pool.Dynamic(in.Index())
		return classfile.ArgSlots(descriptor), letters(classfile.ResultOf(descriptor))
	}
	descriptor := pool.Member(in.Index()).Descriptor
	if in.Op != Getstatic && in.Op != Putstatic && in.Op != Invokestatic {
		pops = 1
	}
	switch in.Op {
	case Getstatic, Getfield:
		return pops, letters(descriptor)
	case Putstatic, Putfield:
		return pops + classfile.Slots(descriptor), ""
	}
	return pops + classfile.ArgSlots(descriptor), letters(classfile.ResultOf(descriptor))
}

// letters spells the slots of a value as the opcode table does.
func letters(descriptor string) string {
	switch descriptor {
	case "V":
		return ""
	case "Z", "B", "C", "S", "I":
		return "I"
	case "F":
		return "F"
	case "J":
		return "J_"
	case "D":
		return "D_"
	}
	return "A"
}

var constantDescriptors = [256]string{
	classfile.TagInteger:      "I",
	classfile.TagFloat:        "F",
	classfile.TagLong:         "J",
	classfile.TagDouble:       "D",
	classfile.TagClass:        "Ljava/lang/Class;",
	classfile.TagString:       "Ljava/lang/String;",
	classfile.TagMethodHandle: "Ljava/lang/invoke/MethodHandle;",
	classfile.TagMethodType:   "Ljava/lang/invoke/MethodType;",
}

// constantDescriptor returns the type of a loadable constant, or "".
func constantDescriptor(pool *classfile.Pool, i classfile.Index) string {
	if pool.Tag(i) == classfile.TagDynamic {
		_, _, descriptor := pool.Dynamic(i)
		return descriptor
	}
	return constantDescriptors[pool.Tag(i)]
}

// The element types of newarray.
const firstElementType, elementTypes = 4, "ZCFDBSIJ"

// ElementDescriptor returns the descriptor of the elements that newarray makes for an atype, or "".
func ElementDescriptor(atype int32) string {
	if i := int(atype) - firstElementType; i >= 0 && i < len(elementTypes) {
		return elementTypes[i : i+1]
	}
	return ""
}

// IsFieldAccess reports whether the operation gets or puts a field.
func (op Op) IsFieldAccess() bool { return op >= Getstatic && op <= Putfield }

// NamesConstant reports whether a decoded instruction's A is an index into the constant pool.
func (op Op) NamesConstant() bool {
	switch op {
	case Ldc, LdcW, Ldc2W, New, Anewarray, Multianewarray, Checkcast, Instanceof:
		return true
	}
	return op.IsFieldAccess() || op.IsInvoke()
}
