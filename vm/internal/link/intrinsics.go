package link

import (
	"strings"

	"example.com/vmdbg/vm/classfile"
)

// The intrinsics are methods that the JDK writes in Java, at great length, for what the processor has
// instructions for. In every tier they are native methods instead, and so cost no tick. None can
// throw, so no stack trace shows it. Loops over arrays need no such list: see jit/internal/ssa/vectorize.go.
func (r *Registry) isIntrinsic(class string, m *classfile.Method) bool {
	switch class {
	case "java/lang/StrictMath":
		return m.Name == "sqrt"
	case "java/lang/Math":
		return m.Name == "fma"
	case "jdk/internal/misc/Unsafe":
		takesByteOrder := strings.Contains(m.Descriptor, "Z")
		return r.config.NativeUnalignedAccess && strings.HasSuffix(m.Name, "Unaligned") && !takesByteOrder
	case "sun/security/provider/MD5", "sun/security/provider/SHA", "sun/security/provider/SHA2", "sun/security/provider/SHA5":
		return r.config.NativeCryptography && m.Name == "implCompress0"
	case "java/util/zip/CRC32C":
		return r.config.NativeCryptography && (m.Name == "updateBytes" || m.Name == "updateDirectByteBuffer")
	case "com/sun/crypto/provider/GHASH":
		return r.config.NativeCryptography && m.Name == "processBlocks"
	case "java/math/BigInteger":
		return r.config.NativeCryptography && (m.Name == "implMontgomeryMultiply" || m.Name == "implMontgomerySquare")
	}
	return m.Flags.Has(classfile.Static) && r.countsOnHotSpot(m)
}

// makeIntrinsic takes the code from a method if it is one of the intrinsics, and reports whether it did.
func (r *Registry) makeIntrinsic(c *Class, file *classfile.Method) bool {
	if c.Loader != r.Boot || file.Code == nil || !r.isIntrinsic(c.Name, file) {
		return false
	}
	file.Code = nil
	file.Flags |= classfile.Native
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
