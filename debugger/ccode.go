package debugger

import (
	"fmt"
	"path/filepath"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// CSource returns the file of a C frame, or an error that wraps ErrNoSource.
func (s *Session) CSource(f CFrame) (Source, error) {
	if f.Path == "" {
		return Source{}, fmt.Errorf("%w for %s: %s has no debug information for it", ErrNoSource, f.Name(), filepath.Base(f.Library))
	}
	file := s.catalog.Sources.FindCompiled(f.Path, filepath.Dir(f.Library))
	if file == nil {
		return Source{}, fmt.Errorf("%w for %s: %s was not found; name its folder with --sourcepath", ErrNoSource, f.Name(), f.Path)
	}
	marks := map[int]Mark{}
	for _, b := range s.breakpoints.all {
		for _, site := range b.inC.sites() {
			if site.C.Path == f.Path {
				b.mark(marks, site.Line)
			}
		}
	}
	return Source{Name: f.File, Path: file.Path, Lines: file.Lines, Breakpoints: marks}, nil
}

// CMachineCode returns the function that a C frame is in.
func (s *Session) CMachineCode(id CFrameID) (MachineCode, error) {
	f, err := s.cFrame(id)
	if err != nil {
		return MachineCode{}, err
	}
	return s.cFunctionAt(f.Site())
}

func (s *Session) cFunctionAt(address memory.Addr) (MachineCode, error) {
	image := s.runtime.C.Images.At(address)
	if image == nil {
		return MachineCode{}, fmt.Errorf("%#x is in no library", address)
	}
	start, end := image.Extent(address)
	if start == end {
		return MachineCode{}, fmt.Errorf("%s does not say where the function at %#x begins and ends", image.Name(), address)
	}
	instructions, err := s.cInstructions(image, start, end)
	return MachineCode{
		Region:       Region{Start: Address(start), Size: int(end - start), Why: "native"},
		Instructions: instructions, Library: image.Path, Symbol: image.NameAt(address),
	}, err
}

func (s *Session) cInstructions(image *cstack.Image, start, end memory.Addr) (instructions []MachineInstruction, err error) {
	code, err := s.runtime.C.Code(start, end)
	if err != nil {
		return nil, err
	}
	for _, in := range image.Disassemble(code, start) {
		instructions = append(instructions, MachineInstruction{Address: Address(in.Address), Text: in.Text, BCI: -1})
	}
	return instructions, nil
}

// CRegisters returns the next instruction of a C frame, and its registers. A frame that has made a
// call has only those that the call keeps.
func (s *Session) CRegisters(id CFrameID) (*MachineState, error) {
	f, err := s.cFrame(id)
	if err != nil {
		return nil, err
	}
	if stop := s.latestStop(); stop.Machine != nil && stop.Machine.Next.Address == Address(f.PC()) && stop.ThreadID == id.Thread {
		return stop.Machine, nil
	}
	return s.cMachineState(f, f), nil
}

// cMachineState describes a frame, and marks what has changed since an earlier one.
func (s *Session) cMachineState(before, now cstack.Frame) *MachineState {
	state := &MachineState{Last: s.nextInstruction(before), Next: s.nextInstruction(now), Reads: []MachineAccess{}, Writes: []MachineAccess{}}
	for register := range trap.RegisterCount {
		value, known := now.Registers.Get(register)
		if !known || register == trap.PC {
			continue
		}
		old, _ := before.Registers.Get(register)
		state.Registers = append(state.Registers, Register{Name: register.String(), Value: Word(value), Changed: value != old})
		if value != old {
			state.Writes = append(state.Writes, MachineAccess{Register: register.String(), Value: Word(value)})
		}
	}
	return state
}

func (s *Session) nextInstruction(f cstack.Frame) MachineInstruction {
	const longest = 15
	if f.Image != nil {
		if instructions, err := s.cInstructions(f.Image, f.PC(), f.PC()+longest); err == nil {
			return instructions[0]
		}
	}
	return MachineInstruction{Address: Address(f.PC()), BCI: -1}
}
