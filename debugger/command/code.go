package command

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger"
)

// listReach is how many lines list shows on each side.
const listReach = 5

func codeCommands() []Command {
	return []Command{{
		Name: "list", Aliases: []string{"l"}, Usage: "[LOCATION]",
		Summary: "Show the source around the selected frame's line, or around a location",
		Details: "`>` marks the current line, `*` a breakpoint and `o` one that is switched off. Without source, it shows bytecode.",
		run:     list, complete: locationOr(),
	}, {
		Name: "disasm", Aliases: []string{"disassemble", "disass"}, Usage: "[--machine] [METHOD | 0xADDRESS]",
		Summary: "Show a method's bytecode, or its machine code",
		Details: "METHOD is a location that names one method; by default it is the selected frame's. " +
			"With `--machine`, each bytecode is followed by the instructions that it was compiled to; for a native method it shows the C function in the JNI library. " +
			"That is the region that the frame is in, the optimised one of METHOD if it has one, or the one at the address. " +
			"Of a long optimised region that the frame is in, it shows the part around the frame.",
		run: disassemble, complete: locationOr("--machine"),
	}}
}

// Listing is the result of list.
type Listing struct {
	File  string       `json:"file"`
	Path  string       `json:"path"`
	Lines []SourceLine `json:"lines"`
}

// A SourceLine is one line of a Listing.
type SourceLine struct {
	Line       int           `json:"line"`
	Text       string        `json:"text"`
	Current    bool          `json:"current,omitempty"`
	Breakpoint debugger.Mark `json:"breakpoint,omitzero"`
}

// Text numbers the lines.
func (r Listing) Text() string {
	lines := make([]string, len(r.Lines))
	for i, l := range r.Lines {
		lines[i] = strings.TrimRight(fmt.Sprintf("%s%4d  %s", gutter(l.Breakpoint, l.Current), l.Line, escapeLines(l.Text)), " ")
	}
	return strings.Join(lines, "\n")
}

func listing(source debugger.Source, first, last, current int) Listing {
	r := Listing{File: source.Name, Path: source.Path}
	for n := max(first, 1); n <= min(last, len(source.Lines)); n++ {
		r.Lines = append(r.Lines, SourceLine{n, source.Lines[n-1], n == current, source.Breakpoints[n]})
	}
	return r
}

// excerpt is a frame's current source line. It is the current bytecode if that is asked for or there is no source.
func (in *Interpreter) excerpt(f debugger.Frame, bytecode bool) string {
	if !bytecode {
		if source, err := in.session.SourceIn(f.Method, f.File); err == nil && f.Line >= 1 && f.Line <= len(source.Lines) {
			return listing(source, f.Line, f.Line, f.Line).Text()
		}
	}
	instructions, _ := in.session.Bytecode(f.Method) // a frame's method is always there
	for _, instruction := range instructions {
		if instruction.BCI == f.BCI {
			return instructionText(instruction, true)
		}
	}
	return ""
}

func list(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	location := args.rest()
	if err := args.end(); err != nil {
		return nil, err
	}
	if c, inC := in.session.SelectedC(); inC {
		if line, err := strconv.Atoi(location); err == nil || location == "" {
			return in.listInC(c, line)
		}
	}
	site, err := in.siteOf(location)
	if err != nil {
		return nil, err
	}
	source, err := in.session.SourceIn(site.Method, site.File)
	if errors.Is(err, debugger.ErrNoSource) || err == nil && site.Line < 1 {
		r, failure := in.disassembly(site.Method)
		if err != nil {
			r.Note = err.Error()
		}
		return r, failure
	} else if err != nil {
		return nil, err
	}
	if site.Line > len(source.Lines) {
		return nil, fmt.Errorf("%s has %s, so no line %d", source.Path, Plural(len(source.Lines), "line"), site.Line)
	}
	current := -1
	if f, err := in.session.Frame(in.session.Selected()); err == nil {
		if own, err := in.session.SourceIn(f.Method, f.File); err == nil && own.Path == source.Path {
			current = f.Line
		}
	}
	return listing(source, site.Line-listReach, site.Line+listReach, current), nil
}

// siteOf finds the line to list. Unlike a breakpoint's, it needs no code.
func (in *Interpreter) siteOf(location string) (debugger.Site, error) {
	if line, err := strconv.Atoi(location); err == nil || location == "" {
		f, err := in.session.Frame(in.session.Selected())
		if location == "" {
			line = f.Line
		}
		return debugger.Site{Method: f.Method, Line: line, File: f.File}, err
	}
	location, err := in.absolute(location, true)
	if err != nil {
		return debugger.Site{}, err
	}
	return in.session.Locate(location)
}

// oneMethod finds the method that a location names, or the selected frame's for "".
func (in *Interpreter) oneMethod(location string) (debugger.Method, error) {
	const mostNamed = 8
	if location == "" {
		f, err := in.session.Frame(in.session.Selected())
		return f.Method, err
	}
	methods, err := in.session.FindMethods(location)
	if err != nil {
		return debugger.Method{}, err
	}
	if len(methods) == 1 {
		return methods[0], nil
	}
	var names []string
	for _, m := range methods[:min(len(methods), mostNamed)] {
		names = append(names, m.String())
	}
	return debugger.Method{}, fmt.Errorf("%s names %d methods; choose one, such as %s", location, len(methods), strings.Join(names, ", "))
}

// Disassembly is the result of disasm, and of list where there is no source.
type Disassembly struct {
	Method       debugger.Method        `json:"method"`
	Current      int                    `json:"current"` // the selected frame's bytecode, or -1
	Instructions []debugger.Instruction `json:"instructions"`
	Machine      *debugger.MachineCode  `json:"machine,omitempty"`
	PC           debugger.Address       `json:"pc,omitempty"` // where the selected frame stands in Machine
	Note         string                 `json:"note,omitempty"`

	aroundPC  bool                                       // Text is to leave out what is far from PC.
	bytecodes map[debugger.Method][]debugger.Instruction // of all methods in Machine
}

func (in *Interpreter) disassembly(m debugger.Method) (Disassembly, error) {
	instructions, err := in.session.Bytecode(m)
	r := Disassembly{Method: m, Current: -1, Instructions: orEmpty(instructions)}
	if f, err := in.session.Frame(in.session.Selected()); err == nil && f.Method == m {
		r.Current = f.BCI
	}
	return r, err
}

func disassemble(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	machine := args.take("--machine")
	location, machineLast := strings.CutSuffix(args.rest(), " --machine")
	if err := args.end(); err != nil {
		return nil, err
	}
	if c, inC := in.session.SelectedC(); inC && location == "" {
		return in.disassembleC(c)
	}
	if machine || machineLast {
		return in.machineDisassembly(location)
	}
	m, err := in.oneMethod(location)
	if err != nil {
		return nil, err
	}
	return in.disassembly(m)
}

func instructionText(i debugger.Instruction, current bool) string {
	return strings.TrimRight(fmt.Sprintf("%s%4s  %-15s %s", gutter(i.Breakpoint, current), fmt.Sprint("@", i.BCI), i.Op, debugger.Escape(i.Operands)), " ")
}

// Text lists the bytecode, with any machine code under the bytecode that it belongs to.
func (r Disassembly) Text() string {
	lines := []string{debugger.Escape(r.Method.String())}
	if r.Note != "" {
		lines = []string{debugger.Escape(r.Note), debugger.Escape(r.Method.String())}
	}
	switch {
	case r.Machine != nil:
		lines[len(lines)-1] += when(r.Machine.Symbol != "", " is "+debugger.Escape(cFunction(r.Machine.Library, r.Machine.Symbol))) + " at " + addressRange(r.Machine.Region)
		if r.Machine.Region.Tier == 2 {
			lines[len(lines)-1] += ", optimised: " + r.Machine.Region.Why
			lines = append(lines, r.nearPC(r.optimized())...)
		} else {
			lines = append(lines, r.interleaved()...)
		}
	case len(r.Instructions) == 0:
		lines = append(lines, "The method is native or abstract: it has no bytecode.")
	default:
		for _, i := range r.Instructions {
			lines = append(lines, instructionText(i, i.BCI == r.Current))
		}
	}
	return strings.Join(lines, "\n")
}

// interleaved follows the machine code. A bytecode that needed none is shown before the next that did.
func (r Disassembly) interleaved() (lines []string) {
	index := map[int]int{}
	for i, instruction := range r.Instructions {
		index[instruction.BCI] = i
	}
	unseen, last := 0, -1
	for n, m := range r.Machine.Instructions {
		if m.Cold && (n == 0 || !r.Machine.Instructions[n-1].Cold) {
			lines, last = append(lines, "Rare paths:"), -1
		}
		if i, known := index[m.BCI]; known && m.BCI != last {
			for _, instruction := range r.Instructions[min(unseen, i) : i+1] {
				lines = append(lines, instructionText(instruction, instruction.BCI == r.Current))
			}
			unseen = max(unseen, i+1)
		} else if m.BCI != last {
			lines = append(lines, "        (shared code)")
		}
		last = m.BCI
		lines = append(lines, fmt.Sprintf("          %s  %s", m.Address, debugger.Escape(m.Text)))
	}
	return lines
}
