package cstack

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/frame"
	"github.com/go-delve/delve/pkg/dwarf/op"

	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

const (
	wordSize = 8
	// MostFrames is how many of a stack's newest frames are found.
	MostFrames = 10_000
)

// A Frame is a call of a C function. One that was inlined shares all but its Place with its caller.
type Frame struct {
	Place
	*Activation
}

// An Activation is a frame that really lies on the stack.
type Activation struct {
	Image     *Image // nil for code that is in no library
	Registers trap.Registers
	// CFA is the caller's stack pointer at the call, and so tells one activation from another.
	CFA memory.Addr
}

// HasSource reports whether the frame has a line, in a library that is not the system's.
func (f Frame) HasSource() bool { return f.Line > 0 && !f.Image.IsSystem() }

// String is such as "crash (libx.so, x.c:20)".
func (f Frame) String() string {
	if f.Image == nil {
		return fmt.Sprintf("%#x", f.PC())
	}
	where := f.Image.Name()
	if f.Line > 0 {
		where += fmt.Sprintf(", %s:%d", filepath.Base(f.File), f.Line)
	}
	return fmt.Sprintf("%s (%s)", f.Name(), where)
}

// Name is the frame's symbol, or else the offset of its function in its library.
func (f Frame) Name() string {
	if f.Symbol != "" || f.Image == nil {
		return cmp.Or(f.Symbol, "?")
	}
	return f.Image.NameAt(f.Site())
}

// Culprit finds the newest frame that is not in a system library, or else the newest.
func Culprit(frames []Frame) int {
	return max(slices.IndexFunc(frames, func(f Frame) bool { return f.Image != nil && !f.Image.IsSystem() }), 0)
}

// PC is where the frame goes on.
func (a *Activation) PC() memory.Addr { return a.Registers.Address(trap.PC) }

// Site is an address inside the instruction that is under way.
func (a *Activation) Site() memory.Addr {
	if a.Registers.InCall {
		return a.PC() - 1
	}
	return a.PC()
}

// Unwind lists at most limit frames, newest first, until the stack ends or comes to an address in Go.
func (s *Images) Unwind(registers trap.Registers, inGo func(memory.Addr) bool, limit int) (frames []Frame) {
	for len(frames) < limit && !inGo(registers.Address(trap.PC)) {
		a := &Activation{Registers: registers}
		a.Image = s.At(a.Site())
		if a.Image == nil && a.Registers.InCall {
			break
		}
		caller, ok := a.findCaller()
		for _, place := range a.Image.PlacesAt(a.Site()) {
			frames = append(frames, Frame{place, a})
		}
		if !ok || caller == registers {
			break
		}
		registers = caller
	}
	return frames
}

// rule says how to find the caller's registers at one instruction.
type rule struct {
	*frame.FrameContext
	// interrupted says that the frame is a signal's, so its caller made no call.
	interrupted bool
}

func (image *Image) readCallFrames() (entries frame.FrameDescriptionEntries) {
	if section := image.file.Section(".eh_frame"); section != nil {
		entries, _ = frame.Parse(sectionData(image.file, section.Name), image.file.ByteOrder, uint64(image.Base), wordSize, section.Addr)
	}
	more := guarded(func() frame.FrameDescriptionEntries {
		more, _ := frame.Parse(sectionData(image.debugFile(), ".debug_frame"), image.file.ByteOrder, uint64(image.Base), wordSize, 0)
		return more
	})
	entries = append(entries, more...)
	slices.SortStableFunc(entries, func(a, b *frame.FrameDescriptionEntry) int { return cmp.Compare(a.Begin(), b.Begin()) })
	return entries
}

func (image *Image) ruleAt(address memory.Addr) *rule {
	if r, known := image.rules[address]; known {
		return r
	}
	image.rules[address] = guarded(func() *rule {
		entry, err := image.callFrames().FDEForPC(uint64(address))
		if err != nil {
			return nil
		}
		context, err := entry.EstablishFrame(uint64(address))
		if err != nil {
			return nil
		}
		return &rule{context, strings.Contains(entry.CIE.Augmentation, "S")}
	})
	return image.rules[address]
}

// guessedRule serves where there is no call frame information. Code that is in no library has just
// been called, as through a bad pointer; other code may keep a frame pointer.
func (a *Activation) guessedRule() *rule {
	r := &rule{FrameContext: &frame.FrameContext{
		CFA:  frame.DWRule{Rule: frame.RuleCFA, Reg: uint64(trap.SP), Offset: wordSize},
		Regs: map[uint64]frame.DWRule{uint64(trap.PC): {Rule: frame.RuleOffset, Offset: -wordSize}},
	}}
	if a.Image != nil {
		r.CFA = frame.DWRule{Rule: frame.RuleCFA, Reg: uint64(trap.BP), Offset: 2 * wordSize}
		r.Regs[uint64(trap.BP)] = frame.DWRule{Rule: frame.RuleOffset, Offset: -2 * wordSize}
	}
	return r
}

// findCaller also sets the CFA.
func (a *Activation) findCaller() (caller trap.Registers, ok bool) {
	var r *rule
	if a.Image != nil {
		r = a.Image.ruleAt(a.Site())
	}
	if r == nil {
		r = a.guessedRule()
	}
	cfa, ok := a.apply(r.CFA)
	if !ok {
		return caller, false
	}
	a.CFA = memory.Addr(cfa)
	caller.InCall = !r.interrupted
	caller.Set(trap.SP, cfa)
	for register := range trap.XMM0 {
		how := r.Regs[uint64(register)]
		if how.Rule == frame.RuleSameVal || how.Rule == frame.RuleUndefined && register.IsCalleeSaved() {
			how = frame.DWRule{Rule: frame.RuleRegister, Reg: uint64(register)}
		}
		if value, ok := a.apply(how); ok {
			caller.Set(register, value)
		}
	}
	return caller, caller.Address(trap.PC) != 0
}

func (a *Activation) apply(how frame.DWRule) (value uint64, ok bool) {
	switch how.Rule {
	case frame.RuleCFA, frame.RuleRegister:
		value, ok = a.Registers.Get(trap.Register(how.Reg))
		return value + uint64(how.Offset), ok
	case frame.RuleOffset, frame.RuleValOffset:
		value = uint64(a.CFA) + uint64(how.Offset)
	case frame.RuleExpression, frame.RuleValExpression:
		program := how.Expression
		if a.CFA != 0 { // a register's expression starts with that on its stack
			program = append([]byte{byte(op.DW_OP_call_frame_cfa)}, program...)
		}
		result, _, err := a.execute(program, 0)
		if err != nil || a.CFA == 0 {
			return uint64(result), err == nil
		}
		value = uint64(result)
	default:
		return 0, false
	}
	if how.Rule == frame.RuleValOffset || how.Rule == frame.RuleValExpression {
		return value, true
	}
	value, err := trap.ReadWord(memory.Addr(value))
	return value, err == nil
}

// execute runs a DWARF expression.
func (a *Activation) execute(program []byte, frameBase int64) (address int64, pieces []op.Piece, err error) {
	defer func() {
		if recover() != nil {
			err = ErrOptimizedOut
		}
	}()
	known := make([]*op.DwarfRegister, trap.RegisterCount)
	for register := range trap.RegisterCount {
		if value, ok := a.Registers.Get(register); ok {
			known[register] = op.DwarfRegisterFromUint64(value)
		}
	}
	registers := op.NewDwarfRegisters(uint64(a.Image.Base), known, binary.LittleEndian, uint64(trap.PC), uint64(trap.SP), uint64(trap.BP), 0)
	registers.CFA = int64(a.CFA)
	registers.FrameBase = frameBase
	return op.ExecuteStackProgram(*registers, program, wordSize, func(buffer []byte, address uint64) (int, error) {
		return len(buffer), trap.Read(buffer, memory.Addr(address))
	})
}
