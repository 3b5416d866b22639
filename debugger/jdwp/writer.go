package jdwp

import (
	"encoding/binary"
	"strings"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A writer writes the IDs and values of a reply or an event.
type writer struct {
	encoder
	target *core.Target
	// postponed says that the command will reply later, by itself.
	postponed bool
}

func (c *client) newWriter() *writer { return &writer{target: c.target} }

// name writes text that comes from a class file.
func (out *writer) name(modifiedUTF8 string) { out.string(inspect.UTF8(modifiedUTF8)) }

func (out *writer) object(object heap.Ref) { out.long(int64(out.target.ObjectIDOf(object))) }

func (out *writer) taggedObject(object heap.Ref) {
	out.byte(byte(tagOfObject(out.target.Machine, object)))
	out.object(object)
}

func tagOfObject(m *vm.Machine, object heap.Ref) tag {
	if object == heap.Null {
		return tagObject
	}
	c := m.ClassOf(object)
	if c.IsArray() {
		return tagArray
	}
	for ; c != nil; c = c.Super {
		switch c.Name {
		case "java/lang/String":
			return tagString
		case "java/lang/Thread":
			return tagThread
		case "java/lang/ThreadGroup":
			return tagThreadGroup
		case "java/lang/ClassLoader":
			return tagClassLoader
		case "java/lang/Class":
			return tagClassObject
		}
	}
	return tagObject
}

func (out *writer) thread(t *vm.Thread) { out.object(t.Object()) }

// class writes the null ID for nil.
func (out *writer) class(c *vm.Class) {
	if c == nil {
		out.object(heap.Null)
	} else {
		out.object(c.Mirror())
	}
}

func (out *writer) taggedClass(c *vm.Class) {
	switch {
	case c.IsArray():
		out.byte(typeArray)
	case c.IsInterface():
		out.byte(typeInterface)
	default:
		out.byte(typeClass)
	}
	out.class(c)
}

func (out *writer) signature(c *vm.Class) { out.name(signatureOf(c)) }

// signatureOf is a class's descriptor. That of a hidden class has a dot before its suffix.
func signatureOf(c *vm.Class) string {
	signature := c.Descriptor()
	if !c.Innermost().Hidden {
		return signature
	}
	plus := strings.LastIndexByte(signature, '+')
	return signature[:plus] + "." + signature[plus+1:]
}

func (out *writer) memberID(class core.ClassID, index int) {
	if index < 0 {
		out.long(0)
	} else {
		out.long(int64(class)<<32 | int64(index+1))
	}
}

func (out *writer) method(m *vm.Method) {
	id := core.MethodIDOf(m)
	out.memberID(id.Class, id.Index)
}

func (out *writer) field(f *vm.Field) {
	id := core.FieldIDOf(f)
	out.memberID(id.Class, id.Index)
}

// location writes zeros for the zero location.
func (out *writer) location(at location) {
	if at.method == nil {
		out.byte(typeClass)
		out.data = append(out.data, make([]byte, 3*idSize)...)
		return
	}
	out.taggedClass(at.method.Class)
	out.method(at.method)
	out.long(at.bci)
}

// value writes a value whose descriptor starts with a byte, with its tag.
func (out *writer) value(descriptor byte, slot interp.Slot) {
	if tagOfType(descriptor) == tagObject {
		out.taggedObject(slot.Ref())
		return
	}
	out.byte(descriptor)
	out.primitive(descriptor, slot)
}

func (out *writer) primitive(descriptor byte, slot interp.Slot) {
	switch descriptor {
	case 'Z', 'B':
		out.byte(byte(slot))
	case 'C', 'S':
		out.data = binary.BigEndian.AppendUint16(out.data, uint16(slot))
	case 'I', 'F':
		out.int(int(slot.Int()))
	case 'J', 'D':
		out.long(slot.Long())
	}
}
