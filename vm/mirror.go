package vm

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// knownClasses are the classes and fields that the machine uses too often to look up by name.
type knownClasses struct {
	object, class, string, bytes, throwable *Class

	mirrorClass, stringValue, stringCoder *Field
	mirror                                mirrorFields
	threadNumber, threadInterrupted       *Field
}

// mirrorFields are those of java.lang.Class that the machine sets. The last two are not in all releases.
type mirrorFields struct {
	loader, module, component, domain, data, modifiers, primitive *Field
}

func (m *Machine) loadKnownClasses() {
	k := &m.known
	k.object = m.BootClass("java/lang/Object")
	class := m.BootClass("java/lang/Class")
	field := func(name string) *Field { return class.FindField(name, "") }
	k.class, k.mirrorClass = class, field("vmClass")
	k.mirror = mirrorFields{
		loader: field("classLoader"), module: field("module"), component: field("componentType"),
		domain: field("protectionDomain"), data: field("classData"), modifiers: field("modifiers"), primitive: field("primitive"),
	}
	for _, c := range m.classes {
		m.newMirror(c, Definition{})
	}
	m.primitives = map[byte]*Class{}
	for _, descriptor := range []byte("ZBCSIJFDV") {
		c := &Class{
			Name: classfile.SourceName(string(descriptor)), Flags: classfile.Public | classfile.Final | classfile.Abstract,
			Loader: m.Boot, Primitive: descriptor, State: Initialized, trusted: true,
		}
		m.newRecord(c)
		m.newMirror(c, Definition{})
		m.primitives[descriptor] = c
		if descriptor != 'V' {
			c.ArrayClass() // now, so that preparing a method for a debugger allocates nothing
		}
	}
	k.string, k.bytes, k.throwable = m.BootClass("java/lang/String"), m.BootClass("[B"), m.BootClass("java/lang/Throwable")
	k.stringValue, k.stringCoder = k.string.FindField("value", ""), k.string.FindField("coder", "")
	thread := m.BootClass("java/lang/Thread")
	k.threadNumber, k.threadInterrupted = thread.FindField("eetop", ""), thread.FindField("interrupted", "")
	m.context.HandleForm = m.BootClass("java/lang/invoke/MethodHandle").FindField("form", "").Offset
	m.context.FormEntry = m.BootClass("java/lang/invoke/LambdaForm").FindField("vmentry", "").Offset
	m.context.MemberTarget = m.BootClass("java/lang/invoke/MemberName").FindField("vmTarget", "").Offset
}

func (m *Machine) newMirror(c *Class, d Definition) {
	mirror, fields := m.Heap.New(m.known.class.Offset), &m.known.mirror
	m.Heap.Set(c.record.Mirror, mirror)
	m.known.mirrorClass.Set(mirror, interp.Slot(c.Offset))
	fields.loader.Set(mirror, RefSlot(c.Loader.Object()))
	if m.Boot.packages["java/lang"] != nil { // until then the JDK expects no class to have a module
		fields.module.Set(mirror, RefSlot(c.Module().Object()))
	}
	fields.domain.Set(mirror, RefSlot(d.ProtectionDomain))
	fields.data.Set(mirror, RefSlot(d.ClassData))
	if c.IsArray() {
		fields.component.Set(mirror, RefSlot(c.Element.Mirror()))
	}
	if fields.modifiers != nil {
		fields.modifiers.Set(mirror, interp.Slot(c.Modifiers()))
		fields.primitive.Set(mirror, interp.BoolSlot(c.Primitive != 0))
	}
}

// Modifiers is what Class.getModifiers returns.
func (c *Class) Modifiers() classfile.Flags {
	if c.IsArray() {
		const visibility = classfile.Public | classfile.Protected | classfile.Private
		return c.Element.Modifiers()&visibility | classfile.Final | classfile.Abstract
	}
	flags := c.Flags
	if c.File != nil {
		for _, inner := range c.File.InnerClasses {
			if inner.Inner == c.File.Name {
				flags = inner.Flags
				break
			}
		}
	}
	return flags &^ (classfile.Super | classfile.Module)
}

// ClassOf is the class of an object.
func (m *Machine) ClassOf(object heap.Ref) *Class { return m.ClassAt(m.Heap.Header(object).Shape) }

// ClassOfMirror is the class that a java.lang.Class stands for.
func (m *Machine) ClassOfMirror(mirror heap.Ref) *Class {
	return m.ClassAt(*heap.Field[memory.Offset](m.Heap, mirror, m.known.mirrorClass.Offset))
}

// NewClassArray makes a Class[].
func (m *Machine) NewClassArray(classes []*Class) heap.Ref {
	array := m.NewArray(m.known.class, len(classes))
	for i, c := range classes {
		m.SetElement(array, i, c.Mirror())
	}
	return array
}
