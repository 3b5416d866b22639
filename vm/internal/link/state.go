package link

import (
	"slices"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

// notInitializing is the Initializer of a class that no thread may use. No thread has this lock word.
const notInitializing interp.LockWord = 1

// InitializedFirst lists the superclass and those superinterfaces that have default methods.
func (c *Class) InitializedFirst() []*Class {
	if c.Super == nil || c.IsInterface() {
		return nil
	}
	supers, seen := []*Class{c.Super}, map[*Class]bool{}
	var visit func(*Class)
	visit = func(of *Class) {
		for _, super := range of.Interfaces {
			if seen[super] {
				continue
			}
			seen[super] = true
			visit(super)
			if super.State != Initialized && slices.ContainsFunc(super.File.Methods, func(m classfile.Method) bool {
				return !m.Flags.Has(classfile.Abstract | classfile.Static)
			}) {
				supers = append(supers, super)
			}
		}
	}
	visit(c)
	return supers
}

// EmptyInitializer gives a class without an initialiser a frame in which to wait for its supertypes.
func (r *Registry) EmptyInitializer(c *Class) *Method {
	method := c.newMethod()
	r.declare(method, c, &classfile.Method{
		Flags: classfile.Static, Name: "<clinit>", Descriptor: "()V", Code: &classfile.Code{Bytes: []byte{byte(bytecode.Return)}},
	})
	method.Hidden = true
	return method
}

// SetState moves the class on. While it is Initializing, only the thread with the given lock word may use it.
func (c *Class) SetState(state ClassState, initializer interp.LockWord) {
	c.State = state
	switch state {
	case Initializing:
		c.record.Initializer = initializer
	case Initialized:
		c.record.Initializer = 0
	default:
		c.record.Initializer = notInitializing
	}
}
