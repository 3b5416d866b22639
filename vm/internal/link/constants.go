package link

import (
	"maps"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// A ConstantPool is the run-time constant pool of one version of a class.
type ConstantPool struct {
	Class *Class
	File  *classfile.Class
}

// Constants is the pool of the class's present version.
func (c *Class) Constants() ConstantPool { return ConstantPool{c, c.File} }

// Constants is the pool that the method's instructions name.
func (m *Method) Constants() ConstantPool { return ConstantPool{m.Class, m.File} }

// A Constant is a method handle or dynamic constant that Java code has resolved, or any constant that has failed.
type Constant struct {
	Value  heap.Handle
	Failed bool // and Value holds the error
}

type constantKey struct {
	file  *classfile.Class
	index classfile.Index
}

// Resolved is the outcome that has been kept for a constant, if any.
func (p ConstantPool) Resolved(index classfile.Index) (Constant, bool) {
	known, ok := p.Class.constants[constantKey{p.File, index}]
	return known, ok
}

// SetResolved keeps the outcome of resolving a constant, unless another thread was first.
func (p ConstantPool) SetResolved(index classfile.Index, value heap.Ref, failed bool) {
	c := p.Class
	if _, ok := p.Resolved(index); ok {
		return
	}
	if c.constants == nil {
		c.constants = map[constantKey]Constant{}
	}
	c.constants[constantKey{p.File, index}] = Constant{c.NewHandle(value), failed}
}

// SiteFailure holds the error with which a call site could not be linked, or is zero.
func (m *Method) SiteFailure(index int) heap.Handle { return m.failures[index] }

// SetSiteFailure makes a call site always fail in the same way.
func (m *Method) SetSiteFailure(index int, exception heap.Ref) {
	if m.failures == nil {
		m.failures = map[int]heap.Handle{}
	}
	m.failures[index] = m.Class.NewHandle(exception)
}

// ForgetFailures lets the class's constants and call sites that have failed be tried again.
func (c *Class) ForgetFailures() {
	maps.DeleteFunc(c.constants, func(_ constantKey, known Constant) bool { return known.Failed })
	for _, m := range c.Methods {
		if m.HasRun() {
			m.failures = nil
		}
	}
}
