package debugger

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

// A Method names a method. Two values are equal if they stand for the same one.
type Method struct {
	Class      string // the binary name, such as java.util.Map$Entry
	Name       string
	Descriptor string

	namesake int // how many classes of that name were loaded before its own
}

// String is the whole name, such as java.util.HashMap.size()I. It is also a location, and so is
// String followed by @ and a bytecode index.
func (m Method) String() string { return m.Class + "." + m.Name + m.Descriptor }

// Short is the name without package and descriptor, such as HashMap.size.
func (m Method) Short() string { return simpleName(m.Class) + "." + m.Name }

// MarshalText spells the method as String does.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

func simpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

// loaded returns the loaded classes with a binary name, oldest first.
func (s *Session) loaded(name string) []*vm.Class {
	for all := s.machine.Classes(); s.indexed < len(all); s.indexed++ {
		if c := all[s.indexed]; c.File != nil {
			name := inspect.UTF8(c.JavaName())
			s.classes[name] = append(s.classes[name], c)
		}
	}
	return s.classes[name]
}

func (s *Session) methodOf(m *vm.Method) Method {
	method, known := s.named[m]
	if !known {
		class := inspect.UTF8(m.Class.JavaName())
		method = Method{class, inspect.UTF8(m.Name), inspect.UTF8(m.Descriptor), max(slices.Index(s.loaded(class), m.Class), 0)}
		s.named[m] = method
	}
	return method
}

func unloadedMethod(c *classfile.Class, m *classfile.Method) Method {
	return Method{Class: binaryName(c.Name), Name: inspect.UTF8(m.Name), Descriptor: inspect.UTF8(m.Descriptor)}
}

func binaryName(internal string) string { return strings.ReplaceAll(inspect.UTF8(internal), "/", ".") }

// A declaration is a method in its class file.
type declaration struct {
	class  *classfile.Class
	method *classfile.Method
	loaded *vm.Method // nil until the class is loaded
}

func (s *Session) declarationOf(m Method) (declaration, error) {
	encode := func(text string) string { return classfile.EncodeString(utf16.Encode([]rune(text))) }
	name, descriptor := encode(m.Name), encode(m.Descriptor)
	if classes := s.loaded(m.Class); m.namesake < len(classes) {
		if loaded := classes[m.namesake].DeclaredMethod(name, descriptor); loaded != nil {
			return declaration{loaded.Class.File, loaded.Method, loaded}, nil
		}
	} else if c := s.catalog.file(encode(strings.ReplaceAll(m.Class, ".", "/"))); c != nil {
		for i := range c.Methods {
			if declared := &c.Methods[i]; declared.Name == name && declared.Descriptor == descriptor {
				return declaration{class: c, method: declared}, nil
			}
		}
	}
	return declaration{}, fmt.Errorf("there is no method %s", m)
}
