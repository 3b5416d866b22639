package vm

import (
	"slices"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// checkClassAccess applies JVMS 5.4.4 to a class.
func (t *Thread) checkClassAccess(from, target *Class) error {
	target = target.Innermost()
	switch {
	case from.trusted || target.Primitive != 0 || from.samePackage(target):
		return nil
	case target.Flags.Has(classfile.Public):
		if reason := from.Module().denies(target); reason != "" {
			return t.Throwf(illegalAccess, "class %s (in %s) cannot access class %s (in %s) because %s",
				from.JavaName(), from.Module(), target.JavaName(), target.Module(), reason)
		}
		return nil
	}
	return t.Throwf(illegalAccess, "failed to access class %s from class %s (%s)", target.JavaName(), from.JavaName(), describePair(target, from))
}

// checkMemberAccess applies JVMS 5.4.4 to a field or method.
func (t *Thread) checkMemberAccess(from, owner *Class, flags classfile.Flags, kind string, name func() string) error {
	switch {
	case from.trusted || from == owner || flags.Has(classfile.Public):
		return nil
	case flags.Has(classfile.Private):
		if mates, err := t.AreNestMates(from, owner); mates || err != nil {
			return err
		}
		kind = "private " + kind
	case from.samePackage(owner):
		return nil
	case flags.Has(classfile.Protected):
		if from.IsSubtypeOf(owner) {
			return nil
		}
		kind = "protected " + kind
	}
	return t.Throwf(illegalAccess, "class %s tried to access %s %s (%s)", from.JavaName(), kind, name(), describePair(from, owner))
}

// AreNestMates reports whether two classes have one nest host.
func (t *Thread) AreNestMates(a, b *Class) (bool, error) {
	hostA, err := t.NestHost(a)
	if err != nil {
		return false, err
	}
	hostB, err := t.NestHost(b)
	return hostA == hostB, err
}

// NestHost is the host of a class's nest. A class whose claim does not hold is its own.
func (t *Thread) NestHost(c *Class) (*Class, error) {
	switch {
	case c.nestHost != nil && c.nestHost != c:
		return t.NestHost(c.nestHost)
	case c.nestHost != nil || c.File == nil || c.Hidden || c.File.NestHost == "":
		return c, nil
	}
	depth := len(t.upcalls)
	host, err := t.LoadClass(c.Loader, c.File.NestHost)
	if len(t.upcalls) > depth {
		loaded := t.upcalls[depth].then
		t.upcalls[depth].then = func(t *Thread, result interp.Slot, thrown heap.Ref) error {
			if loaded(t, result, thrown) != nil {
				c.nestHost = c
			}
			return nil
		}
		return nil, err
	}
	if err != nil || host.File == nil || host.File.NestHost != "" || !host.samePackage(c) || !slices.Contains(host.File.NestMembers, c.Name) {
		host = c
	}
	c.nestHost = host
	return host, nil
}
