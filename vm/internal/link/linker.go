package link

import (
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// A Thread is what linking needs of the thread that it is done for. Any error from it is passed up.
// One may mean that Java code must run first, after which the whole operation is tried again.
type Thread interface {
	LoadClass(loader *Loader, name string) (*Class, error)
	ResolveClass(pool ConstantPool, index classfile.Index) (*Class, error)
	NestHost(c *Class) (*Class, error)
	// Throwf returns the error that throws a new exception of a bootstrap class.
	Throwf(class, format string, args ...any) error
}

// A Linker applies the rules that may load a class or throw.
type Linker struct{ Thread }

// Link verifies a class and its supertypes (JVMS 5.4).
func (l Linker) Link(c *Class) error {
	if c.State != Loaded {
		return nil
	}
	if c.Super != nil {
		if err := l.Link(c.Super); err != nil {
			return err
		}
	}
	for _, super := range c.Interfaces {
		if err := l.Link(super); err != nil {
			return err
		}
	}
	if !c.trusted {
		if err := l.verify(c); err != nil {
			return err
		}
		if err := l.constrainOverrides(c); err != nil {
			return err
		}
	}
	c.State = Linked
	c.registry.config.OnClassLinked(c)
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

func (l Linker) verify(c *Class) (err error) {
	if !c.verified {
		c.constraints, err = bytecode.Verify(c.fileToVerify())
		if err != nil {
			return l.Throwf(VerifyError, "%s", err.Error())
		}
		c.verified = true
	}
	for len(c.constraints) > 0 {
		switch holds, err := l.holds(c, &c.constraints[0]); {
		case err != nil:
			return err
		case holds:
			c.constraints = c.constraints[1:]
		case c.File.Major == classfile.Java6 && !c.inferred: // its stack maps may be wrong (JVMS 4.10)
			inferred, err := bytecode.Infer(c.fileToVerify())
			if err != nil {
				return l.Throwf(VerifyError, "%s", err.Error())
			}
			c.constraints = inferred
			c.inferred = true
		default:
			return l.Throwf(VerifyError, "%s", c.constraints[0].Violation().Error())
		}
	}
	c.constraints = nil
	return nil
}

// holds settles a subtype question that the verifier could not settle by names alone.
func (l Linker) holds(c *Class, constraint *bytecode.Constraint) (bool, error) {
	if constraint.IsAccess() && !c.inheritsProtected(constraint.Access) {
		return true, nil
	}
	load := func(name string) (*Class, error) {
		if name == c.File.Name+hiddenMark {
			return c, nil
		}
		return l.LoadClass(c.Loader, name)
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
