package expr

import (
	"cmp"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

// isSubtype compares reference types by name, so it loads no class.
func (e *evaluator) isSubtype(from, to string) bool {
	switch {
	case from == to || from == nullType && isReference(to):
		return true
	case !isReference(from) || !isReference(to) || to == nullType:
		return false
	case to == objectType:
		return true
	case from[0] == '[' && to[0] == '[':
		return e.isSubtype(from[1:], to[1:])
	case from[0] == '[':
		return to == "Ljava/lang/Cloneable;" || to == "Ljava/io/Serializable;"
	}
	for c := range Supertypes(classOfType(from), e.scope.ClassFile) {
		if c.Name == classOfType(to) {
			return true
		}
	}
	return false
}

// isInstance is instanceof.
func (e *evaluator) isInstance(v value, typ string) bool {
	c := e.classOf(v)
	if c != nil && typ[0] == 'L' {
		return supertype(c, classOfType(typ)) != nil
	}
	return c != nil && e.isSubtype(c.Descriptor(), typ)
}

// supertype finds a class or one of its supertypes by name.
func supertype(c *vm.Class, name string) *vm.Class {
	for ; c != nil && c.Name != name; c = c.Super {
		for _, i := range c.Interfaces {
			if found := supertype(i, name); found != nil {
				return found
			}
		}
	}
	return c
}

// fits reports whether a value may be passed as a type, strictly or with boxing (JLS 5.3).
func (e *evaluator) fits(v value, to string, boxing bool) bool {
	switch {
	case v.typ == anyType || to == anyType:
		return true
	case v.typ == "V":
		return false
	case v.function != nil:
		return e.implements(v.function, to)
	case v.erased && isReference(to):
		return true
	case isPrimitive(v.typ) && isPrimitive(to):
		return widens(v.typ, to)
	case isPrimitive(v.typ):
		return boxing && e.isSubtype(classfile.ClassDescriptor(vm.BoxClass(v.typ[0])), to)
	case isPrimitive(to):
		return boxing && unboxedType(v.typ) != "" && widens(unboxedType(v.typ), to)
	}
	return e.isSubtype(v.typ, to) || e.classOf(v) != nil && e.classOf(v).Descriptor() == v.typ && e.isInstance(v, to)
}

// coerce converts a value that fits a type.
func (e *evaluator) coerce(at int, v value, to string) value {
	switch {
	case v.typ == anyType || to == anyType:
		return unknown(to)
	case v.function != nil:
		return e.instantiate(v.function, to)
	case isPrimitive(to):
		return convert(e.unbox(at, v), to)
	case isPrimitive(v.typ):
		return e.box(v)
	}
	return v
}

// assignable converts a value as an assignment does (JLS 5.2), but by the class of its object.
func (e *evaluator) assignable(at int, v value, to string) value {
	primitive := cmp.Or(unboxedType(to), to)
	if holds(primitive, v) {
		v = convert(v, primitive)
	}
	if !v.isNull() {
		v = e.exact(v)
	}
	if v.erased && isPrimitive(to) {
		v = e.unbox(at, v)
	}
	if !e.fits(v, to, true) && (!v.unknown || !isReference(v.typ)) {
		syntax.Fail(at, "%s cannot be assigned to %s", spell(v.typ), spell(to))
	}
	return e.coerce(at, v, to)
}

// castTo applies JLS 5.5.
func (e *evaluator) castTo(at int, v value, to string) value {
	if isPrimitive(to) {
		v = e.unbox(at, v)
	}
	switch {
	case v.typ == anyType:
		return unknown(to)
	case v.function != nil:
		v = e.assignable(at, v, to)
	case v.typ == to && isPrimitive(to), isNumeric(v.typ) && isNumeric(to):
		return convert(v, to)
	case isPrimitive(v.typ) && e.fits(v, to, true):
		v = e.box(v)
	case !isReference(v.typ) || isPrimitive(to):
		syntax.Fail(at, "%s cannot be cast to %s", spell(v.typ), spell(to))
	case e.classOf(v) != nil && !e.isInstance(v, to):
		return e.fault(at, to, "java/lang/ClassCastException", "%s cannot be cast to %s", spell(e.exact(v).typ), spell(to))
	}
	v.typ = to
	v.erased = false
	return v
}
