package watch

import (
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// A Field is a watched field.
type Field struct {
	Filter
	symbols.Field
}

// SitesIn lists the instructions that name the field and, for its own class, the accessors of Unsafe.
func (w *Field) SitesIn(t *core.Target, c *vm.Class) (sites []core.Site) {
	if c.Name == w.Class {
		sites = w.unsafeSites(t, c.FindField(w.Name, w.Descriptor))
	}
	return append(sites, w.BytecodeSitesIn(t, c)...)
}

// BytecodeSitesIn lists only the instructions that name the field.
func (w *Field) BytecodeSitesIn(t *core.Target, c *vm.Class) []core.Site {
	refs := w.referencesIn(t, &c.File.Pool)
	if refs == nil {
		return nil
	}
	ops := w.ops(bytecode.Getfield, bytecode.Putfield)
	if w.Static {
		ops = w.ops(bytecode.Getstatic, bytecode.Putstatic)
	}
	return sitesOfOps(c, ops, func(in bytecode.Instr) bool { return slices.Contains(refs, in.Index()) })
}

// referencesIn lists the constants that resolve to the field. They may name a subclass of its class.
func (w *Field) referencesIn(t *core.Target, pool *classfile.Pool) (refs []classfile.Index) {
	isField := func(f *classfile.Field) bool { return f.Name == w.Name && f.Descriptor == w.Descriptor }
	for i := classfile.Index(1); int(i) < pool.Len(); i++ {
		if pool.Tag(i) != classfile.TagFieldref {
			continue
		}
		member := pool.Member(i)
		if member.Name != w.Name || member.Descriptor != w.Descriptor {
			continue
		}
		owner, _ := t.Symbols.DeclarerOf(member.Class, isField)
		if owner == w.Class {
			refs = append(refs, i)
		}
	}
	return refs
}

// AccessAt implements Point.
func (w *Field) AccessAt(t *core.Target, f vm.Frame) *Access {
	if f.Method.Code == nil {
		return w.unsafeAccess(t, f)
	}
	valueSlots := 0
	if opOf(f) == bytecode.Putfield || opOf(f) == bytecode.Putstatic {
		valueSlots = classfile.Slots(w.Descriptor)
	}
	var a *Access
	if w.Static {
		a = w.staticRead(t, f.Method.Class.Loader)
	} else {
		holder := operandFromTop(f, valueSlots+1)
		if !w.admits(t, holder.Ref()) {
			return nil
		}
		a = w.read(t, w.classOf(t, holder.Ref()), func() heap.Ref { return holder.Ref() })
	}
	if valueSlots > 0 {
		a.write(w.Descriptor, operandFromTop(f, valueSlots))
	}
	return a
}

func (w *Field) staticRead(t *core.Target, loader *vm.Loader) *Access {
	class := loader.Loaded(w.Class)
	if class == nil {
		class = t.Symbols.AnyLoaded(w.Class)
	}
	a := w.read(t, class, func() heap.Ref { return heap.Null })
	a.Uninitialized = class == nil || class.State < vm.Initializing && class.DeclaredMethod("<clinit>", "") != nil
	return a
}

// read is a read of the field as a class declares it. The class is nil if it has not been loaded.
func (w *Field) read(t *core.Target, class *vm.Class, holder func() heap.Ref) *Access {
	value := func() inspect.Variable {
		v := inspect.Variable{Descriptor: w.Descriptor}
		if declared := class.FindField(w.Name, w.Descriptor); declared != nil {
			v.Slot = declared.Get(holder())
		}
		return v
	}
	name := func() string {
		if w.Static {
			return symbols.SimpleName(symbols.BinaryName(w.Class)) + "." + inspect.UTF8(w.Name)
		}
		return t.Inspector.Name(holder()) + "." + inspect.UTF8(w.Name)
	}
	return &Access{Name: name, Holder: holder, Old: value, New: value}
}

// classOf is the field's class among the superclasses of an object, or nil.
func (w *Field) classOf(t *core.Target, object heap.Ref) *vm.Class {
	class := t.Machine.ClassOf(object)
	for class != nil && class.Name != w.Class {
		class = class.Super
	}
	return class
}
