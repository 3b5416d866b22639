// Package classbuild assembles class files: for the lambdas that users type, and for tests that need
// bytecode that javac will not emit.
// It checks nothing, so that it can build bad classes too, and panics when misused. It is not offered as API.
package classbuild

import (
	"encoding/binary"
	"math"
	"slices"

	"example.com/vmdbg/vm/classfile"
)

// Class is a class under construction. Its fields may be changed until Bytes is called.
type Class struct {
	Major, Minor uint16
	Flags        classfile.Flags
	Name, Super  string
	Interfaces   []string

	pool       []byte
	next       classfile.Index
	interned   map[string]classfile.Index
	fields     table
	methods    []*Method
	bootstraps table
	attributes table
}

// New starts a public subclass of Object. Its version is 49, which needs no stack map frames.
func New(name string) *Class {
	return &Class{
		Major: classfile.Java5, Flags: classfile.Public | classfile.Super, Name: name, Super: "java/lang/Object",
		next: 1, interned: map[string]classfile.Index{},
	}
}

// table is a list of encoded entries that is written after its length.
type table struct {
	count int
	data  []byte
}

func (t *table) add(entry []byte) {
	t.count = t.count + 1
	t.data = append(t.data, entry...)
}

func (t *table) bytes() []byte { return append(u2(t.count), t.data...) }

func u2[T ~int | ~uint16](values ...T) []byte {
	var out []byte
	for _, v := range values {
		out = binary.BigEndian.AppendUint16(out, uint16(v))
	}
	return out
}

func u4(v int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(v)) }

// Constant adds any constant to the pool, unless it is there already.
func (c *Class) Constant(tag classfile.Tag, body ...byte) classfile.Index {
	entry := string(append([]byte{byte(tag)}, body...))
	if _, ok := c.interned[entry]; !ok {
		c.interned[entry], c.pool = c.next, append(c.pool, entry...)
		c.next++
		if tag == classfile.TagLong || tag == classfile.TagDouble {
			c.next++
		}
	}
	return c.interned[entry]
}

// Utf8 adds text that is already in modified UTF-8.
func (c *Class) Utf8(s string) classfile.Index {
	return c.Constant(classfile.TagUtf8, append(u2(len(s)), s...)...)
}

// ClassRef adds a Class constant.
func (c *Class) ClassRef(name string) classfile.Index {
	return c.Constant(classfile.TagClass, u2(c.Utf8(name))...)
}

// String adds a String constant.
func (c *Class) String(s string) classfile.Index {
	return c.Constant(classfile.TagString, u2(c.Utf8(s))...)
}

// Int adds an Integer constant.
func (c *Class) Int(v int32) classfile.Index { return c.Constant(classfile.TagInteger, u4(int(v))...) }

// Float adds a Float constant.
func (c *Class) Float(v float32) classfile.Index {
	return c.Constant(classfile.TagFloat, u4(int(math.Float32bits(v)))...)
}

// Long adds a Long constant.
func (c *Class) Long(v int64) classfile.Index {
	return c.Constant(classfile.TagLong, binary.BigEndian.AppendUint64(nil, uint64(v))...)
}

// Double adds a Double constant.
func (c *Class) Double(v float64) classfile.Index {
	return c.Constant(classfile.TagDouble, binary.BigEndian.AppendUint64(nil, math.Float64bits(v))...)
}

func (c *Class) nameAndType(name, descriptor string) classfile.Index {
	return c.Constant(classfile.TagNameAndType, u2(c.Utf8(name), c.Utf8(descriptor))...)
}

// Member adds a Fieldref, Methodref or InterfaceMethodref constant.
func (c *Class) Member(tag classfile.Tag, class, name, descriptor string) classfile.Index {
	return c.Constant(tag, u2(c.ClassRef(class), c.nameAndType(name, descriptor))...)
}

// MethodType adds a MethodType constant.
func (c *Class) MethodType(descriptor string) classfile.Index {
	return c.Constant(classfile.TagMethodType, u2(c.Utf8(descriptor))...)
}

// MethodHandle adds a MethodHandle constant.
func (c *Class) MethodHandle(kind classfile.RefKind, member classfile.Index) classfile.Index {
	return c.Constant(classfile.TagMethodHandle, append([]byte{byte(kind)}, u2(member)...)...)
}

// Dynamic adds a Dynamic or InvokeDynamic constant, with its bootstrap method.
func (c *Class) Dynamic(tag classfile.Tag, name, descriptor string, bootstrap classfile.Index, args ...classfile.Index) classfile.Index {
	c.bootstraps.add(append(u2(int(bootstrap), len(args)), u2(args...)...))
	return c.Constant(tag, u2(c.bootstraps.count-1, int(c.nameAndType(name, descriptor)))...)
}

func (c *Class) attribute(name string, body []byte) []byte {
	return append(append(u2(c.Utf8(name)), u4(len(body))...), body...)
}

// Attribute adds an attribute to the class.
func (c *Class) Attribute(name string, body ...byte) { c.attributes.add(c.attribute(name, body)) }

// Field declares a field.
func (c *Class) Field(flags classfile.Flags, name, descriptor string) {
	c.fields.add(u2(int(flags), int(c.Utf8(name)), int(c.Utf8(descriptor)), 0))
}

// Bytes returns the class file.
func (c *Class) Bytes() []byte {
	var super classfile.Index
	if c.Super != "" {
		super = c.ClassRef(c.Super)
	}
	body := u2(int(c.Flags), int(c.ClassRef(c.Name)), int(super), len(c.Interfaces))
	for _, name := range c.Interfaces {
		body = append(body, u2(c.ClassRef(name))...)
	}
	var methods, attributes table
	for _, m := range c.methods {
		methods.add(m.bytes())
	}
	if c.bootstraps.count > 0 {
		attributes.add(c.attribute("BootstrapMethods", c.bootstraps.bytes()))
	}
	attributes.count = attributes.count + c.attributes.count
	attributes.data = append(attributes.data, c.attributes.data...)
	return slices.Concat(u4(classfile.Magic), u2(c.Minor, c.Major, uint16(c.next)), c.pool,
		body, c.fields.bytes(), methods.bytes(), attributes.bytes())
}
