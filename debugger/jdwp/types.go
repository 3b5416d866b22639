package jdwp

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

func referenceTypeCommands() map[byte]command {
	return map[byte]command{
		1:  {run: typeSignature(withoutGenerics)},
		2:  {run: func(_ *client, in *reader, out *writer) { out.object(in.class().Loader.Object()) }},
		3:  {run: typeModifiers},
		4:  {run: declaredFields(withoutGenerics)},
		5:  {run: declaredMethods(withoutGenerics)},
		6:  {run: staticValues},
		7:  {run: sourceFile},
		8:  {run: nestedTypes},
		9:  {run: func(_ *client, in *reader, out *writer) { out.int(statusOf(in.class())) }},
		10: {run: interfaces},
		11: {run: func(_ *client, in *reader, out *writer) { out.object(in.class().Mirror()) }},
		12: {run: sourceDebugExtension},
		13: {run: typeSignature(withGenerics)},
		14: {run: declaredFields(withGenerics)},
		15: {run: declaredMethods(withGenerics)},
		16: {run: instances},
		17: {run: classFileVersion},
		18: {run: constantPool},
		19: {run: func(_ *client, in *reader, out *writer) { out.object(in.class().Module().Object()) }},
	}
}

func statusOf(c *vm.Class) int {
	switch {
	case c.File == nil || c.State == vm.Loaded:
		return 0
	case c.State == vm.Initialized:
		return statusVerified | statusPrepared | statusInitialized
	case c.State == vm.Erroneous:
		return statusVerified | statusPrepared | statusError
	}
	return statusVerified | statusPrepared
}

func typeSignature(g generics) func(*client, *reader, *writer) {
	return func(_ *client, in *reader, out *writer) {
		class := in.class()
		out.signature(class)
		g.write(out, genericSignatureOf(class))
	}
}

func typeModifiers(_ *client, in *reader, out *writer) {
	class := in.class()
	out.int(int(class.Modifiers() | class.Flags&classfile.Super))
}

func (in *reader) preparedClass() *vm.Class {
	class := in.class()
	require(isPrepared(class), errClassNotPrepared)
	return class
}

// classFile reads a type that is neither an array nor primitive.
func (in *reader) classFile() *classfile.Class {
	file := in.class().File
	require(file != nil, errAbsentInformation)
	return file
}

func (out *writer) modifiers(flags classfile.Flags) {
	if flags.Has(classfile.Synthetic) {
		out.int(int(flags) | syntheticBits)
	} else {
		out.int(int(flags))
	}
}

func declaredFields(g generics) func(*client, *reader, *writer) {
	return func(_ *client, in *reader, out *writer) {
		fields := slices.DeleteFunc(slices.Clone(in.preparedClass().Fields), func(f *vm.Field) bool { return f.Injected })
		writeList(out, fields, func(f *vm.Field) {
			out.field(f)
			out.name(f.Name)
			out.name(f.Descriptor)
			g.write(out, f.Signature)
			out.modifiers(f.Flags)
		})
	}
}

func declaredMethods(g generics) func(*client, *reader, *writer) {
	return func(_ *client, in *reader, out *writer) {
		writeList(out, in.preparedClass().Methods, func(m *vm.Method) {
			out.method(m)
			out.name(m.Name)
			out.name(m.Descriptor)
			g.write(out, m.Method.Signature)
			out.modifiers(m.Flags)
		})
	}
}

func staticValues(c *client, in *reader, out *writer) {
	class := in.class()
	writeList(out, readList(in, func() *vm.Field { return in.fieldOf(class) }), func(f *vm.Field) {
		require(f.IsStatic(), errInvalidFieldID)
		out.value(f.Descriptor[0], c.fieldValue(f, heap.Null))
	})
}

// fieldValue also knows the constants of a class that is not yet initialised, which HotSpot has set by then.
func (c *client) fieldValue(f *vm.Field, holder heap.Ref) interp.Slot {
	pool := &f.Class.File.Pool
	switch {
	case f.ConstantValue == 0 || f.Class.State >= vm.Initializing:
	case !f.IsReference():
		return interp.Slot(pool.Bits(f.ConstantValue))
	case !c.isReplay():
		c.changing()
		return vm.RefSlot(c.machine.InternName(pool.String(f.ConstantValue)))
	}
	return f.Get(holder)
}

func setStaticValues(_ *client, in *reader, _ *writer) { setFields(in, in.class(), heap.Null) }

// setFields reads fields of a class with their new values, and stores them if all are valid.
func setFields(in *reader, class *vm.Class, holder heap.Ref) {
	stores := readList(in, func() func() {
		f := in.fieldOf(class)
		require(f.IsStatic() || holder != heap.Null, errInvalidFieldID)
		require(!f.IsSetOnce(), errIllegalArgument) // Compiled code has its value built in.
		v := in.valueFor(f.Descriptor)
		return func() { f.Set(holder, v.slot) }
	})
	for _, store := range stores {
		store()
	}
}

func sourceFile(_ *client, in *reader, out *writer) {
	name := in.classFile().SourceFile
	require(name != "", errAbsentInformation)
	out.name(name)
}

func sourceDebugExtension(_ *client, in *reader, out *writer) {
	extension := in.classFile().SourceDebugExtension
	require(extension != "", errAbsentInformation)
	out.name(extension)
}

// nestedTypes goes by names, as HotSpot does. It leaves out anonymous classes and those nested more deeply.
func nestedTypes(c *client, in *reader, out *writer) {
	outer := in.class()
	writeList(out, c.loadedBy(outer.Loader, func(class *vm.Class) bool {
		name, nested := strings.CutPrefix(class.Name, outer.Name+"$")
		return nested && strings.TrimLeft(name, "0123456789") != "" && !strings.Contains(name, "$")
	}), out.taggedClass)
}

// loadedBy lists the chosen ones among the classes that a loader can find by name, prepared or not.
func (c *client) loadedBy(loader *vm.Loader, chosen func(*vm.Class) bool) (classes []*vm.Class) {
	for _, class := range c.machine.Classes() {
		element := class.Innermost()
		// Only the bootstrap loader may define these, so every loader means the same by them.
		isCommon := element.Primitive != 0 || strings.HasPrefix(element.Name, "java/") && !element.Hidden
		if class.Primitive == 0 && !class.IsUnloaded() && (isCommon || loader.Loaded(element.Name) == element) && chosen(class) {
			classes = append(classes, class)
		}
	}
	return classes
}

func visibleClasses(c *client, in *reader, out *writer) {
	object := in.instance("java/lang/ClassLoader", errInvalidClassLoader)
	loader := c.machine.KnownLoader(object)
	if loader == nil {
		out.int(0)
		return
	}
	writeList(out, c.loadedBy(loader, func(*vm.Class) bool { return true }), out.taggedClass)
}

func interfaces(_ *client, in *reader, out *writer) {
	class := in.preparedClass()
	if class.IsArray() {
		out.int(0)
		return
	}
	writeList(out, class.Interfaces, out.class)
}

func superclass(_ *client, in *reader, out *writer) {
	class := in.class()
	if class.IsInterface() {
		out.class(nil)
		return
	}
	out.class(class.Super)
}

func reflectedType(_ *client, in *reader, out *writer) { out.taggedClass(in.class()) }

func instances(c *client, in *reader, out *writer) {
	class := in.class()
	writeList(out, c.liveObjects(in.int(), func(object heap.Ref) bool { return c.machine.ClassOf(object) == class }), out.taggedObject)
}

func classFileVersion(_ *client, in *reader, out *writer) {
	file := in.classFile()
	out.int(int(file.Major))
	out.int(int(file.Minor))
}

func constantPool(_ *client, in *reader, out *writer) {
	pool := &in.classFile().Pool
	out.int(pool.Len())
	out.string(pool.Raw())
}
