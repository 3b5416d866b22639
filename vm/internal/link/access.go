package link

import (
	"slices"

	"example.com/vmdbg/vm/classfile"
)

// CheckClassAccess applies JVMS 5.4.4 to a class.
func (l Linker) CheckClassAccess(from, target *Class) error {
	target = target.Innermost()
	switch {
	case from.trusted || target.Primitive != 0 || from.samePackage(target):
		return nil
	case target.Flags.Has(classfile.Public):
		if reason := from.Module().denies(target); reason != "" {
			return l.Throwf(IllegalAccess, "class %s (in %s) cannot access class %s (in %s) because %s",
				from.JavaName(), from.Module(), target.JavaName(), target.Module(), reason)
		}
		return nil
	}
	return l.Throwf(IllegalAccess, "failed to access class %s from class %s (%s)", target.JavaName(), from.JavaName(), DescribePair(target, from))
}

// checkMemberAccess applies JVMS 5.4.4 to a field or method of owner, which from names through a class.
func (l Linker) checkMemberAccess(from, through, owner *Class, flags classfile.Flags, kind string, name func() string) error {
	switch {
	case from.trusted || from == owner || flags.Has(classfile.Public):
		return nil
	case flags.Has(classfile.Private):
		if mates, err := l.AreNestMates(from, owner); mates || err != nil {
			return err
		}
		kind = "private " + kind
	case from.samePackage(owner):
		return nil
	case flags.Has(classfile.Protected):
		if from.IsSubtypeOf(owner) && (flags.Has(classfile.Static) || through.IsSubtypeOf(from) || from.IsSubtypeOf(through)) {
			return nil
		}
		kind = "protected " + kind
	}
	return l.Throwf(IllegalAccess, "class %s tried to access %s %s (%s)", from.JavaName(), kind, name(), DescribePair(from, owner))
}

// CheckMethodAccess applies JVMS 5.4.4 to a method that from names through a class.
func (l Linker) CheckMethodAccess(from, through *Class, method *Method) error {
	if through.IsArray() && method.Name == "clone" {
		return nil
	}
	return l.checkMemberAccess(from, through, method.Class, method.Flags, "method", func() string { return "'" + method.Signature() + "'" })
}

// checkFinalWrite lets only a class's initialisers set its final fields or, before Java 9, any of its methods.
func (l Linker) checkFinalWrite(by *Method, field *Field) error {
	initializer := "<init>"
	if field.IsStatic() {
		initializer = "<clinit>"
	}
	switch {
	case by.Class.trusted || !field.Flags.Has(classfile.Final):
	case field.Class != by.Class:
		return l.Throwf(IllegalAccess, "Update to %s final field %s attempted from a different class (%s) than the field's declaring class",
			staticness(field.IsStatic()), field, by.Class.JavaName())
	case by.Name != initializer && by.Class.File.Major >= classfile.Java9:
		return l.Throwf(IllegalAccess, "Update to %s final field %s attempted from a different method (%s) than the initializer method %s ",
			staticness(field.IsStatic()), field, by.Name, initializer)
	}
	return nil
}

// AreNestMates reports whether two classes have one nest host.
func (l Linker) AreNestMates(a, b *Class) (bool, error) {
	hostA, err := l.Thread.NestHost(a)
	if err != nil {
		return false, err
	}
	hostB, err := l.Thread.NestHost(b)
	return hostA == hostB, err
}

func staticness(static bool) string {
	if static {
		return "static"
	}
	return "non-static"
}

// NestClaim is the host of a class's nest if that is settled, and else the name of the class that it claims for one.
func (c *Class) NestClaim() (host *Class, claimed string) {
	switch {
	case c.nestHost != nil:
		return c.nestHost, ""
	case c.File == nil || c.Hidden || c.File.NestHost == "":
		return c, ""
	}
	return nil, c.File.NestHost
}

// SettleNest takes the class that NestClaim has named, or nil if that could not be loaded. A class
// whose claim does not hold is its own host.
func (c *Class) SettleNest(claimed *Class) (host *Class) {
	c.nestHost = c
	if claimed != nil && claimed.File != nil && claimed.File.NestHost == "" && claimed.samePackage(c) && slices.Contains(claimed.File.NestMembers, c.Name) {
		c.nestHost = claimed
	}
	return c.nestHost
}
