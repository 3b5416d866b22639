package bytecode

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/vm/classfile"
)

// Line is one instruction as a person reads it.
type Line struct {
	BCI      int
	Op       Op     // as in the file; after a wide prefix, the opcode that it modifies
	Mnemonic string // as javap spells it, so iinc_w for a wide iinc
	Operands string // printable UTF-8 on one line
	Targets  []int  // the bcis that it jumps to; a switch's default comes last
}

// Disassemble lists a method's instructions. If the code is malformed, the last line says how.
func Disassemble(class *classfile.Class, m *classfile.Method) []Line {
	if m.Code == nil {
		return nil
	}
	d := disassembler{&class.Pool, m.Code.Bytes, map[int][]classfile.Variable{}}
	for _, v := range m.Code.Variables() {
		d.variables[v.Slot] = append(d.variables[v.Slot], v)
	}
	var lines []Line
	for bci := 0; bci < len(d.code); {
		size, err := sizeAt(d.code, bci)
		if err != nil {
			op := Op(d.code[bci])
			return append(lines, Line{BCI: bci, Op: op, Mnemonic: op.String(), Operands: "(" + err.Error() + ")"})
		}
		lines = append(lines, d.line(bci, size))
		bci += size
	}
	return lines
}

type disassembler struct {
	pool      *classfile.Pool
	code      []byte
	variables map[int][]classfile.Variable // by slot
}

func (d *disassembler) line(bci, size int) Line {
	in := instrAt(d.code, bci)
	line := Line{BCI: bci, Op: in.Op, Mnemonic: in.Op.String()}
	if Op(d.code[bci]) == Wide {
		line.Mnemonic += "_w"
	}
	var operands string
	switch table[in.Op].format {
	case noOperands:
		if plain := normalize(in); plain.Op.isLoad() || plain.Op.isStore() {
			operands = d.variable(plain, size)
		}
	case byteValue, shortValue:
		operands = strconv.Itoa(int(in.A))
	case local:
		operands = strings.TrimSpace(fmt.Sprintf("%d %s", in.A, d.variable(in, size)))
	case increment:
		operands = strings.TrimSpace(fmt.Sprintf("%d, %d %s", in.A, in.B, d.variable(in, size)))
	case elementType:
		operands = classfile.SourceName(ElementDescriptor(in.A))
	case branch, wideBranch:
		operands = strconv.Itoa(int(in.A))
		line.Targets = []int{int(in.A)}
	case jumpTable:
		s := switchAt(d.code, bci)
		var cases strings.Builder
		for i, key := range s.Keys {
			fmt.Fprintf(&cases, "%d: %d, ", key, s.Targets[i])
		}
		operands = fmt.Sprintf("{%sdefault: %d}", &cases, s.Default)
		line.Targets = append(s.Targets, s.Default)
	case dimensions:
		operands = fmt.Sprintf("%s, %d", d.constant(in.Index()), in.B)
	default:
		operands = d.constant(in.Index())
	}
	line.Operands = printable(operands)
	return line
}

// variable names the local that an instruction uses, in parentheses. A scope begins after the first store.
func (d *disassembler) variable(in Instr, size int) string {
	at := []int{int(in.BCI)}
	if in.Op.isStore() {
		at = []int{int(in.BCI) + size, int(in.BCI)}
	}
	for _, bci := range at {
		for _, v := range d.variables[int(in.A)] {
			if v.Start <= bci && bci < v.Start+v.Length {
				return "(" + v.Name + ")"
			}
		}
	}
	return ""
}

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (d *disassembler) constant(i classfile.Index) string {
	p := d.pool
	switch p.Tag(i) {
	case classfile.TagInteger:
		return strconv.Itoa(int(int32(p.Bits(i))))
	case classfile.TagLong:
		return fmt.Sprintf("%dL", int64(p.Bits(i)))
	case classfile.TagFloat:
		return fmt.Sprintf("%gf", math.Float32frombits(uint32(p.Bits(i))))
	case classfile.TagDouble:
		return fmt.Sprintf("%gd", math.Float64frombits(p.Bits(i)))
	case classfile.TagString:
		return `"` + quoter.Replace(p.String(i)) + `"`
	case classfile.TagClass:
		return classfile.SourceName(classfile.ClassDescriptor(p.ClassName(i)))
	case classfile.TagFieldref, classfile.TagMethodref, classfile.TagInterfaceMethodref:
		return memberText(p.Member(i))
	case classfile.TagMethodType:
		return typeText(p.MethodType(i))
	case classfile.TagMethodHandle:
		kind, member := p.MethodHandle(i)
		return fmt.Sprintf("%v %s", kind, memberText(p.Member(member)))
	case classfile.TagDynamic, classfile.TagInvokeDynamic:
		_, name, descriptor := p.Dynamic(i)
		return name + typeText(descriptor)
	}
	return fmt.Sprintf("#%d (%v)", i, p.Tag(i))
}

func memberText(ref classfile.MemberRef) string {
	return classfile.SourceName(classfile.ClassDescriptor(ref.Class)) + "." + ref.Name + typeText(ref.Descriptor)
}

// typeText spells what follows a name: ": int" for a field, "(int, long): void" for a method.
func typeText(descriptor string) string {
	if !strings.HasPrefix(descriptor, "(") {
		return ": " + classfile.SourceName(descriptor)
	}
	params, result := classfile.ParseMethodDescriptor(descriptor)
	for i, param := range params {
		params[i] = classfile.SourceName(param)
	}
	return "(" + strings.Join(params, ", ") + "): " + classfile.SourceName(result)
}

// printable turns modified UTF-8 into UTF-8, escaping whatever a terminal might act on.
func printable(mutf8 string) string {
	var out strings.Builder
	for _, r := range utf16.Decode(classfile.DecodeString(mutf8)) {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
