// Package classfile reads Java class files (JVMS chapter 4). It is not offered as API.
//
// A run loads thousands of classes and uses little of each, so Parse copies nothing: names are substrings
// of the file, still in modified UTF-8, and debug tables are decoded when asked for. Parse checks the
// structure, which makes every accessor safe to call; Check adds the rest of JVMS 4.8.
package classfile

// The major versions that Parse accepts, and those at which the format changed.
const (
	MinVersion = 45
	Java5      = 49
	Java6      = 50
	Java7      = 51
	Java8      = 52
	Java9      = 53
	Java11     = 55
	Java16     = 60
	Java17     = 61
	MaxVersion = 69
)

// PreviewMinor is the minor version of a class that uses its release's preview features.
const PreviewMinor = 0xffff

// Flags are the access flags of a class, field, method or parameter.
type Flags uint16

// Some bits mean different things on classes, fields and methods.
const (
	Public       Flags = 0x0001
	Private      Flags = 0x0002
	Protected    Flags = 0x0004
	Static       Flags = 0x0008
	Final        Flags = 0x0010
	Synchronized Flags = 0x0020
	Super        Flags = 0x0020
	Volatile     Flags = 0x0040
	Bridge       Flags = 0x0040
	Transient    Flags = 0x0080
	Varargs      Flags = 0x0080
	Native       Flags = 0x0100
	Interface    Flags = 0x0200
	Abstract     Flags = 0x0400
	Strict       Flags = 0x0800
	Synthetic    Flags = 0x1000
	Annotation   Flags = 0x2000
	Enum         Flags = 0x4000
	Module       Flags = 0x8000
)

// Has reports whether any of the bits is set.
func (f Flags) Has(bits Flags) bool { return f&bits != 0 }

// Class is a parsed class file. Class names are in internal form (java/lang/String), and
// annotations are the raw contents of the RuntimeVisible attributes.
type Class struct {
	Major, Minor uint16
	Pool         Pool
	Flags        Flags
	Name         string
	Super        string // empty for java/lang/Object
	Interfaces   []string
	Fields       []Field
	Methods      []Method

	SourceFile           string
	SourceDebugExtension string // the line map of JSR 45, in modified UTF-8
	Signature            string
	NestHost             string
	NestMembers          []string
	PermittedSubclasses  []string
	Bootstraps           []Bootstrap
	InnerClasses         []InnerClass
	Enclosing            *Enclosing
	IsRecord             bool
	Components           []Component
	Annotations          []byte
	TypeAnnotations      []byte
}

// Bytes is the whole file.
func (c *Class) Bytes() string { return c.Pool.file }

// Renamed is the class under another name, by which its Class constants know it too. Descriptors stay as they are.
func (c *Class) Renamed(name string) *Class {
	renamed := *c
	renamed.Name, renamed.Pool.own, renamed.Pool.renamed = name, c.Name, name
	return &renamed
}

// Bootstrap is a bootstrap method handle with its static arguments.
type Bootstrap struct {
	Method Index
	Args   []Index
}

// InnerClass describes a nested class. Outer is empty unless it is a member, Name if it is anonymous.
type InnerClass struct {
	Inner, Outer, Name string
	Flags              Flags
}

// Enclosing is where a local or anonymous class was declared. Name is empty outside a method.
type Enclosing struct {
	Class, Name, Descriptor string
}

// Component is one component of a record.
type Component struct {
	Name, Descriptor, Signature  string
	Annotations, TypeAnnotations []byte
}

// Field is a field declaration.
type Field struct {
	Flags                        Flags
	ConstantValue                Index // 0 if there is none or the field is not static
	Name, Descriptor, Signature  string
	Annotations, TypeAnnotations []byte
}

// Method is a method declaration.
type Method struct {
	Flags                       Flags
	Name, Descriptor, Signature string
	Code                        *Code // nil if native or abstract
	Exceptions                  []string
	Parameters                  []Parameter // nil if there is no MethodParameters attribute
	Annotations                 []byte
	ParameterAnnotations        []byte
	TypeAnnotations             []byte
	AnnotationDefault           []byte
}

// Parameter is an entry of the MethodParameters attribute.
type Parameter struct {
	Name  string
	Flags Flags
}
