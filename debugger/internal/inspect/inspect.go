// Package inspect reads Java values from a stopped machine's heap, and numbers the objects that
// users see. It runs no Java, loads no class and allocates nothing there. It is not offered as API.
package inspect

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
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
	typeNames []typeNames // by interp.Class.ID

	// The tables are made when first needed: a hunt has an inspector for each run, and few read anything.
	collections func() map[string]reader
	readables   func() map[string]speller
}

// New returns an inspector for a machine.
func New(machine *vm.Machine) *Inspector {
	return &Inspector{machine: machine, numbers: newNumbering(machine), collections: sync.OnceValue(collectionTable), readables: sync.OnceValue(readableTable)}
}

// Name is how users know an object, such as Cell#17.
func (in *Inspector) Name(object heap.Ref) string {
	return string(in.AppendName(nil, object))
}

func (in *Inspector) shortType(object heap.Ref) string {
	return in.namesOf(in.machine.ClassOf(object)).short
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
	c := in.machine.ClassOf(object)
	if c.IsArray() {
		return in.machine.Heap.Length(object)
	}
	contents, isCollection := in.contentsOf(object)
	return contents.count + len(shownFields(c, isCollection))
}

// A Child is a field, an element, or a map's value with its key.
type Child struct {
	Variable
	Key *Variable
}

// Children yields an array's elements, a collection's contents or an object's fields, beginning
// with number start. Inherited fields come first.
func (in *Inspector) Children(object heap.Ref, start int) iter.Seq[Child] {
	return func(yield func(Child) bool) {
		c := in.machine.ClassOf(object)
		if c.IsArray() {
			for i := start; i < in.machine.Heap.Length(object); i++ {
				element := in.Element(object, i)
				element.Name = fmt.Sprintf("[%d]", i)
				if !yield(Child{Variable: element}) {
					return
				}
			}
			return
		}
		i := 0
		contents, isCollection := in.contentsOf(object)
		for child := range contents.all {
			i++
			if i <= start {
				continue
			}
			child.Name = fmt.Sprintf("[%d]", i-1)
			if child.Key != nil {
				child.Name = "[" + in.keyName(*child.Key) + "]"
			}
			if !yield(child) {
				return
			}
		}
		for _, f := range shownFields(c, isCollection) {
			i++
			if i > start && !yield(Child{Variable: Variable{UTF8(f.Name), f.Descriptor, f.Get(object)}}) {
				return
			}
		}
	}
}

func (in *Inspector) keyName(key Variable) string {
	if key.Object() == heap.Null {
		return "null"
	}
	if text := in.scalarText(key.Object(), glimpsedChars); text != "" {
		return text
	}
	return in.Name(key.Object())
}

// ElementAddr is where an array's element is now.
func (in *Inspector) ElementAddr(array heap.Ref, i int) memory.Addr {
	size := vm.SizeOfType(in.machine.ClassOf(array).Name[1])
	return in.machine.Heap.Addr(array) + heap.ElementsOffset + memory.Addr(i)*memory.Addr(size)
}

// Element reads an array's element.
func (in *Inspector) Element(array heap.Ref, i int) Variable {
	descriptor := in.machine.ClassOf(array).Name[1:]
	return Variable{Descriptor: descriptor, Slot: vm.Load(in.ElementAddr(array, i), descriptor[0])}
}

// shownFields leaves out the workings of strings, of the lambdas that users type, and of the collections that the tables know.
func shownFields(c *vm.Class, isCollection bool) []*vm.Field {
	if isString(c) || strings.HasSuffix(c.Name, "$$Lambda") {
		return nil
	}
	return slices.DeleteFunc(instanceFields(c), func(f *vm.Field) bool { return isCollection && isLibrary(f.Class) })
}

func instanceFields(c *vm.Class) []*vm.Field {
	if c == nil {
		return nil
	}
	fields := instanceFields(c.Super)
	for i := range c.Fields {
		f := c.Fields[i]
		if !f.IsStatic() && !f.Injected {
			fields = append(fields, f)
		}
	}
	return fields
}

func isString(c *vm.Class) bool { return c.Name == "java/lang/String" }
