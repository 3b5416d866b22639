package symbols

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm/classfile"
)

// A Field names a field by strings of its own, so it outlasts the machine.
type Field struct {
	Class, Name, Descriptor string
	Static                  bool
}

// FieldOf names a field that a class declares.
func FieldOf(class string, f *classfile.Field) Field {
	return Field{strings.Clone(class), strings.Clone(f.Name), strings.Clone(f.Descriptor), f.Flags.Has(classfile.Static)}
}

// ErrFieldOfValue says that a name such as Config.current.size goes through a static field.
var ErrFieldOfValue = errors.New("not a class")

// FieldNamed finds the one field that a user means by Class.name. It refuses a constant, which no code reads.
func (t *Table) FieldNamed(class, name string) (Field, error) {
	found, err := t.ClassNamed(class)
	if err == nil && found.Doubt != nil && t.isFieldPath(class) {
		return Field{}, ErrFieldOfValue
	}
	if err := errors.Join(err, found.Doubt); err != nil {
		return Field{}, err
	}
	var fields []Field
	var names []string
	for _, c := range found.Classes {
		owner, f := t.DeclarerOf(c.Name, func(f *classfile.Field) bool {
			names = append(names, inspect.UTF8(f.Name))
			return inspect.UTF8(f.Name) == name
		})
		switch {
		case f == nil:
		case f.ConstantValue != 0 && f.Flags.Has(classfile.Final):
			return Field{}, fmt.Errorf("%s.%s is a constant: the compiler has copied its value to where it is used", class, name)
		case !slices.Contains(fields, FieldOf(owner, f)):
			fields = append(fields, FieldOf(owner, f))
		}
	}
	switch len(fields) {
	case 0:
		return Field{}, fmt.Errorf("%s has no field %s%s", class, name, spelling.Hint(name, slices.Values(names)))
	case 1:
		return fields[0], nil
	}
	return Field{}, fmt.Errorf("%s may be %s or %s; give its package", class, BinaryName(fields[0].Class), BinaryName(fields[1].Class))
}

// isFieldPath reports whether a dotted name is a class and then one or more fields.
func (t *Table) isFieldPath(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 {
		return false
	}
	_, err := t.FieldNamed(name[:dot], name[dot+1:])
	return err == nil || errors.Is(err, ErrFieldOfValue)
}

// DeclarerOf resolves a field among class files, so that no class need be loaded.
func (t *Table) DeclarerOf(class string, wanted func(*classfile.Field) bool) (string, *classfile.Field) {
	for c := range expr.Supertypes(class, t.ClassFile) {
		for i := range c.Fields {
			if wanted(&c.Fields[i]) {
				return c.Name, &c.Fields[i]
			}
		}
	}
	return "", nil
}
