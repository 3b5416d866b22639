package bytecode

import (
	"slices"

	"example.com/vmdbg/vm/classfile"
)

// step applies the typing rule of an instruction (JVMS 4.10.1.9). It checks the stack's depth too,
// because a StackMapTable also describes unreachable code, where Decode has not.
func (v *verifier) step(frame []vtype, index int) []vtype {
	v.frame = frame
	v.index = index
	v.spend(1 + len(v.code.Handlers))
	in := v.code.Instrs[index]
	switch {
	case in.Op.isLoad():
		v.push(v.local(in.A, table[in.Op].pushes[0]))
	case in.Op.isStore():
		v.storeLocal(in)
	case in.Op.isShuffle():
		v.shuffleStack(in.Op)
	case in.Op.isArrayLoad(), in.Op.isArrayStore():
		v.accessArray(in.Op)
	case in.Op.IsReturn():
		v.leave(in.Op)
	case in.Op.IsInvoke():
		v.invoke(in)
	case in.Op >= Getstatic && in.Op <= Putfield:
		v.accessField(in)
	default:
		v.other(in)
	}
	if depth := len(v.frame) - v.base; depth > v.code.MaxStack {
		v.failf("operand stack overflow: %d slots but max_stack is %d", depth, v.code.MaxStack)
	}
	return v.frame
}

func (v *verifier) other(in Instr) {
	switch in.Op {
	case AconstNull:
		v.push(nullType)
	case Ldc, Ldc2W:
		if v.pool.Tag(in.Index()) == classfile.TagClass && v.class.Major < classfile.Java5 {
			v.failf("ldc of a class needs class file version %d", classfile.Java5)
		}
		v.push(v.types.described(constantDescriptor(v.pool, in.Index())))
	case Iinc:
		v.local(in.A, 'I')
	case Jsr:
		v.push(returnAddress.numbered(int(in.B)))
	case Ret:
		if t := v.frame[in.B]; t != returnAddress.numbered(int(in.A)) {
			v.failf("ret needs its subroutine's return address in local %d but finds %s", in.B, v.types.spell(t))
		}
	case New:
		v.allocate(v.pool.ClassName(in.Index()))
	case Newarray, Anewarray, Multianewarray:
		v.allocateArray(in)
	case Arraylength:
		v.popArray(func(byte) bool { return true }, "an array")
		v.push(intType)
	case Athrow:
		v.pop(v.types.named(throwable))
	case Checkcast:
		v.pop(v.types.named(object))
		v.push(v.types.named(v.pool.ClassName(in.Index())))
	case Instanceof:
		v.pop(v.types.named(object))
		v.push(intType)
	default:
		v.popLetters(table[in.Op].pops)
		v.pushLetters(table[in.Op].pushes)
	}
}

func (v *verifier) mismatch(want string, got vtype) {
	v.failf("%v needs %s but finds %s", v.code.Instrs[v.index].Op, want, v.types.spell(got))
}

func (v *verifier) hasSlots(n int) bool {
	if depth := len(v.frame) - v.base; depth < n {
		v.failf("operand stack underflow in %v", v.code.Instrs[v.index].Op)
	}
	return v.err == nil
}

func (v *verifier) push(t vtype) { v.frame = appendValue(v.frame, t) }

// take pops one value, of either width.
func (v *verifier) take() vtype {
	if !v.hasSlots(1) {
		return top
	}
	last := len(v.frame) - 1
	if v.frame[last-1].wide() { // the slot beneath an empty stack is never wide
		last--
	}
	t := v.frame[last]
	v.frame = v.frame[:last]
	return t
}

func (v *verifier) pop(want vtype) vtype {
	t := v.take()
	if !v.assignable(t, want) {
		v.mismatch(v.types.spell(want), t)
	}
	return t
}

func (v *verifier) popLetters(letters string) {
	for _, letter := range slices.Backward([]byte(letters)) {
		switch letter {
		case '_':
		case 'A':
			if t := v.take(); !t.isReference() {
				v.mismatch("a reference", t)
			}
		default:
			v.pop(letterTypes[letter])
		}
	}
}

func (v *verifier) pushLetters(letters string) {
	for _, letter := range []byte(letters) {
		v.frame = append(v.frame, letterTypes[letter])
	}
}

func (v *verifier) local(index int32, letter byte) vtype {
	t := v.frame[index]
	if letter == 'A' && !t.isReference() || letter != 'A' && t != letterTypes[letter] {
		v.failf("%v needs %v in local %d but finds %s",
			v.code.Instrs[v.index].Op, letterKinds[letter], index, v.types.spell(t))
	}
	return t
}

func (v *verifier) storeLocal(in Instr) {
	before, pops := v.frame, table[in.Op].pops
	if in.Op == Astore && before[len(before)-1].tag() == returnAddress {
		v.take()
	} else {
		v.popLetters(pops)
	}
	if v.err == nil {
		v.frame = store(before, in.A, len(pops))
	}
}

// shuffleStack allows a shuffle that neither splits a long or double nor touches an unusable value.
func (v *verifier) shuffleStack(op Op) {
	info := &table[op]
	if !v.hasSlots(len(info.pops)) {
		return
	}
	moved := v.frame[len(v.frame)-len(info.pops):]
	for i, t := range moved {
		startsGroup := i == 0 || info.pushes != "" && info.pushes[0] == info.pops[i]
		if t == top && (startsGroup || !moved[i-1].wide()) {
			v.failf("%v splits a long or double, or moves an unusable value", op)
		}
	}
	v.frame = shuffle(v.frame, op)
}

// popArray pops null or an array; accepts judges the first letter of its element's descriptor.
func (v *verifier) popArray(accepts func(element byte) bool, want string) vtype {
	t := v.take()
	names := v.types.members(t)
	v.spend(len(names))
	if !t.isInitialized() || slices.ContainsFunc(names, func(name string) bool { return !isArray(name) || !accepts(name[1]) }) {
		v.mismatch(want, t)
		return nullType
	}
	return t
}

// arrayKinds is in the order of the array load opcodes, and of the stores.
var arrayKinds = [...]struct {
	letter, alternative byte
	name                string
}{
	{'I', 'I', "int"}, {'J', 'J', "long"}, {'F', 'F', "float"}, {'D', 'D', "double"},
	{'L', '[', "object"}, {'B', 'Z', "byte/boolean"}, {'C', 'C', "char"}, {'S', 'S', "short"},
}

func arrayKindOf(op Op) int {
	if op.isArrayStore() {
		return int(op - Iastore)
	}
	return int(op - Iaload)
}

func (v *verifier) accessArray(op Op) {
	if op == Aastore {
		v.pop(v.types.named(object))
		v.pop(intType)
	} else {
		v.popLetters(table[op].pops[1:])
	}
	kind := arrayKinds[arrayKindOf(op)]
	array := v.popArray(func(element byte) bool { return element == kind.letter || element == kind.alternative },
		"an array of "+kind.name)
	if op != Aaload {
		v.pushLetters(table[op].pushes)
		return
	}
	element := nullType
	for _, name := range v.types.members(array) {
		element = v.join(element, v.types.described(name[1:]))
	}
	v.push(element)
}

func (v *verifier) leave(op Op) {
	result := classfile.ResultOf(v.method.Descriptor)
	switch {
	case letters(result) != table[op].pops:
		v.failf("%v in a method that returns %s", op, classfile.SourceName(result))
	case op != Return:
		v.pop(v.types.described(result))
	case v.method.Name == "<init>" && v.frame[v.base-1] != constructed:
		v.failf("the constructor returns without having called super() or this()")
	}
}

// replace changes every slot of one type.
func (v *verifier) replace(old, with vtype) {
	v.spend(len(v.frame))
	for i, t := range v.frame {
		if t == old {
			v.frame[i] = with
		}
	}
}

func (v *verifier) allocate(class string) {
	t := uninitialized.numbered(v.index)
	if isArray(class) {
		v.failf("new cannot make the array %s", class)
	}
	if slices.Contains(v.frame[v.base:], t) {
		v.failf("new runs again while its last object is on the stack, uninitialized")
	}
	v.replace(t, top)
	v.push(t)
}

func (v *verifier) allocateArray(in Instr) {
	var name string
	lengths := 1
	switch in.Op {
	case Newarray:
		name = "[" + ElementDescriptor(in.A)
	case Anewarray:
		name = "[" + classfile.ClassDescriptor(v.pool.ClassName(in.Index()))
	default:
		name, lengths = v.pool.ClassName(in.Index()), int(in.B)
	}
	if dims := arrayDimensions(name); dims > classfile.MaxDimensions {
		v.failf("an array has more than %d dimensions", classfile.MaxDimensions)
	} else if lengths == 0 || lengths > dims {
		v.failf("multianewarray cannot make %d dimensions of %s", lengths, name)
	}
	for range lengths {
		v.pop(intType)
	}
	v.push(v.types.named(name))
}
