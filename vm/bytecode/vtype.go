package bytecode

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm/classfile"
)

const (
	object    = "java/lang/Object"
	throwable = "java/lang/Throwable"
)

// vtype is a verification type: a tag in the low bits and, for the last four tags, a number above them.
type vtype uint32

const (
	top vtype = iota // unusable, or the second slot of a long or double
	intType
	longType
	floatType
	doubleType
	nullType
	uninitializedThis
	constructed   // only in the slot after the locals: the method may return
	uninitialized // numbered by its new instruction
	returnAddress // numbered by the instruction that it leads to
	namedType     // a class or array, numbered by the typeTable
	unionType     // any of several named types, numbered by the typeTable

	tagBits = 4
)

var letterTypes = [256]vtype{'I': intType, 'J': longType, 'F': floatType, 'D': doubleType}

func (t vtype) tag() vtype           { return t & (1<<tagBits - 1) }
func (t vtype) number() int          { return int(t >> tagBits) }
func (t vtype) numbered(n int) vtype { return t | vtype(n)<<tagBits }
func (t vtype) wide() bool           { return t == longType || t == doubleType }
func (t vtype) isInitialized() bool {
	return t == nullType || t.tag() == namedType || t.tag() == unionType
}
func (t vtype) isUninitialized() bool { return t == uninitializedThis || t.tag() == uninitialized }
func (t vtype) isReference() bool     { return t.isInitialized() || t.isUninitialized() }

func appendValue(slots []vtype, t vtype) []vtype {
	if t.wide() {
		return append(slots, t, top)
	}
	return append(slots, t)
}

// typeTable interns reference types, so that equal types are equal numbers.
type typeTable struct {
	ids    map[string]vtype
	names  []string // as in Class constants
	unions [][]string

	bytesRead int // of names, which may be long
}

func (tt *typeTable) named(name string) vtype {
	tt.bytesRead += len(name)
	t, ok := tt.ids[name]
	if !ok {
		t = namedType.numbered(len(tt.names))
		tt.ids[name], tt.names = t, append(tt.names, name)
	}
	return t
}

// described returns the type of a value with a field descriptor.
func (tt *typeTable) described(descriptor string) vtype {
	if name, ok := referenceName(descriptor); ok {
		return tt.named(name)
	}
	return letterTypes[letters(descriptor)[0]]
}

// union interns a sorted set of two or more names.
func (tt *typeTable) union(names []string) vtype {
	key := strings.Join(names, ".") // no name holds a dot
	t, ok := tt.ids[key]
	if !ok {
		t = unionType.numbered(len(tt.unions))
		tt.ids[key], tt.unions = t, append(tt.unions, names)
	}
	return t
}

// members returns the classes and arrays that t stands for: none, if it is null or no reference.
func (tt *typeTable) members(t vtype) []string {
	n := t.number()
	switch t.tag() {
	case namedType:
		return tt.names[n : n+1]
	case unionType:
		return tt.unions[n]
	}
	return nil
}

var tagNames = [...]string{
	top: "an unusable value", intType: "int", longType: "long", floatType: "float", doubleType: "double",
	nullType: "null", uninitializedThis: "uninitialized this", constructed: "a constructed this",
	uninitialized: "an uninitialized object", returnAddress: "a return address",
}

func (tt *typeTable) spell(t vtype) string {
	if names := tt.members(t); names != nil {
		return strings.Join(names, " or ")
	}
	return tagNames[t.tag()]
}

// referenceName turns the descriptor of a reference type into the name that a Class constant would have.
func referenceName(descriptor string) (string, bool) {
	if descriptor[0] == 'L' {
		return descriptor[1 : len(descriptor)-1], true
	}
	return descriptor, isArray(descriptor)
}

func isArray(name string) bool { return strings.HasPrefix(name, "[") }

func arrayDimensions(name string) int { return len(name) - len(strings.TrimLeft(name, "[")) }

// join returns the least type that covers both.
func (v *verifier) join(a, b vtype) vtype {
	switch {
	case a == b:
		return a
	case !a.isInitialized() || !b.isInitialized():
		return top
	case a == nullType:
		return b
	case b == nullType:
		return a
	}
	names := slices.Concat(v.types.members(a), v.types.members(b))
	for _, name := range names {
		v.spend(8 * len(name)) // unions are kept, so they are charged for their memory
	}
	if slices.Contains(names, object) {
		return v.types.named(object)
	}
	slices.Sort(names)
	return v.types.union(slices.Compact(names))
}

// assignable reports whether a from may be used as a to, given the constraints that it adds.
func (v *verifier) assignable(from, to vtype) bool {
	if from == to || to == top {
		return true
	}
	if to.tag() != namedType || !from.isInitialized() {
		return false
	}
	names := v.types.members(from)
	v.spend(len(names))
	for _, name := range names {
		if !v.subtype(name, v.types.names[to.number()]) {
			return false
		}
	}
	return true
}

func (v *verifier) subtype(from, to string) bool {
	c := v.class
	v.types.bytesRead += len(from) + len(to)
	switch {
	case from == to || to == object || to == "java/lang/Cloneable" || to == "java/io/Serializable":
		return true
	case isArray(from) && isArray(to):
		fromElement, fromOK := referenceName(from[1:])
		toElement, toOK := referenceName(to[1:])
		return fromOK && toOK && v.subtype(fromElement, toElement)
	case isArray(from) || isArray(to):
		return false
	case from == c.Name && v.isDirectSupertype(to), to == c.Name && c.Flags.Has(classfile.Interface):
		return true
	}
	v.assume(question{from: from, to: to})
	return true
}

func (v *verifier) isDirectSupertype(name string) bool {
	v.spend(len(v.class.Interfaces))
	return name == v.class.Super || slices.Contains(v.class.Interfaces, name)
}
