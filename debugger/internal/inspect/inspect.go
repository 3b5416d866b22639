// Package inspect reads Java values from a stopped machine's heap, and numbers the objects that
// users see. It runs no Java, loads no class and allocates nothing there. It is not offered as API.
package inspect

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// A Variable is a value with what was declared about it.
type Variable struct {
	Name       string // in UTF-8
	Descriptor string
	Slot       interp.Slot
}

// Object is the object that the variable refers to, or null if it is a primitive.
func (v Variable) Object() heap.Ref {
	if v.Descriptor[0] == 'L' || v.Descriptor[0] == '[' {
		return v.Slot.Ref()
	}
	return heap.Null
}

// Reference is a variable without a name that refers to an object.
func Reference(object heap.Ref) Variable {
	return Variable{Descriptor: "Ljava/lang/Object;", Slot: vm.RefSlot(object)}
}

// UTF8 converts a name from a class file. The result is a copy, so it outlives the machine, whose
// names are parts of a mapped file.
func UTF8(name string) string { return string(utf16.Decode(classfile.DecodeString(name))) }

// An Inspector reads one machine.
type Inspector struct {
	machine   *vm.Machine
	numbers   numbering
	typeNames []string // by interp.Class.ID
}

// New returns an inspector for a machine.
func New(machine *vm.Machine) *Inspector {
	return &Inspector{machine: machine, numbers: newNumbering(machine)}
}

// Name is how users know an object, such as Cell#17.
func (in *Inspector) Name(object heap.Ref) string {
	return string(in.AppendName(nil, object))
}

func (in *Inspector) shortType(object heap.Ref) string {
	name := in.ClassName(in.machine.ClassOf(object))
	return name[strings.LastIndexByte(name, '.')+1:]
}

// Type is the class of the object that a variable refers to, or else its declared type.
func (in *Inspector) Type(v Variable) string {
	if object := v.Object(); object != heap.Null {
		return in.ClassName(in.machine.ClassOf(object))
	}
	return UTF8(classfile.SourceName(v.Descriptor))
}

// Count is the number of an object's children.
func (in *Inspector) Count(object heap.Ref) int {
	switch c := in.machine.ClassOf(object); {
	case c.IsArray():
		return in.machine.Heap.Length(object)
	case isString(c):
		return 0
	default:
		return len(instanceFields(c))
	}
}

// Child is an element of an array, or a field of any other object. Inherited fields come first.
func (in *Inspector) Child(object heap.Ref, i int) Variable {
	c := in.machine.ClassOf(object)
	if !c.IsArray() {
		f := instanceFields(c)[i]
		return Variable{UTF8(f.Name), f.Descriptor, f.Get(object)}
	}
	descriptor := c.Element.Descriptor()
	offset := heap.ElementsOffset + memory.Addr(i)*memory.Addr(vm.SizeOfType(descriptor[0]))
	return Variable{fmt.Sprintf("[%d]", i), descriptor, vm.Load(in.machine.Heap.Addr(object)+offset, descriptor[0])}
}

func instanceFields(c *vm.Class) []*vm.Field {
	if c == nil {
		return nil
	}
	fields := instanceFields(c.Super)
	for i := range c.Fields {
		if f := &c.Fields[i]; !f.IsStatic() && !f.Injected {
			fields = append(fields, f)
		}
	}
	return fields
}

func isString(c *vm.Class) bool { return c.Name == "java/lang/String" }
