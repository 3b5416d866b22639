package natives

import (
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// The bits of MemberName.flags above its modifiers. Its injected vmTarget is a method's record, or
// a field's offset.
const (
	memberIsMethod        = 0x10000
	memberIsConstructor   = 0x20000
	memberIsField         = 0x40000
	memberCallerSensitive = 0x100000
	memberTrustedFinal    = 0x200000
	memberKindShift       = 24
)

func registerInvoke(table vm.Natives) {
	setTarget := func(c *vm.Call) error {
		c.SetRefField(c.Ref(0), "target", c.Ref(1))
		return nil
	}
	table["java/lang/invoke/VarHandles.getStaticFieldFromBaseAndOffset"] = staticFieldAt
	table.Define("java/lang/invoke/MethodHandleNatives", vm.Natives{
		"init":              initMemberName,
		"expand":            expandMemberName,
		"resolve":           resolveMemberName,
		"objectFieldOffset": func(c *vm.Call) error { return c.ReturnLong(int64(c.IntField(c.Ref(0), "vmTarget"))) },
		"staticFieldOffset": func(c *vm.Call) error {
			return c.ReturnLong(int64(c.Space.Addr(memory.Offset(c.IntField(c.Ref(0), "vmTarget")))))
		},
		"staticFieldBase":           staticMemberBase,
		"setCallSiteTargetNormal":   setTarget,
		"setCallSiteTargetVolatile": setTarget,
		"clearCallSiteContext":      vm.NoWork, // no compiled code depends on a call site's target
		// These two serve only the JDK's own assertions.
		"getNamedCon":     func(c *vm.Call) error { return c.ReturnInt(0) },
		"getMemberVMInfo": memberInfo,
	})
}

func refKindOf(c *vm.Call, member heap.Ref) classfile.RefKind {
	return classfile.RefKind(c.IntField(member, "flags") >> memberKindShift & 0xF)
}

// bindMethod makes a MemberName stand for a method, reached through a class by a kind of call.
func bindMethod(c *vm.Call, member heap.Ref, method *vm.Method, through *vm.Class, kind classfile.RefKind) {
	flags, class := int32(method.Flags)|memberIsMethod, method.Class
	switch {
	case method.IsStatic():
		kind = classfile.RefInvokeStatic
	case method.Name == "<init>":
		kind, flags = classfile.RefInvokeSpecial, int32(method.Flags)|memberIsConstructor
	case kind == classfile.RefInvokeSpecial || method.IsFinal():
		kind = classfile.RefInvokeSpecial
	case !class.IsInterface():
		kind = classfile.RefInvokeVirtual
	case through.IsInterface():
		kind = classfile.RefInvokeInterface
	default:
		kind, class = classfile.RefInvokeVirtual, through
	}
	if method.IsCallerSensitive() {
		flags |= memberCallerSensitive
	}
	c.SetIntField(member, "flags", flags|int32(kind)<<memberKindShift)
	c.SetRefField(member, "clazz", class.Mirror())
	c.SetIntField(member, "vmTarget", int32(method.Offset))
}

func bindField(c *vm.Call, member heap.Ref, field *vm.Field, setter bool) {
	kind, flags := classfile.RefGetField, int32(field.Flags)|memberIsField
	if field.IsStatic() {
		kind = classfile.RefGetStatic
	}
	if setter {
		kind += classfile.RefPutField - classfile.RefGetField
	}
	if field.Flags.Has(classfile.Final) && (field.IsStatic() || field.Class.Hidden || field.Class.File.IsRecord) {
		flags |= memberTrustedFinal
	}
	c.SetIntField(member, "flags", flags|int32(kind)<<memberKindShift)
	c.SetRefField(member, "clazz", field.Class.Mirror())
	c.SetIntField(member, "vmTarget", int32(field.Offset))
	field.Expose()
}

// initMemberName makes a MemberName of a reflected field, method or constructor.
func initMemberName(c *vm.Call) error {
	member, reflected := c.Ref(0), c.Ref(1)
	if c.ClassOf(reflected).Name == "java/lang/reflect/Field" {
		bindField(c, member, reflectedField(c, reflected), false)
		return nil
	}
	method := reflectedMethod(c, reflected)
	if method.Class.PolymorphicMethod(method.Name) != method {
		bindMethod(c, member, method, method.Class, classfile.RefInvokeVirtual)
	}
	return nil
}

// expandMemberName fills in the name and type of a method that the machine has bound.
func expandMemberName(c *vm.Call) error {
	member := c.Ref(0)
	if c.IntField(member, "flags")&memberIsField != 0 || c.IntField(member, "vmTarget") == 0 {
		return c.Throw("java/lang/InternalError", "nothing to expand")
	}
	method := c.Method(memory.Offset(c.IntField(member, "vmTarget")))
	if c.RefField(member, "name") == heap.Null {
		c.SetRefField(member, "name", c.InternName(method.Name))
	}
	if c.RefField(member, "type") == heap.Null {
		c.SetRefField(member, "type", c.InternName(method.Descriptor))
	}
	return nil
}

// descriptorOf spells a MethodType, Class or String as a descriptor.
func descriptorOf(c *vm.Call, typ heap.Ref) string {
	switch c.ClassOf(typ).Name {
	case "java/lang/Class":
		return c.ClassOfMirror(typ).Descriptor()
	case "java/lang/String":
		return c.GoName(typ)
	}
	var text strings.Builder
	text.WriteByte('(')
	for _, param := range c.Elements(c.RefField(typ, "ptypes")) {
		text.WriteString(descriptorOf(c, param))
	}
	return text.String() + ")" + descriptorOf(c, c.RefField(typ, "rtype"))
}

// resolveMemberName finds a member by name and type. The JDK checks access by itself.
func resolveMemberName(c *vm.Call) error {
	member, speculative := c.Ref(0), c.Bool(c.ArgCount()-1)
	if c.IntField(member, "vmTarget") != 0 {
		return c.ReturnRef(member)
	}
	class, kind := c.ClassOfMirror(c.RefField(member, "clazz")), refKindOf(c, member)
	name, descriptor := c.GoName(c.RefField(member, "name")), descriptorOf(c, c.RefField(member, "type"))
	fail := func(problem, message string) error {
		if speculative {
			return c.ReturnRef(heap.Null)
		}
		return c.Throw("java/lang/"+problem, message)
	}
	if err := c.Link(class); err != nil {
		return err
	}
	if c.IntField(member, "flags")&memberIsField != 0 {
		field := class.FindField(name, descriptor)
		if field == nil || field.Injected {
			return fail("NoSuchFieldError", name)
		}
		bindField(c, member, field, kind >= classfile.RefPutField)
		return c.ReturnRef(member)
	}
	method, target := class.FindMethod(name, descriptor), (*vm.Method)(nil)
	if polymorphic := class.PolymorphicMethod(name); polymorphic != nil {
		var err error
		target, err = c.HandlePrimitive(polymorphic, descriptor)
		if err != nil {
			return err
		}
		method = polymorphic
		if target == nil {
			method = nil
		}
	}
	switch {
	case method == nil || name == "<clinit>" || name == "<init>" && method.Class != class:
		return fail("NoSuchMethodError", "'"+vm.Signature(class, name, descriptor)+"'")
	case method.IsStatic() && kind != classfile.RefInvokeStatic:
		return fail("IncompatibleClassChangeError", "Expected instance not static method '"+method.Signature()+"'")
	case !method.IsStatic() && kind == classfile.RefInvokeStatic:
		return fail("IncompatibleClassChangeError", "Expected static method '"+method.Signature()+"'")
	case method.IsAbstract() && kind == classfile.RefInvokeSpecial:
		return fail("AbstractMethodError", "'"+method.Signature()+"'")
	}
	// The JDK's own checks leave to the VM through which classes a protected method may be named.
	caller := c.Ref(1)
	if caller != heap.Null && !speculative && method.Flags.Has(classfile.Protected) && c.Rules().LinksLikeHotSpot {
		if err := c.CheckMethodAccess(c.ClassOfMirror(caller), class, method); err != nil {
			return err
		}
	}
	bindMethod(c, member, method, class, kind)
	if target != nil {
		c.SetIntField(member, "vmTarget", int32(target.Offset))
	}
	return c.ReturnRef(member)
}

// memberInfo pairs a number, negative for a direct call, with a field's class or a method's name.
func memberInfo(c *vm.Call) error {
	member := c.Ref(0)
	index, target := int64(c.IntField(member, "vmTarget")), member
	kind := refKindOf(c, member)
	if c.IntField(member, "flags")&memberIsField != 0 {
		target = c.RefField(member, "clazz")
	} else if kind != classfile.RefInvokeVirtual && kind != classfile.RefInvokeInterface {
		index = -index
	}
	box := c.NewObject("java/lang/Long")
	c.SetLongField(box, "value", index)
	return c.ReturnRef(c.NewRefArray("java/lang/Object", box, target))
}
