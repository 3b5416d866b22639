package link

import (
	"strings"

	"example.com/vmdbg/vm/classfile"
)

// The intrinsics are methods that the JDK writes in Java, at great length, for what one instruction of
// the processor does. In every tier they are native methods instead, and so cost no tick. None can
// throw, so no stack trace shows it. Loops over arrays need no such list: see jit/internal/ssa/vectorize.go.
var intrinsics = map[string]string{"java/lang/StrictMath": "sqrt", "java/lang/Math": "fma"}

// makeIntrinsic takes the code from a method if it is one of the intrinsics, and reports whether it did.
func (r *Registry) makeIntrinsic(c *Class, file *classfile.Method) bool {
	if c.Loader != r.Boot || !file.Flags.Has(classfile.Static) || file.Code == nil || intrinsics[c.Name] != file.Name && !r.countsOnHotSpot(file) {
		return false
	}
	file.Code = nil
	file.Flags = file.Flags | classfile.Native
	return true
}

// DeclaredFlags are the method's flags as its class file has them.
func (m *Method) DeclaredFlags() classfile.Flags {
	if m.isIntrinsic {
		return m.Flags &^ classfile.Native
	}
	return m.Flags
}

// countsOnHotSpot holds for a method of JDK 17 that takes the base of a static field for its class. It is made native too.
func (r *Registry) countsOnHotSpot(m *classfile.Method) bool {
	return m.Name == "getStaticFieldFromBaseAndOffset" && strings.HasPrefix(m.Descriptor, "(Ljava/lang/Object;") && r.config.LikeHotSpot
}
