package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// Definition is a request to define a class.
type Definition struct {
	Loader *Loader
	// Name is the internal name that the class must have, or that a hidden class is to take. It may
	// be empty.
	Name string
	Data []byte // which the class keeps, so it must not lie in the heap
	// Source is Data as it was before the transformers that take part in a retransformation.
	Source           []byte
	ProtectionDomain heap.Ref
	ClassData        heap.Ref
	Hidden           bool
	// Weak lets a hidden class be unloaded before its loader, once it has been released.
	Weak     bool
	NestHost *Class // whose nest a hidden class joins, or nil
}

// Derive makes a class of a parsed class file, and checks what needs no other class (JVMS 5.3.5).
// The caller then gives it its supertypes, and calls Admit.
func (l Linker) Derive(d Definition, file *classfile.Class) (*Class, error) {
	c := &Class{Name: file.Name, File: file, Loader: d.Loader, Hidden: d.Hidden, nestHost: d.NestHost}
	switch {
	case d.Hidden:
		c.Name = fmt.Sprintf("%s+0x%016x", cmp.Or(d.Name, file.Name), len(d.Loader.registry.classes))
	case d.Name != "" && d.Name != file.Name:
		return nil, l.Throwf(NoClassDef, "%s (wrong name: %s)", d.Name, file.Name)
	case d.Loader.classes[file.Name] != nil:
		return nil, l.Throwf(LinkageError, "loader %s attempted duplicate class definition for %s.", d.Loader, c.JavaName())
	}
	c.trusted = c.IsJDK()
	if c.trusted {
		return c, nil
	}
	if isReserved(file.Name) {
		return nil, l.Throwf("java/lang/SecurityException", "Prohibited package name: %s", strings.ReplaceAll(c.Package(), "/", "."))
	}
	err := file.Check()
	if err == nil && d.Loader.registry.config.LikeHotSpot {
		err = file.CheckVariables()
	}
	if err != nil {
		return nil, l.Throwf(ClassFormat, "%v in class file %s", err, file.Name)
	}
	return c, nil
}

// Admit checks a derived class against its supertypes and its loader's constraints. It may then be installed.
func (l Linker) Admit(c *Class) error {
	c.trusted = c.trusted || c.isReflectionAccessor()
	if !c.trusted {
		if err := l.checkSupertypes(c); err != nil {
			return err
		}
	}
	return l.checkConstraint(c.Loader, c)
}

// isReflectionAccessor holds for the classes that JDK 17 generates for reflection, which break the rules of access.
func (c *Class) isReflectionAccessor() bool {
	return c.Super.trusted && c.Super.Extends("jdk/internal/reflect/MagicAccessorImpl") &&
		c.Loader.registry.ClassOf(c.Loader.Object()).Name == "jdk/internal/reflect/DelegatingClassLoader"
}

// Initiate records that a loader has answered with a class when asked for its name (JVMS 5.3.2).
func (l Linker) Initiate(loader *Loader, c *Class) error {
	if loader.classes[c.Name] != nil {
		return nil
	}
	if err := l.checkConstraint(loader, c); err != nil {
		return err
	}
	loader.record(c)
	c.registry.keep(loader.unit, c)
	return nil
}

// maxSupertypes counts a class's superclasses and all its interfaces. Each class keeps a list of
// them, so without a limit a hierarchy would cost the square of its depth.
const maxSupertypes = 1024

func (l Linker) checkSupertypeCount(c *Class) error {
	if c.Super.depth+1+len(c.gatherInterfaces()) > maxSupertypes {
		return l.Throwf(LinkageError, "class %s has more than the limit of %d supertypes", c.JavaName(), maxSupertypes)
	}
	return nil
}

func (l Linker) checkSupertypes(c *Class) error {
	if err := l.checkSupertypeCount(c); err != nil {
		return err
	}
	name := c.JavaName()
	switch {
	case c.Super.IsInterface():
		return l.Throwf(IncompatibleChange, "class %s has interface %s as super class", name, c.Super.JavaName())
	case c.Super.Flags.Has(classfile.Final):
		return l.Throwf(IncompatibleChange, "class %s cannot inherit from final class %s", name, c.Super.JavaName())
	}
	for i, super := range append([]*Class{c.Super}, c.Interfaces...) {
		if i > 0 && !super.IsInterface() {
			return l.Throwf(IncompatibleChange, "class %s can not implement %s, because it is not an interface", name, super.JavaName())
		}
		if permitted := super.File.PermittedSubclasses; permitted != nil && (!slices.Contains(permitted, c.Name) || c.Module() != super.Module() ||
			!c.File.Flags.Has(classfile.Public) && !c.samePackage(super)) {
			return l.Throwf(IncompatibleChange, "class %s cannot inherit from sealed %s %s", name, super.kind(), super.JavaName())
		}
		if err := l.CheckClassAccess(c, super); err != nil {
			return err
		}
	}
	overriding := make(map[[2]string]bool, len(c.File.Methods))
	for i := range c.File.Methods {
		m := &c.File.Methods[i]
		overriding[[2]string{m.Name, m.Descriptor}] = !m.Flags.Has(classfile.Static | classfile.Private)
	}
	for super := c.Super; super != nil; super = super.Super {
		for i := range super.Methods {
			final := super.Methods[i]
			if final.Flags&(classfile.Final|classfile.Static|classfile.Private) != classfile.Final ||
				!final.Flags.Has(classfile.Public|classfile.Protected) && !c.samePackage(super) {
				continue
			}
			if overriding[[2]string{final.Name, final.Descriptor}] {
				return l.Throwf(IncompatibleChange, "class %s overrides final method %s", name, final)
			}
		}
	}
	return nil
}
