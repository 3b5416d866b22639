package classbuild

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// Method is a method under construction. Calls append to its code and can be chained.
type Method struct {
	MaxStack, MaxLocals int

	class            *Class
	flags            classfile.Flags
	name, descriptor string
	code             []byte
	labels           map[string]int
	jumps            []jump
	handlers         []handler
	frames           []frame
	lines            table
	attributes       table
}

type jump struct {
	label          string
	from, at, size int
}

type handler struct{ start, end, target, class string }

type frame struct {
	bci           int
	locals, stack string
}

// Method declares a method, with room for 8 locals and 8 stack slots. If it is given no code it has no Code attribute.
func (c *Class) Method(flags classfile.Flags, name, descriptor string) *Method {
	m := &Method{MaxStack: 8, MaxLocals: 8, class: c, flags: flags, name: name, descriptor: descriptor, labels: map[string]int{}}
	c.methods = append(c.methods, m)
	return m
}

// Raw appends bytes.
func (m *Method) Raw(code ...byte) *Method {
	m.code = append(m.code, code...)
	return m
}

// Op appends instructions that have no operands.
func (m *Method) Op(ops ...bytecode.Op) *Method {
	for _, op := range ops {
		m.Raw(byte(op))
	}
	return m
}

// Local appends a load, store or ret, wide if need be.
func (m *Method) Local(op bytecode.Op, slot int) *Method {
	if slot > 0xff {
		return m.Op(bytecode.Wide, op).Raw(u2(slot)...)
	}
	return m.Op(op).Raw(byte(slot))
}

// Push appends sipush.
func (m *Method) Push(v int16) *Method { return m.Op(bytecode.Sipush).Raw(u2(int(v))...) }

// Constant appends an instruction with a two-byte pool index.
func (m *Method) Constant(op bytecode.Op, i classfile.Index) *Method { return m.Op(op).Raw(u2(i)...) }

// Type appends an instruction that names a class.
func (m *Method) Type(op bytecode.Op, class string) *Method {
	return m.Constant(op, m.class.ClassRef(class))
}

// Member appends a field access, or a call other than invokedynamic.
func (m *Method) Member(op bytecode.Op, class, name, descriptor string) *Method {
	tag, rest := classfile.TagFieldref, []byte(nil)
	if op == bytecode.Invokeinterface {
		tag, rest = classfile.TagInterfaceMethodref, []byte{byte(classfile.ArgSlots(descriptor) + 1), 0}
	} else if op.IsInvoke() {
		tag = classfile.TagMethodref
	}
	return m.Constant(op, m.class.Member(tag, class, name, descriptor)).Raw(rest...)
}

// Label names the current position.
func (m *Method) Label(name string) *Method {
	m.labels[name] = len(m.code)
	return m
}

func (m *Method) offset(label string, from, size int) *Method {
	m.jumps = append(m.jumps, jump{label, from, len(m.code), size})
	return m.Raw(make([]byte, size)...)
}

// Jump appends a branch.
func (m *Method) Jump(op bytecode.Op, label string) *Method {
	from, size := len(m.code), 2
	if op == bytecode.GotoW || op == bytecode.JsrW {
		size = 4
	}
	return m.Op(op).offset(label, from, size)
}

// Switch appends a lookupswitch, or a tableswitch whose gaps lead to the default.
func (m *Method) Switch(op bytecode.Op, cases map[int]string, otherwise string) *Method {
	from, keys := len(m.code), slices.Sorted(maps.Keys(cases))
	m.Op(op).Raw(make([]byte, 3-from%4)...).offset(otherwise, from, 4)
	if op == bytecode.Lookupswitch {
		m.Raw(u4(len(keys))...)
		for _, key := range keys {
			m.Raw(u4(key)...).offset(cases[key], from, 4)
		}
		return m
	}
	low, high := keys[0], keys[len(keys)-1]
	m.Raw(u4(low)...).Raw(u4(high)...)
	for key := low; key <= high; key++ {
		m.offset(cmp.Or(cases[key], otherwise), from, 4)
	}
	return m
}

// Catch adds a handler between labels. An empty class catches everything.
func (m *Method) Catch(start, end, target, class string) *Method {
	m.handlers = append(m.handlers, handler{start, end, target, class})
	return m
}

// Line says that a source line starts here.
func (m *Method) Line(line int) *Method {
	m.lines.add(u2(len(m.code), line))
	return m
}

// Frame declares a stack map frame here. Types are separated by spaces: I, F, J, D, top, null,
// this (uninitialized), new:label (made by the new at that label), or the name of a class or array.
func (m *Method) Frame(locals, stack string) *Method {
	m.frames = append(m.frames, frame{len(m.code), locals, stack})
	return m
}

// CodeAttribute adds an attribute to the Code attribute.
func (m *Method) CodeAttribute(name string, body ...byte) *Method {
	m.attributes.add(m.class.attribute(name, body))
	return m
}

func (m *Method) position(label string) int {
	bci, ok := m.labels[label]
	if !ok {
		panic(fmt.Sprintf("classbuild: method %s has no label %q", m.name, label))
	}
	return bci
}

func (m *Method) types(list string) []byte {
	const objectTag, uninitializedTag = 7, 8
	var types table
	for name := range strings.FieldsSeq(list) {
		if tag := slices.Index([]string{"top", "I", "F", "D", "J", "null", "this"}, name); tag >= 0 {
			types.add([]byte{byte(tag)})
		} else if label, ok := strings.CutPrefix(name, "new:"); ok {
			types.add(append([]byte{uninitializedTag}, u2(m.position(label))...))
		} else {
			types.add(append([]byte{objectTag}, u2(m.class.ClassRef(name))...))
		}
	}
	return types.bytes()
}

func (m *Method) codeAttributes() []byte {
	const fullFrame = 255
	attributes := table{m.attributes.count, slices.Clone(m.attributes.data)}
	if m.lines.count > 0 {
		attributes.add(m.class.attribute("LineNumberTable", m.lines.bytes()))
	}
	var frames table
	previous := -1
	for _, f := range m.frames {
		frames.add(slices.Concat([]byte{fullFrame}, u2(f.bci-previous-1), m.types(f.locals), m.types(f.stack)))
		previous = f.bci
	}
	if frames.count > 0 {
		attributes.add(m.class.attribute("StackMapTable", frames.bytes()))
	}
	return attributes.bytes()
}

func (m *Method) bytes() []byte {
	c := m.class
	for _, j := range m.jumps {
		copy(m.code[j.at:], u4(m.position(j.label) - j.from)[4-j.size:])
	}
	var handlers, attributes table
	for _, h := range m.handlers {
		var class classfile.Index
		if h.class != "" {
			class = c.ClassRef(h.class)
		}
		handlers.add(u2(m.position(h.start), m.position(h.end), m.position(h.target), int(class)))
	}
	if len(m.code) > 0 {
		attributes.add(c.attribute("Code",
			slices.Concat(u2(m.MaxStack, m.MaxLocals), u4(len(m.code)), m.code, handlers.bytes(), m.codeAttributes())))
	}
	return append(u2(int(m.flags), int(c.Utf8(m.name)), int(c.Utf8(m.descriptor))), attributes.bytes()...)
}
