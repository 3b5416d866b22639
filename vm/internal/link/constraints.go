package link

// Loader constraints (JVMS 5.3.4). Descriptors and the verifier speak of types by name, so when a
// class uses or overrides a member of another loader's class, both loaders must mean the same class
// by each name in its descriptor. Nothing is loaded to find out: the constraint is recorded, and the
// loader that would later violate it gets a LinkageError instead of its class.

import (
	"iter"
	"strings"
)

// constraint is a node in a union-find forest, whose trees are the loaders that must mean one class by a name.
type constraint struct {
	joined *constraint
	class  *Class // at a root: what the name means, once one of the loaders has loaded it
}

func (a *constraint) root() *constraint {
	for ; a.joined != nil; a = a.joined {
		if a.joined.joined != nil {
			a.joined = a.joined.joined
		}
	}
	if a.class != nil && a.class.unloaded {
		a.class = nil
	}
	return a
}

func (l *Loader) constraintOn(name string) *constraint {
	if l.constraints[name] == nil {
		if l.constraints == nil {
			l.constraints = map[string]*constraint{}
		}
		l.constraints[name] = &constraint{class: l.classes[name]}
	}
	return l.constraints[name].root()
}

// constrain binds two loaders to mean the same classes by the names in a field or method descriptor. It returns the first
// name by which they already mean different ones, or "".
func constrain(a, b *Loader, descriptor string) string {
	if a == b {
		return ""
	}
	for name := range constrainableNames(descriptor) {
		switch x, y := a.constraintOn(name), b.constraintOn(name); {
		case x == y:
		case x.class == nil:
			x.joined = y
		case y.class == nil || y.class == x.class:
			y.joined = x
		default:
			return strings.ReplaceAll(name, "/", ".")
		}
	}
	return ""
}

// constrainableNames yields the class names in a descriptor that could mean more than one class.
func constrainableNames(descriptor string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for part := range strings.SplitSeq(descriptor, ";") {
			// No primitive is spelt L, so the first one starts the name.
			if _, name, found := strings.Cut(part, "L"); found && !isReserved(name) && !yield(name) {
				return
			}
		}
	}
}

func isConstrainable(descriptor string) bool {
	for range constrainableNames(descriptor) {
		return true
	}
	return false
}

// isReserved reports whether only the JDK may define a class of this name, so that there is just one.
func isReserved(name string) bool { return strings.HasPrefix(name, "java/") }

// checkConstraint refuses a class that the loader is about to define or initiate if a constraint binds it to another.
func (l Linker) checkConstraint(loader *Loader, c *Class) error {
	if a := loader.constraints[c.Name]; a != nil {
		if other := a.root().class; other != nil && other != c {
			return l.Throwf(LinkageError, "loader constraint violation: loader %s wants to load %s %s. "+
				"A different %[2]s with the same name was previously loaded by %[4]s.", loader, c.kind(), c.JavaName(), other.Loader)
		}
	}
	return nil
}

// record makes c what the loader, and all that are constrained with it, mean by its name.
func (l *Loader) record(c *Class) {
	l.classes[c.Name] = c
	if a := l.constraints[c.Name]; a != nil && a.root().class == nil {
		a.root().class = c
	}
}

// constrainMember imposes the constraints of resolving a field or method (JVMS 5.4.3.2 and 5.4.3.3).
func (l Linker) constrainMember(from, owner *Class, kind, name, descriptor string) error {
	if violated := constrain(from.Loader, owner.Loader, descriptor); violated != "" {
		return l.throwViolation("resolving "+kind+" "+owner.JavaName()+"."+name, from, owner, violated)
	}
	return nil
}

// constrainOverrides imposes the constraints of preparing a class (JVMS 5.4.2).
func (l Linker) constrainOverrides(c *Class) error {
	if c.IsInterface() {
		return nil
	}
	for super := c.Super; super != nil; super = super.Super {
		if super.Loader != c.Loader {
			if err := l.constrainWithSuper(super, c.DeclaredMethod); err != nil {
				return err
			}
		}
	}
	// An inherited method may be what implements an interface.
	for _, super := range c.allInterfaces {
		if err := l.constrainWithSuper(super, c.FindMethod); err != nil {
			return err
		}
	}
	return nil
}

func (l Linker) constrainWithSuper(super *Class, find func(name, descriptor string) *Method) error {
	for i := range super.Methods {
		inherited := super.Methods[i]
		if inherited.IsStatic() || inherited.IsFinal() || !isConstrainable(inherited.Descriptor) {
			continue
		}
		own := find(inherited.Name, inherited.Descriptor)
		if own == nil || !own.overrides(inherited) {
			continue
		}
		if violated := constrain(own.Class.Loader, super.Loader, own.Descriptor); violated != "" {
			return l.throwViolation("selecting overriding method '"+own.Signature()+"'", own.Class, super, violated)
		}
	}
	return nil
}

func (l Linker) throwViolation(doing string, a, b *Class, violated string) error {
	return l.Throwf(LinkageError, "loader constraint violation: when %s the class loader %s of %s and the class loader %s of %s "+
		"have different Class objects for the type %s", doing, a.Loader, a.JavaName(), b.Loader, b.JavaName(), violated)
}
