package command

// The commands that look at the selected frame come here when that is a C frame.

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger"
)

// frameNumber reads N or N.M. The index is -1 for a Java frame.
func (a *arguments) frameNumber(what string) (depth, index int) {
	word, _, _ := strings.Cut(a.text, " ")
	before, after, dotted := strings.Cut(word, ".")
	if !dotted {
		return a.integer(what, 0), -1
	}
	a.word()
	depth, depthErr := strconv.Atoi(before)
	index, indexErr := strconv.Atoi(after)
	if depthErr != nil || indexErr != nil || depth < 0 || index < 0 {
		a.fail("%s is N for a Java frame or N.M for a C frame, not %s", what, word)
	}
	return depth, index
}

// cFileAndLine is such as codec.c:42, or "".
func cFileAndLine(f debugger.CFrame) string {
	return when(f.Line > 0, fmt.Sprintf("%s:%d", f.File, f.Line))
}

func cLibrary(f debugger.CFrame) string { return when(f.Library != "", filepath.Base(f.Library)) }

// describeC is a C frame in a sentence.
func describeC(f debugger.CFrame) string {
	return f.Name() + when(f.Library != "", " ("+when(f.Line > 0, cFileAndLine(f)+", ")+cLibrary(f)+")")
}

// addCFrames gives each C frame of a native frame a row of bt.
func (c *columns) addCFrames(native debugger.Frame, selected int) {
	for i, f := range native.C.Frames() {
		number := fmt.Sprintf("%s %d.%d", gutter(debugger.Mark{}, i == selected)[1:], native.Depth, i)
		c.add(number, "C"+when(f.Inlined, ", inlined"), f.Name(), strings.TrimSpace(cFileAndLine(f)+when(f.Library != "", " in "+cLibrary(f))))
	}
}

// cExcerpt is a C frame's current line, or else its next instruction.
func (in *Interpreter) cExcerpt(id debugger.CFrameID) string {
	f, _ := in.session.CFrame(id)
	if source, err := in.session.CSource(f); err == nil && f.Line <= len(source.Lines) {
		return listing(source, f.Line, f.Line, f.Line).Text()
	}
	if state, err := in.session.CRegisters(id); err == nil && state.Next.Text != "" {
		return fmt.Sprintf(" >  %s  %s", state.Next.Address, debugger.Escape(state.Next.Text))
	}
	return ""
}

// examine computes an expression in the language of the selected frame.
func examine(ctx context.Context, session *debugger.Session, text string, look func(debugger.Value)) error {
	c, inC := session.SelectedC()
	if !inC || strings.HasPrefix(text, "#") { // That is a Java object in any frame.
		return session.Examine(ctx, session.Selected(), text, look)
	}
	value, err := session.EvaluateC(c, text)
	if err == nil {
		look(value)
	}
	return err
}

func (in *Interpreter) chooseC(id debugger.CFrameID) (Result, error) {
	if err := in.session.SelectC(id); err != nil {
		return nil, err
	}
	return in.selection()
}

// moveAmongC is up and down from a C frame. Above the oldest lies its native frame.
func (in *Interpreter) moveAmongC(id debugger.CFrameID, by int) (Result, error) {
	native, err := in.session.Frame(id.FrameID)
	if err != nil {
		return nil, err
	}
	id.Index += by
	switch count := len(native.C.Frames()); {
	case id.Index >= count:
		id.Depth += id.Index - count
	case id.Index < 0 && id.Depth > 0:
		id.Depth += id.Index
	default:
		return in.chooseC(id)
	}
	return in.choose(id.FrameID)
}

// listInC is list in a C frame, of its own line or of another in its file.
func (in *Interpreter) listInC(id debugger.CFrameID, line int) (Result, error) {
	f, err := in.session.CFrame(id)
	if err != nil {
		return nil, err
	}
	source, err := in.session.CSource(f)
	if err != nil {
		r, failure := in.disassembleC(id)
		r.Note = err.Error()
		return r, failure
	}
	if line == 0 {
		line = f.Line
	}
	if line > len(source.Lines) {
		return nil, fmt.Errorf("%s has %s, so no line %d", source.Path, Plural(len(source.Lines), "line"), line)
	}
	return listing(source, line-listReach, line+listReach, f.Line), nil
}

// CDisassembly is the result of disasm in a C frame, and of list where that has no source.
type CDisassembly struct {
	Machine debugger.MachineCode `json:"machine"`
	PC      debugger.Address     `json:"pc"`
	Note    string               `json:"note,omitempty"`
}

func (in *Interpreter) disassembleC(id debugger.CFrameID) (CDisassembly, error) {
	f, _ := in.session.CFrame(id) // The next call fails too.
	code, err := in.session.CMachineCode(id)
	return CDisassembly{Machine: code, PC: f.Address}, err
}

// Text marks the instruction at which the frame goes on.
func (r CDisassembly) Text() string {
	lines := []string{debugger.Escape(cFunction(r.Machine.Library, r.Machine.Symbol)) + " at " + addressRange(r.Machine.Region)}
	for _, in := range r.Machine.Instructions {
		lines = append(lines, fmt.Sprintf("%s  %s  %s", gutter(debugger.Mark{}, in.Address == r.PC), in.Address, debugger.Escape(in.Text)))
	}
	return when(r.Note != "", debugger.Escape(r.Note)+"\n") + strings.Join(lines, "\n")
}

// cLocation completes a line number, or no location at all, in a C frame.
func (in *Interpreter) cLocation(id debugger.CFrameID, line string) (string, error) {
	f, err := in.session.CFrame(id)
	if err != nil {
		return "", err
	}
	if f.Line == 0 {
		return "", fmt.Errorf("%s has no lines; name a function", describeC(f))
	}
	return f.Path + ":" + line + when(line == "", strconv.Itoa(f.Line)), nil
}

// comparedC is one side of a comparison.
func (in *Interpreter) comparedC(id debugger.CFrameID) (ComparedFrame, error) {
	if _, err := in.session.CFrame(id); err != nil {
		return ComparedFrame{}, err
	}
	native, err := in.session.Frame(id.FrameID)
	locals, _ := in.session.CLocals(id) // Without debug information there are none.
	line := in.cExcerpt(id)
	return ComparedFrame{Frame: native, CFrame: &id.Index, Locals: orEmpty(locals), Stack: []debugger.Value{}, line: line, bytecode: line}, err
}

// describeSelected is a frame in a sentence, with its number. The index is nil for a Java frame.
func describeSelected(f debugger.Frame, index *int) string {
	if index == nil {
		return fmt.Sprintf("frame %d in %s", f.Depth, describe(f))
	}
	return fmt.Sprintf("frame %d.%d in %s", f.Depth, *index, describeC(f.C.Frames()[*index]))
}
