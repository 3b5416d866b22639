// Package link holds a machine's classes, loaders and modules, and applies the rules of JVMS chapter 5
// to them: it derives and lays out classes, verifies them, looks members up, checks access, and turns
// a method's bytecode into the interpreter's instructions.
//
// It runs no Java and knows no threads. Where a rule needs a class loaded or an exception thrown, a
// Linker asks the Thread that it works for. It is not offered as API.
package link

import (
	"fmt"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Config is what a Registry is made from.
type Config struct {
	Space *memory.Space
	Heap  *heap.Heap
	Image *classpath.Image `snapshot:"-"`
	// FirstBudget is how many calls and loop rounds a method has before it is hot.
	FirstBudget int32
	// SwitchPoints makes the accesses that threads may share cost a tick, as a seeded run needs.
	SwitchPoints bool
	// Unloads lets the collector free the classes that nothing reaches.
	Unloads bool
	// LikeHotSpot is vm.Rules.LinksLikeHotSpot.
	LikeHotSpot bool
	// These are as in vm.Rules.
	NativeCryptography, NativeUnalignedAccess bool

	// OnClassLoaded comes when a class has its mirror, and OnFieldExposed at a field's first Expose.
	OnClassLoaded    func(*Class)
	OnFieldExposed   func(*Field)
	OnMethodPrepared func(*Method)
	// OnClassLinked comes when a class has been verified.
	OnClassLinked func(*Class)
	// Text reads a String, for messages.
	Text func(heap.Ref) string
}

// A Registry is all the classes of one machine: the method area of JVMS 2.5.4.
type Registry struct {
	Space *memory.Space
	Heap  *heap.Heap
	Image *classpath.Image `snapshot:"-"`
	// Boot is the bootstrap class loader.
	Boot  *Loader
	Known Known
	Stubs Stubs

	config     Config      `snapshot:"-"`
	base       memory.Addr // of Space, one load nearer for ClassAt and Method
	classes    []*Class    // by interp.Class.ID
	methods    []*Method   // by interp.Method.ID
	loaders    []*Loader
	modules    []*Module
	primitives map[byte]*Class
	emptyCache memory.Offset
	reusable   reusable `snapshot:"-"`
	unloading
}

// NewRegistry makes a registry that has only the bootstrap loader.
func NewRegistry(config Config) *Registry {
	r := &Registry{Space: config.Space, Heap: config.Heap, Image: config.Image, config: config, base: config.Space.Base}
	r.emptyCache = r.Space.NewRecord(memory.SizeOf[interp.CacheEntry]())
	r.Boot = r.newLoader(heap.Null)
	return r
}

// Methods lists the methods of all classes in the order of their loading.
func (r *Registry) Methods() []*Method { return r.methods }

// Classes lists the loaded classes in the order of their loading, which is that of their IDs. In
// the place of each that has been unloaded stands one without members, which IsUnloaded.
func (r *Registry) Classes() []*Class { return r.classes }

// ClassAt is the class with the given record.
func (r *Registry) ClassAt(record memory.Offset) *Class {
	return r.classes[memory.At[interp.Class](r.base+memory.Addr(record)).ID]
}

// Method is the method with the given record.
func (r *Registry) Method(record memory.Offset) *Method {
	return r.methods[memory.At[interp.Method](r.base+memory.Addr(record)).ID]
}

// FindBootClass loads a class of the JDK's bootstrap modules, or returns nil. It runs no Java.
func (r *Registry) FindBootClass(name string) *Class {
	if c := r.Boot.classes[name]; c != nil {
		return c
	}
	data := r.BootFile(name)
	if data == nil {
		return nil
	}
	file, err := r.reusable.parse(name, data)
	if err != nil {
		panic(fmt.Errorf("the JDK's class %s: %w", name, err))
	}
	c := &Class{Name: file.Name, File: file, Loader: r.Boot, trusted: true}
	if file.Super != "" {
		c.Super = r.BootClass(file.Super)
	}
	for _, super := range file.Interfaces {
		c.Interfaces = append(c.Interfaces, r.BootClass(super))
	}
	r.Install(c, Definition{})
	return c
}

// BootFile is the class file that the JDK's bootstrap modules have under a name, or nil.
func (r *Registry) BootFile(name string) []byte {
	data, module, ok := r.Image.Class(name)
	if !ok || module != "java.base" && r.Boot.packages[PackageOf(name)] == nil {
		return nil
	}
	return data
}

// BootClass is FindBootClass for a class or array class that every supported JDK has.
func (r *Registry) BootClass(name string) *Class {
	if name[0] == '[' {
		if name[1] == 'L' {
			return r.BootClass(name[2 : len(name)-1]).ArrayClass()
		}
		if name[1] == '[' {
			return r.BootClass(name[1:]).ArrayClass()
		}
		return r.primitives[name[1]].ArrayClass()
	}
	c := r.FindBootClass(name)
	if c == nil {
		panic(fmt.Errorf("the JDK has no class %s", name))
	}
	return c
}

// PrimitiveClass is the primitive type or void with the given descriptor, or nil.
func (r *Registry) PrimitiveClass(descriptor byte) *Class { return r.primitives[descriptor] }

// BootMethod is a method that every supported JDK has. An empty descriptor matches any.
func (r *Registry) BootMethod(class, name, descriptor string) *Method {
	method := r.BootClass(class).DeclaredMethod(name, descriptor)
	if method == nil {
		panic(fmt.Errorf("the JDK has no method %s.%s%s", class, name, descriptor))
	}
	return method
}
