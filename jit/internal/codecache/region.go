package codecache

import (
	"sort"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm"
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

	HotEnd, ColdEnd uint32
	First           int     // the index of the instruction that places starts with
	Places          []Place `snapshot:"shallow"` // none for a native method
	Calls           []Call  `snapshot:"shallow"`
	stubs           *masm.Stubs
	Optimized       *Optimized // nil in one-pass code

	StaleExits int // at instructions that are resolved by now
	Generation int // how often such exits have had the method compiled again
}

// A Place says where an instruction's code starts in each section. It ends at the next one's.
type Place struct {
	Hot, Cold uint32
	Flags     PlaceFlags
}

type PlaceFlags uint8

const (
	IsTarget     PlaceFlags = 1 << iota // of a jump, or of an exception
	IsLoop                              // the target of a backward jump
	IsEntry                             // the code expects nothing but the frame,
	TakesResult                         // or that and, in RAX, the result of the call before it
	IsUnresolved                        // the code only leaves
)

// A Call is one that the code makes, or logs.
type Call struct {
	ReturnOffset uint32
	vm.CallSite
}

// NoBCI stands for code that belongs to no bytecode: a prologue, or the body of a native method.
const NoBCI = -1

func (r *Region) measure(code *amd64.Assembler) {
	r.Size = code.Size()
	r.HotEnd = uint32(code.Len(amd64.Hot))
	r.ColdEnd = r.HotEnd + uint32(code.Len(amd64.Cold))
}

func (r *Region) Place(index int) *Place { return &r.Places[index-r.First] }

// CallReturningTo finds a call by its ReturnOffset.
func (r *Region) CallReturningTo(offset uint32) *Call {
	return &r.Calls[sort.Search(len(r.Calls), func(i int) bool { return r.Calls[i].ReturnOffset >= offset })]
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
	if !r.Contains(address) || offset >= r.ColdEnd {
		return r.Method, NoBCI
	}
	if r.Optimized != nil {
		if p := r.PositionAt(address); p != nil {
			return p.Method, int(p.Method.Instr(p.Index).BCI)
		}
		return r.Method, NoBCI
	}
	index := r.First - 1 + sort.Search(len(r.Places), func(i int) bool {
		if offset < r.HotEnd {
			return r.Places[i].Hot > offset
		}
		return r.Places[i].Cold > offset-r.HotEnd
	})
	if index < 0 {
		return r.Method, NoBCI
	}
	return r.Method, int(r.Method.Instr(index).BCI)
}

// Tier is 1 for one-pass code and 2 for optimised code.
func (r *Region) Tier() int {
	if r.Optimized != nil {
		return 2
	}
	return 1
}

// Inlining lists the methods whose code the region holds beside its own, and the calls it left alone.
func (r *Region) Inlining() (inlined []*vm.Method, refused []graph.Refusal) {
	if r.Optimized == nil {
		return nil, nil
	}
	return r.Optimized.Inlined, r.Optimized.Refusals
}

// AddrOf returns where the code of the bytecode at bci starts. Many loads and constants have no code
// of their own, and share the address of the bytecode that uses them.
func (r *Region) AddrOf(bci int) (memory.Addr, bool) {
	for index := range len(r.Places) + r.First {
		if in := r.Method.Decoded().Instrs[index]; int(in.BCI) == bci && in.Depth >= 0 {
			return r.Start + memory.Addr(r.Place(index).Hot), true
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

func (r *Region) Spell(inst x86asm.Inst, address memory.Addr) string {
	symbol := func(address uint64) (string, uint64) {
		if name := r.stubs.Name(memory.Addr(address)); name != "" {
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
	code := r.Start.Bytes(int(r.ColdEnd))
	for offset := 0; offset < len(code); {
		address := r.Start + memory.Addr(offset)
		inst, err := x86asm.Decode(code[offset:], 64)
		text := r.Spell(inst, address)
		if err != nil {
			text = err.Error()
			inst.Len = 1
		}
		lines = append(lines, Line{address, r.BCIAt(address), text, offset >= int(r.HotEnd)})
		offset += inst.Len
	}
	return lines
}

// Optimized is what a Region of the optimiser has beside the rest.
type Optimized struct {
	Entry      int    // the instruction that it starts at
	Body       uint32 // where it starts once the frame has been checked and charged
	FrameBytes int32
	Inlined    []*vm.Method         `snapshot:"shallow"`
	Refusals   []graph.Refusal      `snapshot:"shallow"`
	Calls      []Call               `snapshot:"shallow"`
	Origins    [amd64.Data][]Origin `snapshot:"shallow"` // of the hot and the cold section, by offset
	Exits      []Exit               // until no frame can be in the region any more
	Marks      map[uint32]Exit      `snapshot:"shallow"` // by offset, how to leave before the bytecode that starts there
	Size       int                  // of its graph, in bytecodes
	Invalid    bool
}

type Origin struct {
	Offset   uint32
	Position *graph.Position
}
