package link

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm/classfile"
)

// A Refusal says why a class cannot be redefined. Nothing has been changed then.
type Refusal struct {
	Class  *Class
	Reason RefusalReason
	// Detail completes a sentence that begins with "because".
	Detail string
}

// A RefusalReason is the kind of a refusal, as finely as JVM TI tells them apart.
type RefusalReason uint8

// The reasons.
const (
	Unmodifiable RefusalReason = iota
	Malformed
	WrongVersion
	WrongName
	Unverifiable
	ChangesHierarchy
	ChangesModifiers
	ChangesAttributes
	ChangesFields
	AddsMethod
	RemovesMethod
	ChangesMethodModifiers
)

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s cannot be redefined, because %s", r.Class.SourceName(), r.Detail)
}

func refuse(c *Class, reason RefusalReason, format string, args ...any) error {
	return &Refusal{c, reason, fmt.Sprintf(format, args...)}
}

// checkShape refuses what objects, subclasses and linked code depend on.
func (r *Revision) checkShape() error {
	c, old, file := r.Class, r.Class.File, r.file
	switch {
	case file.Super != old.Super:
		return refuse(c, ChangesHierarchy, "its superclass has changed")
	case !slices.Equal(file.Interfaces, old.Interfaces):
		return refuse(c, ChangesHierarchy, "its interfaces have changed")
	case file.Flags != old.Flags:
		return refuse(c, ChangesModifiers, "its modifiers have changed")
	case file.NestHost != old.NestHost || r.scope == BodiesOnly && !sameNames(file.NestMembers, old.NestMembers):
		return refuse(c, ChangesAttributes, "its nest has changed")
	case r.scope == BodiesOnly && !sameNames(file.PermittedSubclasses, old.PermittedSubclasses):
		return refuse(c, ChangesAttributes, "its permitted subclasses have changed")
	case !slices.EqualFunc(file.Components, old.Components, func(a, b classfile.Component) bool { return a.Name == b.Name && a.Descriptor == b.Descriptor }):
		return refuse(c, ChangesAttributes, "its record components have changed")
	}
	if err := r.checkFields(); err != nil {
		return err
	}
	if r.scope == BodiesOnly {
		return r.checkSameMethods()
	}
	return r.checkOverrides()
}

func sameNames(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func (r *Revision) checkFields() error {
	c, old, file := r.Class, r.Class.File, r.file
	if r.scope == BodiesOnly {
		isSame := func(a, b classfile.Field) bool {
			return a.Name == b.Name && a.Descriptor == b.Descriptor && a.Flags == b.Flags
		}
		if !slices.EqualFunc(old.Fields, file.Fields, isSame) {
			return refuse(c, ChangesFields, "its fields have changed")
		}
		return nil
	}
	for i := range file.Fields {
		f := &file.Fields[i]
		switch before := findField(old, f); {
		case before != nil && before.Flags != f.Flags:
			return refuse(c, ChangesFields, "the modifiers of the field %s have changed", f.Name)
		case before != nil:
		case !f.Flags.Has(classfile.Static):
			return refuse(c, ChangesFields, "it has the new instance field %s", f.Name)
		case f.Flags.Has(classfile.Enum):
			return refuse(c, ChangesFields, "it has the new constant %s", f.Name)
		}
	}
	for i := range old.Fields {
		if f := &old.Fields[i]; findField(file, f) == nil && (!f.Flags.Has(classfile.Static) || f.Flags.Has(classfile.Enum)) {
			return refuse(c, ChangesFields, "the field %s is gone, which its objects still have", f.Name)
		}
	}
	return nil
}

func (r *Revision) checkSameMethods() error {
	declared := methodsByName(r.file)
	present := 0
	for _, m := range r.Class.Methods {
		switch successor := declared[nameOf(m.Method)]; {
		case m.Name == RemovedMethod:
		case successor == nil:
			return refuse(r.Class, RemovesMethod, "the method %s is gone", m.Name)
		case successor.Flags&^classfile.Native != m.Flags&^classfile.Native:
			return refuse(r.Class, ChangesMethodModifiers, "the modifiers of the method %s have changed", m.Name)
		default:
			present++
		}
	}
	if present < len(declared) {
		return refuse(r.Class, AddsMethod, "it has a new method")
	}
	return nil
}

// checkOverrides refuses a new method that loading the class would have refused, or that its objects were not made for.
func (r *Revision) checkOverrides() error {
	c := r.Class
	for i := range r.file.Methods {
		m := &r.file.Methods[i]
		if m.Flags.Has(classfile.Static|classfile.Private) || m.Name == "<init>" || c.Super == nil || c.DeclaredMethod(m.Name, m.Descriptor) != nil {
			continue
		}
		inherited := c.Super.FindMethod(m.Name, m.Descriptor)
		switch {
		case m.Name == "finalize" && m.Descriptor == "()V" && !c.finalizable:
			return refuse(c, AddsMethod, "it has a new finalizer")
		case inherited != nil && inherited.Flags&(classfile.Final|classfile.Private|classfile.Static) == classfile.Final:
			return refuse(c, AddsMethod, "its new method %s overrides a final one", m.Name)
		}
	}
	return nil
}
