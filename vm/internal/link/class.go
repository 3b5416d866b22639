package link

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// ClassState is how far a class has come (JVMS 5.5).
type ClassState uint8

// The states, in order.
const (
	Loaded ClassState = iota
	Linked
	Initializing
	Initialized
	Erroneous
)

// Class is a loaded class, interface, array class or primitive type.
type Class struct {
	// Name is in internal form and modified UTF-8: java/lang/String, [I, int. That of a hidden class
	// ends in "+0x" and a number.
	Name       string
	File       *classfile.Class // nil for arrays and primitives
	Flags      classfile.Flags
	Loader     *Loader
	Super      *Class    // Object for an interface or an array; nil for Object and primitives
	Interfaces []*Class  `snapshot:"shallow"`
	Element    *Class    // of an array
	Primitive  byte      // the descriptor of a primitive type, or zero
	Fields     []*Field  `snapshot:"shallow"`
	Methods    []*Method `snapshot:"shallow"`
	Hidden     bool
	State      ClassState
	Offset     memory.Offset
	// InitFailure holds why an Erroneous class is so.
	InitFailure heap.Handle

	unit          *unit // nil for a class that is never unloaded
	unloaded      bool
	registry      *Registry
	record        *interp.Class
	array         *Class
	allInterfaces []*Class `snapshot:"shallow"`
	depth         int
	fieldsEnd     uint32
	vtableSize    int
	cacheCount    int
	finalizable   bool
	// trusted classes are the JDK's own and those it generates for reflection: they are neither
	// verified nor checked for access.
	trusted  bool
	nestHost *Class
	exposed  []*Field

	source        []byte `snapshot:"shallow"` // nil if it is in the JDK's image
	redefinitions int

	verified    bool
	inferred    bool // verified again, without its stack maps
	constraints []bytecode.Constraint
	constants   map[constantKey]Constant `snapshot:"grows"`
	// methodStore is where the methods lie. Checkpoints save them from here, many at a time.
	methodStore [][]Method
}

// Record is the part of the class that running code reads.
func (c *Class) Record() *interp.Class { return c.record }

// Mirror is the class's java.lang.Class.
func (c *Class) Mirror() heap.Ref { return c.registry.Heap.Get(c.record.Mirror) }

// IsInterface reports whether the class is an interface.
func (c *Class) IsInterface() bool { return c.Flags.Has(classfile.Interface) }

// IsArray reports whether the class is an array class.
func (c *Class) IsArray() bool { return c.Element != nil }

// Innermost is the class itself, or what an array holds below all its dimensions.
func (c *Class) Innermost() *Class {
	for c.Element != nil {
		c = c.Element
	}
	return c
}

// JavaName is what Class.getName returns.
func (c *Class) JavaName() string {
	name := strings.ReplaceAll(c.Name, "/", ".")
	if c.Innermost().Hidden {
		plus := strings.LastIndexByte(name, '+')
		return name[:plus] + "/" + name[plus+1:]
	}
	return name
}

// SourceName is the type as Java source spells it, such as int[].
func (c *Class) SourceName() string {
	if c.IsArray() {
		return c.Element.SourceName() + "[]"
	}
	return c.JavaName()
}

// Descriptor is the class's field descriptor.
func (c *Class) Descriptor() string {
	switch {
	case c.Primitive != 0:
		return string(c.Primitive)
	case c.IsArray():
		return c.Name
	}
	return "L" + c.Name + ";"
}

// Package is the class's package in internal form.
func (c *Class) Package() string { return PackageOf(c.Innermost().Name) }

// PackageOf is the package of a class's internal name.
func PackageOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

func (c *Class) samePackage(other *Class) bool {
	return c.Loader == other.Loader && c.Package() == other.Package()
}

// IsSubtypeOf reports whether a c may be assigned to an other.
func (c *Class) IsSubtypeOf(other *Class) bool {
	switch {
	case c == other:
		return true
	case other.IsInterface():
		return slices.Contains(c.allInterfaces, other)
	case other.IsArray():
		return c.IsArray() && c.Element.Primitive == 0 && c.Element.IsSubtypeOf(other.Element)
	}
	for c != nil && c.depth > other.depth {
		c = c.Super
	}
	return c == other
}

// Extends reports whether the class is, or descends from, the class with the given name.
func (c *Class) Extends(name string) bool {
	for ; c != nil; c = c.Super {
		if c.Name == name {
			return true
		}
	}
	return false
}

// IsTrusted reports whether the class is the JDK's own, or one that the JDK made for reflection.
func (c *Class) IsTrusted() bool { return c.trusted }

// HasFinalizer reports whether the JDK must be told of each new instance.
func (c *Class) HasFinalizer() bool { return c.finalizable }

func (c *Class) kind() string {
	switch {
	case c.IsInterface():
		return "interface"
	case c.Flags.Has(classfile.Abstract):
		return "abstract class"
	}
	return "class"
}

// MainMethod is the method that starts a program whose main class is c, or nil.
func (c *Class) MainMethod() *Method {
	for _, descriptor := range []string{"([Ljava/lang/String;)V", "()V"} {
		if m := c.FindMethod("main", descriptor); m != nil && !m.Flags.Has(classfile.Private) {
			return m
		}
	}
	return nil
}
