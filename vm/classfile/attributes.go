package classfile

import (
	"errors"
	"fmt"
	"slices"
)

const (
	annotations     = "RuntimeVisibleAnnotations"
	typeAnnotations = "RuntimeVisibleTypeAnnotations"
)

// attributes walks an attribute table. It confines the parser to each attribute in turn and calls read,
// which reports whether it knows the name. A known attribute must be unique and be read to its end.
func (p *parser) attributes(read func(name string) bool) {
	seen := make([]string, 0, 12)
	for n := p.u2(); n > 0 && p.err == nil; n-- {
		name := p.utf8("an attribute's name")
		size := len(p.bytes(p.u4()))
		if p.err != nil {
			return
		}
		whole, end := p.data, p.pos
		p.data = whole[:end]
		p.pos = end - size
		if p.class.Major >= introduced(name) && read(name) {
			if p.left() > 0 || errors.Is(p.err, errTruncated) {
				p.err = fmt.Errorf("the %s attribute has the wrong length", name)
			} else if slices.Contains(seen, name) {
				p.failf("more than one %s attribute", name)
			}
			seen = append(seen, name)
		}
		p.data = whole
		p.pos = end
	}
	if p.err != nil {
		p.pos = len(p.data)
	}
}

// introduced returns the version before which an attribute means nothing.
func introduced(name string) uint16 {
	switch name {
	case "Signature", "EnclosingMethod", annotations, typeAnnotations,
		"RuntimeVisibleParameterAnnotations", "AnnotationDefault":
		return Java5
	case "StackMapTable":
		return Java6
	case "BootstrapMethods":
		return Java7
	case "NestHost", "NestMembers":
		return Java11
	case "Record":
		return Java16
	case "PermittedSubclasses":
		return Java17
	}
	return MinVersion
}

func (p *parser) rest() []byte { return p.bytes(p.left()) }

// common reads the attributes that every kind of declaration may have.
func (p *parser) common(name string, signature *string, plain, typed *[]byte) bool {
	switch name {
	case "Signature":
		*signature = p.utf8("the signature")
	case annotations:
		*plain = p.rest()
	case typeAnnotations:
		*typed = p.rest()
	default:
		return false
	}
	return true
}

func (p *parser) fieldAttributes(f *Field) {
	p.attributes(func(name string) bool {
		if name == "ConstantValue" && f.Flags.Has(Static) {
			f.ConstantValue = p.index()
			p.expect(f.ConstantValue, constantTag(f.Descriptor), "the initial value")
			return true
		}
		return p.common(name, &f.Signature, &f.Annotations, &f.TypeAnnotations)
	})
}

// constantTag is the kind of constant that initialises a field. No constant has the tag given for other types.
func constantTag(descriptor string) Tag {
	switch descriptor {
	case "Z", "B", "C", "S", "I":
		return TagInteger
	case "J":
		return TagLong
	case "F":
		return TagFloat
	case "D":
		return TagDouble
	case "Ljava/lang/String;":
		return TagString
	}
	return 0xff
}

func (p *parser) methodAttributes(m *Method, code *Code) {
	p.attributes(func(name string) bool {
		switch name {
		case "Code":
			m.Code = code
			p.code(code)
		case "Exceptions":
			m.Exceptions = p.classNames("a thrown exception")
		case "MethodParameters":
			m.Parameters = make([]Parameter, p.u1())
			for i := range m.Parameters {
				if p.present() {
					m.Parameters[i].Name = p.utf8("a parameter's name")
				}
				m.Parameters[i].Flags = Flags(p.u2())
			}
		case "RuntimeVisibleParameterAnnotations":
			m.ParameterAnnotations = p.rest()
		case "AnnotationDefault":
			m.AnnotationDefault = p.rest()
		default:
			return p.common(name, &m.Signature, &m.Annotations, &m.TypeAnnotations)
		}
		return true
	})
}

func (p *parser) code(c *Code) {
	c.pool = p.pool
	c.MaxStack, c.MaxLocals = p.u2(), p.u2()
	size := p.u4()
	if size == 0 || size > MaxCodeSize {
		p.failf("the code is %d bytes long; it must be 1 to %d", size, MaxCodeSize)
	}
	c.Bytes = p.bytes(size)
	if n := p.count(8); n > 0 {
		c.Handlers = make([]Handler, n)
	}
	for i := range c.Handlers {
		h := Handler{p.u2(), p.u2(), p.u2(), p.index()}
		if h.Start >= h.End || h.End > size || h.Target >= size {
			p.failf("exception handler %d (range %d to %d, target %d) does not fit the code", i, h.Start, h.End, h.Target)
		}
		if h.CatchType != 0 {
			p.expect(h.CatchType, TagClass, "a caught exception")
		}
		c.Handlers[i] = h
	}
	start := p.pos
	for n := p.count(6); n > 0; n-- {
		p.expect(p.index(), TagUtf8, "an attribute's name")
		p.bytes(p.u4())
	}
	c.attributes = p.data[start:p.pos]
}

func (p *parser) classAttributes() {
	c := p.class
	p.attributes(func(name string) bool {
		switch name {
		case "SourceFile":
			c.SourceFile = p.utf8("the source file")
		case "SourceDebugExtension":
			c.SourceDebugExtension = string(p.rest())
		case "NestHost":
			c.NestHost = p.className("the nest host")
		case "NestMembers":
			c.NestMembers = p.classNames("a nest member")
		case "PermittedSubclasses":
			c.PermittedSubclasses = p.classNames("a permitted subclass")
		case "BootstrapMethods":
			p.bootstraps()
		case "InnerClasses":
			p.innerClasses()
		case "EnclosingMethod":
			p.enclosing()
		case "Record":
			p.record()
		default:
			return p.common(name, &c.Signature, &c.Annotations, &c.TypeAnnotations)
		}
		return true
	})
}

func (p *parser) bootstraps() {
	p.class.Bootstraps = make([]Bootstrap, p.count(4))
	args := make([]Index, 0, p.left()/2)
	for i := range p.class.Bootstraps {
		method, start := p.index(), len(args)
		p.expect(method, TagMethodHandle, "a bootstrap method")
		for range p.count(2) {
			args = append(args, p.index())
		}
		p.class.Bootstraps[i] = Bootstrap{method, slices.Clip(args[start:])}
	}
}

func (p *parser) innerClasses() {
	p.class.InnerClasses = make([]InnerClass, p.count(8))
	for i := range p.class.InnerClasses {
		inner := &p.class.InnerClasses[i]
		inner.Inner = p.className("an inner class")
		if p.present() {
			inner.Outer = p.className("an outer class")
		}
		if p.present() {
			inner.Name = p.utf8("an inner class's name")
		}
		inner.Flags = p.classFlags()
	}
}

func (p *parser) enclosing() {
	e := &Enclosing{Class: p.className("the enclosing class")}
	if method := p.index(); method != 0 {
		p.expect(method, TagNameAndType, "the enclosing method")
		e.Name, e.Descriptor = p.pool.NameAndType(method)
	}
	p.class.Enclosing = e
}

func (p *parser) record() {
	p.class.IsRecord = true
	p.class.Components = make([]Component, p.count(6))
	for i := range p.class.Components {
		c := &p.class.Components[i]
		c.Name, c.Descriptor = p.utf8("a record component's name"), p.utf8("a record component's descriptor")
		p.attributes(func(name string) bool {
			return p.common(name, &c.Signature, &c.Annotations, &c.TypeAnnotations)
		})
	}
}
