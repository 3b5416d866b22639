package debugger

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

// A Method names a method. Two values are equal if they stand for the same one.
type Method struct {
	Class      string // the binary name, such as java.util.Map$Entry
	Name       string
	Descriptor string

	namesake int    // how many classes of that name were loaded before its own
	obsolete uint32 // the machine's number for it if it is an old body, and else zero
}

// String is the whole name, such as java.util.HashMap.size()I. It is also a location, and so is
// String followed by @ and a bytecode index.
func (m Method) String() string { return m.Class + "." + m.Name + m.Descriptor }

// Short is the name without package and descriptor, such as HashMap.size.
func (m Method) Short() string { return symbols.SimpleName(m.Class) + "." + m.Name }

// Parameters is the list of the parameters' types as in source, without packages, such as (int, String).
func (m Method) Parameters() string {
	if !classfile.ValidMethodDescriptor(m.Descriptor) {
		return m.Descriptor
	}
	types, _ := classfile.ParseMethodDescriptor(m.Descriptor)
	for i, descriptor := range types {
		types[i] = symbols.SimpleName(classfile.SourceName(descriptor))
	}
	return "(" + strings.Join(types, ", ") + ")"
}

// MarshalText spells the method as String does.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

func unloadedMethod(c *classfile.Class, m *classfile.Method) Method {
	return Method{Class: symbols.BinaryName(c.Name), Name: inspect.UTF8(m.Name), Descriptor: inspect.UTF8(m.Descriptor)}
}

// A declaration is a method in its class file.
type declaration struct {
	class  *classfile.Class
	method *classfile.Method
	loaded *vm.Method // nil until the class is loaded
}

// methodNames converts between the machine's methods and Methods.
type methodNames struct {
	symbols *symbols.Table
	known   map[*vm.Method]Method // The screen asks for thousands at each step.
}

func newMethodNames(table *symbols.Table) *methodNames {
	return &methodNames{symbols: table, known: map[*vm.Method]Method{}}
}

func (n *methodNames) methodOf(m *vm.Method) Method {
	method, known := n.known[m]
	if !known {
		class := inspect.UTF8(m.Class.JavaName())
		method = Method{class, inspect.UTF8(m.Name), inspect.UTF8(m.Descriptor), max(slices.Index(n.symbols.Loaded(class), m.Class), 0), 0}
		if m.IsObsolete() {
			method.obsolete = m.Record().ID
		}
		n.known[m] = method
	}
	return method
}

// methodIn names a method by its class file, whose class need not be loaded.
func (n *methodNames) methodIn(c *classfile.Class, m *classfile.Method) Method {
	method := unloadedMethod(c, m)
	plus := strings.LastIndex(method.Class, "+0x")
	if plus >= 0 && n.symbols.Loaded(method.Class) == nil { // Java spells the name of a hidden class with a slash.
		method.Class = method.Class[:plus] + "/" + method.Class[plus+1:]
	}
	method.namesake = max(slices.IndexFunc(n.symbols.Loaded(method.Class), func(loaded *vm.Class) bool { return loaded.File == c }), 0)
	return method
}

func (n *methodNames) declarationOf(m Method) (declaration, error) {
	if old := n.symbols.Obsolete(m.obsolete); old != nil {
		return declaration{old.File, old.Method, old}, nil
	}
	name, descriptor := symbols.Encode(m.Name), symbols.Encode(m.Descriptor)
	classes := n.symbols.Loaded(m.Class)
	if m.namesake < len(classes) {
		if loaded := classes[m.namesake].DeclaredMethod(name, descriptor); loaded != nil {
			return declaration{loaded.File, loaded.Method, loaded}, nil
		}
	} else if c := n.symbols.File(symbols.InternalName(m.Class)); c != nil {
		for i := range c.Methods {
			declared := &c.Methods[i]
			if declared.Name == name && declared.Descriptor == descriptor {
				return declaration{class: c, method: declared}, nil
			}
		}
	}
	return declaration{}, fmt.Errorf("there is no method %s", m)
}
