package link

import (
	"iter"
	"math/bits"
	"slices"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Install lays out a class whose supertypes are known, and makes it visible.
func (r *Registry) Install(c *Class, d Definition) {
	c.Flags = c.File.Flags
	c.source = d.Source
	mirror := r.joinUnit(c, d)
	r.declareMethods(c)
	r.newClassRecord(c, mirror)
	for i := range c.Methods {
		c.Methods[i].record.Class = c.Offset
	}
	r.placeFields(c)
	c.record.Initializer = notInitializing
	if !c.Hidden {
		c.Loader.record(c)
	}
	if r.Known.Class == nil {
		return // LoadKnownClasses makes the first mirrors
	}
	r.newMirror(c, d)
	r.config.OnClassLoaded(c)
}

// newClassRecord makes a handle for the class's mirror too, unless it is given one.
func (r *Registry) newClassRecord(c *Class, mirror heap.Handle) {
	c.Offset = c.newRecord(classRecord, memory.SizeOf[interp.Class]()+4*c.vtableSize)
	c.record = memory.At[interp.Class](r.Space.Addr(c.Offset))
	c.record.ID = uint32(len(r.classes))
	c.record.Cache = r.emptyCache
	if mirror == 0 {
		mirror = c.NewHandle(heap.Null)
	}
	c.record.Mirror = mirror
	c.record.Group = c.Group()
	r.classes = append(r.classes, c)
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
func (r *Registry) declareMethods(c *Class) {
	if c.Super != nil {
		c.vtableSize = c.Super.vtableSize
		c.finalizable = c.Super.finalizable
	}
	store := make([]Method, len(c.File.Methods))
	c.methodStore = [][]Method{store}
	c.Methods = make([]*Method, len(store))
	for i := range store {
		method := &store[i]
		c.Methods[i] = method
		r.declare(method, c, &c.File.Methods[i])
		if !method.IsStatic() && !method.IsFinal() && !c.IsInterface() {
			method.vtableSlot = c.vtableSize
			c.vtableSize++
		}
		if method.Name == "finalize" && method.Descriptor == "()V" && !method.IsStatic() {
			c.finalizable = method.Code == nil || len(method.Code.Bytes) > 1
		}
	}
}

func (r *Registry) declare(method *Method, c *Class, declaration *classfile.Method) {
	*method = Method{Class: c, Offset: c.newRecord(methodRecord, memory.SizeOf[interp.Method]())}
	method.record = memory.At[interp.Method](r.Space.Addr(method.Offset))
	*method.record = interp.Method{Entry: r.Stubs.CallGo, Class: c.Offset, ID: uint32(len(r.methods))}
	method.isIntrinsic = r.makeIntrinsic(c, declaration)
	method.setBody(declaration)
	method.Hidden = c.Hidden || c.trusted && declaration.Annotations != nil &&
		c.File.HasAnnotation(declaration.Annotations, "Ljdk/internal/vm/annotation/Hidden;")
	r.methods = append(r.methods, method)
}

// setBody gives the method a body from its class's present file, which has yet to be prepared.
func (m *Method) setBody(declaration *classfile.Method) {
	args := classfile.ArgSlots(declaration.Descriptor)
	if !declaration.Flags.Has(classfile.Static) {
		args++
	}
	layout := interp.Layout{ArgSlots: args, MaxLocals: args, MaxStack: 2}
	if code := declaration.Code; code != nil {
		layout.MaxLocals = max(code.MaxLocals, args)
		layout.MaxStack = code.MaxStack
	}
	m.Body = Body{Method: declaration, File: m.Class.File, Layout: layout}
	m.Offered = false
	m.record.Start = 0
	m.record.Budget = 0
	m.record.ArgBytes = int32(args) * interp.SlotBytes
	m.record.FrameBytes = layout.FrameBytes()
}

func (f *Field) placeStatic() {
	if f.IsReference() {
		f.Offset = uint32(f.Class.NewHandle(heap.Null))
	} else {
		f.Offset = uint32(f.Class.NewRecord(8))
	}
}

func (r *Registry) placeFields(c *Class) {
	store := make([]Field, len(c.File.Fields))
	c.Fields = make([]*Field, len(store))
	for i := range store {
		store[i] = Field{Field: &c.File.Fields[i], Class: c}
		c.Fields[i] = &store[i]
	}
	if c.Loader == r.Boot {
		for _, extra := range injectedFields(c.Name) {
			if c.FindField(extra.name, "") == nil {
				file := &classfile.Field{Flags: classfile.Private, Name: extra.name, Descriptor: extra.descriptor}
				c.Fields = append(c.Fields, &Field{Field: file, Class: c, Injected: true})
			}
		}
	}
	var instance []*Field
	for _, f := range c.Fields {
		if f.IsStatic() {
			f.placeStatic()
		} else {
			instance = append(instance, f)
		}
	}
	c.packInstance(instance)
	r.describeRefs(c, instance)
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

func (r *Registry) describeRefs(c *Class, fields []*Field) {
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
			r.Heap.ReferentOffset, r.Heap.NextOffset = f.Offset, c.FindField("next", "").Offset
		default:
			own = append(own, f.Offset)
		}
	}
	if len(own) > 0 {
		shape.RefCount += uint32(len(own))
		shape.Refs = c.NewRecord(4 * int(shape.RefCount))
		table := memory.Slice[uint32](r.Space.Addr(shape.Refs), int(shape.RefCount))
		copy(table, memory.Slice[uint32](r.Space.Addr(inherited.Refs), int(inherited.RefCount)))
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
	if c.array == nil {
		c.array = c.registry.newArrayClass(c)
		c.record.Array = c.array.Offset
	}
	return c.array
}

func (r *Registry) newArrayClass(c *Class) *Class {
	array := &Class{
		Name: "[" + c.Descriptor(), Flags: c.Flags&classfile.Public | classfile.Final | classfile.Abstract,
		Loader: c.Loader, Element: c, State: Initialized, trusted: true,
		Super: r.Known.Object, vtableSize: r.Known.Object.vtableSize,
		Interfaces: []*Class{r.BootClass("java/lang/Cloneable"), r.BootClass("java/io/Serializable")},
	}
	r.newClassRecord(array, r.joinUnit(array, Definition{}))
	array.record.Element = c.Offset
	array.record.Form = heap.RefArray
	array.record.ElementShift = uint8(bits.TrailingZeros32(SizeOfType(array.Name[1])))
	if c.Primitive != 0 {
		array.record.Form = heap.PrimitiveArray
	}
	r.newMirror(array, Definition{})
	return array
}

// newMethod makes room for a method that the class did not have when it was loaded.
func (c *Class) newMethod() *Method {
	store := make([]Method, 1)
	c.methodStore = append(c.methodStore, store)
	return &store[0]
}

// AllMethods yields Methods, and also the obsolete ones and those that the machine has added.
func (c *Class) AllMethods() iter.Seq[*Method] {
	return func(yield func(*Method) bool) {
		for _, store := range c.methodStore {
			for i := range store {
				if !yield(&store[i]) {
					return
				}
			}
		}
	}
}
