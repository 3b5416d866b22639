package natives

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/launch"
	"example.com/vmdbg/vm/memory"
)

func registerClassLoader(table vm.Natives) {
	table.Define("java/lang/ClassLoader", vm.Natives{
		"defineClass0": defineForLookup,
		"defineClass1": func(c *vm.Call) error { return defineFromArray(c, c.Ref(0), c.Ref(1), 2) },
		"defineClass2": defineFromBuffer,
		"findLoadedClass0": func(c *vm.Call) error {
			return returnClassOrNull(c, c.LoaderOf(c.This()).Loaded(internalName(c.GoName(c.Ref(0)))))
		},
		"findBootstrapClass": func(c *vm.Call) error {
			name := internalName(c.GoName(c.Ref(0)))
			if !classfile.ValidClassName(name) {
				return c.ReturnRef(heap.Null)
			}
			class, err := c.FindInBootLoader(name)
			if err != nil {
				return err
			}
			return returnClassOrNull(c, class)
		},
		"retrieveDirectives": assertionDirectives,
	})
	table.Define("jdk/internal/loader/BootLoader", vm.Natives{
		"getSystemPackageNames":    systemPackageNames,
		"getSystemPackageLocation": systemPackageLocation,
		"setBootLoaderUnnamedModule0": func(c *vm.Call) error {
			c.SetBootUnnamedModule(c.Ref(0))
			return nil
		},
	})
	table["jdk/internal/jimage/NativeImageBuffer.getNativeMap"] = func(c *vm.Call) error {
		if c.GoString(c.Ref(0)) != c.Program.JDK.ImagePath() {
			return c.ReturnRef(heap.Null)
		}
		return returnBuffer(c, memory.AddrOf(c.Image.Bytes()), len(c.Image.Bytes()))
	}
}

func returnClassOrNull(c *vm.Call, class *vm.Class) error {
	if class == nil {
		return c.ReturnRef(heap.Null)
	}
	return c.ReturnRef(class.Mirror())
}

// definitionAt reads a class file from the parameters from i on: a byte[], an offset and a length.
func definitionAt(c *vm.Call, loader, name heap.Ref, i int, domain heap.Ref) (vm.Definition, error) {
	if c.Ref(i) == heap.Null {
		return vm.Definition{}, c.ThrowNull()
	}
	data, offset, length := c.Bytes(c.Ref(i)), int(c.Int(i+1)), int(c.Int(i+2))
	if offset < 0 || length < 0 || offset+length > len(data) {
		return vm.Definition{}, c.Throwf("java/lang/ArrayIndexOutOfBoundsException",
			"Array region %d..%d out of bounds for length %d", offset, offset+length, len(data))
	}
	return newDefinition(c, loader, name, data[offset:offset+length], domain), nil
}

func newDefinition(c *vm.Call, loader, name heap.Ref, data []byte, domain heap.Ref) vm.Definition {
	return vm.Definition{Loader: c.LoaderOf(loader), Name: internalName(c.GoName(name)), Data: slices.Clone(data), ProtectionDomain: domain}
}

func returnDefined(c *vm.Call, d vm.Definition) error {
	class, err := c.DefineClass(d)
	if err != nil {
		return err
	}
	return c.ReturnRef(class.Mirror())
}

// defineFromArray serves the methods whose class file starts at parameter i and whose domain is parameter 5.
func defineFromArray(c *vm.Call, loader, name heap.Ref, i int) error {
	d, err := definitionAt(c, loader, name, i, c.Ref(5))
	if err != nil {
		return err
	}
	return returnDefined(c, d)
}

func defineFromBuffer(c *vm.Call) error {
	data := memory.Addr(c.LongField(c.Ref(2), "address")).Plus(c.Int(3)).Bytes(int(c.Int(4)))
	return returnDefined(c, newDefinition(c, c.Ref(0), c.Ref(1), data, c.Ref(5)))
}

// defineForLookup is MethodHandles.Lookup's way to define a class, which may be hidden.
func defineForLookup(c *vm.Call) error {
	const nestmate, hidden, strong = 1, 2, 4
	d, err := definitionAt(c, c.Ref(0), c.Ref(2), 3, c.Ref(6))
	if err != nil {
		return err
	}
	flags := c.Int(8)
	d.Hidden = flags&hidden != 0
	d.ClassData = c.Ref(9)
	d.Weak = d.Hidden && flags&strong == 0
	if flags&nestmate != 0 {
		d.NestHost, err = c.NestHost(classArg(c, 1))
		if err != nil {
			return err
		}
	}
	class, err := c.DefineClass(d)
	if err != nil {
		return err
	}
	prepare := func(c *vm.Call) error {
		if c.Bool(7) {
			return c.Initialize(class)
		}
		return c.Link(class)
	}
	return prepareThen(c, prepare, func(c *vm.Call) error {
		class.Release()
		return c.ReturnRef(class.Mirror())
	})
}

// bootPackages is the set of packages of which the bootstrap loader has loaded a class.
func bootPackages(c *vm.Call) map[string]bool {
	packages := map[string]bool{}
	for _, class := range c.Classes() {
		if class.Loader == c.Boot && class.File != nil && !class.Hidden { // the machine's own glue is hidden
			packages[class.Package()] = true
		}
	}
	return packages
}

// locationOf says where a package of the bootstrap loader came from. One made at run time has no location.
func locationOf(c *vm.Call, pkg string) string {
	return cmp.Or(c.Boot.ModuleOfPackage(pkg).Location, c.Boot.AppendedOrigin(pkg))
}

func systemPackageNames(c *vm.Call) error {
	names := slices.Sorted(maps.Keys(bootPackages(c)))
	if c.Rules().ListsOnlyLocatedPackages { // the JDK would put null in the place of any other
		names = slices.DeleteFunc(names, func(pkg string) bool { return locationOf(c, pkg) == "" })
	}
	return c.ReturnRef(stringArray(c, names))
}

func systemPackageLocation(c *vm.Call) error {
	pkg := c.GoName(c.Ref(0))
	location := locationOf(c, pkg)
	if location != "" && bootPackages(c)[pkg] {
		return c.ReturnRef(c.NewString(location))
	}
	return c.ReturnRef(heap.Null)
}

// assertsIn applies -ea and -da: the class's own switch, or else the nearest package's, or else the default.
func assertsIn(c *vm.Call, class *vm.Class) bool {
	find := func(name string, isPackage bool) (enabled, found bool) {
		for _, a := range slices.Backward(c.Program.Assertions) {
			if a.Name == name && a.Package == isPackage {
				return a.Enabled, true
			}
		}
		return false, false
	}
	name := class.JavaName()
	enabled, found := find(name, false)
	for more := true; !found && more; more = strings.Contains(name, ".") {
		name = name[:max(strings.LastIndexByte(name, '.'), 0)]
		enabled, found = find(name, true)
	}
	switch {
	case found:
		return enabled
	case class.Loader == c.Boot:
		return c.Program.SystemAssertions
	}
	return c.Program.UserAssertions
}

func assertionDirectives(c *vm.Call) error {
	directives := c.NewObject("java/lang/AssertionStatusDirectives")
	list := func(isPackage bool, namesField, enabledField string) {
		switches := slices.DeleteFunc(slices.Clone(c.Program.Assertions), func(a launch.Assertion) bool { return a.Package != isPackage })
		enabled := c.NewArray(c.PrimitiveClass('Z'), len(switches))
		for i, a := range switches {
			c.Bytes(enabled)[i] = byte(interp.BoolSlot(a.Enabled))
		}
		c.SetRefField(directives, enabledField, enabled)
		c.SetRefField(directives, namesField, vm.ArrayOf(c, "java/lang/String", switches, func(a launch.Assertion) heap.Ref { return c.NewString(a.Name) }))
	}
	list(false, "classes", "classEnabled")
	list(true, "packages", "packageEnabled")
	c.SetBoolField(directives, "deflt", c.Program.UserAssertions)
	return c.ReturnRef(directives)
}
