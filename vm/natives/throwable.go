package natives

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

const (
	stackTraceElement = "java/lang/StackTraceElement"
	nativeLine        = -2
)

func registerThrowable(table vm.Natives) {
	table["java/lang/Throwable.fillInStackTrace"] = fillInStackTrace
	table["java/lang/NullPointerException.getExtendedNPEMessage"] = nullPointerMessage
	table.Define(stackTraceElement, vm.Natives{
		"initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V": func(c *vm.Call) error {
			return describeBacktrace(c, c.RefField(c.Ref(1), "backtrace"))
		},
		"initStackTraceElements": func(c *vm.Call) error { return describeBacktrace(c, c.Ref(1)) },
	})
}

// fillInStackTrace leaves out the frames that are making the exception.
func fillInStackTrace(c *vm.Call) error {
	class, skip, making := c.ClassOf(c.This()), 0, "fillInStackTrace"
	for frame := range c.Frames() {
		if frame.Method.Name == "<init>" {
			making = "<init>"
		}
		if frame.Method.Name != making || !class.IsSubtypeOf(frame.Method.Class) {
			break
		}
		skip++
	}
	c.FillStackTrace(c.This(), skip)
	return c.ReturnRef(c.This())
}

func describeBacktrace(c *vm.Call, backtrace heap.Ref) error {
	elements, entries := c.Elements(c.Ref(0)), c.Backtrace(backtrace)
	if len(elements) != len(entries) {
		return c.Throw("java/lang/IndexOutOfBoundsException", "")
	}
	for i, entry := range entries {
		describeFrame(c, elements[i], c.Method(entry.Method), int(entry.BCI))
	}
	return nil
}

// describeFrame fills in a StackTraceElement.
func describeFrame(c *vm.Call, element heap.Ref, method *vm.Method, bci int) {
	class, line := method.Class, nativeLine
	if method.Code != nil {
		line = method.Code.LineAt(bci)
	}
	c.SetRefField(element, "declaringClassObject", class.Mirror())
	c.SetRefField(element, "declaringClass", c.InternName(class.JavaName()))
	c.SetRefField(element, "methodName", c.InternName(method.Name))
	c.SetRefField(element, "fileName", nameOrNull(c, class.File.SourceFile))
	c.SetRefField(element, "moduleName", nameOrNull(c, class.Module().Name))
	c.SetRefField(element, "moduleVersion", nameOrNull(c, class.Module().Version))
	c.SetIntField(element, "lineNumber", int32(line))
	loader := class.Loader.Object()
	if loader != heap.Null {
		c.SetRefField(element, "classLoaderName", c.RefField(loader, "name"))
	}
}

func nullPointerMessage(c *vm.Call) error {
	entries := c.Backtrace(c.RefField(c.This(), "backtrace"))
	if c.Program.PlainNullMessages || len(entries) == 0 || entries[0].BelowHidden || c.Method(entries[0].Method).Code == nil {
		return c.ReturnRef(heap.Null)
	}
	method := c.Method(entries[0].Method)
	return c.ReturnRef(nameOrNull(c, bytecode.NullPointerMessage(method.File, method.Method, int(entries[0].BCI))))
}
