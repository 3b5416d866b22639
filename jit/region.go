package jit

import (
	"sort"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Region is the machine code of one compilation of a method: the common paths in the order of
// their bytecodes, then the rare ones in that order, then the tables of its switches.
type Region struct {
	Method  *vm.Method
	Start   memory.Addr
	Size    int
	Why     string // it was compiled
	Dropped string // why it is no longer entered; empty while it is

	hotEnd, coldEnd uint32
	first           int     // the index of the instruction that places starts with
	places          []place `snapshot:"shallow"` // none for a native method
	calls           []call  `snapshot:"shallow"`
	stubs           *stubs
	optimized       *optimized // nil in one-pass code

	staleExits int // at instructions that are resolved by now
	generation int // how often such exits have had the method compiled again
}

// A place says where an instruction's code starts in each section. It ends at the next one's.
type place struct {
	hot, cold uint32
	flags     placeFlags
}

type placeFlags uint8

const (
	isTarget     placeFlags = 1 << iota // of a jump, or of an exception
	isLoop                              // the target of a backward jump
	isEntry                             // the code expects nothing but the frame,
	takesResult                         // or that and, in RAX, the result of the call before it
	isUnresolved                        // the code only leaves
)

type call struct {
	returnOffset uint32
	index        int32
	distance     interp.Link
	method       *vm.Method
	outer        []vm.Activation // into which method is inlined
}

// NoBCI stands for code that belongs to no bytecode: a prologue, or the body of a native method.
const NoBCI = -1

func (r *Region) measure(code *amd64.Assembler) {
	r.Size = code.Size()
	r.hotEnd = uint32(code.Len(amd64.Hot))
	r.coldEnd = r.hotEnd + uint32(code.Len(amd64.Cold))
}

func (r *Region) place(index int) *place { return &r.places[index-r.first] }

func (r *Region) callReturningTo(offset uint32) call {
	return r.calls[sort.Search(len(r.calls), func(i int) bool { return r.calls[i].returnOffset >= offset })]
}

// Contains reports whether an address lies in the region.
func (r *Region) Contains(address memory.Addr) bool { return address-r.Start < memory.Addr(r.Size) }

// BCIAt returns the bytecode that the machine instruction at an address belongs to, or NoBCI.
func (r *Region) BCIAt(address memory.Addr) int {
	_, bci := r.SourceAt(address)
	return bci
}

// SourceAt is BCIAt with the bytecode's method, which in optimised code may be an inlined one.
func (r *Region) SourceAt(address memory.Addr) (m *vm.Method, bci int) {
	offset := uint32(address - r.Start)
	if !r.Contains(address) || offset >= r.coldEnd {
		return r.Method, NoBCI
	}
	if r.optimized != nil {
		if p := r.positionAt(address); p != nil {
			return p.Method, int(p.Method.Instr(p.Index).BCI)
		}
		return r.Method, NoBCI
	}
	index := r.first - 1 + sort.Search(len(r.places), func(i int) bool {
		if offset < r.hotEnd {
			return r.places[i].hot > offset
		}
		return r.places[i].cold > offset-r.hotEnd
	})
	if index < 0 {
		return r.Method, NoBCI
	}
	return r.Method, int(r.Method.Instr(index).BCI)
}

// Tier is 1 for one-pass code and 2 for optimised code.
func (r *Region) Tier() int {
	if r.optimized != nil {
		return 2
	}
	return 1
}

// Inlining lists the methods whose code the region holds beside its own, and the calls it left alone.
func (r *Region) Inlining() (inlined []*vm.Method, refused []graph.Refusal) {
	if r.optimized == nil {
		return nil, nil
	}
	return r.optimized.inlined, r.optimized.refusals
}

// AddrOf returns where the code of the bytecode at bci starts. Many loads and constants have no code
// of their own, and share the address of the bytecode that uses them.
func (r *Region) AddrOf(bci int) (memory.Addr, bool) {
	for index := range len(r.places) + r.first {
		if in := r.Method.Decoded().Instrs[index]; int(in.BCI) == bci && in.Depth >= 0 {
			return r.Start + memory.Addr(r.place(index).hot), true
		}
	}
	return 0, false
}

// Line is one machine instruction.
type Line struct {
	Addr memory.Addr
	BCI  int    // or NoBCI
	Text string // in Intel's syntax
	Cold bool   // on a rare path
}

func (r *Region) spell(inst x86asm.Inst, address memory.Addr) string {
	symbol := func(address uint64) (string, uint64) {
		if name := r.stubs.name(memory.Addr(address)); name != "" {
			return name, address
		}
		return "", 0
	}
	// The size of an operand says enough, and the screen is narrow.
	return strings.ReplaceAll(x86asm.IntelSyntax(inst, uint64(address), symbol), "ptr ", "")
}

// Disassemble lists the region's instructions by address. Its Compiler must not have been closed.
func (r *Region) Disassemble() []Line {
	var lines []Line
	code := r.Start.Bytes(int(r.coldEnd))
	for offset := 0; offset < len(code); {
		address := r.Start + memory.Addr(offset)
		inst, err := x86asm.Decode(code[offset:], 64)
		text := r.spell(inst, address)
		if err != nil {
			text, inst.Len = err.Error(), 1
		}
		lines = append(lines, Line{address, r.BCIAt(address), text, offset >= int(r.hotEnd)})
		offset += inst.Len
	}
	return lines
}
