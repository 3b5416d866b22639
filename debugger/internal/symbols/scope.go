package symbols

import (
	"cmp"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// A Scope is a location whose meaning has been settled, so that classes loaded later can be tested
// against it. The program's own classes come before the library's, and the best fit before the rest:
// Main.main is not the JDK's jar tool, and Node.next is not in HashMap.
type Scope struct {
	*location.Location
	least    location.Fit
	library  bool
	abstract []abstractMethod // The location names these, and stands for their implementations.
}

type abstractMethod struct{ class, name, descriptor string }

// InScope reports whether a class is in a scope by its own name.
func (t *Table) InScope(sc *Scope, c *classfile.Class) bool {
	return sc.Holds(c) >= sc.least && (sc.library || !t.InLibrary(c.Name))
}

// MethodsIn returns the methods of a loaded class that a scope names or that implement those.
func (t *Table) MethodsIn(sc *Scope, c *vm.Class) (methods []*vm.Method) {
	inScope := t.InScope(sc, fileUnderOwnName(c))
	if !inScope && sc.abstract == nil {
		return nil
	}
	for i := range c.Methods {
		m := c.Methods[i]
		if inScope && sc.Names(c.File, m.Method) && (!m.Hidden || !sc.IsGlob()) {
			methods = append(methods, m)
		} else if slices.ContainsFunc(sc.abstract, func(a abstractMethod) bool { return a.isImplementedBy(m) }) {
			methods = append(methods, lambdaBody(m))
		}
	}
	return methods
}

// lambdaBody is the body that a lambda's generated method calls, or else the method itself.
func lambdaBody(m *vm.Method) *vm.Method {
	if !m.Class.Hidden || m.Code == nil {
		return m
	}
	for _, in := range m.Decoded().Instrs {
		if !namesCallee(in) {
			continue
		}
		callee := m.File.Pool.Member(in.Index())
		host := m.Class.Loader.Loaded(callee.Class)
		if host != nil && strings.HasPrefix(callee.Name, "lambda$") {
			return cmp.Or(host.DeclaredMethod(callee.Name, callee.Descriptor), m)
		}
	}
	return m
}

func namesCallee(in bytecode.Instr) bool { return in.Op.IsInvoke() && in.Op != bytecode.Invokedynamic }

// fileUnderOwnName is a loaded class's file under the class's name, which differs if the class is hidden.
func fileUnderOwnName(c *vm.Class) *classfile.Class {
	if !c.Hidden {
		return c.File
	}
	renamed := *c.File
	renamed.Name = c.Name
	return &renamed
}

func (a abstractMethod) isImplementedBy(m *vm.Method) bool {
	if m.Name != a.name || m.IsStatic() || m.Flags.Has(classfile.Bridge) || !Descends(m.Class, a.class) {
		return false
	}
	// With generics, a bridge has the descriptor and calls the method that was written.
	bridge := m.Class.DeclaredMethod(a.name, a.descriptor)
	if bridge == nil || !bridge.Flags.Has(classfile.Bridge) || bridge.Code == nil {
		return bridge == m
	}
	return slices.ContainsFunc(bridge.Decoded().Instrs, func(in bytecode.Instr) bool {
		return namesCallee(in) && m.File.Pool.Member(in.Index()).Descriptor == m.Descriptor
	})
}

// Descends reports whether a class has a name, or has a supertype with it.
func Descends(c *vm.Class, ancestor string) bool {
	return c != nil && (c.Name == ancestor || Descends(c.Super, ancestor) ||
		slices.ContainsFunc(c.Interfaces, func(i *vm.Class) bool { return Descends(i, ancestor) }))
}
