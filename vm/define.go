package vm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// applicationLoader is the class of the loader that reads the class path and the module path.
const applicationLoader = "jdk/internal/loader/ClassLoaders$AppClassLoader"

// Definition is a request to define a class.
type Definition struct {
	Loader *Loader
	// Name is the internal name that the class must have, or that a hidden class is to take. It may
	// be empty.
	Name             string
	Data             []byte // which the class keeps, so it must not lie in the heap
	ProtectionDomain heap.Ref
	ClassData        heap.Ref
	Hidden           bool
	NestHost         *Class // whose nest a hidden class joins, or nil
}

// DefineClass derives a class from a class file (JVMS 5.3.5).
func (t *Thread) DefineClass(d Definition) (*Class, error) {
	file, err := t.parse(d)
	if err != nil {
		return nil, err
	}
	c := &Class{Name: file.Name, File: file, Loader: d.Loader, Hidden: d.Hidden, nestHost: d.NestHost}
	switch {
	case d.Hidden:
		if d.Name != "" {
			c.Name = d.Name
		}
		c.Name += fmt.Sprintf("+0x%016x", len(t.classes))
	case d.Name != "" && d.Name != file.Name:
		return nil, t.Throwf(noClassDef, "%s (wrong name: %s)", d.Name, file.Name)
	case d.Loader.classes[file.Name] != nil:
		return nil, t.Throwf(linkageError, "loader %s attempted duplicate class definition for %s.", d.Loader, c.JavaName())
	}
	c.trusted = c.IsJDK()
	if !c.trusted {
		if isReserved(file.Name) {
			return nil, t.Throw("java/lang/SecurityException", "Prohibited package name: "+strings.ReplaceAll(c.Package(), "/", "."))
		}
		if err := file.Check(); err != nil {
			return nil, t.Throwf(classFormat, "%v in class file %s", err, file.Name)
		}
	}
	if err := t.loadSupertypes(c); err != nil {
		return nil, err
	}
	c.trusted = c.trusted || c.Super.Extends("jdk/internal/reflect/MagicAccessorImpl") && c.Super.trusted &&
		t.ClassOf(d.Loader.Object()).Name == "jdk/internal/reflect/DelegatingClassLoader"
	if !c.trusted {
		if err := t.checkSupertypes(c); err != nil {
			return nil, err
		}
	}
	if err := t.checkAgreed(c.Loader, c); err != nil {
		return nil, err
	}
	if t.journal.Recording() && !d.Hidden && d.Loader != t.Boot && t.ClassOf(d.Loader.Object()).Name == applicationLoader {
		t.journal.ClassRead(c.Name, d.Data)
	}
	t.install(c, d)
	return c, nil
}

func (t *Thread) parse(d Definition) (*classfile.Class, error) {
	if len(d.Data) == 0 { // the JDK's loaders keep a file's length in an int
		return nil, t.Throwf(classFormat, "class file %s is empty, or so far above the limit of %d MiB that the JDK has read none of it", d.Name, classfile.MaxSize>>20)
	}
	file, err := classfile.Parse(d.Data)
	var version *classfile.VersionError
	if err == nil {
		version = &classfile.VersionError{Major: file.Major, Minor: file.Minor}
	} else if !errors.As(err, &version) {
		return nil, t.Throwf(classFormat, "%v in class file %s", err, d.Name)
	}
	const unsupported = "java/lang/UnsupportedClassVersionError"
	switch newest := t.Program.JDK.MaxClassVersion(); {
	case int(version.Major) > newest:
		return nil, t.Throwf(unsupported, "%s has been compiled by a more recent version of the Java Runtime (class file version %d.%d), "+
			"this version of the Java Runtime only recognizes class file versions up to %d.0", d.Name, version.Major, version.Minor, newest)
	case err != nil:
		return nil, t.Throwf(unsupported, "%s: %v", d.Name, err)
	case version.Minor == classfile.PreviewMinor && (int(version.Major) != newest || !t.Program.Preview) && d.Loader != t.Boot:
		return nil, t.Throwf(unsupported, "Preview features are not enabled for %s (class file version %d.%d). Try running with '--enable-preview'",
			d.Name, version.Major, version.Minor)
	case file.Super == "":
		return nil, t.Throwf(classFormat, "Invalid superclass index 0 in class file %s", file.Name)
	}
	return file, nil
}

func (t *Thread) loadSupertypes(c *Class) error {
	if slices.ContainsFunc(t.upcalls, func(u upcall) bool {
		return u.defines != nil && u.defines.Loader == c.Loader && u.defines.Name == c.Name
	}) {
		return t.Throw("java/lang/ClassCircularityError", c.Name)
	}
	depth := len(t.upcalls)
	for i, name := range append([]string{c.File.Super}, c.File.Interfaces...) {
		super, err := t.LoadClass(c.Loader, name)
		if err != nil {
			if len(t.upcalls) > depth {
				t.upcalls[depth].defines = c
			}
			return err
		}
		if i == 0 {
			c.Super = super
		} else {
			c.Interfaces = append(c.Interfaces, super)
		}
	}
	return nil
}

func (t *Thread) checkSupertypes(c *Class) error {
	if err := t.checkSupertypeCount(c); err != nil {
		return err
	}
	name := c.JavaName()
	switch {
	case c.Super.IsInterface():
		return t.Throwf(incompatibleChange, "class %s has interface %s as super class", name, c.Super.JavaName())
	case c.Super.Flags.Has(classfile.Final):
		return t.Throwf(incompatibleChange, "class %s cannot inherit from final class %s", name, c.Super.JavaName())
	}
	for i, super := range append([]*Class{c.Super}, c.Interfaces...) {
		if i > 0 && !super.IsInterface() {
			return t.Throwf(incompatibleChange, "class %s can not implement %s, because it is not an interface", name, super.JavaName())
		}
		if permitted := super.File.PermittedSubclasses; permitted != nil && (!slices.Contains(permitted, c.Name) || c.Module() != super.Module() ||
			!c.File.Flags.Has(classfile.Public) && !c.samePackage(super)) {
			return t.Throwf(incompatibleChange, "class %s cannot inherit from sealed %s %s", name, super.kind(), super.JavaName())
		}
		if err := t.checkClassAccess(c, super); err != nil {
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
			final := &super.Methods[i]
			if final.Flags&(classfile.Final|classfile.Static|classfile.Private) != classfile.Final ||
				!final.Flags.Has(classfile.Public|classfile.Protected) && !c.samePackage(super) {
				continue
			}
			if overriding[[2]string{final.Name, final.Descriptor}] {
				return t.Throwf(incompatibleChange, "class %s overrides final method %s", name, final)
			}
		}
	}
	return nil
}
