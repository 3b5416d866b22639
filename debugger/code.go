package debugger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// Source returns the file that declares a method, or an error that wraps ErrNoSource.
func (s *Session) Source(m Method) (Source, error) {
	d, err := s.names.declarationOf(m)
	if err != nil {
		return Source{}, err
	}
	if d.class.SourceFile == "" {
		return Source{}, fmt.Errorf("%w for %s: its class file names none", ErrNoSource, m.Class)
	}
	name := inspect.UTF8(d.class.SourceFile)
	file := s.catalog.SourceOf(d.class)
	if file == nil {
		return Source{}, fmt.Errorf("%w for %s: %s was not found; name its folder or jar with --sourcepath", ErrNoSource, m.Class, name)
	}
	return Source{Name: name, Path: file.Path, Lines: file.Lines, Breakpoints: s.breakpoints.lineMarks(s.symbols, d.class)}, nil
}

// Bytecode lists a method's instructions. A native or abstract method has none. The result is shared,
// so do not write to it.
func (s *Session) Bytecode(m Method) ([]Instruction, error) {
	d, err := s.names.declarationOf(m)
	if err != nil || d.method.Code == nil {
		return nil, err
	}
	l := s.listings[m]
	if l.instructions == nil {
		l.instructions = disassemble(d)
	}
	marks := s.breakpoints.bytecodeMarks(s.symbols, d)
	if !maps.Equal(marks, l.marks) {
		l = listing{slices.Clone(l.instructions), marks}
		for i := range l.instructions {
			l.instructions[i].Breakpoint = marks[l.instructions[i].BCI]
		}
	}
	s.listings[m] = l
	return l.instructions, nil
}

// A listing is kept until its marks change, since copying a long one costs more than a step.
type listing struct {
	instructions []Instruction
	marks        map[int]Mark
}

func disassemble(d declaration) (instructions []Instruction) {
	lines := d.method.Code.Lines()
	slices.SortStableFunc(lines, func(a, b classfile.Line) int { return cmp.Compare(a.BCI, b.BCI) })
	line := -1
	for _, l := range bytecode.Disassemble(d.class, d.method) {
		for ; len(lines) > 0 && lines[0].BCI <= l.BCI; lines = lines[1:] {
			line = lines[0].Line
		}
		instructions = append(instructions, Instruction{
			BCI: l.BCI, Line: line, Op: l.Mnemonic, Operands: strings.Clone(l.Operands), Targets: l.Targets, Meaning: bytecode.Explain(l.Op),
		})
	}
	return instructions
}
