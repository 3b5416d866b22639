package vm

import (
	"slices"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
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

// checkMemberAccess applies JVMS 5.4.4 to a field or method of owner, which from names through a class.
func (t *Thread) checkMemberAccess(from, through, owner *Class, flags classfile.Flags, kind string, name func() string) error {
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
		if from.IsSubtypeOf(owner) && (flags.Has(classfile.Static) || through.IsSubtypeOf(from) || from.IsSubtypeOf(through)) {
			return nil
		}
		kind = "protected " + kind
	}
	return t.Throwf(illegalAccess, "class %s tried to access %s %s (%s)", from.JavaName(), kind, name(), describePair(from, owner))
}

// checkMethodAccess applies JVMS 5.4.4 to a method that from names through a class.
func (t *Thread) checkMethodAccess(from, through *Class, method *Method) error {
	if through.IsArray() && method.Name == "clone" {
		return nil
	}
	return t.checkMemberAccess(from, through, method.Class, method.Flags, "method", func() string { return "'" + method.Signature() + "'" })
}

// checkFinalWrite lets only a class's initialisers set its final fields or, before Java 9, any of its methods.
func (t *Thread) checkFinalWrite(by *Method, field *Field) error {
	initializer := "<init>"
	if field.IsStatic() {
		initializer = "<clinit>"
	}
	switch {
	case by.Class.trusted || !field.Flags.Has(classfile.Final):
	case field.Class != by.Class:
		return t.Throwf(illegalAccess, "Update to %s final field %s attempted from a different class (%s) than the field's declaring class",
			staticness(field.IsStatic()), field, by.Class.JavaName())
	case by.Name != initializer && by.Class.File.Major >= classfile.Java9:
		return t.Throwf(illegalAccess, "Update to %s final field %s attempted from a different method (%s) than the initializer method %s ",
			staticness(field.IsStatic()), field, by.Name, initializer)
	}
	return nil
}

// IsSetOnce reports whether the field is static, and no instruction can change it once its class is initialised.
func (f *Field) IsSetOnce() bool {
	file := f.Class.File
	if !f.IsStatic() || !f.Flags.Has(classfile.Final) {
		return false
	}
	return f.Class.trusted || file.Major >= classfile.Java9 || !slices.ContainsFunc(file.Methods, func(m classfile.Method) bool {
		if m.Name == "<clinit>" || m.Code == nil || !slices.Contains(m.Code.Bytes, byte(bytecode.Putstatic)) {
			return false
		}
		code, err := bytecode.Decode(file, &m)
		return err != nil || slices.ContainsFunc(code.Instrs, func(in bytecode.Instr) bool {
			return in.Op == bytecode.Putstatic && file.Pool.Member(in.Index()).Name == f.Name
		})
	})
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
	if t.amendUpcall(depth, func(outcome error) error {
		if outcome != nil {
			c.nestHost = c
		}
		return nil
	}) {
		return nil, err
	}
	if err != nil || host.File == nil || host.File.NestHost != "" || !host.samePackage(c) || !slices.Contains(host.File.NestMembers, c.Name) {
		host = c
	}
	c.nestHost = host
	return host, nil
}
