package vm

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const handleNatives = "java/lang/invoke/MethodHandleNatives"

func (t *Thread) resolveLoad(from ConstantPool, index classfile.Index, in *interp.Instr) error {
	handle, err := t.resolveConstant(from, index, 0)
	if err != nil {
		return err
	}
	if pool := &from.File.Pool; pool.Tag(index) == classfile.TagDynamic {
		if _, _, descriptor := pool.Dynamic(index); !link.IsReference(descriptor) {
			_, value := t.Unbox(t.Heap.Get(handle))
			rewrite(in, interp.Const, 0, memory.Offset(value), memory.Offset(value>>32))
			return nil
		}
	}
	rewrite(in, interp.Root, 0, memory.Offset(handle), 0)
	return nil
}

// constantObject resolves a loadable constant, and boxes a number.
func (t *Thread) constantObject(from ConstantPool, index classfile.Index, depth int) (heap.Ref, error) {
	if tag := from.File.Pool.Tag(index); tag >= classfile.TagInteger && tag <= classfile.TagDouble {
		return t.Box("IFJD"[tag-classfile.TagInteger], interp.Slot(from.File.Pool.Bits(index))), nil
	}
	handle, err := t.resolveConstant(from, index, depth)
	if err != nil {
		return heap.Null, err
	}
	return t.Heap.Get(handle), nil
}

// resolveConstant finds the root that holds a constant. Depth counts the dynamic constants that
// wait for this one as an argument.
func (t *Thread) resolveConstant(from ConstantPool, index classfile.Index, depth int) (heap.Handle, error) {
	pool := &from.File.Pool
	switch pool.Tag(index) {
	case classfile.TagString:
		return t.stringConstant(from, index), nil
	case classfile.TagClass:
		class, err := t.ResolveClass(from, index)
		if err != nil {
			return 0, err
		}
		return class.Record().Mirror, nil
	case classfile.TagMethodType:
		if err := t.checkTypesAccess(from, pool.MethodType(index)); err != nil {
			return 0, err
		}
		return t.methodType(from.Class.Loader, pool.MethodType(index))
	}
	if known, ok := from.Resolved(index); ok {
		if known.Failed {
			return 0, Thrown{t.Heap.Get(known.Value)}
		}
		return known.Value, nil
	}
	if depth > maxConstantDepth { // as a cycle does
		return 0, t.throwStackOverflow()
	}
	linker, args, err := t.constantLinker(from, index, depth)
	if err != nil {
		return 0, err
	}
	return 0, t.callLinker(linker, args, func(t *Thread, result interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			if !t.ClassOf(thrown).Extends(link.LinkageError) {
				return Thrown{thrown}
			}
			result = RefSlot(thrown)
		}
		from.SetResolved(index, result.Ref(), thrown != heap.Null)
		return nil
	})
}

// stringConstant is the root of a string. The classes that stay for good share theirs.
func (t *Thread) stringConstant(from ConstantPool, index classfile.Index) heap.Handle {
	text := from.File.Pool.String(index)
	if from.Class.Group() == heap.Permanent {
		return t.Literal(text)
	}
	from.SetResolved(index, t.InternName(text), false)
	known, _ := from.Resolved(index)
	return known.Value
}

// constantLinker is the call that resolves a method handle or dynamic constant.
func (t *Thread) constantLinker(from ConstantPool, index classfile.Index, depth int) (method string, args []interp.Slot, err error) {
	pool := &from.File.Pool
	if pool.Tag(index) == classfile.TagDynamic {
		args, err = t.bootstrapArguments(from, index, depth)
		return "linkDynamicConstant", args, err
	}
	kind, member := pool.MethodHandle(index)
	ref := pool.Member(member)
	class, err := t.ResolveClass(from, ref.ClassIndex)
	if err == nil && kind >= classfile.RefInvokeVirtual && !from.Class.IsTrusted() {
		_, _, err = t.linker().ResolveMethod(from, member, kind == classfile.RefInvokeStatic)
	}
	if err != nil {
		return "", nil, err
	}
	typ, err := t.typeObject(from.Class.Loader, ref.Descriptor)
	if err != nil {
		return "", nil, err
	}
	args = []interp.Slot{RefSlot(from.Class.Mirror()), interp.Slot(kind), RefSlot(class.Mirror()), RefSlot(t.InternName(ref.Name)), RefSlot(typ)}
	return "linkMethodHandleConstant", args, nil
}

// bootstrapArguments are the first arguments of linkCallSite and linkDynamicConstant.
func (t *Thread) bootstrapArguments(from ConstantPool, index classfile.Index, depth int) ([]interp.Slot, error) {
	number, name, descriptor := from.File.Pool.Dynamic(index)
	bootstrap := from.File.Bootstraps[number]
	method, err := t.constantObject(from, bootstrap.Method, depth+1)
	if err != nil {
		return nil, err
	}
	typ, err := t.typeObject(from.Class.Loader, descriptor)
	if err != nil {
		return nil, err
	}
	statics := make([]heap.Ref, len(bootstrap.Args))
	for i, arg := range bootstrap.Args {
		statics[i], err = t.constantObject(from, arg, depth+1)
		if err != nil {
			return nil, err
		}
	}
	array := heap.Null
	if len(statics) > 0 {
		array = t.NewRefArray("java/lang/Object", statics...)
	}
	args := Refs(from.Class.Mirror())
	if t.machine.release.linkTakesIndex {
		args = append(args, interp.Slot(index))
	}
	return append(args, Refs(method, t.InternName(name), typ, array)...), nil
}

// checkTypesAccess resolves the classes in a method type (JVMS 5.4.3.5).
func (t *Thread) checkTypesAccess(from ConstantPool, descriptor string) error {
	params, result, err := t.LoadSignature(from.Class.Loader, descriptor)
	for _, class := range append(params, result) {
		if err == nil {
			err = t.linker().CheckClassAccess(from.Class, class)
		}
	}
	return err
}

// typeObject is the MethodType or Class of a descriptor.
func (t *Thread) typeObject(l *Loader, descriptor string) (heap.Ref, error) {
	if descriptor[0] != '(' {
		class, err := t.LoadType(l, descriptor)
		if err != nil {
			return heap.Null, err
		}
		return class.Mirror(), nil
	}
	handle, err := t.methodType(l, descriptor)
	if err != nil {
		return heap.Null, err
	}
	return t.Heap.Get(handle), nil
}

func (t *Thread) methodType(l *Loader, descriptor string) (heap.Handle, error) {
	if handle := l.MethodType(descriptor); handle != 0 {
		return handle, nil
	}
	params, result, err := t.LoadSignature(l, descriptor)
	if err != nil {
		return 0, err
	}
	return 0, t.callLinker("findMethodHandleType", Refs(result.Mirror(), t.NewClassArray(params)), onSuccess(func(t *Thread, result interp.Slot) error {
		l.SetMethodType(descriptor, result.Ref())
		return nil
	}))
}

// callLinker calls a method of MethodHandleNatives.
func (t *Thread) callLinker(name string, args []interp.Slot, then Continuation) error {
	method := t.BootMethod(handleNatives, name, "")
	if err := t.Initialize(method.Class); err != nil {
		return err
	}
	return t.upcall(Linkage, method, args, then)
}
