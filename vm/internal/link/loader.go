package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// Loader is the machine's side of a class loader.
type Loader struct {
	registry    *Registry
	number      int
	unit        *unit // nil for a loader that is never unloaded
	object      heap.Handle
	classes     map[string]*Class  `snapshot:"grows"` // those that it has defined or initiated
	packages    map[string]*Module `snapshot:"grows"`
	unnamed     *Module
	methodTypes map[string]heap.Handle
	constraints map[string]*constraint
	appended    appendedClasses // of the bootstrap loader
}

func (r *Registry) newLoader(object heap.Ref) *Loader {
	l := &Loader{
		registry: r, number: len(r.loaders),
		classes: map[string]*Class{}, packages: map[string]*Module{}, methodTypes: map[string]heap.Handle{},
	}
	if r.config.Unloads && object != heap.Null && !strings.HasPrefix(r.ClassOf(object).Name, "jdk/internal/loader/ClassLoaders$") {
		l.unit, l.object = r.newUnit(object)
		l.unit.loader = l
	} else {
		l.object = r.Heap.NewHandle(object)
	}
	r.loaders = append(r.loaders, l)
	l.unnamed = r.newModule(l)
	return l
}

// newHandle makes a root that lasts as long as the loader.
func (l *Loader) newHandle(r heap.Ref) heap.Handle {
	return l.registry.Heap.NewHandleIn(l.unit.heapGroup(), r)
}

// LoaderOf is the Loader of a java.lang.ClassLoader, or Boot for null.
func (r *Registry) LoaderOf(object heap.Ref) *Loader {
	if object == heap.Null {
		return r.Boot
	}
	number := r.MustField(object, "vmLoader")
	if index := number.Get(object).Int(); index != 0 {
		return r.loaders[index]
	}
	number.Set(object, interp.Slot(len(r.loaders)))
	l := r.newLoader(object)
	l.unnamed.bind(r.BootClass("java/lang/ClassLoader").FindField("unnamedModule", "").Get(object).Ref())
	return l
}

// KnownLoader is LoaderOf that makes no Loader. It is nil for a class loader that the machine has not met.
func (r *Registry) KnownLoader(object heap.Ref) *Loader {
	if object != heap.Null && r.MustField(object, "vmLoader").Get(object).Int() == 0 {
		return nil
	}
	return r.LoaderOf(object)
}

// Object is the java.lang.ClassLoader, or null for the bootstrap loader.
func (l *Loader) Object() heap.Ref { return l.registry.Heap.Get(l.object) }

// Loaded is the class that the loader has defined or initiated under an internal name, or nil.
func (l *Loader) Loaded(name string) *Class { return l.classes[name] }

// Initiated lists the classes that the loader has defined or initiated, in the order of their loading.
func (l *Loader) Initiated() []*Class {
	return slices.SortedFunc(maps.Values(l.classes), func(a, b *Class) int { return cmp.Compare(a.record.ID, b.record.ID) })
}

func (l *Loader) String() string {
	if l == l.registry.Boot {
		return "'bootstrap'"
	}
	return l.registry.config.Text(l.registry.refField(l.Object(), "nameAndId"))
}

// An AppendedClass is a class file that the bootstrap loader has beside the JDK's. It is the program's own.
type AppendedClass struct {
	// Origin is its jar or folder.
	Name, Origin string
	Data         []byte
}

// Append gives the bootstrap loader more classes, behind those that it has.
func (l *Loader) Append(classes []AppendedClass) {
	// Checkpoints share the maps, so they are replaced and never changed.
	all := appendedClasses{map[string][]byte{}, map[string]string{}}
	for _, c := range classes {
		all.files[c.Name] = c.Data
		all.origins[PackageOf(c.Name)] = c.Origin
	}
	maps.Copy(all.files, l.appended.files)
	maps.Copy(all.origins, l.appended.origins)
	l.appended = all
}

// Appended is the class file that Append has given the loader under a name, or nil.
func (l *Loader) Appended(name string) []byte { return l.appended.files[name] }

// AppendedOrigin is the jar or folder from which -Xbootclasspath/a gives the loader a package, or "".
func (l *Loader) AppendedOrigin(pkg string) string { return l.appended.origins[pkg] }

type appendedClasses struct {
	files   map[string][]byte `snapshot:"shallow"`
	origins map[string]string `snapshot:"shallow"` // by package
}

// MethodType is the handle of the java.lang.invoke.MethodType that a descriptor has been resolved to, or zero.
func (l *Loader) MethodType(descriptor string) heap.Handle { return l.methodTypes[descriptor] }

// SetMethodType keeps the outcome of resolving a descriptor.
func (l *Loader) SetMethodType(descriptor string, methodType heap.Ref) {
	l.methodTypes[descriptor] = l.newHandle(methodType)
}
