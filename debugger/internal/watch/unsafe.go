package watch

// Reflection, variable handles and the atomic classes all end in Unsafe, with a field's offset. Probes
// there slow all who use it, so a watchpoint sets them only once its field's offset has been given out.

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// The locals of Unsafe's accessors. The offset takes two.
const (
	unsafeHolder = 1
	unsafeOffset = 2
	unsafeValue  = 4
)

// unsafeSites lists the accessors of Unsafe that could reach a field, if that is the watched one and
// its offset has been given out.
func (w *Field) unsafeSites(t *core.Target, f *vm.Field) (sites []core.Site) {
	if f == nil || !f.IsExposed() || symbols.FieldOf(f.Class.Name, f.Field) != w.Field {
		return nil
	}
	kind := map[byte]string{'Z': "Boolean", 'B': "Byte", 'C': "Char", 'S': "Short", 'I': "Int", 'J': "Long", 'F': "Float", 'D': "Double"}[f.Descriptor[0]]
	if f.IsReference() {
		kind = "Reference"
	}
	bits := strings.NewReplacer("Float", "Int", "Double", "Long").Replace(kind)
	var names []string
	if w.Read {
		names = append(names, "get"+kind, "get"+kind+"Volatile")
	}
	if w.Write {
		names = append(names, "put"+kind, "put"+kind+"Volatile", "compareAndSet"+bits, "compareAndExchange"+bits)
	}
	methods := t.Machine.BootClass("jdk/internal/misc/Unsafe").Methods
	for i := range methods {
		m := methods[i]
		if m.IsNative() && slices.Contains(names, m.Name) {
			sites = append(sites, core.EntryOf(m))
		}
	}
	return sites
}

// unsafeAccess is nil unless the frame, one of Unsafe's, is about to access the field.
func (w *Field) unsafeAccess(t *core.Target, f vm.Frame) *Access {
	holder := func() heap.Ref { return f.Local(unsafeHolder).Ref() }
	address := memory.Addr(f.Local(unsafeOffset).Long())
	var class *vm.Class
	switch {
	case w.Static && holder() == heap.Null:
		class = t.Symbols.AnyLoaded(w.Class)
	case !w.Static && w.admits(t, holder()):
		class = w.classOf(t, holder())
		address += t.Machine.Heap.Addr(holder())
	}
	if class == nil {
		return nil
	}
	field := class.FindField(w.Name, w.Descriptor)
	if field == nil || field.Addr(holder()) != address {
		return nil
	}
	a := w.read(t, class, holder)
	value := unsafeValue
	if strings.HasPrefix(f.Method.Name, "compareAnd") {
		expected := *f.Local(value)
		old := a.Old().Slot
		if expected.Int() != old.Int() || vm.SizeOfType(w.Descriptor[0]) == 8 && expected != old {
			return nil // The comparison will fail, so nothing is written.
		}
		value += classfile.Slots(w.Descriptor)
	}
	if !strings.HasPrefix(f.Method.Name, "get") {
		a.write(w.Descriptor, f.Local(value))
	}
	return a
}
