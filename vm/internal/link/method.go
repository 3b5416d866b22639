package link

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Method is a method of a loaded class. Callers name it by its record, which it keeps for life,
// while a redefinition may give it another Body. The old body then moves to an obsolete Method with a
// record of its own, in which its frames go on.
type Method struct {
	Body
	Class  *Class
	Offset memory.Offset
	// Hidden methods are glue that stack traces leave out.
	Hidden bool

	record      *interp.Method
	vtableSlot  int
	isIntrinsic bool
	// inherited is the method of a supertype that this one only stands for. See Class.Inherited.
	inherited *Method
	obsolete  bool
	// firstTarget is what a call of it first selected, and polymorphic says that another was selected too.
	firstTarget *Method
	polymorphic bool
	entry
}

// Record is the part of the method that running code reads.
func (m *Method) Record() *interp.Method { return m.record }

// IsStatic reports whether the method is static.
func (m *Method) IsStatic() bool { return m.Flags.Has(classfile.Static) }

// IsNative reports whether the method is native.
func (m *Method) IsNative() bool { return m.Flags.Has(classfile.Native) }

// IsAbstract reports whether the method is abstract.
func (m *Method) IsAbstract() bool { return m.Flags.Has(classfile.Abstract) }

// IsFinal reports whether a call of the method can select no other.
func (m *Method) IsFinal() bool {
	if m.inherited != nil {
		return false
	}
	return m.Flags.Has(classfile.Final|classfile.Private) || m.Class.Flags.Has(classfile.Final) || m.Name == "<init>"
}

// IsCallerSensitive reports whether the JDK marks the method as depending on its caller.
func (m *Method) IsCallerSensitive() bool {
	return m.Class.trusted && m.File.HasAnnotation(m.Annotations, "Ljdk/internal/reflect/CallerSensitive;")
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

// Signature spells the method as HotSpot's messages do: int java.lang.String.IndexOf(int, int).
func (m *Method) Signature() string { return Signature(m.Class, m.Name, m.Descriptor) }

func (m *Method) isInitializer() bool { return m.Name == "<clinit>" }

// IsSynchronized reports whether a call of the method enters a monitor.
func (m *Method) IsSynchronized() bool {
	return m.Flags.Has(classfile.Synchronized) && !m.isInitializer()
}

// InvokerClass is the hidden class whose frames start a debugger's calls.
const InvokerClass = "java/lang/Thread$Invoker"

// IsInvoker reports whether the class is that one.
func (c *Class) IsInvoker() bool { return c.Hidden && c.IsTrusted() && c.File.Name == InvokerClass }

// IsGoBetween reports whether the method only passes on a reflective or method handle call.
func (m *Method) IsGoBetween() bool {
	class := m.Class
	return class.IsInvoker() || class.Name == "java/lang/reflect/Method" && m.Name == "invoke" ||
		class.Extends("jdk/internal/reflect/MethodAccessorImpl") ||
		class.Name == "java/lang/invoke/MethodHandle" && m.IsNative() ||
		m.Hidden && class.IsJDK() && class.File.HasAnnotation(m.Annotations, "Ljava/lang/invoke/LambdaForm$Compiled;")
}
