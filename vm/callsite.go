package vm

// The JDK's java.lang.invoke does the linking of invokedynamic and of method and variable handles.
// It answers with a method to call and an appendix to pass as its last argument. The machine itself
// implements only the primitives that those methods are made of: invokeBasic and linkTo*.

import (
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const methodHandle = "java/lang/invoke/MethodHandle"

func (t *Thread) linkCallSite(method *Method, site int) error {
	in := method.Instr(site)
	from := method.Constants()
	index := classfile.Index(in.A)
	if failure := method.SiteFailure(site); failure != 0 {
		return Thrown{t.Heap.Get(failure)}
	}
	args, err := t.bootstrapArguments(from, index, 0)
	if err != nil {
		return err
	}
	_, _, descriptor := from.File.Pool.Dynamic(index)
	return t.linkInvoker(from.Class, "linkCallSite", args, classfile.ArgSlots(descriptor), in, func(thrown heap.Ref) {
		if t.ClassOf(thrown).Extends(link.LinkageError) {
			method.SetSiteFailure(site, thrown)
		}
	})
}

func (t *Thread) linkInvoker(from *Class, linker string, args []interp.Slot, pops int, in *interp.Instr, failed func(heap.Ref)) error {
	box := t.Heap.NewHandle(t.NewArrayOf("java/lang/Object", 1))
	depth := len(t.upcalls)
	err := t.callLinker(linker, append(args, RefSlot(t.Heap.Get(box))), func(t *Thread, member interp.Slot, thrown heap.Ref) error {
		appendix := t.Elements(t.Heap.Get(box))[0]
		t.Heap.FreeHandle(box)
		if thrown != heap.Null {
			failed(thrown)
			return Thrown{thrown}
		}
		var root heap.Handle
		if appendix != heap.Null {
			root = from.NewHandle(appendix)
		}
		if t.machine.rules.UnloadsClasses {
			from.NewHandle(member.Ref()) // which keeps the class of the method that is called
		}
		rewrite(in, interp.InvokeLinked, pops, memory.Offset(t.IntField(member.Ref(), "vmTarget")), memory.Offset(root))
		return nil
	})
	if len(t.upcalls) == depth || t.upcalls[depth].purpose != Linkage {
		t.Heap.FreeHandle(box)
	}
	return err
}

func (t *Thread) linkPolymorphic(from ConstantPool, method *Method, descriptor string, in *interp.Instr) error {
	pops := classfile.ArgSlots(descriptor)
	trailing := memory.Offset(in.Slot + interp.SlotBytes)
	switch method.Name {
	case "invokeBasic":
		rewrite(in, interp.InvokeBasic, pops+1, 0, 0)
	case "linkToStatic":
		rewrite(in, interp.LinkToStatic, pops, trailing, 0)
	case "linkToSpecial":
		rewrite(in, interp.LinkToSpecial, pops, trailing, 0)
	case "linkToVirtual", "linkToInterface":
		rewrite(in, interp.LinkToVirtual, pops, trailing, 0)
	case "linkToNative":
		return t.linkToNative(descriptor, in)
	default:
		typ, err := t.typeObject(from.Class.Loader, descriptor)
		if err != nil {
			return err
		}
		args := []interp.Slot{
			RefSlot(from.Class.Mirror()), interp.Slot(classfile.RefInvokeVirtual), RefSlot(method.Class.Mirror()),
			RefSlot(t.InternName(method.Name)), RefSlot(typ),
		}
		return t.linkInvoker(from.Class, "linkMethod", args, pops+1, in, func(heap.Ref) {})
	}
	return nil
}

// HandlePrimitive is a method that does what invokeBasic or a linkTo method does for one descriptor,
// for when the primitive is itself the target of a method handle. It is nil for any other method.
func (t *Thread) HandlePrimitive(declared *Method, descriptor string) (*Method, error) {
	if declared.Name != "invokeBasic" && !strings.HasPrefix(declared.Name, "linkTo") {
		return nil, nil //nolint:nilnil // documented
	}
	key := declared.Name + descriptor
	if method := t.machine.glueMethods[key]; method != nil {
		return method, nil
	}
	own, invoke := descriptor, bytecode.Invokestatic
	if !declared.IsStatic() {
		own = "(L" + methodHandle + ";" + descriptor[1:]
		invoke = bytecode.Invokevirtual
	}
	builder := classbuild.New(methodHandle + "$Primitive")
	body := builder.Method(classfile.Static, declared.Name, own)
	params, result := classfile.ParseMethodDescriptor(own)
	slot := 0
	for _, param := range params {
		body.Local(bytecode.Iload+typedOpOffset(param), slot)
		slot += classfile.Slots(param)
	}
	body.Member(invoke, methodHandle, declared.Name, descriptor).Op(bytecode.Ireturn + typedOpOffset(result))
	body.MaxLocals = slot
	body.MaxStack = slot + 2
	class, err := t.DefineClass(Definition{Loader: t.Boot, Data: builder.Bytes(), Hidden: true})
	if err != nil {
		return nil, err
	}
	t.machine.settle(class, Initialized)
	t.machine.glueMethods[key] = class.Methods[0]
	return class.Methods[0], nil
}

// typedOpOffset is how far the load or return of a type is from that of int.
func typedOpOffset(descriptor string) bytecode.Op {
	if link.IsReference(descriptor) {
		return 4
	}
	return bytecode.Op(strings.IndexByte("JFD-V", descriptor[0]) + 1)
}
