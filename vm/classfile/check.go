package classfile

import (
	"errors"
	"fmt"
	"math/bits"
)

const (
	object     = "java/lang/Object"
	visibility = Public | Private | Protected
)

// Check makes the format checks of JVMS 4.8 that Parse leaves out: names, descriptors, flags,
// duplicates, debug tables and the references between constants.
func (c *Class) Check() error {
	if err := c.checkNameBytes(); err != nil {
		return err
	}
	for i := 1; i < c.Pool.Len(); i++ {
		if err := c.checkConstant(Index(i)); err != nil {
			return fmt.Errorf("constant #%d (%v): %w", i, c.Pool.Tag(Index(i)), err)
		}
	}
	if err := c.checkDeclaration(); err != nil {
		return err
	}
	if err := c.checkAttributes(); err != nil {
		return err
	}
	declared := make(map[[2]string]bool, len(c.Fields)+len(c.Methods))
	unique := func(name, descriptor string, err error) error {
		key := [2]string{name, descriptor}
		if err == nil && declared[key] {
			return errors.New("declared twice")
		}
		declared[key] = true
		return err
	}
	for i := range c.Fields {
		f := &c.Fields[i]
		if err := unique(f.Name, f.Descriptor, c.checkField(f)); err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
	}
	for i := range c.Methods {
		m := &c.Methods[i]
		if err := unique(m.Name, m.Descriptor, c.checkMethod(m)); err != nil {
			return fmt.Errorf("method %s%s: %w", m.Name, m.Descriptor, err)
		}
	}
	return nil
}

func (c *Class) checkDeclaration() error {
	switch {
	case c.Flags.Has(Module):
		return errors.New("the file describes a module, not a class")
	case !c.legalClassFlags(c.Flags):
		return fmt.Errorf("illegal class modifiers %#04x", c.Flags)
	case !ValidClassName(c.Name):
		return fmt.Errorf("illegal class name %q", c.Name)
	case c.Super == "" && c.Name != object:
		return errors.New("the class has no superclass")
	case c.Super != "" && !ValidClassName(c.Super):
		return fmt.Errorf("illegal superclass name %q", c.Super)
	case c.Flags.Has(Interface) && c.Super != object:
		return errors.New("an interface must have java.lang.Object as its superclass")
	}
	seen := make(map[string]bool, len(c.Interfaces))
	for _, name := range c.Interfaces {
		if !ValidClassName(name) {
			return fmt.Errorf("illegal interface name %q", name)
		}
		if seen[name] {
			return fmt.Errorf("interface %s is listed twice", name)
		}
		seen[name] = true
	}
	return nil
}

func (c *Class) legalClassFlags(f Flags) bool {
	if c.Major < Java5 {
		f &^= Super | Enum | Annotation
	}
	if f.Has(Interface) {
		return f.Has(Abstract) && !f.Has(Final|Super|Enum)
	}
	return !f.Has(Annotation) && f&(Abstract|Final) != Abstract|Final
}

func (c *Class) checkAttributes() error {
	if c.NestHost != "" && c.NestMembers != nil {
		return errors.New("the class has both a NestHost and a NestMembers attribute")
	}
	if c.PermittedSubclasses != nil && c.Flags.Has(Final) {
		return errors.New("a final class has a PermittedSubclasses attribute")
	}
	for _, inner := range c.InnerClasses {
		if inner.Inner == inner.Outer {
			return fmt.Errorf("%s is listed as its own outer class", inner.Inner)
		}
		if !c.legalClassFlags(inner.Flags) {
			return fmt.Errorf("illegal modifiers %#04x of inner class %s", inner.Flags, inner.Inner)
		}
	}
	for _, component := range c.Components {
		if err := checkFieldType(component.Name, component.Descriptor); err != nil {
			return fmt.Errorf("record component: %w", err)
		}
	}
	for i, bootstrap := range c.Bootstraps {
		for _, arg := range bootstrap.Args {
			switch c.Pool.Tag(arg) {
			case TagInteger, TagFloat, TagLong, TagDouble, TagClass, TagString, TagMethodHandle, TagMethodType, TagDynamic:
			default:
				return fmt.Errorf("bootstrap method %d has constant #%d as an argument, which is not loadable", i, arg)
			}
		}
	}
	return nil
}

func checkFieldType(name, descriptor string) error {
	if !validName(name) {
		return fmt.Errorf("illegal name %q", name)
	}
	if !ValidFieldDescriptor(descriptor) {
		return fmt.Errorf("illegal field descriptor %q", descriptor)
	}
	return nil
}

func checkMethodType(name, descriptor string) error {
	if !validMethodName(name) {
		return fmt.Errorf("illegal method name %q", name)
	}
	if !ValidMethodDescriptor(descriptor) {
		return fmt.Errorf("illegal method descriptor %q", descriptor)
	}
	if name[0] == '<' && ResultOf(descriptor) != "V" {
		return fmt.Errorf("%s must return void", name)
	}
	return nil
}

func oneVisibility(f Flags) bool { return bits.OnesCount16(uint16(f&visibility)) <= 1 }

func (c *Class) checkField(f *Field) error {
	legal := oneVisibility(f.Flags) && f.Flags&(Final|Volatile) != Final|Volatile
	if c.Flags.Has(Interface) {
		const required = Public | Static | Final
		legal = legal && f.Flags&required == required && !f.Flags.Has(Transient) && (c.Major < Java5 || !f.Flags.Has(Enum))
	}
	if !legal {
		return fmt.Errorf("illegal modifiers %#04x", f.Flags)
	}
	return checkFieldType(f.Name, f.Descriptor)
}

func (c *Class) checkMethod(m *Method) error {
	if err := checkMethodType(m.Name, m.Descriptor); err != nil {
		return err
	}
	slots := ArgSlots(m.Descriptor)
	if !m.Flags.Has(Static) {
		slots++
	}
	switch {
	case m.Name == "<init>" && c.Flags.Has(Interface):
		return errors.New("an interface cannot have a constructor")
	case m.Name == "<clinit>" && slots > 0 && c.Major >= Java7:
		return errors.New("the class initializer takes arguments")
	case m.Name != "<clinit>" && !c.legalMethodFlags(m):
		return fmt.Errorf("illegal modifiers %#04x", m.Flags)
	case slots > MaxArgSlots:
		return fmt.Errorf("the arguments take %d slots; the limit is %d", slots, MaxArgSlots)
	case m.Code == nil:
		return nil
	case slots > m.Code.MaxLocals:
		return fmt.Errorf("the arguments take %d slots but max_locals is %d", slots, m.Code.MaxLocals)
	}
	return c.checkTables(m.Code)
}

func (c *Class) legalMethodFlags(m *Method) bool {
	f := m.Flags
	if c.Major < Java5 {
		f &^= Bridge
		if f.Has(Abstract) {
			f &^= Synchronized | Strict
		}
	}
	if c.Major >= Java17 {
		f &^= Strict
	}
	switch {
	case !oneVisibility(f), f.Has(Abstract) && f.Has(Private|Static|Final|Synchronized|Native|Strict):
		return false
	case m.Name == "<init>":
		return !f.Has(Static | Final | Synchronized | Bridge | Native | Abstract)
	case !c.Flags.Has(Interface):
		return true
	case c.Major < Java8:
		return f.Has(Public) && f.Has(Abstract)
	}
	return f.Has(Public|Private) && !f.Has(Final|Synchronized|Native)
}

func (c *Class) checkTables(code *Code) error {
	for _, table := range [...]struct {
		name      string
		entrySize int
	}{{"LineNumberTable", 4}, {"LocalVariableTable", 10}, {"LocalVariableTypeTable", 10}} {
		for body := range code.tables(table.name) {
			if r := (reader{data: body}); len(body) != 2+r.u2()*table.entrySize {
				return fmt.Errorf("the %s attribute has the wrong length", table.name)
			}
		}
	}
	stackMaps := 0
	for range code.tables("StackMapTable") {
		stackMaps++
	}
	if stackMaps > 1 && c.Major >= Java6 {
		return errors.New("more than one StackMapTable attribute")
	}
	for line := range code.lines {
		if line.BCI >= len(code.Bytes) {
			return fmt.Errorf("line %d starts at bci %d, outside the code", line.Line, line.BCI)
		}
	}
	for v := range code.variables("LocalVariableTable") {
		if err := checkFieldType(v.Name, v.Descriptor); err != nil {
			return fmt.Errorf("local variable: %w", err)
		}
		if v.Start >= len(code.Bytes) || v.Start+v.Length > len(code.Bytes) {
			return fmt.Errorf("the scope of local variable %s lies outside the code", v.Name)
		}
		if v.Slot+Slots(v.Descriptor) > code.MaxLocals {
			return fmt.Errorf("local variable %s has slot %d but max_locals is %d", v.Name, v.Slot, code.MaxLocals)
		}
	}
	return nil
}
