package link

import (
	"fmt"
	"strings"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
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

func (r *Registry) newModule(l *Loader) *Module {
	module := &Module{Loader: l, index: int32(len(r.modules)), object: l.newHandle(heap.Null)}
	r.modules = append(r.modules, module)
	return module
}

func (mod *Module) bind(object heap.Ref) {
	if object != heap.Null {
		r := mod.Loader.registry
		r.Heap.Set(mod.object, object)
		r.MustField(object, "vmModule").Set(object, interp.IntSlot(mod.index+1))
	}
}

// AddModule records a named java.lang.Module of the loader and its packages, which are in internal form.
func (l *Loader) AddModule(object heap.Ref, name string, open bool, packages []string) *Module {
	r := l.registry
	mod := r.newModule(l)
	mod.Name = name
	mod.open = open
	mod.reads = map[*Module]bool{}
	mod.exports = map[export]bool{}
	mod.bind(object)
	for _, pkg := range packages {
		l.packages[pkg] = mod
	}
	if l == r.Boot && name == "java.base" {
		// All that is loaded so far came before its module.
		for _, c := range r.classes {
			r.Known.mirror.module.Set(c.Mirror(), interp.Slot(object))
		}
	}
	return mod
}

// Object is the java.lang.Module.
func (mod *Module) Object() heap.Ref { return mod.Loader.registry.Heap.Get(mod.object) }

// Modules lists the modules, named and unnamed. That of an unloaded loader is nil.
func (r *Registry) Modules() []*Module { return r.modules }

// ModuleOf is the Module of a java.lang.Module, or nil for null.
func (r *Registry) ModuleOf(object heap.Ref) *Module {
	if object == heap.Null {
		return nil
	}
	if index := r.MustField(object, "vmModule").Get(object).Int(); index != 0 {
		return r.modules[index-1]
	}
	return r.LoaderOf(r.refField(object, "loader")).unnamed
}

// SetBootUnnamedModule records the bootstrap loader's unnamed module.
func (r *Registry) SetBootUnnamedModule(object heap.Ref) { r.Boot.unnamed.bind(object) }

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
	if c.Loader == c.Loader.registry.Boot {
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

// DescribePair says where two classes come from, as HotSpot's messages do.
func DescribePair(a, b *Class) string {
	place := func(c *Class) string { return fmt.Sprintf("%s of loader %s", c.Module(), c.Loader) }
	if a.Module() == b.Module() {
		return fmt.Sprintf("%s and %s are in %s", a.JavaName(), b.JavaName(), place(a))
	}
	return fmt.Sprintf("%s is in %s; %s is in %s", a.JavaName(), place(a), b.JavaName(), place(b))
}
