package bytecode

import (
	"slices"

	"example.com/vmdbg/vm/classfile"
)

func (v *verifier) accessField(in Instr) {
	ref := v.pool.Member(in.Index())
	value := v.types.described(ref.Descriptor)
	if in.Op == Putstatic || in.Op == Putfield {
		v.pop(value)
	}
	if in.Op == Putfield && v.frame[len(v.frame)-1] == uninitializedThis && v.declaresField(ref) {
		v.take() // a constructor may set its own class's fields before it calls super()
	} else if in.Op == Getfield || in.Op == Putfield {
		v.guardProtected(ref, true, v.pop(v.types.named(ref.Class)))
	}
	if in.Op == Getstatic || in.Op == Getfield {
		v.push(value)
	}
}

func (v *verifier) declaresField(ref classfile.MemberRef) bool {
	if v.fields == nil {
		v.fields = make(map[[2]string]bool, len(v.class.Fields))
		for i := range v.class.Fields {
			v.fields[[2]string{v.class.Fields[i].Name, v.class.Fields[i].Descriptor}] = true
		}
	}
	return ref.Class == v.class.Name && v.fields[[2]string{ref.Name, ref.Descriptor}]
}

// guardProtected applies JVMS 4.10.1.8: a protected member that is inherited from another package may be used
// only through the current class or a subclass. What names alone cannot rule out becomes a constraint.
func (v *verifier) guardProtected(ref classfile.MemberRef, isField bool, receiver vtype) {
	c := v.class
	if ref.Class == object {
		if isField || ref.Name != "clone" && ref.Name != "finalize" {
			return
		}
	} else if ref.Class == c.Name || isArray(ref.Class) || c.Super == object || c.Super == "" {
		return
	}
	for _, name := range v.types.members(receiver) {
		if isArray(name) && ref.Name == "clone" || name == c.Name {
			continue
		}
		if isArray(name) {
			name = object
		}
		if name == object && c.Flags.Has(classfile.Interface) {
			v.failf("bad access to protected member %s.%s from an interface", ref.Class, ref.Name)
		}
		v.assume(question{name, c.Name, Access{ref.Class, ref.Name, ref.Descriptor, isField}})
	}
}

func (v *verifier) invoke(in Instr) {
	ref := v.pool.Member(in.Index())
	if in.Op == Invokedynamic {
		_, ref.Name, ref.Descriptor = v.pool.Dynamic(in.Index())
	}
	v.spend(len(ref.Descriptor) / nameBytesPerStep)
	v.checkCall(in, ref)
	params := make([]vtype, 0, 16)
	for rest := classfile.ParamsOf(ref.Descriptor); rest != ""; {
		var param string
		param, rest = classfile.NextType(rest)
		params = append(params, v.types.described(param))
	}
	for _, param := range slices.Backward(params) {
		v.pop(param)
	}
	switch {
	case ref.Name == "<init>":
		v.construct(ref)
	case in.Op == Invokespecial:
		v.pop(v.this)
	case in.Op == Invokevirtual:
		v.guardProtected(ref, false, v.pop(v.types.named(ref.Class)))
	case in.Op == Invokeinterface:
		v.pop(v.types.named(ref.Class))
	}
	if result := classfile.ResultOf(ref.Descriptor); result != "V" {
		v.push(v.types.described(result))
	}
}

// checkCall makes the checks on a call that do not depend on the frame.
func (v *verifier) checkCall(in Instr, ref classfile.MemberRef) {
	ofInterface := v.pool.Tag(in.Index()) == classfile.TagInterfaceMethodref
	switch {
	case ref.Name[0] == '<' && (ref.Name != "<init>" || in.Op != Invokespecial || ofInterface):
		v.failf("%v cannot call %s", in.Op, ref.Name)
	case in.Op == Invokedynamic && in.B != 0, in.Op == Invokeinterface && v.method.Code.Bytes[int(in.BCI)+4] != 0:
		v.failf("the reserved bytes of %v are not zero", in.Op)
	case in.Op == Invokeinterface:
		if slots := classfile.ArgSlots(ref.Descriptor) + 1; int(in.B) != slots {
			v.failf("invokeinterface counts %d argument slots but there are %d", in.B, slots)
		}
	case ofInterface && v.class.Major < classfile.Java8:
		v.failf("%v of an interface method needs class file version %d", in.Op, classfile.Java8)
	case in.Op != Invokespecial || ref.Name == "<init>" || ref.Class == v.class.Name || v.isDirectSupertype(ref.Class):
	case ofInterface:
		v.failf("invokespecial names %s, which is not a direct superinterface", ref.Class)
	case !v.subtype(v.class.Name, ref.Class):
		v.failf("invokespecial names %s, which is not a superclass", ref.Class)
	}
}

// construct applies a call of <init>, which makes every copy of its receiver usable.
func (v *verifier) construct(ref classfile.MemberRef) {
	receiver := v.take()
	switch receiver.tag() {
	case uninitializedThis:
		if ref.Class != v.class.Name && ref.Class != v.class.Super {
			v.failf("this is constructed by %s, which is neither its class nor its superclass", ref.Class)
		}
		v.replace(receiver, v.this)
		v.frame[v.base-1] = constructed
	case uninitialized:
		class := v.pool.ClassName(v.code.Instrs[receiver.number()].Index())
		if class != ref.Class {
			v.failf("a new %s is given to a constructor of %s", class, ref.Class)
		}
		made := v.types.named(class)
		v.guardProtected(ref, false, made)
		v.replace(receiver, made)
	default:
		v.mismatch("an uninitialized object", receiver)
	}
}
