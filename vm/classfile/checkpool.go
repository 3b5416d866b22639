package classfile

import (
	"errors"
	"fmt"
	"strings"
)

// lastOverlongVersion is the last version in which HotSpot tolerates overlong UTF-8.
const lastOverlongVersion = 47

// wantOperands checks the tags of the constants that constant i refers to, starting skip bytes after its tag.
func (p *Pool) wantOperands(i Index, skip uint32, want ...Tag) error {
	for _, tag := range want {
		if operand := p.operand(i, skip); p.Tag(operand) != tag {
			return fmt.Errorf("refers to #%d, which is %v rather than %v", operand, p.Tag(operand), tag)
		}
		skip += 2
	}
	return nil
}

func (c *Class) checkConstant(i Index) error {
	p := &c.Pool
	tag := p.Tag(i)
	switch tag {
	case TagUtf8:
		if !validString(p.Utf8(i), c.Major <= lastOverlongVersion) {
			return errors.New("malformed modified UTF-8")
		}
	case TagString:
		return p.wantOperands(i, 0, TagUtf8)
	case TagNameAndType:
		return p.wantOperands(i, 0, TagUtf8, TagUtf8)
	case TagClass:
		name := p.ClassName(i)
		if isArray := strings.HasPrefix(name, "[") && ValidFieldDescriptor(name); !isArray && !ValidClassName(name) {
			return fmt.Errorf("illegal class name %q", name)
		}
	case TagMethodType:
		if d := p.MethodType(i); !ValidMethodDescriptor(d) {
			return fmt.Errorf("illegal method descriptor %q", d)
		}
	case TagFieldref, TagMethodref, TagInterfaceMethodref:
		return p.checkMember(i)
	case TagMethodHandle:
		return c.checkMethodHandle(i)
	case TagDynamic, TagInvokeDynamic:
		return c.checkDynamic(i)
	case TagModule, TagPackage:
		if !c.Flags.Has(Module) {
			return errors.New("allowed only in a module descriptor")
		}
	}
	return nil
}

func (p *Pool) checkMember(i Index) error {
	if err := p.wantOperands(i, 0, TagClass, TagNameAndType); err != nil {
		return err
	}
	ref := p.Member(i)
	if p.Tag(i) == TagFieldref {
		return checkFieldType(ref.Name, ref.Descriptor)
	}
	if ref.Name == "<clinit>" && p.Tag(i) == TagMethodref {
		return errors.New("refers to a class initializer")
	}
	return checkMethodType(ref.Name, ref.Descriptor)
}

func (c *Class) checkMethodHandle(i Index) error {
	kind, member := c.Pool.MethodHandle(i)
	tag, name := c.Pool.Tag(member), c.Pool.Member(member).Name
	var fits bool
	switch kind {
	case RefGetField, RefGetStatic, RefPutField, RefPutStatic:
		fits = tag == TagFieldref
	case RefInvokeVirtual, RefNewInvokeSpecial:
		fits = tag == TagMethodref
	case RefInvokeStatic, RefInvokeSpecial:
		fits = tag == TagMethodref || tag == TagInterfaceMethodref && c.Major >= Java8
	case RefInvokeInterface:
		fits = tag == TagInterfaceMethodref
	}
	if !fits {
		return fmt.Errorf("%v cannot refer to #%d, which is %v", kind, member, tag)
	}
	if tag != TagFieldref && (name == "<clinit>" || (name == "<init>") != (kind == RefNewInvokeSpecial)) {
		return fmt.Errorf("%v cannot refer to method %s", kind, name)
	}
	return nil
}

func (c *Class) checkDynamic(i Index) error {
	if err := c.Pool.wantOperands(i, 2, TagNameAndType); err != nil {
		return err
	}
	bootstrap, name, descriptor := c.Pool.Dynamic(i)
	if bootstrap >= len(c.Bootstraps) {
		return fmt.Errorf("needs bootstrap method %d but the class has %d", bootstrap, len(c.Bootstraps))
	}
	if c.Pool.Tag(i) == TagDynamic {
		return checkFieldType(name, descriptor)
	}
	return checkMethodType(name, descriptor)
}
