package debugger

// Reflection, variable handles and the atomic classes all end in Unsafe, with a field's offset. Probes
// there slow all who use it, so a watchpoint sets them only once its field's offset has been given out.

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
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

// fieldExposed is the machine's hook of that name.
func (s *Session) fieldExposed(f *vm.Field) {
	for _, b := range s.breakpoints {
		if b.field != nil && !s.muted && *b.field == newWatchedField(f.Class.Name, f.Field) {
			s.addSites(b, s.unsafeSites(b, f))
		}
	}
}

// unsafeSites lists the accessors for the type of a watchpoint's field, but for those that it has.
func (s *Session) unsafeSites(b *breakpoint, f *vm.Field) (sites []site) {
	if f == nil || !f.IsExposed() {
		return nil
	}
	kind := map[byte]string{'Z': "Boolean", 'B': "Byte", 'C': "Char", 'S': "Short", 'I': "Int", 'J': "Long", 'F': "Float", 'D': "Double"}[f.Descriptor[0]]
	if f.IsReference() {
		kind = "Reference"
	}
	bits := strings.NewReplacer("Float", "Int", "Double", "Long").Replace(kind)
	var names []string
	if b.request.Read {
		names = append(names, "get"+kind, "get"+kind+"Volatile")
	}
	if b.request.Write {
		names = append(names, "put"+kind, "put"+kind+"Volatile", "compareAndSet"+bits, "compareAndExchange"+bits)
	}
	methods := s.machine.BootClass("jdk/internal/misc/Unsafe").Methods
	for i := range methods {
		if at := (site{&methods[i], 0}); at.method.IsNative() && slices.Contains(names, at.method.Name) && !slices.Contains(b.sites, at) {
			sites = append(sites, at)
		}
	}
	return sites
}

// unsafeAccess is nil unless the frame, one of Unsafe's, is about to access the watchpoint's field.
func (s *Session) unsafeAccess(b *breakpoint, f vm.Frame) *access {
	holder, class := func() heap.Ref { return f.Local(unsafeHolder).Ref() }, s.anyLoaded(b.field.class)
	if b.field.static != (holder() == heap.Null) || !b.field.static && !s.isWatched(b, holder()) {
		return nil
	} else if !b.field.static {
		class = s.superclassNamed(holder(), b.field.class)
	}
	if class == nil {
		return nil
	}
	field, address := class.FindField(b.field.name, b.field.descriptor), memory.Addr(f.Local(unsafeOffset).Long())
	if !b.field.static {
		address += s.machine.Heap.Addr(holder())
	}
	if field == nil || field.Addr(holder()) != address {
		return nil
	}
	a := &access{writes: !strings.HasPrefix(f.Method.Name, "get"), target: func() string { return s.nameOfField(*b.field, holder()) }}
	a.old = func() inspect.Variable {
		return inspect.Variable{Descriptor: field.Descriptor, Slot: field.Get(holder())}
	}
	value := unsafeValue
	if strings.HasPrefix(f.Method.Name, "compareAnd") {
		expected, old := *f.Local(value), a.old().Slot
		if expected.Int() != old.Int() || vm.SizeOfType(field.Descriptor[0]) == 8 && expected != old {
			return nil // it will write nothing
		}
		value += classfile.Slots(field.Descriptor)
	}
	if a.next = a.old; a.writes {
		a.next = func() inspect.Variable { return inspect.Variable{Descriptor: field.Descriptor, Slot: *f.Local(value)} }
	}
	return a
}
