package vm

import (
	"math/bits"
	"slices"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// install lays out a class whose supertypes are known, and makes it visible.
func (m *Machine) install(c *Class, d Definition) {
	c.Flags = c.File.Flags
	m.declareMethods(c)
	m.newRecord(c)
	for i := range c.Methods {
		c.Methods[i].record.Class = c.Offset
	}
	m.placeFields(c)
	c.record.Initializer = notInitializing
	if !c.Hidden {
		c.Loader.record(c)
	}
	if m.known.class == nil {
		return // loadKnownClasses makes the first mirrors
	}
	m.newMirror(c, d)
	m.announceClassLoaded(c)
}

func (m *Machine) newRecord(c *Class) {
	c.machine = m
	c.Offset = m.Space.NewRecord(memory.SizeOf[interp.Class]() + 4*c.vtableSize)
	c.record = memory.At[interp.Class](m.Space.Addr(c.Offset))
	c.record.ID = uint32(len(m.classes))
	c.record.Cache = m.emptyCache
	c.record.Mirror = m.Heap.NewHandle(heap.Null)
	m.classes = append(m.classes, c)
	if c.Super != nil {
		c.depth = c.Super.depth + 1
		c.record.Display = c.Super.record.Display
		c.allInterfaces = c.gatherInterfaces()
	}
	if c.depth < interp.DisplaySize && !c.IsInterface() && !c.IsArray() {
		c.record.Display[c.depth] = c.Offset
		c.record.DisplayOffset = interp.DisplayStart + 4*uint32(c.depth)
	}
	c.record.Traits = c.traits()
}

// gatherInterfaces lists the superclass's interfaces, then each direct one followed by its own.
func (c *Class) gatherInterfaces() []*Class {
	all := slices.Clip(c.Super.allInterfaces)
	if len(c.Interfaces) == 0 {
		return all
	}
	seen := map[*Class]bool{}
	for _, super := range all {
		seen[super] = true
	}
	for _, direct := range c.Interfaces {
		for _, super := range append([]*Class{direct}, direct.allInterfaces...) {
			if !seen[super] {
				seen[super], all = true, append(all, super)
			}
		}
	}
	return all
}

func (c *Class) traits() (traits interp.Traits) {
	switch {
	case c.Primitive != 0:
		return interp.Primitive
	case c.IsInterface():
		return interp.Interface
	case c.finalizable || c.Name == "java/lang/Class":
		return 0
	case !c.Flags.Has(classfile.Abstract):
		traits = interp.Instantiable
	}
	isCloneable := func(c *Class) bool { return c.Name == "java/lang/Cloneable" }
	if slices.ContainsFunc(c.allInterfaces, isCloneable) && !c.Extends("java/lang/ref/Reference") {
		traits |= interp.Cloneable
	}
	return traits
}

// declareMethods gives every overridable method a table entry of its own, whether or not it
// overrides another. Entries are filled on first use, so loading compares no signatures.
func (m *Machine) declareMethods(c *Class) {
	if c.Super != nil {
		c.vtableSize = c.Super.vtableSize
		c.finalizable = c.Super.finalizable
	}
	c.Methods = make([]Method, len(c.File.Methods))
	for i := range c.Methods {
		method := &c.Methods[i]
		m.declare(method, c, &c.File.Methods[i])
		if !method.IsStatic() && !method.IsFinal() && !c.IsInterface() {
			method.vtableSlot = c.vtableSize
			c.vtableSize++
		}
		if method.Name == "finalize" && method.Descriptor == "()V" && !method.IsStatic() {
			c.finalizable = method.Code == nil || len(method.Code.Bytes) > 1
		}
	}
}

func (m *Machine) declare(method *Method, c *Class, file *classfile.Method) {
	*method = Method{Method: file, Class: c, Offset: m.Space.NewRecord(memory.SizeOf[interp.Method]())}
	method.isIntrinsic = m.makeIntrinsic(c, file)
	method.Hidden = c.Hidden || c.trusted && file.Annotations != nil &&
		c.File.HasAnnotation(file.Annotations, "Ljdk/internal/vm/annotation/Hidden;")
	args := classfile.ArgSlots(file.Descriptor)
	if !method.IsStatic() {
		args++
	}
	method.Layout = interp.Layout{ArgSlots: args, MaxLocals: args, MaxStack: 2}
	if file.Code != nil {
		method.Layout.MaxLocals = max(file.Code.MaxLocals, args)
		method.Layout.MaxStack = file.Code.MaxStack
	}
	method.record = memory.At[interp.Method](m.Space.Addr(method.Offset))
	*method.record = interp.Method{
		Entry: m.callGo, ArgBytes: int32(args) * interp.SlotBytes, FrameBytes: method.Layout.FrameBytes(),
		Class: c.Offset, ID: uint32(len(m.methods)),
	}
	m.methods = append(m.methods, method)
}

func (m *Machine) placeFields(c *Class) {
	c.Fields = make([]Field, len(c.File.Fields))
	for i := range c.Fields {
		c.Fields[i] = Field{Field: &c.File.Fields[i], Class: c}
	}
	if c.Loader == m.Boot {
		for _, extra := range injectedFields(c.Name) {
			if c.FindField(extra.name, "") == nil {
				file := &classfile.Field{Flags: classfile.Private, Name: extra.name, Descriptor: extra.descriptor}
				c.Fields = append(c.Fields, Field{Field: file, Class: c, Injected: true})
			}
		}
	}
	var instance []*Field
	for i := range c.Fields {
		switch f := &c.Fields[i]; {
		case !f.IsStatic():
			instance = append(instance, f)
		case f.IsReference():
			f.Offset = uint32(m.Heap.NewHandle(heap.Null))
		default:
			f.Offset = uint32(m.Space.NewRecord(8))
		}
	}
	c.packInstance(instance)
	m.describeRefs(c, instance)
}

// packInstance places the widest fields first, and narrower ones ahead of them where that avoids a gap.
func (c *Class) packInstance(fields []*Field) {
	end := uint32(heap.HeaderSize)
	if c.Super != nil {
		end = c.Super.fieldsEnd
	}
	size := func(f *Field) uint32 { return SizeOfType(f.Descriptor[0]) }
	left := slices.Clone(fields)
	slices.SortStableFunc(left, func(a, b *Field) int { return int(size(b)) - int(size(a)) })
	for len(left) > 0 {
		i := slices.IndexFunc(left, func(f *Field) bool { return end%size(f) == 0 })
		if i < 0 {
			end++
			continue
		}
		left[i].Offset = end
		end += size(left[i])
		if i == 0 {
			left = left[1:]
		} else {
			left = slices.Delete(left, i, i+1)
		}
	}
	c.fieldsEnd = end
	c.record.Size = (end + 7) &^ 7
}

func (m *Machine) describeRefs(c *Class, fields []*Field) {
	shape := &c.record.Shape
	if c.Super == nil {
		return
	}
	inherited := c.Super.record.Shape
	shape.Form = inherited.Form
	shape.Refs = inherited.Refs
	shape.RefCount = inherited.RefCount
	var own []uint32
	for _, f := range fields {
		switch {
		case !f.IsReference():
		case c.Name == "java/lang/ref/Reference" && f.Name == "referent":
			m.Heap.ReferentOffset, m.Heap.NextOffset = f.Offset, c.FindField("next", "").Offset
		default:
			own = append(own, f.Offset)
		}
	}
	if len(own) > 0 {
		shape.RefCount += uint32(len(own))
		shape.Refs = m.Space.NewRecord(4 * int(shape.RefCount))
		table := memory.Slice[uint32](m.Space.Addr(shape.Refs), int(shape.RefCount))
		copy(table, memory.Slice[uint32](m.Space.Addr(inherited.Refs), int(inherited.RefCount)))
		copy(table[inherited.RefCount:], own)
	}
	switch c.Name {
	case "java/lang/ref/SoftReference":
		shape.Form = heap.Soft
	case "java/lang/ref/Reference", "java/lang/ref/WeakReference":
		shape.Form = heap.Weak
	case "java/lang/ref/FinalReference":
		shape.Form = heap.Final
	case "java/lang/ref/PhantomReference":
		shape.Form = heap.Phantom
	}
}

// ArrayClass is the class of arrays of c.
func (c *Class) ArrayClass() *Class {
	if c.array != nil {
		return c.array
	}
	m := c.machine
	array := &Class{
		Name: "[" + c.Descriptor(), Flags: c.Flags&classfile.Public | classfile.Final | classfile.Abstract,
		Loader: c.Loader, Element: c, State: Initialized, trusted: true,
		Super: m.known.object, vtableSize: m.known.object.vtableSize,
		Interfaces: []*Class{m.BootClass("java/lang/Cloneable"), m.BootClass("java/io/Serializable")},
	}
	c.array = array
	m.newRecord(array)
	array.record.Element = c.Offset
	array.record.Form = heap.RefArray
	array.record.ElementShift = uint8(bits.TrailingZeros32(SizeOfType(array.Name[1])))
	if c.Primitive != 0 {
		array.record.Form = heap.PrimitiveArray
	}
	m.newMirror(array, Definition{})
	return array
}
