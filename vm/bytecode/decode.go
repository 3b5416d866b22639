package bytecode

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"example.com/vmdbg/vm/classfile"
)

// Code is a decoded method. Every position in it is an index into Instrs, and fits 16 bits.
type Code struct {
	Instrs              []Instr
	Handlers            []Handler // in the order in which they are tried
	Switches            []Switch
	MaxStack, MaxLocals int
}

// Instr is an instruction with one spelling for each operation:
//
//	Iload..Aload, Istore..Astore   A is the local; also stands for iload_0, wide iload and so on
//	Iinc                           A is the local, B the increment
//	Sipush                         A is the value; also stands for iconst_* and bipush
//	Ldc, Ldc2W, members, classes   A is the pool index; Ldc also stands for ldc_w
//	Invokeinterface                B is the slots of receiver and arguments, as the file states them
//	Multianewarray                 B is the number of dimensions
//	Newarray                       A is the atype
//	branches                       A is the target; Goto also stands for goto_w
//	Tableswitch, Lookupswitch      A indexes Code.Switches
//	Jsr                            pushes one slot that nothing reads and jumps to A; B is where it returns
//	Ret                            jumps to A; B is the local that it names
//
// Each call of a subroutine has its own copy of it, so several instructions may share a BCI.
type Instr struct {
	Op    Op
	BCI   uint16
	Depth int32 // operand slots in use before the instruction; -1 if it is unreachable
	A, B  int32
}

// Index returns A as a pool index.
func (in Instr) Index() classfile.Index { return classfile.Index(in.A) }

// Handler catches exceptions from instruction Start up to but excluding End. CatchType 0 catches all.
type Handler struct {
	Start, End, Target int
	CatchType          classfile.Index
}

// Covers reports whether the handler guards an instruction.
func (h Handler) Covers(index int) bool { return h.Start <= index && index < h.End }

// Switch is the table of a tableswitch or lookupswitch. Keys ascend; those of a tableswitch have no gaps.
type Switch struct {
	Keys    []int32
	Targets []int
	Default int
}

// Target returns where the switch goes for a key.
func (s *Switch) Target(key int32) int {
	if len(s.Keys) == 0 {
		return s.Default
	}
	if i := int(key) - int(s.Keys[0]); i >= 0 && i < len(s.Keys) && s.Keys[i] == key {
		return s.Targets[i]
	}
	if i, found := slices.BinarySearch(s.Keys, key); found {
		return s.Targets[i]
	}
	return s.Default
}

// Jumps calls visit with each place that an instruction can jump to, leaving out handlers and falling through.
func (c *Code) Jumps(in Instr, visit func(target int)) {
	if in.Op.IsBranch() {
		visit(int(in.A))
	} else if in.Op.IsSwitch() {
		for _, target := range c.Switches[in.A].Targets {
			visit(target)
		}
		visit(c.Switches[in.A].Default)
	}
}

// Error is a fault in a method's code, which Java calls a VerifyError.
type Error struct {
	Class, Method, Descriptor string
	BCI                       int
	Cause                     error
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s.%s%s at bci %d: %v", e.Class, e.Method, e.Descriptor, e.BCI, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

var errFallsOff = errors.New("execution falls off the end of the code")

type decoder struct {
	*Code
	class          *classfile.Class
	method         *classfile.Method
	hasSubroutines bool
	steps          int // what inlining them cost, as the verifier counts
}

func fault(class *classfile.Class, m *classfile.Method, bci int, cause error) error {
	return &Error{class.Name, m.Name, m.Descriptor, bci, cause}
}

func (d *decoder) failf(bci uint16, format string, args ...any) error {
	return fault(d.class, d.method, int(bci), fmt.Errorf(format, args...))
}

// Decode decodes a method. It checks all that needs no types: instruction boundaries, the range of
// locals, the kinds of constants, and that each instruction has one stack depth, within max_stack.
func Decode(class *classfile.Class, m *classfile.Method) (*Code, error) {
	d, err := decode(class, m)
	if err != nil {
		return nil, err
	}
	return d.Code, nil
}

func decode(class *classfile.Class, m *classfile.Method) (decoder, error) {
	d := decoder{class: class, method: m}
	if m.Code == nil {
		return d, d.failf(0, "the method has no code")
	}
	d.Code = &Code{MaxStack: m.Code.MaxStack, MaxLocals: m.Code.MaxLocals}
	if slots := argumentSlots(m); slots > d.MaxLocals {
		return d, d.failf(0, "the arguments take %d slots but max_locals is %d", slots, d.MaxLocals)
	}
	err := d.readInstrs()
	if err == nil {
		err = d.resolveTargets()
	}
	if err == nil {
		err = d.resolveHandlers()
	}
	if err == nil && d.hasSubroutines {
		err = d.inlineSubroutines()
	}
	if err == nil {
		err = d.measureDepths()
	}
	return d, err
}

func argumentSlots(m *classfile.Method) int {
	if m.Flags.Has(classfile.Static) {
		return classfile.ArgSlots(m.Descriptor)
	}
	return classfile.ArgSlots(m.Descriptor) + 1
}

func (d *decoder) readInstrs() error {
	code, count := d.method.Code.Bytes, 0
	for bci := 0; bci < len(code); count++ {
		size, err := sizeAt(code, bci)
		if err != nil {
			return fault(d.class, d.method, bci, err)
		}
		bci += size
	}
	d.Instrs = make([]Instr, count)
	bci := 0
	for i := range d.Instrs {
		in := normalize(instrAt(code, bci))
		if err := d.checkOperands(in); err != nil {
			return fault(d.class, d.method, bci, err)
		}
		switch in.Op {
		case Tableswitch, Lookupswitch:
			in.A = int32(len(d.Switches))
			d.Switches = append(d.Switches, switchAt(code, bci))
		case Ret:
			in.A, in.B = 0, in.A
			d.hasSubroutines = true
		case Jsr:
			d.hasSubroutines = true
		}
		d.Instrs[i] = in
		size, _ := sizeAt(code, bci)
		bci += size
	}
	return nil
}

func (d *decoder) checkOperands(in Instr) error {
	info := &table[in.Op]
	switch info.format {
	case local, increment:
		if width := max(len(info.pops), len(info.pushes), 1); int(in.A)+width > d.MaxLocals {
			return fmt.Errorf("%v uses local %d but max_locals is %d", in.Op, int(in.A)+width-1, d.MaxLocals)
		}
	case jumpTable:
		padding := d.method.Code.Bytes[in.BCI+1 : switchBody(int(in.BCI))]
		if d.class.Major < classfile.Java7 && slices.ContainsFunc(padding, func(b byte) bool { return b != 0 }) {
			return fmt.Errorf("the padding of %v is not zero", in.Op)
		}
	case elementType:
		if ElementDescriptor(in.A) == "" {
			return fmt.Errorf("newarray has the undefined element type %d", in.A)
		}
	case narrowConstant, constant, interfaceCall, dynamicCall, dimensions:
		if !d.acceptsConstant(in) {
			return fmt.Errorf("%v cannot use constant #%d, which is %v", in.Op, in.A, d.class.Pool.Tag(in.Index()))
		}
	}
	return nil
}

func (d *decoder) acceptsConstant(in Instr) bool {
	tag := d.class.Pool.Tag(in.Index())
	switch in.Op {
	case Ldc, Ldc2W:
		descriptor := constantDescriptor(&d.class.Pool, in.Index())
		return descriptor != "" && (classfile.Slots(descriptor) == 2) == (in.Op == Ldc2W)
	case Getstatic, Putstatic, Getfield, Putfield:
		return tag == classfile.TagFieldref
	case Invokevirtual:
		return tag == classfile.TagMethodref
	case Invokespecial, Invokestatic:
		return tag == classfile.TagMethodref || tag == classfile.TagInterfaceMethodref
	case Invokeinterface:
		return tag == classfile.TagInterfaceMethodref
	case Invokedynamic:
		return tag == classfile.TagInvokeDynamic
	}
	return tag == classfile.TagClass
}

// indexOf finds the instruction that starts at bci, in code whose subroutines have not been inlined.
func (c *Code) indexOf(bci int) (int, bool) {
	i := sort.Search(len(c.Instrs), func(i int) bool { return int(c.Instrs[i].BCI) >= bci })
	return i, i < len(c.Instrs) && int(c.Instrs[i].BCI) == bci
}

func (d *decoder) resolveTargets() (err error) {
	for i := 0; i < len(d.Instrs) && err == nil; i++ {
		in := &d.Instrs[i]
		resolve := func(bci int) int {
			index, ok := d.indexOf(bci)
			if !ok {
				err = d.failf(in.BCI, "%v jumps to bci %d, where no instruction starts", in.Op, bci)
			}
			return index
		}
		if table[in.Op].format == branch {
			in.A = int32(resolve(int(in.A)))
		} else if in.Op.IsSwitch() {
			s := &d.Switches[in.A]
			s.Default = resolve(s.Default)
			for k := range s.Targets {
				if k > 0 && s.Keys[k] <= s.Keys[k-1] {
					return d.failf(in.BCI, "the keys of lookupswitch do not ascend")
				}
				s.Targets[k] = resolve(s.Targets[k])
			}
		}
	}
	return err
}

func (d *decoder) resolveHandlers() error {
	code := d.method.Code
	d.Handlers = slices.Grow(d.Handlers, len(code.Handlers))
	for i, h := range code.Handlers {
		start, startOK := d.indexOf(h.Start)
		end, endOK := d.indexOf(h.End)
		target, targetOK := d.indexOf(h.Target)
		if !startOK || !targetOK || !endOK && h.End != len(code.Bytes) {
			return d.failf(uint16(h.Start), "exception handler %d does not lie on instruction boundaries", i)
		}
		d.Handlers = append(d.Handlers, Handler{start, end, target, h.CatchType})
	}
	return nil
}
