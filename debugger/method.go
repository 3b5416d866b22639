package debugger

import "strings"

// A Method names a method. Two values are equal if they stand for the same one.
type Method struct {
	Class      string // the binary name, such as java.util.Map$Entry
	Name       string
	Descriptor string
}

// String is the whole name, such as java.util.HashMap.size()I. It is also a location, and so is
// String followed by @ and a bytecode index.
func (m Method) String() string { return m.Class + "." + m.Name + m.Descriptor }

// Short is the name without package and descriptor, such as HashMap.size.
func (m Method) Short() string { return simpleName(m.Class) + "." + m.Name }

// MarshalText spells the method as String does.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

func simpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }
