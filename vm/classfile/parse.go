package classfile

import (
	"errors"
	"fmt"
	"unsafe"
)

// Magic is the number that a class file starts with.
const Magic = 0xCAFEBABE

// VersionError reports a version that Parse does not read. Java calls it UnsupportedClassVersionError;
// every other error of Parse and Check is a ClassFormatError.
type VersionError struct{ Major, Minor uint16 }

func (e *VersionError) Error() string {
	return fmt.Sprintf("unsupported class file version %d.%d (versions %d to %d are supported)",
		e.Major, e.Minor, MinVersion, MaxVersion)
}

type parser struct {
	reader
	class *Class
	pool  *Pool
}

// Parse reads a class file. The result points into data, which the caller must never change again.
func Parse(data []byte) (*Class, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	c := new(Class)
	p := parser{reader: reader{data: data}, class: c, pool: &c.Pool}
	p.header()
	p.constants()
	p.declaration()
	p.fields()
	p.methods()
	p.classAttributes()
	if p.left() > 0 {
		p.failf("%d extra bytes at the end of the class file", p.left())
	}
	if p.err != nil {
		return nil, p.err
	}
	return c, nil
}

func (p *parser) header() {
	if magic := p.u4(); magic != Magic {
		p.failf("not a class file: incompatible magic value %#08x", magic)
	}
	minor, major := uint16(p.u2()), uint16(p.u2())
	if major < MinVersion || major > MaxVersion || major > Java11 && minor != 0 && minor != PreviewMinor {
		p.fail(&VersionError{major, minor})
	}
	p.class.Major = major
	p.class.Minor = minor
}

func (p *parser) constants() {
	offsets := make([]uint32, p.count(3))
	data, pos := p.data, p.pos
	for i := 1; i < len(offsets); i++ {
		if pos+3 > len(data) {
			p.fail(errTruncated)
			return
		}
		tag := Tag(data[pos])
		info := &tags[tag]
		if info.size == 0 || uint16(info.since) > p.class.Major {
			p.failf("constant #%d has tag %d, unknown in class file version %d", i, tag, p.class.Major)
			return
		}
		offsets[i] = uint32(pos)
		switch tag {
		case TagUtf8:
			pos += int(data[pos+1])<<8 | int(data[pos+2])
		case TagLong, TagDouble:
			i++
			if i == len(offsets) {
				p.failf("constant #%d needs two indexes but is the last", i-1)
				return
			}
		}
		pos += 1 + int(info.size)
	}
	p.bytes(pos - p.pos)
	if p.err == nil {
		*p.pool = Pool{file: unsafe.String(unsafe.SliceData(data), len(data)), offsets: offsets, end: uint32(pos)}
	}
}

func (p *parser) expect(i Index, tag Tag, what string) {
	if p.err == nil && p.pool.Tag(i) != tag {
		p.failf("%s is constant #%d, which is %v rather than %v", what, i, p.pool.Tag(i), tag)
	}
}

func (p *parser) utf8(what string) string {
	i := p.index()
	p.expect(i, TagUtf8, what)
	return p.pool.Utf8(i)
}

func (p *parser) className(what string) string {
	i := p.index()
	p.expect(i, TagClass, what)
	name := p.pool.ClassName(i)
	if name == "" && p.err == nil {
		p.failf("%s is constant #%d, which has no name", what, i)
	}
	return name
}

// present consumes the next index if it is 0, which marks an optional constant as absent.
func (p *parser) present() bool {
	if p.u2() == 0 {
		return false
	}
	p.pos -= 2
	return true
}

func (p *parser) classNames(what string) []string {
	names := make([]string, p.count(2))
	for i := range names {
		names[i] = p.className(what)
	}
	return names
}

func (p *parser) declaration() {
	c := p.class
	c.Flags = p.classFlags()
	c.Name = p.className("the class's name")
	if p.present() {
		c.Super = p.className("the superclass")
	}
	c.Interfaces = p.classNames("an interface")
}

func (p *parser) classFlags() Flags {
	flags := Flags(p.u2())
	if p.class.Major < Java9 {
		flags &^= Module
	}
	if p.class.Major < Java6 && flags.Has(Interface) {
		flags |= Abstract // old compilers left it out
	}
	return flags
}

func (p *parser) fields() {
	p.class.Fields = make([]Field, p.count(8))
	for i := 0; i < len(p.class.Fields) && p.err == nil; i++ {
		f := &p.class.Fields[i]
		f.Flags = Flags(p.u2())
		f.Name, f.Descriptor = p.utf8("a field's name"), p.utf8("a field's descriptor")
		p.fieldAttributes(f)
		if p.err != nil && f.Name != "" {
			p.err = fmt.Errorf("field %s: %w", f.Name, p.err)
		}
	}
}

func (p *parser) methods() {
	methods := make([]Method, p.count(8))
	codes := make([]Code, len(methods))
	for i := 0; i < len(methods) && p.err == nil; i++ {
		m := &methods[i]
		m.Flags = Flags(p.u2())
		m.Name, m.Descriptor = p.utf8("a method's name"), p.utf8("a method's descriptor")
		if m.Name == "<clinit>" {
			p.initializerFlags(m)
		}
		p.methodAttributes(m, &codes[i])
		bodiless := m.Flags.Has(Native | Abstract)
		switch {
		case bodiless && m.Code != nil:
			p.fail(errors.New("a native or abstract method has a Code attribute"))
		case !bodiless && m.Code == nil:
			p.fail(errors.New("no Code attribute in a method that is neither native nor abstract"))
		}
		if p.err != nil && m.Name != "" {
			p.err = fmt.Errorf("method %s%s: %w", m.Name, m.Descriptor, p.err)
		}
	}
	p.class.Methods = methods
}

// initializerFlags drops the flags of <clinit> that JVMS 4.6 says to ignore.
func (p *parser) initializerFlags(m *Method) {
	if p.class.Major >= Java7 && !m.Flags.Has(Static) {
		p.fail(errors.New("the class initializer is not static"))
	}
	m.Flags = Static | m.Flags&Strict
}
