package debugger

import (
	"fmt"
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/memory"
)

// An InlinedCall is a place where optimised code holds the body of the method that is called.
type InlinedCall struct {
	Method Method `json:"method"`
	// BCI is that of the call, in the region's own method or else in that of the call numbered Within.
	BCI    int `json:"bci"`
	Within int `json:"within,omitempty"`
}

// A CodePosition is where a frame stands in compiled code.
type CodePosition struct {
	Region Region
	// Address is where the frame goes on, or where the code of its bytecode starts.
	Address Address
	// Depth is how many of the frame's callers are in the same region.
	Depth int
}

// MachineCode returns a method's compiled code, or an error that wraps ErrNotCompiled. That is the
// optimiser's if it has compiled the method by itself. For a native method it returns the C function
// in the program's JNI library.
func (s *Session) MachineCode(m Method) (MachineCode, error) {
	d, err := s.names.declarationOf(m)
	if err == nil && d.method.Flags.Has(classfile.Native) {
		return s.nativeCode(m, d.loaded)
	}
	r, err := s.code.regionOf(m)
	if err != nil {
		return MachineCode{}, err
	}
	if r == s.code.compiler.RegionOf(r.Method) {
		r = s.code.compiler.BestRegionOf(r.Method)
	}
	return s.code.listRegion(r), nil
}

// MachineCodeAt returns the region, dropped or not, that holds an address.
func (s *Session) MachineCodeAt(address Address) (MachineCode, error) {
	if _, err := s.PlaceAt(address); err != nil {
		return MachineCode{}, err
	}
	return s.code.listRegion(s.code.compiler.RegionAt(memory.Addr(address))), nil
}

// CodePosition finds a frame in compiled code, which may be that of a caller into which it is inlined.
// A frame that has left optimised code for a stop is still found there, if that has its bytecode.
// The error wraps ErrNotCompiled if there is no such code.
func (s *Session) CodePosition(id FrameID) (CodePosition, error) {
	t, f, err := s.frame(id)
	if err != nil {
		return CodePosition{}, err
	}
	if s.code.absent != nil || f.Method.Code == nil {
		return CodePosition{}, fmt.Errorf("%s is %w", s.names.methodOf(f.Method).Short(), ErrNotCompiled)
	}
	frames := framesFrom(t, id.Depth, graph.DeepestInlining+1)
	depth := slices.IndexFunc(frames, func(f vm.Frame) bool { return s.code.stepper.kindOf(t, f) != vm.InlinedFrame })
	r, address, _ := s.code.stepper.regionOfFrame(t, f)
	if r == nil && f.ReturnAddress() != 0 {
		r, address = s.code.compiler.RegionAt(f.ReturnAddress()), f.ReturnAddress()
	}
	if r == nil && f.Kind() != vm.InterpretedFrame && s.code.stepper.regionOf(f.Method) == nil {
		r, address = s.code.compiler.OptimizedCodeFor(frames)
		if r != nil {
			depth = r.DepthOf(address, f.Method)
		}
	}
	if r == nil {
		r, err = s.code.regionOf(s.names.methodOf(f.Method))
		if err != nil {
			return CodePosition{}, err
		}
		address, _ = r.AddrOf(f.BCI())
	}
	stop := s.latestStop()
	if stop != nil && stop.Machine != nil && id == (FrameID{Thread: stop.ThreadID}) && r.Contains(memory.Addr(stop.Machine.Next.Address)) {
		address = memory.Addr(stop.Machine.Next.Address)
	}
	return CodePosition{s.code.describeRegion(r), Address(address), depth}, nil
}

func framesFrom(t *vm.Thread, start, count int) (frames []vm.Frame) {
	for depth, f := range core.Numbered(t) {
		if depth >= start+count {
			break
		} else if depth >= start {
			frames = append(frames, f)
		}
	}
	return frames
}

func (c *compiledCode) listRegion(r *jit.Region) MachineCode {
	code := MachineCode{Region: c.describeRegion(r)}
	numbers := map[*graph.Position]int{nil: 0}
	var number func(call *graph.Position, callee *vm.Method) int
	number = func(call *graph.Position, callee *vm.Method) int {
		if _, known := numbers[call]; !known {
			within := number(call.Caller, call.Method)
			code.InlinedCalls = append(code.InlinedCalls, InlinedCall{c.names.methodOf(callee), int(call.Method.Instr(call.Index).BCI), within})
			numbers[call] = len(code.InlinedCalls)
		}
		return numbers[call]
	}
	for _, line := range r.Disassemble() {
		in := MachineInstruction{Address: Address(line.Addr), Text: line.Text, BCI: line.BCI, Cold: line.Cold}
		source, _ := r.SourceAt(line.Addr)
		in.InlinedCall = number(r.InlinedAt(line.Addr), source)
		if in.InlinedCall != 0 {
			in.Method = c.names.methodOf(source)
		}
		code.Instructions = append(code.Instructions, in)
	}
	return code
}
