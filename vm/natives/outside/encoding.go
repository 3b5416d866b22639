package outside

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/platformtext"
)

// platformText gives the bytes that stand for a String outside.
func platformText(c *vm.Call, s heap.Ref) string {
	if s == heap.Null || !c.Rules().LocaleFileNames {
		return c.GoString(s)
	}
	return vm.StateOf[platformtext.Encoding](c).Encode(c.Chars(s))
}

// decodeName turns bytes from outside into UTF-8.
func decodeName(c *vm.Call, name string) string {
	return vm.StateOf[platformtext.Encoding](c).Decode(name)
}

// newPlatformString makes a String of bytes from outside.
func newPlatformString(c *vm.Call, name string) heap.Ref { return c.NewString(decodeName(c, name)) }

func newPlatformStrings(c *vm.Call, names []string) heap.Ref {
	return vm.ArrayOf(c, "java/lang/String", names, func(name string) heap.Ref { return newPlatformString(c, name) })
}
