package vm

import (
	"slices"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/internal/link"
)

const (
	// maxThreads is a quarter of what a lock word can number: that many would take more memory than most computers have.
	maxThreads = 2_000_000
	// maxConstantDepth is how deeply dynamic constants may be one another's arguments.
	maxConstantDepth = 1000
)

// checkClassBuffer refuses an array in which one of the JDK's loaders would read too large a class file.
// Left alone, it would read up to 2 GiB before the machine saw any of it.
func (t *Thread) checkClassBuffer(length int32) error {
	if length <= classfile.MaxSize {
		return nil
	}
	loaders := []string{"jdk/internal/loader/BuiltinClassLoader", "jdk/internal/loader/Loader", "java/net/URLClassLoader"}
	for frame := range t.Frames() {
		switch m := frame.Method; {
		case !m.Class.IsTrusted():
			return nil
		case m.Name == "defineClass" && slices.Contains(loaders, m.Class.Name):
			return t.Throwf(link.ClassFormat, "%v in class file %s", classfile.ErrTooLarge, t.GoString(frame.Local(1).Ref()))
		}
	}
	return nil
}
