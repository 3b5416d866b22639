package vm

import (
	"errors"
	"fmt"
	"slices"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
)

// applicationLoader is the class of the loader that reads the class path and the module path.
const applicationLoader = "jdk/internal/loader/ClassLoaders$AppClassLoader"

// DefineClass derives a class from a class file (JVMS 5.3.5).
func (t *Thread) DefineClass(d Definition) (c *Class, err error) {
	d.Source = d.Data
	if !d.Hidden && t.machine.hasTransformers() {
		c, err = t.defineTransformed(d)
	} else {
		c, err = t.define(d)
	}
	if err != nil {
		return nil, err
	}
	if journal := t.machine.journal; journal.Recording() && !d.Hidden && d.Loader != t.Boot && t.ClassOf(d.Loader.Object()).Name == applicationLoader {
		journal.ClassRead(c.Name, d.Data)
	}
	return c, nil
}

func (t *Thread) define(d Definition) (*Class, error) {
	file, err := t.parse(d)
	if err != nil {
		return nil, err
	}
	c, err := t.linker().Derive(d, file)
	if err != nil {
		return nil, err
	}
	if err := t.loadSupertypes(c); err != nil {
		return nil, err
	}
	if err := t.linker().Admit(c); err != nil {
		return nil, err
	}
	t.Install(c, d)
	return c, nil
}

func (t *Thread) parse(d Definition) (*classfile.Class, error) {
	if len(d.Data) == 0 { // the JDK's loaders keep a file's length in an int
		return nil, t.Throwf(link.ClassFormat, "class file %s is empty, or so far above the limit of %d MiB that the JDK has read none of it", d.Name, classfile.MaxSize>>20)
	}
	file, err := classfile.Parse(d.Data)
	var version *classfile.VersionError
	if err == nil {
		version = &classfile.VersionError{Major: file.Major, Minor: file.Minor}
	} else if !errors.As(err, &version) {
		return nil, t.Throwf(link.ClassFormat, "%v in class file %s", err, d.Name)
	}
	const unsupported = "java/lang/UnsupportedClassVersionError"
	switch newest := t.machine.Program.JDK.MaxClassVersion(); {
	case int(version.Major) > newest:
		return nil, t.Throwf(unsupported, "%s has been compiled by a more recent version of the Java Runtime (class file version %d.%d), "+
			"this version of the Java Runtime only recognizes class file versions up to %d.0", d.Name, version.Major, version.Minor, newest)
	case err != nil:
		return nil, t.Throwf(unsupported, "%s: %v", d.Name, err)
	case version.Minor == classfile.PreviewMinor && (int(version.Major) != newest || !t.machine.Program.Preview) && d.Loader != t.Boot:
		return nil, t.Throwf(unsupported, "Preview features are not enabled for %s (class file version %d.%d). Try running with '--enable-preview'",
			d.Name, version.Major, version.Minor)
	case file.Super == "":
		return nil, t.Throwf(link.ClassFormat, "Invalid superclass index 0 in class file %s", file.Name)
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

// DefineModule records a named java.lang.Module and its packages, which are in internal form.
func (t *Thread) DefineModule(object heap.Ref, open bool, version, location string, packages []string) error {
	loader := t.LoaderOf(t.RefField(object, "loader"))
	name := t.GoString(t.RefField(object, "name"))
	if loader == t.Boot && t.machine.Program.Patches[name] != "" {
		return fmt.Errorf("--patch-module is not supported for %s, or any other module of the bootstrap loader", name)
	}
	for _, pkg := range packages {
		if other := loader.ModuleOfPackage(pkg); other.Name != "" {
			return t.Throwf("java/lang/IllegalStateException",
				"Package %s for module %s is already in another module, %s, defined to the class loader", pkg, name, other.Name)
		}
	}
	module := loader.AddModule(object, name, open, packages)
	module.Version = version
	module.Location = location
	return nil
}
