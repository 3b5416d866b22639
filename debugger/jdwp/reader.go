package jdwp

import (
	"encoding/binary"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A reader reads a command's IDs and values, and refuses those that stand for nothing.
//
// A reference type's ID is that of its Class object. A method's or field's ID has the core's identity
// of its class in the upper half, and its index, from 1, in the lower.
type reader struct {
	decoder
	target *core.Target
	id     uint32 // of the packet
}

func (in *reader) objectID() core.ObjectID { return core.ObjectID(in.long()) }

func (in *reader) objectOrNull() heap.Ref { return objectWithID(in.target, in.objectID()) }

func objectWithID(target *core.Target, id core.ObjectID) heap.Ref {
	if id == 0 {
		return heap.Null
	}
	object, err := target.Object(id)
	require(err == nil, errInvalidObject)
	return object
}

func (in *reader) object() heap.Ref {
	object := in.objectOrNull()
	require(object != heap.Null, errInvalidObject)
	return object
}

// instance reads an object of one of the JDK's classes.
func (in *reader) instance(class string, otherwise errorCode) heap.Ref {
	object := in.object()
	require(isInstance(in.target.Machine, object, class), otherwise)
	return object
}

func isInstance(m *vm.Machine, object heap.Ref, class string) bool {
	return m.ClassOf(object).Extends(class)
}

func (in *reader) threadObject() heap.Ref {
	object := in.objectOrNull()
	require(object != heap.Null && isInstance(in.target.Machine, object, "java/lang/Thread"), errInvalidThread)
	return object
}

// module differs from other objects in that an unknown ID has the module's error too.
func (in *reader) module() heap.Ref {
	module, err := in.target.Object(in.objectID())
	require(err == nil && module != heap.Null && isInstance(in.target.Machine, module, "java/lang/Module"), errInvalidModule)
	return module
}

func (in *reader) array() heap.Ref {
	object := in.object()
	require(in.target.Machine.ClassOf(object).IsArray(), errInvalidArray)
	return object
}

func (in *reader) classOrNil() *vm.Class {
	mirror := in.objectOrNull()
	if mirror == heap.Null {
		return nil
	}
	require(isInstance(in.target.Machine, mirror, "java/lang/Class"), errInvalidClass)
	return in.target.Machine.ClassOfMirror(mirror)
}

func (in *reader) class() *vm.Class {
	class := in.classOrNil()
	require(class != nil, errInvalidObject)
	return class
}

func (in *reader) memberID() (core.ClassID, int) {
	id := uint64(in.long())
	return core.ClassID(id >> 32), int(uint32(id)) - 1
}

// methodOrNil is nil for the ID zero, which stands for any obsolete method.
func (in *reader) methodOrNil() *vm.Method {
	class, index := in.memberID()
	if class == 0 && index < 0 {
		return nil
	}
	m := in.target.Method(core.MethodID{Class: class, Index: index})
	require(m != nil, errInvalidMethodID)
	return m
}

func (in *reader) method() *vm.Method {
	m := in.methodOrNil()
	require(m != nil, errInvalidMethodID)
	return m
}

// classAndMethod reads a type and a method. The method's ID says all.
func (in *reader) classAndMethod() *vm.Method {
	in.class()
	return in.method()
}

// fieldOf reads a field that a class declares or inherits.
func (in *reader) fieldOf(holder *vm.Class) *vm.Field {
	class, index := in.memberID()
	f := in.target.Field(core.FieldID{Class: class, Index: index})
	require(f != nil && !f.Injected && holder.IsSubtypeOf(f.Class), errInvalidFieldID)
	return f
}

// A location is a bytecode of a method. Its bci is -1 in a native one.
type location struct {
	method *vm.Method
	bci    int64
}

func locationOf(f vm.Frame) location { return location{f.Method, int64(f.BCI())} }

func (in *reader) location() location {
	in.byte()
	return location{in.classAndMethod(), in.long()}
}

// A value is a Java value. The tag of a reference is tagObject.
type value struct {
	tag  tag
	slot interp.Slot
}

// tagOfType is the tag of a value whose descriptor starts with a byte.
func tagOfType(descriptor byte) tag {
	switch tag(descriptor) {
	case tagArray, tagString, tagThread, tagThreadGroup, tagClassLoader, tagClassObject:
		return tagObject
	}
	return tag(descriptor)
}

func (in *reader) tag() tag {
	t := tagOfType(in.byte())
	require(strings.IndexByte("ZBCSIJFDLV", byte(t)) >= 0, errInvalidTag)
	return t
}

func (in *reader) value() value { return in.untagged(in.tag()) }

func (in *reader) untagged(t tag) value {
	v := value{tag: t}
	switch t {
	case tagObject:
		v.slot = vm.RefSlot(in.objectOrNull())
	case 'Z':
		v.slot = interp.BoolSlot(in.bool())
	case 'B':
		v.slot = interp.IntSlot(int32(int8(in.byte())))
	case 'C':
		v.slot = interp.IntSlot(int32(binary.BigEndian.Uint16(in.take(2))))
	case 'S':
		v.slot = interp.IntSlot(int32(int16(binary.BigEndian.Uint16(in.take(2)))))
	case 'I', 'F':
		v.slot = interp.IntSlot(int32(in.int()))
	case 'J', 'D':
		v.slot = interp.Slot(in.long())
	}
	return v
}

// valueFor reads an untagged value that a variable with a descriptor can hold.
func (in *reader) valueFor(descriptor string) value {
	v := in.untagged(tagOfType(descriptor[0]))
	require(v.fits(in.target.Machine, descriptor), errTypeMismatch)
	return v
}

// fits reports whether a variable with a descriptor can hold the value. The machine relies on the types
// of its variables, so unlike HotSpot the server never stores a wrong one.
func (v value) fits(m *vm.Machine, descriptor string) bool {
	switch {
	case v.tag == tagVoid || descriptor == "V":
		return v.tag == tag(descriptor[0])
	case bytecode.KindOf(string(v.tag)) != bytecode.KindOf(descriptor):
		return false
	}
	return v.tag != tagObject || v.slot.Ref() == heap.Null || hasType(m.ClassOf(v.slot.Ref()), descriptor)
}

// hasType goes by names, so that no class need be loaded.
func hasType(c *vm.Class, descriptor string) bool {
	switch {
	case c == nil:
		return false
	case c.IsArray() && descriptor[0] == '[':
		return hasType(c.Element, descriptor[1:])
	}
	return c.Descriptor() == descriptor || hasType(c.Super, descriptor) ||
		slices.ContainsFunc(c.Interfaces, func(super *vm.Class) bool { return hasType(super, descriptor) })
}
