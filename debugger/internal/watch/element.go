package watch

import (
	"fmt"
	"strings"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// An Element is a watched element of one array.
type Element struct {
	Filter
	// Type is the first byte of the elements' descriptor.
	Type  byte
	Index int
}

// SitesIn lists the loads and stores of the element's type, and System.arraycopy.
func (w *Element) SitesIn(_ *core.Target, c *vm.Class) []core.Site {
	const opcodeOrder = "IJFDLBCS"
	kind := strings.NewReplacer("Z", "B", "[", "L").Replace(string(w.Type))
	offset := bytecode.Op(strings.Index(opcodeOrder, kind))
	sites := sitesOfOps(c, w.ops(bytecode.Iaload+offset, bytecode.Iastore+offset), func(bytecode.Instr) bool { return true })
	if c.Name == "java/lang/System" {
		sites = append(sites, core.EntryOf(c.DeclaredMethod("arraycopy", "")))
	}
	return sites
}

// AccessAt implements Point.
func (w *Element) AccessAt(t *core.Target, f vm.Frame) *Access {
	if f.Method.Code == nil {
		return w.copyAccess(t, f)
	}
	valueSlots := 0
	if opOf(f) >= bytecode.Iastore {
		valueSlots = classfile.Slots(string(w.Type))
	}
	array := operandFromTop(f, valueSlots+2)
	if int(operandFromTop(f, valueSlots+1).Int()) != w.Index || !w.admits(t, array.Ref()) {
		return nil
	}
	a := readOfElement(t, array, w.Index)
	if valueSlots > 0 {
		a.write(a.Old().Descriptor, operandFromTop(f, valueSlots))
	}
	return a
}

func readOfElement(t *core.Target, array *interp.Slot, index int) *Access {
	value := func() inspect.Variable { return t.Inspector.Element(array.Ref(), index) }
	name := func() string { return fmt.Sprintf("%s[%d]", t.Inspector.Name(array.Ref()), index) }
	return &Access{Name: name, Holder: func() heap.Ref { return array.Ref() }, Old: value, New: value}
}

// copyAccess looks at the arguments of System.arraycopy.
func (w *Element) copyAccess(t *core.Target, f vm.Frame) *Access {
	from, fromStart := f.Local(0), int(f.Local(1).Int())
	to, toStart := f.Local(2), int(f.Local(3).Int())
	count := int(f.Local(4).Int())
	covers := func(array *interp.Slot, start int) bool {
		return w.admits(t, array.Ref()) && w.Index >= start && w.Index < start+count
	}
	m := t.Machine
	if from.Ref() == heap.Null || !m.ClassOf(from.Ref()).IsArray() || fromStart < 0 || fromStart+count > m.Heap.Length(from.Ref()) {
		return nil // The copy will throw.
	}
	switch {
	case w.Write && covers(to, toStart):
		a := readOfElement(t, to, w.Index)
		a.Writes = true
		a.New = readOfElement(t, from, w.Index-toStart+fromStart).Old
		return a
	case w.Read && covers(from, fromStart):
		return readOfElement(t, from, w.Index)
	}
	return nil
}
