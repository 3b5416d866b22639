package vm

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// notInitializing is the Initializer of a class that no thread may use. No thread has this lock word.
const notInitializing interp.LockWord = 1

// Link verifies a class and its supertypes (JVMS 5.4).
func (t *Thread) Link(c *Class) error {
	if c.State != Loaded {
		return nil
	}
	if c.Super != nil {
		if err := t.Link(c.Super); err != nil {
			return err
		}
	}
	for _, super := range c.Interfaces {
		if err := t.Link(super); err != nil {
			return err
		}
	}
	if !c.trusted {
		if err := t.verify(c); err != nil {
			return err
		}
		if err := t.agreeOnOverrides(c); err != nil {
			return err
		}
	}
	c.State = Linked
	return nil
}

// hiddenMark ends the name by which the verifier knows a hidden class. No class file can spell it.
const hiddenMark = "//hidden"

// fileToVerify keeps a hidden class apart from the one that its loader, and so any descriptor, means by its name.
func (c *Class) fileToVerify() *classfile.Class {
	if c.Hidden {
		return c.File.Renamed(c.File.Name + hiddenMark)
	}
	return c.File
}

func (t *Thread) verify(c *Class) (err error) {
	if !c.verified {
		c.constraints, err = bytecode.Verify(c.fileToVerify())
		if err != nil {
			return t.Throw(verifyError, err.Error())
		}
		c.verified = true
	}
	for len(c.constraints) > 0 {
		switch holds, err := t.holds(c, &c.constraints[0]); {
		case err != nil:
			return err
		case holds:
			c.constraints = c.constraints[1:]
		case c.File.Major == classfile.Java6 && !c.inferred: // its stack maps may be wrong (JVMS 4.10)
			inferred, err := bytecode.Infer(c.fileToVerify())
			if err != nil {
				return t.Throw(verifyError, err.Error())
			}
			c.constraints = inferred
			c.inferred = true
		default:
			return t.Throw(verifyError, c.constraints[0].Violation().Error())
		}
	}
	c.constraints = nil
	return nil
}

// holds settles a subtype question that the verifier could not settle by names alone.
func (t *Thread) holds(c *Class, constraint *bytecode.Constraint) (bool, error) {
	if constraint.IsAccess() && !c.inheritsProtected(constraint.Access) {
		return true, nil
	}
	load := func(name string) (*Class, error) {
		if name == c.File.Name+hiddenMark {
			return c, nil
		}
		return t.LoadClass(c.Loader, name)
	}
	to, err := load(constraint.To)
	if err != nil || to.IsInterface() {
		return err == nil, err
	}
	from, err := load(constraint.From)
	return err == nil && from.IsSubtypeOf(to), err
}

// inheritsProtected reports whether JVMS 4.10.1.8 restricts an access.
func (c *Class) inheritsProtected(access bytecode.Access) bool {
	super := c.Super
	for super != nil && super.Name != access.Class {
		super = super.Super
	}
	if super == nil {
		return false
	}
	if access.IsField {
		f := super.FindField(access.Name, access.Descriptor)
		return f != nil && f.Flags.Has(classfile.Protected) && !f.Class.samePackage(c)
	}
	m := super.FindMethod(access.Name, access.Descriptor)
	return m != nil && m.Flags.Has(classfile.Protected) && !m.Class.samePackage(c)
}

// Initialize makes a class ready for the thread to use (JVMS 5.5).
func (t *Thread) Initialize(c *Class) error {
	if err := t.Link(c); err != nil {
		return err
	}
	switch {
	case c.State == Initialized || c.initializer == t:
		return nil
	case c.State == Initializing:
		c.initWaiters = append(c.initWaiters, t)
		return t.block(Wait{Kind: WaitClass, Class: c})
	case c.State == Erroneous:
		return t.ThrowCaused(noClassDef, "Could not initialize class "+c.JavaName(), t.Heap.Get(c.initFailure))
	}
	if err := t.refuseWhilePrelinking(c); err != nil {
		return err
	}
	t.setConstantValues(c)
	body := c.DeclaredMethod("<clinit>", "()V")
	if body == nil || !body.IsStatic() || body.Code == nil {
		if !slices.ContainsFunc(c.initializedFirst(), func(super *Class) bool { return super.State != Initialized }) {
			c.settle(Initialized)
			return nil
		}
		body = t.emptyInitializer(c)
	}
	err := t.upcall(Initialization, body, nil, func(t *Thread, _ interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			return t.failInitialization(c, thrown)
		}
		c.settle(Initialized)
		return nil
	})
	if err == errNotYet {
		c.State = Initializing
		c.initializer = t
		c.record.Initializer = t.owner
	}
	return err
}

// emptyInitializer gives a class without an initialiser a frame in which to wait for its supertypes.
func (m *Machine) emptyInitializer(c *Class) *Method {
	method := &Method{}
	m.declare(method, c, &classfile.Method{
		Flags: classfile.Static, Name: "<clinit>", Descriptor: "()V", Code: &classfile.Code{Bytes: []byte{byte(bytecode.Return)}},
	})
	method.Hidden = true
	return method
}

// initializedFirst lists the superclass and those superinterfaces that have default methods.
func (c *Class) initializedFirst() []*Class {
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

func (t *Thread) initializeSupers(c *Class) error {
	for _, super := range c.initializedFirst() {
		if err := t.Initialize(super); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) setConstantValues(c *Class) {
	for i := range c.Fields {
		switch f := &c.Fields[i]; {
		case f.ConstantValue == 0:
		case f.IsReference():
			f.Set(heap.Null, RefSlot(m.InternName(c.File.Pool.String(f.ConstantValue))))
		default:
			f.Set(heap.Null, interp.Slot(c.File.Pool.Bits(f.ConstantValue)))
		}
	}
}

func (c *Class) settle(state ClassState) {
	c.State = state
	c.initializer = nil
	c.record.Initializer = notInitializing
	if state == Initialized {
		c.record.Initializer = 0
	}
	for _, waiter := range c.initWaiters {
		waiter.wake()
	}
	c.initWaiters = nil
}

func (t *Thread) failInitialization(c *Class, thrown heap.Ref) error {
	const inInitializer = "java/lang/ExceptionInInitializerError"
	c.settle(Erroneous)
	// Later users get a summary, since the exception itself may hold on to anything.
	text := t.ClassOf(thrown).JavaName()
	if message := t.RefField(thrown, "detailMessage"); message != heap.Null {
		text += ": " + t.GoString(message)
	}
	summary := t.NewThrowable(inInitializer, fmt.Sprintf("Exception %s [in thread \"%s\"]", text, t.Name()))
	t.SetRefField(summary, "backtrace", t.RefField(thrown, "backtrace"))
	t.SetIntField(summary, "depth", t.IntField(thrown, "depth"))
	c.initFailure = t.Heap.NewHandle(summary)
	if t.ClassOf(thrown).Extends("java/lang/Error") {
		return Thrown{thrown}
	}
	return t.ThrowCaused(inInitializer, "", thrown)
}
