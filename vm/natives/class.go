package natives

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

func registerClass(table vm.Natives) {
	table.Define("java/lang/Class", vm.Natives{
		"forName0":                forName,
		"getPrimitiveClass":       primitiveClass,
		"desiredAssertionStatus0": func(c *vm.Call) error { return c.ReturnBool(assertsIn(c, classArg(c, 0))) },

		"isArray":     classTest((*vm.Class).IsArray),
		"isInterface": classTest((*vm.Class).IsInterface),
		"isPrimitive": classTest(func(class *vm.Class) bool { return class.Primitive != 0 }),
		"isHidden":    classTest(func(class *vm.Class) bool { return class.Hidden }),
		"isRecord0":   classTest(isRecord),
		"isInstance": func(c *vm.Call) error {
			return c.ReturnBool(c.Ref(0) != heap.Null && c.ClassOf(c.Ref(0)).TestSubtype(thisClass(c)))
		},
		"isAssignableFrom": func(c *vm.Call) error {
			if c.Ref(0) == heap.Null {
				return c.ThrowNull()
			}
			return c.ReturnBool(classArg(c, 0).TestSubtype(thisClass(c)))
		},

		"initClassName":           initClassName,
		"getSuperclass":           superclass,
		"getInterfaces0":          func(c *vm.Call) error { return c.ReturnRef(c.NewClassArray(thisClass(c).Interfaces)) },
		"getModifiers":            func(c *vm.Call) error { return c.ReturnInt(int32(thisClass(c).Modifiers())) },
		"getClassAccessFlagsRaw0": func(c *vm.Call) error { return c.ReturnInt(int32(thisClass(c).Flags)) },
		"getClassFileVersion0":    classFileVersion,
		"getProtectionDomain0":    func(c *vm.Call) error { return c.ReturnRef(protectionDomain(c, thisClass(c))) },
		"getSigners":              signers,
		"setSigners":              setSigners,

		"getGenericSignature0": fromFile(func(c *vm.Call, class *vm.Class) error { return c.ReturnRef(nameOrNull(c, class.File.Signature)) }),
		"getRawAnnotations":    fromFile(func(c *vm.Call, class *vm.Class) error { return c.ReturnRef(bytesOrNull(c, class.File.Annotations)) }),
		"getRawTypeAnnotations": fromFile(func(c *vm.Call, class *vm.Class) error {
			return c.ReturnRef(bytesOrNull(c, class.File.TypeAnnotations))
		}),
		"getConstantPool": fromFile(constantPool),

		"getSimpleBinaryName0":    fromFile(func(c *vm.Call, class *vm.Class) error { return c.ReturnRef(nameOrNull(c, nesting(class).Name)) }),
		"getDeclaringClass0":      fromFile(declaringClass),
		"getEnclosingMethod0":     fromFile(enclosingMethod),
		"getDeclaredClasses0":     declaredClasses,
		"getPermittedSubclasses0": fromFile(permittedSubclasses),
		"getNestHost0":            nestHost,
		"getNestMembers0":         nestMembers,
	})
	table.Define("jdk/internal/reflect/Reflection", vm.Natives{
		"getClassAccessFlags": func(c *vm.Call) error { return c.ReturnInt(int32(classArg(c, 0).Flags)) },
		"areNestMates":        areNestMates,
	})
	table.Define("java/io/ObjectStreamClass", vm.Natives{
		"initNative": vm.NoWork,
		"hasStaticInitializer": func(c *vm.Call) error {
			class := classArg(c, 0)
			if err := c.Initialize(class); err != nil { // as the JDK's look-up through JNI does
				return err
			}
			return c.ReturnBool(class.DeclaredMethod("<clinit>", "()V") != nil)
		},
	})
}

// thisClass is the class that the receiver stands for.
func thisClass(c *vm.Call) *vm.Class { return c.ClassOfMirror(c.This()) }

func classTest(test func(*vm.Class) bool) vm.Native {
	return func(c *vm.Call) error { return c.ReturnBool(test(thisClass(c))) }
}

// fromFile is a method that returns null for arrays and primitive types.
func fromFile(body func(*vm.Call, *vm.Class) error) vm.Native {
	return func(c *vm.Call) error {
		if class := thisClass(c); class.File != nil {
			return body(c, class)
		}
		return c.ReturnRef(heap.Null)
	}
}

func internalName(javaName string) string { return strings.ReplaceAll(javaName, ".", "/") }

func forName(c *vm.Call) error {
	if c.Ref(0) == heap.Null {
		return c.ThrowNull()
	}
	name := c.GoName(c.Ref(0))
	if strings.Contains(name, "/") {
		return c.Throw("java/lang/ClassNotFoundException", c.GoString(c.Ref(0)))
	}
	name = internalName(name)
	if name != "" && name[0] != '[' && !classfile.ValidClassName(name) {
		return c.Throw("java/lang/ClassNotFoundException", name)
	}
	class, err := c.ForName(c.LoaderOf(c.Ref(2)), name)
	if err == nil && c.Bool(1) {
		err = c.Initialize(class)
	}
	if err != nil {
		return err
	}
	return c.ReturnRef(class.Mirror())
}

func primitiveClass(c *vm.Call) error {
	name := c.GoString(c.Ref(0))
	for _, descriptor := range []byte("ZBCSIJFDV") {
		class := c.PrimitiveClass(descriptor)
		if class.Name == name {
			return c.ReturnRef(class.Mirror())
		}
	}
	return c.Throw("java/lang/ClassNotFoundException", name)
}

func isRecord(class *vm.Class) bool {
	return class.File != nil && class.File.IsRecord && class.Flags.Has(classfile.Final) && class.File.Super == "java/lang/Record"
}

func initClassName(c *vm.Call) error {
	name := c.InternName(thisClass(c).JavaName())
	c.SetRefField(c.This(), "name", name)
	return c.ReturnRef(name)
}

func superclass(c *vm.Call) error {
	class := thisClass(c)
	if class.Super == nil || class.IsInterface() {
		return c.ReturnRef(heap.Null)
	}
	return c.ReturnRef(class.Super.Mirror())
}

func classFileVersion(c *vm.Call) error {
	if file := thisClass(c).Innermost().File; file != nil {
		return c.ReturnInt(int32(file.Minor)<<16 | int32(file.Major))
	}
	return c.ReturnInt(int32(c.Program.JDK.MaxClassVersion()))
}

func protectionDomain(c *vm.Call, class *vm.Class) heap.Ref {
	return c.RefField(class.Innermost().Mirror(), "protectionDomain")
}

func signers(c *vm.Call) error {
	array := c.RefField(c.This(), "signers")
	if array != heap.Null {
		return c.ReturnRef(c.Heap.Clone(array))
	}
	return c.ReturnRef(heap.Null)
}

func setSigners(c *vm.Call) error {
	if thisClass(c).File != nil {
		c.SetRefField(c.This(), "signers", c.Ref(0))
	}
	return nil
}

// nesting is the class's own entry among its InnerClasses, or zero.
func nesting(class *vm.Class) classfile.InnerClass {
	for _, entry := range class.File.InnerClasses {
		if entry.Inner == class.File.Name {
			return entry
		}
	}
	return classfile.InnerClass{}
}

func declaringClass(c *vm.Call, class *vm.Class) error {
	entry := nesting(class)
	if entry.Outer == "" {
		return c.ReturnRef(heap.Null)
	}
	outer, err := c.LoadClass(class.Loader, entry.Outer)
	if err != nil {
		return err
	}
	if class.Hidden || outer.File == nil || !slices.ContainsFunc(outer.File.InnerClasses, func(other classfile.InnerClass) bool {
		return other.Inner == entry.Inner && other.Outer == entry.Outer
	}) {
		return c.Throwf("java/lang/IncompatibleClassChangeError", "%s and %s disagree on InnerClasses attribute", outer.JavaName(), class.JavaName())
	}
	return c.ReturnRef(outer.Mirror())
}

func enclosingMethod(c *vm.Call, class *vm.Class) error {
	enclosing := class.File.Enclosing
	if enclosing == nil {
		return c.ReturnRef(heap.Null)
	}
	outer, err := c.LoadClass(class.Loader, enclosing.Class)
	if err != nil {
		return err
	}
	return c.ReturnRef(c.NewRefArray("java/lang/Object", outer.Mirror(), nameOrNull(c, enclosing.Name), nameOrNull(c, enclosing.Descriptor)))
}

func declaredClasses(c *vm.Call) error {
	class := thisClass(c)
	var names []string
	if class.File != nil {
		for _, entry := range class.File.InnerClasses {
			if entry.Outer == class.Name {
				names = append(names, entry.Inner)
			}
		}
	}
	members, err := loadClasses(c, class.Loader, names)
	if err != nil {
		return err
	}
	return c.ReturnRef(c.NewClassArray(members))
}

func loadClasses(c *vm.Call, loader *vm.Loader, names []string) (classes []*vm.Class, err error) {
	classes = make([]*vm.Class, len(names))
	for i, name := range names {
		classes[i], err = c.LoadClass(loader, name)
		if err != nil {
			return nil, err
		}
	}
	return classes, nil
}

// loadThoseThatExist adds to found the named classes that can be loaded, and goes on with then.
func loadThoseThatExist(c *vm.Call, loader *vm.Loader, names []string, found []*vm.Class, then func(*vm.Call, []*vm.Class) error) error {
	if len(names) == 0 {
		return then(c, slices.Clone(found))
	}
	args := []interp.Slot{
		vm.RefSlot(c.NewName(strings.ReplaceAll(names[0], "/", "."))), interp.BoolSlot(false), vm.RefSlot(loader.Object()), vm.RefSlot(heap.Null),
	}
	return c.Invoke(c.BootClass("java/lang/Class").DeclaredMethod("forName0", ""), args, func(c *vm.Call, mirror interp.Slot, thrown heap.Ref) error {
		if thrown == heap.Null {
			return loadThoseThatExist(c, loader, names[1:], append(slices.Clip(found), c.ClassOfMirror(mirror.Ref())), then)
		} else if c.ClassOf(thrown).Extends("java/lang/VirtualMachineError") {
			return vm.Thrown{Exception: thrown}
		}
		return loadThoseThatExist(c, loader, names[1:], found, then)
	})
}

func permittedSubclasses(c *vm.Call, class *vm.Class) error {
	if class.File.PermittedSubclasses == nil {
		return c.ReturnRef(heap.Null)
	}
	return loadThoseThatExist(c, class.Loader, class.File.PermittedSubclasses, nil, func(c *vm.Call, found []*vm.Class) error {
		return c.ReturnRef(c.NewClassArray(found))
	})
}

func nestHost(c *vm.Call) error {
	host, err := c.NestHost(thisClass(c))
	if err != nil {
		return err
	}
	return c.ReturnRef(host.Mirror())
}

func nestMembers(c *vm.Call) error {
	host, err := c.NestHost(thisClass(c))
	if err != nil {
		return err
	}
	return loadThoseThatExist(c, host.Loader, host.File.NestMembers, []*vm.Class{host}, func(c *vm.Call, found []*vm.Class) error {
		return c.ReturnRef(c.NewClassArray(slices.DeleteFunc(found, func(member *vm.Class) bool {
			return member != host && (member.File == nil || member.File.NestHost != host.Name || member.Loader != host.Loader)
		})))
	})
}

func areNestMates(c *vm.Call) error {
	mates, err := c.AreNestMates(classArg(c, 0), classArg(c, 1))
	if err != nil {
		return err
	}
	return c.ReturnBool(mates)
}
