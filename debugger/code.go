package debugger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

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

// foreignName is "" for a position in the class's own file.
func foreignName(at linemap.Position) string {
	if at.Foreign {
		return at.Name
	}
	return ""
}

func disassemble(d declaration) (instructions []Instruction) {
	lines := d.method.Code.Lines()
	slices.SortStableFunc(lines, func(a, b classfile.Line) int { return cmp.Compare(a.BCI, b.BCI) })
	lineMap := linemap.Of(d.class)
	at := lineMap.Line(-1)
	for _, l := range bytecode.Disassemble(d.class, d.method) {
		for ; len(lines) > 0 && lines[0].BCI <= l.BCI; lines = lines[1:] {
			at = lineMap.Line(lines[0].Line)
		}
		instructions = append(instructions, Instruction{
			BCI: l.BCI, Line: at.Line, File: foreignName(at), Op: l.Mnemonic, Operands: strings.Clone(l.Operands), Targets: l.Targets, Meaning: bytecode.Explain(l.Op),
		})
	}
	return instructions
}
