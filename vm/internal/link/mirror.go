package link

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Known is the classes and fields that the machine uses too often to look up by name.
type Known struct {
	Object, Class, String, Bytes *Class

	StringValue, StringCoder        *Field
	ThreadNumber, ThreadInterrupted *Field

	mirrorClass *Field
	mirror      mirrorFields
}

// mirrorFields are those of java.lang.Class that the machine sets. The last two are not in all releases.
type mirrorFields struct {
	loader, module, component, domain, data, modifiers, primitive *Field
}

// LoadKnownClasses loads the first classes, and makes the primitive types.
func (r *Registry) LoadKnownClasses() {
	k := &r.Known
	k.Object = r.BootClass("java/lang/Object")
	class := r.BootClass("java/lang/Class")
	field := func(name string) *Field { return class.FindField(name, "") }
	k.Class, k.mirrorClass = class, field("vmClass")
	k.mirror = mirrorFields{
		loader: field("classLoader"), module: field("module"), component: field("componentType"),
		domain: field("protectionDomain"), data: field("classData"), modifiers: field("modifiers"), primitive: field("primitive"),
	}
	for _, c := range r.classes {
		r.newMirror(c, Definition{})
	}
	r.primitives = map[byte]*Class{}
	for _, descriptor := range []byte("ZBCSIJFDV") {
		c := &Class{
			Name: classfile.SourceName(string(descriptor)), Flags: classfile.Public | classfile.Final | classfile.Abstract,
			Loader: r.Boot, Primitive: descriptor, State: Initialized, trusted: true,
		}
		r.newClassRecord(c, r.joinUnit(c, Definition{}))
		r.newMirror(c, Definition{})
		r.primitives[descriptor] = c
		if descriptor != 'V' {
			c.ArrayClass() // now, so that preparing a method for a debugger allocates nothing
		}
	}
	k.String, k.Bytes = r.BootClass("java/lang/String"), r.BootClass("[B")
	k.StringValue, k.StringCoder = k.String.FindField("value", ""), k.String.FindField("coder", "")
	thread := r.BootClass("java/lang/Thread")
	k.ThreadNumber, k.ThreadInterrupted = thread.FindField("eetop", ""), thread.FindField("interrupted", "")
}

func (r *Registry) newMirror(c *Class, d Definition) {
	mirror, fields := r.Heap.New(r.Known.Class.Offset), &r.Known.mirror
	r.Heap.Set(c.record.Mirror, mirror)
	r.Known.mirrorClass.Set(mirror, interp.Slot(c.Offset))
	fields.loader.Set(mirror, interp.Slot(c.Loader.Object()))
	if r.Boot.packages["java/lang"] != nil { // until then the JDK expects no class to have a module
		fields.module.Set(mirror, interp.Slot(c.Module().Object()))
	}
	fields.domain.Set(mirror, interp.Slot(d.ProtectionDomain))
	fields.data.Set(mirror, interp.Slot(d.ClassData))
	if c.IsArray() {
		fields.component.Set(mirror, interp.Slot(c.Element.Mirror()))
	}
	if fields.modifiers != nil {
		fields.modifiers.Set(mirror, interp.Slot(c.Modifiers()))
		fields.primitive.Set(mirror, interp.BoolSlot(c.Primitive != 0))
	}
}

// Modifiers is what Class.getModifiers returns.
func (c *Class) Modifiers() classfile.Flags {
	if c.record.Modifiers == 0 {
		c.record.Modifiers = uint32(c.findModifiers()) | interp.ModifiersKnown
	}
	return classfile.Flags(c.record.Modifiers)
}

func (c *Class) findModifiers() classfile.Flags {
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
func (r *Registry) ClassOf(object heap.Ref) *Class { return r.ClassAt(r.Heap.Header(object).Shape) }

// ClassOfMirror is the class that a java.lang.Class stands for.
func (r *Registry) ClassOfMirror(mirror heap.Ref) *Class {
	return r.ClassAt(*heap.Field[memory.Offset](r.Heap, mirror, r.Known.mirrorClass.Offset))
}
