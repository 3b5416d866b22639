package classfile

import "fmt"

// Index is a position in the constant pool.
type Index uint16

// Tag is the kind of a constant.
type Tag uint8

// The tags of JVMS 4.4.
const (
	TagUtf8               Tag = 1
	TagInteger            Tag = 3
	TagFloat              Tag = 4
	TagLong               Tag = 5
	TagDouble             Tag = 6
	TagClass              Tag = 7
	TagString             Tag = 8
	TagFieldref           Tag = 9
	TagMethodref          Tag = 10
	TagInterfaceMethodref Tag = 11
	TagNameAndType        Tag = 12
	TagMethodHandle       Tag = 15
	TagMethodType         Tag = 16
	TagDynamic            Tag = 17
	TagInvokeDynamic      Tag = 18
	TagModule             Tag = 19
	TagPackage            Tag = 20
)

var tags = [256]struct {
	name  string
	size  uint8 // bytes after the tag; a Utf8's text comes on top
	since uint8
}{
	TagUtf8:               {"Utf8", 2, MinVersion},
	TagInteger:            {"Integer", 4, MinVersion},
	TagFloat:              {"Float", 4, MinVersion},
	TagLong:               {"Long", 8, MinVersion},
	TagDouble:             {"Double", 8, MinVersion},
	TagClass:              {"Class", 2, MinVersion},
	TagString:             {"String", 2, MinVersion},
	TagFieldref:           {"Fieldref", 4, MinVersion},
	TagMethodref:          {"Methodref", 4, MinVersion},
	TagInterfaceMethodref: {"InterfaceMethodref", 4, MinVersion},
	TagNameAndType:        {"NameAndType", 4, MinVersion},
	TagMethodHandle:       {"MethodHandle", 3, Java7},
	TagMethodType:         {"MethodType", 2, Java7},
	TagDynamic:            {"Dynamic", 4, Java11},
	TagInvokeDynamic:      {"InvokeDynamic", 4, Java7},
	TagModule:             {"Module", 2, Java9},
	TagPackage:            {"Package", 2, Java9},
}

func (t Tag) String() string {
	if name := tags[t].name; name != "" {
		return name
	}
	return "invalid"
}

// RefKind says what a method handle does (JVMS 5.4.3.5).
type RefKind uint8

// The kinds of method handle.
const (
	RefGetField RefKind = iota + 1
	RefGetStatic
	RefPutField
	RefPutStatic
	RefInvokeVirtual
	RefInvokeStatic
	RefInvokeSpecial
	RefNewInvokeSpecial
	RefInvokeInterface
)

var refKindNames = [...]string{"", "getField", "getStatic", "putField", "putStatic",
	"invokeVirtual", "invokeStatic", "invokeSpecial", "newInvokeSpecial", "invokeInterface"}

func (k RefKind) String() string {
	if k < RefGetField || k > RefInvokeInterface {
		return fmt.Sprintf("RefKind(%d)", uint8(k))
	}
	return "REF_" + refKindNames[k]
}

// MemberRef is a symbolic reference to a field or method.
type MemberRef struct {
	ClassIndex              Index
	Class, Name, Descriptor string
}

// Pool is a constant pool, read in place. An accessor given an index of the wrong kind returns zero values.
type Pool struct {
	file    string
	offsets []uint32 // of each constant's tag; 0 for the unusable indexes
	end     uint32   // of the last constant

	own, renamed string // see Class.Renamed
}

// Len is one more than the highest index.
func (p *Pool) Len() int { return len(p.offsets) }

// Raw is the constants as the class file has them, without their count.
func (p *Pool) Raw() string {
	if p.Len() < 2 {
		return ""
	}
	return p.file[p.offsets[1]:p.end]
}

// Tag returns the kind of constant i, or 0 if i is no constant.
func (p *Pool) Tag(i Index) Tag {
	if int(i) >= len(p.offsets) || p.offsets[i] == 0 {
		return 0
	}
	return Tag(p.file[p.offsets[i]])
}

// operand reads the 16 bits that lie skip bytes after the tag of constant i.
func (p *Pool) operand(i Index, skip uint32) Index {
	at := p.offsets[i] + 1 + skip
	return Index(p.file[at])<<8 | Index(p.file[at+1])
}

// Utf8 returns the text of a Utf8 constant, in modified UTF-8.
func (p *Pool) Utf8(i Index) string {
	if p.Tag(i) != TagUtf8 {
		return ""
	}
	start := p.offsets[i] + 3
	return p.file[start : start+uint32(p.operand(i, 0))]
}

func (p *Pool) text(i Index, tag Tag) string {
	if p.Tag(i) != tag {
		return ""
	}
	return p.Utf8(p.operand(i, 0))
}

// ClassName returns the name of a Class constant; an array class is named by its descriptor.
func (p *Pool) ClassName(i Index) string {
	if name := p.text(i, TagClass); name != p.own {
		return name
	}
	return p.renamed
}

// String returns the text of a String constant, in modified UTF-8.
func (p *Pool) String(i Index) string { return p.text(i, TagString) }

// MethodType returns the descriptor of a MethodType constant.
func (p *Pool) MethodType(i Index) string { return p.text(i, TagMethodType) }

// Bits returns the bits of a numeric constant, zero-extended.
func (p *Pool) Bits(i Index) uint64 {
	tag := p.Tag(i)
	if tag < TagInteger || tag > TagDouble {
		return 0
	}
	var bits uint64
	for skip := uint32(0); skip < uint32(tags[tag].size); skip += 2 {
		bits = bits<<16 | uint64(p.operand(i, skip))
	}
	return bits
}

// NameAndType returns the two halves of a NameAndType constant.
func (p *Pool) NameAndType(i Index) (name, descriptor string) {
	if p.Tag(i) != TagNameAndType {
		return "", ""
	}
	return p.Utf8(p.operand(i, 0)), p.Utf8(p.operand(i, 2))
}

// Member returns a Fieldref, Methodref or InterfaceMethodref constant.
func (p *Pool) Member(i Index) MemberRef {
	if tag := p.Tag(i); tag < TagFieldref || tag > TagInterfaceMethodref {
		return MemberRef{}
	}
	class := p.operand(i, 0)
	name, descriptor := p.NameAndType(p.operand(i, 2))
	return MemberRef{class, p.ClassName(class), name, descriptor}
}

// MethodHandle returns the kind of a MethodHandle constant and the index of its member.
func (p *Pool) MethodHandle(i Index) (RefKind, Index) {
	if p.Tag(i) != TagMethodHandle {
		return 0, 0
	}
	return RefKind(p.file[p.offsets[i]+1]), p.operand(i, 1)
}

// Dynamic returns a Dynamic or InvokeDynamic constant; bootstrap indexes Class.Bootstraps.
func (p *Pool) Dynamic(i Index) (bootstrap int, name, descriptor string) {
	if tag := p.Tag(i); tag != TagDynamic && tag != TagInvokeDynamic {
		return 0, "", ""
	}
	name, descriptor = p.NameAndType(p.operand(i, 2))
	return int(p.operand(i, 0)), name, descriptor
}
