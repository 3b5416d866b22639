package vm

import (
	"slices"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Field is a field of a loaded class.
type Field struct {
	*classfile.Field
	Class *Class
	// Offset is the field's place in an instance or, if it is static, in the machine's Space.
	Offset uint32
	// Injected fields are the machine's own. They follow the declared ones.
	Injected bool
}

// IsStatic reports whether the field is static.
func (f *Field) IsStatic() bool { return f.Flags.Has(classfile.Static) }

// IsReference reports whether the field holds a reference.
func (f *Field) IsReference() bool { return isReference(f.Descriptor) }

func isReference(descriptor string) bool { return descriptor[0] == 'L' || descriptor[0] == '[' }

// Addr is where the field of object is now. A static field ignores object.
func (f *Field) Addr(object heap.Ref) memory.Addr {
	if f.IsStatic() {
		object = heap.Null
	}
	return f.Class.machine.Heap.Addr(object) + memory.Addr(f.Offset)
}

// Get reads the field of object.
func (f *Field) Get(object heap.Ref) interp.Slot { return Load(f.Addr(object), f.Descriptor[0]) }

// Set writes the field of object.
func (f *Field) Set(object heap.Ref, value interp.Slot) {
	if f.IsReference() && !f.IsStatic() {
		f.Class.machine.Heap.SetRef(object, uint64(f.Offset), value.Ref())
		return
	}
	Store(f.Addr(object), f.Descriptor[0], value)
}

// Expose is called when the program is told the field's offset, with which Unsafe can access it.
func (f *Field) Expose() {
	if !f.IsExposed() {
		f.Class.exposed = append(f.Class.exposed, f)
		f.Class.machine.announceFieldExposed(f)
	}
}

// IsExposed reports whether Expose has been called.
func (f *Field) IsExposed() bool { return slices.Contains(f.Class.exposed, f) }

func (f *Field) String() string { return f.Class.JavaName() + "." + f.Name }

// Method is a method of a loaded class.
type Method struct {
	*classfile.Method
	Class  *Class
	Offset memory.Offset
	Layout interp.Layout
	// Hidden methods are glue that stack traces leave out.
	Hidden bool

	record     *interp.Method
	vtableSlot int
	// firstTarget is what a call of it first selected, and polymorphic that another was selected too.
	firstTarget *Method
	polymorphic bool
	code        memory.Offset // instruction 0, once prepared
	compiled    bool
	isIntrinsic bool
	offered     bool // a native method, to the compiler
	observed
	*methodDetails
}

// methodDetails is what only a method that has run needs.
type methodDetails struct {
	native        Native
	params        []int32            `snapshot:"shallow"` // of a native method: the frame offset of each parameter
	handlers      []bytecode.Handler `snapshot:"shallow"`
	decoded       *bytecode.Code
	flow          *bytecode.Flow
	refMaps       map[int][]int32         `snapshot:"shallow"`
	probes        map[int][]*Subscription // the owners of each instruction's probes
	preconditions map[int]*Precondition   // of the instructions with one probe
	failures      map[int]heap.Handle     // of call sites that could not be linked
}

// Record is the part of the method that running code reads.
func (m *Method) Record() *interp.Method { return m.record }

// IsStatic reports whether the method is static.
func (m *Method) IsStatic() bool { return m.Flags.Has(classfile.Static) }

// IsNative reports whether the method is native.
func (m *Method) IsNative() bool { return m.Flags.Has(classfile.Native) }

// IsAbstract reports whether the method is abstract.
func (m *Method) IsAbstract() bool { return m.Flags.Has(classfile.Abstract) }

// IsCompiled reports whether calls of the method run machine code.
func (m *Method) IsCompiled() bool { return m.compiled }

// IsFinal reports whether a call of the method can select no other.
func (m *Method) IsFinal() bool {
	return m.Flags.Has(classfile.Final|classfile.Private) || m.Class.Flags.Has(classfile.Final) || m.Name == "<init>"
}

// IsCallerSensitive reports whether the JDK marks the method as depending on its caller.
func (m *Method) IsCallerSensitive() bool {
	return m.Class.trusted && m.Class.File.HasAnnotation(m.Annotations, "Ljdk/internal/reflect/CallerSensitive;")
}

// IsProgram reports whether the method is the program's own: neither the JDK's nor generated glue.
func (m *Method) IsProgram() bool { return !m.Class.IsJDK() && !m.Hidden }

func (m *Method) String() string { return m.Class.JavaName() + "." + m.Name + m.Descriptor }

// Signature spells a method as HotSpot's messages do, as a member of class.
func Signature(class *Class, name, descriptor string) string {
	params, result := classfile.ParseMethodDescriptor(descriptor)
	text := classfile.SourceName(result) + " "
	if class != nil {
		text += class.JavaName() + "."
	}
	text += name + "("
	for i, param := range params {
		if i > 0 {
			text += ", "
		}
		text += classfile.SourceName(param)
	}
	return text + ")"
}

// Signature spells the method as HotSpot's messages do: int java.lang.String.indexOf(int, int).
func (m *Method) Signature() string { return Signature(m.Class, m.Name, m.Descriptor) }

// SizeOfType is the number of bytes that a field or element takes, by its descriptor's first byte.
func SizeOfType(descriptor byte) uint32 {
	switch descriptor {
	case 'Z', 'B':
		return 1
	case 'C', 'S':
		return 2
	case 'J', 'D':
		return 8
	}
	return 4
}

// Load reads the value at a, whose descriptor starts with the given byte.
func Load(a memory.Addr, descriptor byte) interp.Slot {
	switch descriptor {
	case 'Z', 'B':
		return interp.IntSlot(int32(*memory.At[int8](a)))
	case 'C':
		return interp.Slot(*memory.At[uint16](a))
	case 'S':
		return interp.IntSlot(int32(*memory.At[int16](a)))
	case 'J', 'D':
		return *memory.At[interp.Slot](a)
	}
	return interp.Slot(*memory.At[uint32](a))
}

// Store writes the value at a. It is not for a reference in the heap, which needs heap.SetRef.
func Store(a memory.Addr, descriptor byte, value interp.Slot) {
	switch SizeOfType(descriptor) {
	case 1:
		*memory.At[uint8](a) = uint8(value)
	case 2:
		*memory.At[uint16](a) = uint16(value)
	case 4:
		*memory.At[uint32](a) = uint32(value)
	default:
		*memory.At[interp.Slot](a) = value
	}
}
