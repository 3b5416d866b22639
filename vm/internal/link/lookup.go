package link

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm/classfile"
)

// DeclaredMethod finds a method of the class itself. An empty descriptor matches any.
func (c *Class) DeclaredMethod(name, descriptor string) *Method {
	for i := range c.Methods {
		if m := c.Methods[i]; m.Name == name && (descriptor == "" || m.Descriptor == descriptor) {
			return m
		}
	}
	return nil
}

// FindField looks a field up as JVMS 5.4.3.2 does. An empty descriptor matches any.
func (c *Class) FindField(name, descriptor string) *Field {
	for ; c != nil; c = c.Super {
		if f := c.declaredField(name, descriptor); f != nil {
			return f
		}
		for _, direct := range c.Interfaces {
			if f := direct.declaredField(name, descriptor); f != nil {
				return f
			}
			for _, super := range direct.allInterfaces {
				if f := super.declaredField(name, descriptor); f != nil {
					return f
				}
			}
		}
	}
	return nil
}

func (c *Class) declaredField(name, descriptor string) *Field {
	for i := range c.Fields {
		if f := c.Fields[i]; f.Name == name && (descriptor == "" || f.Descriptor == descriptor) {
			return f
		}
	}
	return nil
}

// FindMethod looks a method up as JVMS 5.4.3.3 and 5.4.3.4 do.
func (c *Class) FindMethod(name, descriptor string) *Method {
	for owner := c; owner != nil; owner = owner.Super {
		m := owner.DeclaredMethod(name, descriptor)
		if m != nil && (owner == c || !c.IsInterface() || m.Flags.Has(classfile.Public) && !m.IsStatic()) {
			return m
		}
	}
	specific := c.mostSpecific(name, descriptor)
	if i := slices.IndexFunc(specific, func(m *Method) bool { return !m.IsAbstract() }); i >= 0 {
		return specific[i]
	}
	if len(specific) > 0 {
		return specific[0]
	}
	return nil
}

// PolymorphicMethod finds a signature-polymorphic method (JVMS 2.9.3) of the class.
func (c *Class) PolymorphicMethod(name string) *Method {
	if c.Name != "java/lang/invoke/MethodHandle" && c.Name != "java/lang/invoke/VarHandle" {
		return nil
	}
	m := c.DeclaredMethod(name, "")
	if m == nil || !m.IsNative() || !m.Flags.Has(classfile.Varargs) || !strings.HasPrefix(m.Descriptor, "([Ljava/lang/Object;)") {
		return nil
	}
	return m
}

// mostSpecific lists the class's maximally specific superinterface methods.
func (c *Class) mostSpecific(name, descriptor string) []*Method {
	var found []*Method
	for _, super := range c.allInterfaces {
		m := super.DeclaredMethod(name, descriptor)
		if m == nil || m.Flags.Has(classfile.Static|classfile.Private) ||
			slices.ContainsFunc(found, func(other *Method) bool { return other.Class.IsSubtypeOf(super) }) {
			continue
		}
		found = append(slices.DeleteFunc(found, func(other *Method) bool { return super.IsSubtypeOf(other.Class) }), m)
	}
	return found
}

// overrides applies JVMS 5.4.5 to two methods of one name and descriptor.
func (m *Method) overrides(other *Method) bool {
	if m.Flags.Has(classfile.Static | classfile.Private) {
		return false
	}
	if other.Flags.Has(classfile.Public|classfile.Protected) || m.Class.samePackage(other.Class) {
		return true
	}
	for between := m.Class.Super; between != nil && between != other.Class; between = between.Super {
		// A chain of overrides leaves the package only through a method that widens the access.
		if link := between.DeclaredMethod(m.Name, m.Descriptor); link != nil && !link.IsStatic() &&
			link.Flags.Has(classfile.Public|classfile.Protected) && between.samePackage(other.Class) {
			return true
		}
	}
	return false
}

// Select finds the method that a virtual or interface call of resolved runs for a receiver of the
// given class (JVMS 5.4.6).
func (l Linker) Select(receiver *Class, resolved *Method) (*Method, error) {
	mustBePublic := resolved.Class.IsInterface()
	if resolved.inherited != nil {
		resolved = resolved.inherited
		mustBePublic = mustBePublic && resolved.Class.IsInterface()
	}
	if resolved.Flags.Has(classfile.Private) || resolved.Name == "<init>" {
		return resolved, nil
	}
	var candidates []*Method
	for c := receiver; c != nil && candidates == nil; c = c.Super {
		if m := c.DeclaredMethod(resolved.Name, resolved.Descriptor); m != nil && (m == resolved || m.overrides(resolved)) {
			candidates = []*Method{m}
		}
	}
	if candidates == nil {
		candidates = receiver.mostSpecific(resolved.Name, resolved.Descriptor)
	}
	candidates = slices.DeleteFunc(candidates, (*Method).IsAbstract)
	switch {
	case len(candidates) == 0:
		abstract := ""
		if resolved.IsAbstract() {
			abstract = "abstract "
		}
		return nil, l.Throwf("java/lang/AbstractMethodError",
			"Receiver class %s does not define or inherit an implementation of the resolved method '%s%s' of %s %s.",
			receiver.JavaName(), abstract, Signature(nil, resolved.Name, resolved.Descriptor), resolved.Class.kind(), resolved.Class.JavaName())
	case len(candidates) > 1:
		return nil, l.Throwf(IncompatibleChange, "Conflicting default methods: %s.%s %s.%s",
			candidates[0].Class.Name, resolved.Name, candidates[1].Class.Name, resolved.Name)
	case mustBePublic && !candidates[0].Flags.Has(classfile.Public):
		return nil, l.Throwf(IllegalAccess, "Receiver class %s must implement '%s' with a public method", receiver.JavaName(), resolved.Signature())
	}
	return candidates[0], nil
}

// SelectSpecial finds the method that invokespecial runs, when from has resolved it through a class.
func (l Linker) SelectSpecial(from, through *Class, resolved *Method) (*Method, error) {
	if resolved.Name == "<init>" {
		return resolved, nil
	}
	if through != from && !through.IsInterface() && from.IsSubtypeOf(through) {
		through = from.Super
	}
	for c := through; c != nil; c = c.Super {
		if m := c.DeclaredMethod(resolved.Name, resolved.Descriptor); m != nil && !m.IsStatic() && (m == resolved || !through.IsInterface()) {
			return m, nil
		}
	}
	return l.Select(through, resolved)
}
