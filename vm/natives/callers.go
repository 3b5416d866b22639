package natives

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// registerCallers implements the methods that ask who is calling.
func registerCallers(table vm.Natives) {
	table["jdk/internal/reflect/Reflection.getCallerClass"] = callerClass
	table["jdk/internal/misc/VM.latestUserDefinedLoader0"] = latestUserLoader
	table["java/lang/SecurityManager.getClassContext"] = classContext
	table.Define("java/security/AccessController", vm.Natives{
		"getStackAccessControlContext":   stackAccessControlContext,
		"ensureMaterializedForStackWalk": vm.NoWork,
		"getProtectionDomain":            func(c *vm.Call) error { return c.ReturnRef(protectionDomain(c, classArg(c, 0))) },
		"getInheritedAccessControlContext": func(c *vm.Call) error {
			return c.ReturnRef(c.RefField(c.Object(), "inheritedAccessControlContext"))
		},
	})
}

func callerClass(c *vm.Call) error {
	skip := 2 // this method, and the one that wants to know
	for frame := range c.Frames() {
		skip--
		if skip < 0 && !frame.Method.IsGoBetween() {
			return c.ReturnRef(frame.Method.Class.Mirror())
		}
	}
	return c.ReturnRef(heap.Null)
}

func classContext(c *vm.Call) error {
	var classes []*vm.Class
	for frame := range c.Frames() {
		if !frame.Method.IsNative() && !frame.Method.IsGoBetween() {
			classes = append(classes, frame.Method.Class)
		}
	}
	return c.ReturnRef(c.NewClassArray(classes))
}

func latestUserLoader(c *vm.Call) error {
	for frame := range c.Frames() {
		class := frame.Method.Class
		if class.Loader == c.Boot || class.Extends("jdk/internal/reflect/MagicAccessorImpl") {
			continue
		}
		loader := class.Loader.Object()
		if c.ClassOf(loader).Name != "jdk/internal/loader/ClassLoaders$PlatformClassLoader" {
			return c.ReturnRef(loader)
		}
	}
	return c.ReturnRef(heap.Null)
}

// stackAccessControlContext gathers the callers' protection domains, down to the newest doPrivileged.
func stackAccessControlContext(c *vm.Call) error {
	var domains []heap.Ref
	privileged, given := false, heap.Null
	for frame := range c.Frames() {
		class := frame.Method.Class
		if class == c.Callee.Class && frame.Method.Name == "executePrivileged" { // (action, context, caller)
			privileged, given = true, frame.Local(1).Ref()
			caller := frame.Local(2).Ref()
			if caller != heap.Null {
				class = c.ClassOfMirror(caller)
			}
		}
		if class.Loader != c.Boot {
			domain := protectionDomain(c, class)
			if domain != heap.Null && (domains == nil || domains[len(domains)-1] != domain) {
				domains = append(domains, domain)
			}
		}
		if privileged {
			break
		}
	}
	if domains == nil && privileged && given == heap.Null {
		return c.ReturnRef(heap.Null)
	}
	class := c.BootClass("java/security/AccessControlContext")
	if err := c.Initialize(class); err != nil {
		return err
	}
	context := c.Heap.New(class.Offset)
	if domains != nil {
		c.SetRefField(context, "context", c.NewRefArray("java/security/ProtectionDomain", domains...))
	}
	c.SetRefField(context, "privilegedContext", given)
	c.SetBoolField(context, "isPrivileged", privileged)
	c.SetBoolField(context, "isAuthorized", true)
	return c.ReturnRef(context)
}
