package command

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/vmdbg/debugger"
)

func compareCommands() []Command {
	return []Command{{
		Name: "compare", Usage: "N M | off",
		Summary: "Show two frames side by side, each with its code and values",
		Details: "On the full screen the two frames stay pinned, through steps and calls, until `compare off`. Either may be a C frame, such as `2.0`.",
		run:     compare, complete: oneOf("off"),
	}}
}

// Comparison is the result of compare. It has no frames after compare off.
type Comparison struct {
	Thread debugger.ThreadID `json:"threadId"`
	Frames []ComparedFrame   `json:"frames"`
}

// A ComparedFrame is one side of a Comparison.
type ComparedFrame struct {
	debugger.Frame
	CFrame         *int             `json:"cFrame,omitempty"` // the index in C, if a C frame is compared
	Locals         []debugger.Value `json:"locals"`
	Stack          []debugger.Value `json:"stack"`
	line, bytecode string
}

func compare(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	r := Comparison{Thread: in.session.Selected().Thread, Frames: []ComparedFrame{}}
	if args.take("off") {
		return r, args.end()
	}
	var ids [2]debugger.CFrameID
	ids[0].Depth, ids[0].Index = args.frameNumber("the first frame's number")
	ids[1].Depth, ids[1].Index = args.frameNumber("the second frame's number")
	if err := args.end(); err != nil {
		return nil, err
	}
	for _, id := range ids {
		id.Thread = r.Thread
		side, err := in.compared(id)
		if err != nil {
			return nil, err
		}
		r.Frames = append(r.Frames, side)
	}
	return r, nil
}

func (in *Interpreter) compared(id debugger.CFrameID) (ComparedFrame, error) {
	if id.Index >= 0 {
		return in.comparedC(id)
	}
	f, err := in.session.Frame(id.FrameID)
	if err != nil {
		return ComparedFrame{}, err
	}
	locals, err := in.session.Locals(id.FrameID)
	if err != nil {
		return ComparedFrame{}, err
	}
	stack, err := in.session.Operands(id.FrameID)
	return ComparedFrame{Frame: f, Locals: orEmpty(locals), Stack: orEmpty(stack), line: in.excerpt(f, false), bytecode: in.excerpt(f, true)}, err
}

// Text has a column for each frame.
func (r Comparison) Text() string {
	const mostWidth = 60
	if len(r.Frames) == 0 {
		return "No frames are compared."
	}
	left, right := r.Frames[0].sections(), r.Frames[1].sections()
	var rows [][2]string
	width := 0
	for i := range left {
		a, b := strings.Split(left[i], "\n"), strings.Split(right[i], "\n")
		n := max(len(a), len(b))
		a, b = append(a, make([]string, n)...), append(b, make([]string, n)...)
		for j := range n {
			rows = append(rows, [2]string{ansi.Truncate(a[j], mostWidth, "…"), b[j]})
			width = max(width, ansi.StringWidth(rows[len(rows)-1][0]))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.TrimRight(row[0]+strings.Repeat(" ", width-ansi.StringWidth(row[0]))+" | "+row[1], " ")
	}
	return strings.Join(lines, "\n")
}

func (f ComparedFrame) sections() []string {
	return []string{
		debugger.Escape(describeSelected(f.Frame, f.CFrame)),
		strings.ReplaceAll(when(f.line != f.bytecode, f.line+"\n"), "\t", "    ") + f.bytecode,
		"Locals:\n" + Locals{f.Locals}.Text(),
		"Operand stack:\n" + Operands{f.Stack}.Text(),
	}
}
