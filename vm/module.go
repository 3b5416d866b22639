package vm

import (
	"fmt"
	"strings"

	"example.com/vmdbg/vm/heap"
)

// Module is the machine's side of a java.lang.Module: enough to check access between classes.
type Module struct {
	Name, Version, Location string // all empty for an unnamed module
	Loader                  *Loader

	index   int32
	object  heap.Handle
	open    bool
	reads   map[*Module]bool `snapshot:"grows"` // nil stands for all unnamed modules
	exports map[export]bool  `snapshot:"grows"`
}

// export has a nil to for everyone, or with unnamed for all unnamed modules.
type export struct {
	pkg     string
	to      *Module
	unnamed bool
}

func (m *Machine) newModule(l *Loader) *Module {
	module := &Module{Loader: l, index: int32(len(m.modules)), object: m.Heap.NewHandle(heap.Null)}
	m.modules = append(m.modules, module)
	return module
}

func (mod *Module) bind(object heap.Ref) {
	if m := mod.Loader.machine; object != heap.Null {
		m.Heap.Set(mod.object, object)
		m.SetIntField(object, "vmModule", mod.index+1)
	}
}

// Object is the java.lang.Module.
func (mod *Module) Object() heap.Ref { return mod.Loader.machine.Heap.Get(mod.object) }

// ModuleOf is the Module of a java.lang.Module, or nil for null.
func (m *Machine) ModuleOf(object heap.Ref) *Module {
	if object == heap.Null {
		return nil
	}
	if index := m.IntField(object, "vmModule"); index != 0 {
		return m.modules[index-1]
	}
	return m.LoaderOf(m.RefField(object, "loader")).unnamed
}

// DefineModule records a named java.lang.Module and its packages, which are in internal form.
func (t *Thread) DefineModule(object heap.Ref, open bool, version, location string, packages []string) error {
	l := t.LoaderOf(t.RefField(object, "loader"))
	name := t.GoString(t.RefField(object, "name"))
	if l == t.Boot && t.Program.Patches[name] != "" {
		return fmt.Errorf("--patch-module is not supported for %s, or any other module of the bootstrap loader", name)
	}
	for _, pkg := range packages {
		if other := l.packages[pkg]; other != nil {
			return t.Throwf("java/lang/IllegalStateException",
				"Package %s for module %s is already in another module, %s, defined to the class loader", pkg, name, other.Name)
		}
	}
	mod := t.newModule(l)
	mod.Name = name
	mod.Version = version
	mod.Location = location
	mod.open = open
	mod.reads = map[*Module]bool{}
	mod.exports = map[export]bool{}
	mod.bind(object)
	for _, pkg := range packages {
		l.packages[pkg] = mod
	}
	if l == t.Boot && name == "java.base" {
		// All that is loaded so far came before its module.
		field := t.known.class.FindField("module", "")
		for _, c := range t.classes {
			field.Set(c.Mirror(), RefSlot(object))
		}
	}
	return nil
}

// SetBootUnnamedModule records the bootstrap loader's unnamed module.
func (m *Machine) SetBootUnnamedModule(object heap.Ref) { m.Boot.unnamed.bind(object) }

// AddReads lets the module read other or, if that is nil, all unnamed modules.
func (mod *Module) AddReads(other *Module) {
	if mod.Name != "" {
		mod.reads[other] = true
	}
}

// AddExport exports a package, in internal form, to one module or, if to is nil, to all.
func (mod *Module) AddExport(pkg string, to *Module) { mod.addExport(export{pkg: pkg, to: to}) }

// AddExportToUnnamed exports a package to all unnamed modules.
func (mod *Module) AddExportToUnnamed(pkg string) { mod.addExport(export{pkg: pkg, unnamed: true}) }

func (mod *Module) addExport(e export) {
	if mod.Name != "" {
		mod.exports[e] = true
	}
}

// ModuleOfPackage is the named module of the loader that holds pkg, or else its unnamed module.
func (l *Loader) ModuleOfPackage(pkg string) *Module {
	if mod := l.packages[pkg]; mod != nil {
		return mod
	}
	return l.unnamed
}

// Module is the class's module.
func (c *Class) Module() *Module {
	if c.Innermost().Primitive != 0 {
		return c.Loader.ModuleOfPackage("java/lang")
	}
	return c.Loader.ModuleOfPackage(c.Package())
}

// IsJDK reports whether the class comes from the JDK's runtime image or belongs to one that does.
func (c *Class) IsJDK() bool {
	if c.Loader == c.Loader.machine.Boot {
		return c.Innermost().Primitive != 0 || c.Loader.appended.origins == nil || c.Loader.AppendedOrigin(c.Package()) == ""
	}
	return strings.HasPrefix(c.Module().Location, "jrt:/java.") ||
		strings.HasPrefix(c.Module().Location, "jrt:/jdk.")
}

func (mod *Module) String() string {
	if mod.Name == "" {
		return "unnamed module"
	}
	return "module " + mod.Name
}

// denies says why the module may not use a public class of another, or returns "".
func (mod *Module) denies(target *Class) string {
	owner := target.Module()
	pkg := target.Package()
	switch {
	case owner == mod:
	case mod.Name != "" && owner.Name != "java.base" && !mod.reads[owner] && (owner.Name != "" || !mod.reads[nil]):
		return fmt.Sprintf("%s does not read %s", mod, owner)
	case owner.Name == "" || owner.open || owner.exports[export{pkg: pkg}] || owner.exports[export{pkg: pkg, to: mod}]:
	case mod.Name != "" || !owner.exports[export{pkg: pkg, unnamed: true}]:
		return fmt.Sprintf("%s does not export %s to %s", owner, strings.ReplaceAll(pkg, "/", "."), mod)
	}
	return ""
}

// describePair says where two classes come from, as HotSpot's messages do.
func describePair(a, b *Class) string {
	place := func(c *Class) string { return fmt.Sprintf("%s of loader %s", c.Module(), c.Loader) }
	if a.Module() == b.Module() {
		return fmt.Sprintf("%s and %s are in %s", a.JavaName(), b.JavaName(), place(a))
	}
	return fmt.Sprintf("%s is in %s; %s is in %s", a.JavaName(), place(a), b.JavaName(), place(b))
}
