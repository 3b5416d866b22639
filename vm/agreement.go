package vm

// Loader constraints (JVMS 5.3.4). Descriptors and the verifier speak of types by name, so when a
// class uses or overrides a member of another loader's class, both loaders must mean the same class
// by each name in its descriptor. Nothing is loaded to find out: the loaders agree on the name, and
// whichever would later break the agreement gets a LinkageError instead of its class.

import (
	"iter"
	"strings"
)

const linkageError = "java/lang/LinkageError"

// agreement is a node in a union-find forest, whose trees are the loaders that agree on one name.
type agreement struct {
	joined *agreement
	class  *Class // at a root: what the name means, once one of the loaders has loaded it
}

func (a *agreement) root() *agreement {
	for ; a.joined != nil; a = a.joined {
		if a.joined.joined != nil {
			a.joined = a.joined.joined
		}
	}
	return a
}

func (l *Loader) agreementOn(name string) *agreement {
	if l.agreements[name] == nil {
		if l.agreements == nil {
			l.agreements = map[string]*agreement{}
		}
		l.agreements[name] = &agreement{class: l.classes[name]}
	}
	return l.agreements[name].root()
}

// agree makes two loaders agree on the classes in a field or method descriptor. It returns the first
// name on which they cannot, or "".
func agree(a, b *Loader, descriptor string) string {
	if a == b {
		return ""
	}
	for name := range disputableNames(descriptor) {
		switch x, y := a.agreementOn(name), b.agreementOn(name); {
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

// disputableNames yields the class names in a descriptor that could mean more than one class.
func disputableNames(descriptor string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for part := range strings.SplitSeq(descriptor, ";") {
			// No primitive is spelt L, so the first one starts the name.
			if _, name, found := strings.Cut(part, "L"); found && !isReserved(name) && !yield(name) {
				return
			}
		}
	}
}

func mayBeDisputed(descriptor string) bool {
	for range disputableNames(descriptor) {
		return true
	}
	return false
}

// isReserved reports whether only the JDK may define a class of this name, so that there is just one.
func isReserved(name string) bool { return strings.HasPrefix(name, "java/") }

// checkAgreed refuses a class that the loader is about to define or initiate if it has agreed on another.
func (t *Thread) checkAgreed(l *Loader, c *Class) error {
	if a := l.agreements[c.Name]; a != nil {
		if other := a.root().class; other != nil && other != c {
			return t.Throwf(linkageError, "loader constraint violation: loader %s wants to load %s %s. "+
				"A different %[2]s with the same name was previously loaded by %[4]s.", l, c.kind(), c.JavaName(), other.Loader)
		}
	}
	return nil
}

// record makes c what the loader, and all that agree with it, mean by its name.
func (l *Loader) record(c *Class) {
	l.classes[c.Name] = c
	if a := l.agreements[c.Name]; a != nil && a.root().class == nil {
		a.root().class = c
	}
}

// agreeOnMember imposes the constraints of resolving a field or method (JVMS 5.4.3.2 and 5.4.3.3).
func (t *Thread) agreeOnMember(from, owner *Class, kind, name, descriptor string) error {
	if disputed := agree(from.Loader, owner.Loader, descriptor); disputed != "" {
		return t.throwDisagreement("resolving "+kind+" "+owner.JavaName()+"."+name, from, owner, disputed)
	}
	return nil
}

// agreeOnOverrides imposes the constraints of preparing a class (JVMS 5.4.2).
func (t *Thread) agreeOnOverrides(c *Class) error {
	if c.IsInterface() {
		return nil
	}
	for super := c.Super; super != nil; super = super.Super {
		if super.Loader != c.Loader {
			if err := t.agreeWithSuper(super, c.DeclaredMethod); err != nil {
				return err
			}
		}
	}
	// An inherited method may be what implements an interface.
	for _, super := range c.allInterfaces {
		if err := t.agreeWithSuper(super, c.FindMethod); err != nil {
			return err
		}
	}
	return nil
}

func (t *Thread) agreeWithSuper(super *Class, find func(name, descriptor string) *Method) error {
	for i := range super.Methods {
		inherited := &super.Methods[i]
		if inherited.IsStatic() || inherited.IsFinal() || !mayBeDisputed(inherited.Descriptor) {
			continue
		}
		own := find(inherited.Name, inherited.Descriptor)
		if own == nil || !own.overrides(inherited) {
			continue
		}
		if disputed := agree(own.Class.Loader, super.Loader, own.Descriptor); disputed != "" {
			return t.throwDisagreement("selecting overriding method '"+own.Signature()+"'", own.Class, super, disputed)
		}
	}
	return nil
}

func (t *Thread) throwDisagreement(doing string, a, b *Class, disputed string) error {
	return t.Throwf(linkageError, "loader constraint violation: when %s the class loader %s of %s and the class loader %s of %s "+
		"have different Class objects for the type %s", doing, a.Loader, a.JavaName(), b.Loader, b.JavaName(), disputed)
}
