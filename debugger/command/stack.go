package command

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/internal/spelling"
)

func stackCommands() []Command {
	return []Command{{
		Name: "bt", Aliases: []string{"backtrace", "where"}, Usage: "[--start N] [--max N] [--all]",
		Summary: "Show the stack of interpreted, compiled and native frames",
		Details: "The newest frame is 0. `--start` skips to a frame, and a negative one counts from the oldest: -1 is the oldest frame. " +
			"`--max` limits the number of frames. `--all` shows the stack of every thread.",
		run: backtrace, complete: oneOf("--start", "--max", "--all"),
	}, {
		Name: "frame", Aliases: []string{"f"}, Usage: "[N | N.M]",
		Summary: "Select a frame, or show the selected one",
		Details: "N.M is C frame M of native frame N, where 0 is the newest. `locals`, `print`, `list`, `disasm` and `registers` then look at C.",
		run:     selectFrame,
	}, {
		Name: "up", Usage: "[N]",
		Summary: "Select the caller",
		Details: "Like `down`, it passes over hidden frames, which `frame` can select.",
		run:     moving(+1),
	}, {
		Name: "down", Usage: "[N]",
		Summary: "Select the callee",
		run:     moving(-1),
	}, {
		Name: "threads", Aliases: []string{"info threads"},
		Summary: "List the Java threads, with what each holds and awaits",
		Details: "More than three threads in one state with equal stacks share a row.",
		run:     listThreads,
	}, {
		Name: "thread", Aliases: []string{"t"}, Usage: "NAME|ID",
		Summary: "Select a thread",
		run:     selectThread, complete: threadNames,
	}}
}

// Backtrace is the result of bt: the selected thread's stack, and with --all every thread's.
type Backtrace struct {
	debugger.Stack
	Threads  []ThreadStack     `json:"threads,omitempty"`
	selected debugger.CFrameID // Its index is -1 unless a C frame is selected.
	isSlice  bool
}

// A ThreadStack is one thread's part of bt --all.
type ThreadStack struct {
	debugger.Thread
	debugger.Stack
}

// Text has a row for each frame.
func (r Backtrace) Text() string { return r.text(false) }

// Folded is Text with one row for each run of library frames, unless a part of the stack was asked for.
func (r Backtrace) Folded() string { return r.text(!r.isSlice) }

func (r Backtrace) text(fold bool) string {
	if r.Threads == nil {
		return stackText(r.Stack, r.selected, fold)
	}
	var parts []string
	for _, t := range r.Threads {
		selected := r.selected
		if t.ID != selected.Thread {
			selected.Depth = -1
		}
		title := debugger.Escape(fmt.Sprintf("Thread %d, %s: %s", t.ID, t.Name, threadState(t.Thread)))
		parts = append(parts, title+"\n"+stackText(t.Stack, selected, fold))
	}
	return strings.Join(parts, "\n\n")
}

func stackText(stack debugger.Stack, selected debugger.CFrameID, fold bool) string {
	var c columns
	for _, row := range FrameRows(stack.Frames, selected.Depth, fold) {
		f := row.Frame
		index := -1
		if f.Depth == selected.Depth {
			index = selected.Index
		}
		if row.Folded == 0 {
			c.addCFrames(f, index)
		}
		notes := strings.TrimSpace(when(f.Hidden, "(hidden)") + when(f.Obsolete, " (old code)") + when(f.FramePop, " (frame pop)"))
		number := fmt.Sprint(gutter(debugger.Mark{}, f.Depth == selected.Depth && index < 0)[1:], " ", f.Depth)
		switch {
		case row.Folded > 0:
			c.add(number, "…", fmt.Sprintf("%d library frames", row.Folded), fmt.Sprintf("bt --start %d --max %d shows them", f.Depth, row.Folded))
		case row.Name != "":
			c.add(when(!row.Continued, number), "inline", row.Name, fileAndLine(f))
		default:
			c.add(when(!row.Continued, number), f.Kind, position(f.Method, f.BCI), fileAndLine(f)+cFunction(f.Library, f.Symbol), notes)
		}
	}
	return c.or("No frames.") + when(len(stack.Frames) < stack.Count, fmt.Sprintf("\n%d of %d frames.", len(stack.Frames), stack.Count))
}

func backtrace(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	start := 0
	limit := -1
	all := false
	for args.more() {
		switch {
		case args.option("--start"):
			start = args.integer("--start", math.MinInt)
		case args.option("--max"):
			limit = args.integer("--max", 0)
		case args.take("--all") || args.take("all"):
			all = true
		default:
			args.reject()
		}
	}
	err := args.end()
	if err != nil {
		return nil, err
	}
	r := Backtrace{selected: debugger.CFrameID{FrameID: in.session.Selected(), Index: -1}}
	if id, inC := in.session.SelectedC(); inC {
		r.selected = id
	}
	r.isSlice = start != 0 || limit >= 0
	r.Stack, err = in.session.Stack(r.selected.Thread, start, limit)
	if err != nil || !all {
		return r, err
	}
	for _, t := range in.session.Threads() {
		stack, err := in.session.Stack(t.ID, start, limit)
		if err != nil { // the slice lies outside this thread's stack
			stack, err = in.session.Stack(t.ID, 0, 0)
			if err != nil {
				return nil, err
			}
		}
		r.Threads = append(r.Threads, ThreadStack{t, stack})
	}
	return r, nil
}

// Selection is the result of the commands that select a thread or a frame.
type Selection struct {
	Thread   string            `json:"thread"`
	ThreadID debugger.ThreadID `json:"threadId"`
	Frame    *debugger.Frame   `json:"frame,omitempty"`
	CFrame   *int              `json:"cFrame,omitempty"` // the index in Frame.C, if a C frame is selected
	excerpt  string
}

// Text shows the frame and its current line.
func (r Selection) Text() string {
	if r.Frame == nil {
		return debugger.Escape(fmt.Sprintf("[%s] no frames", r.Thread))
	}
	text := debugger.Escape(fmt.Sprintf("[%s] %s", r.Thread, describeSelected(*r.Frame, r.CFrame)))
	return strings.TrimSuffix(text+"\n"+r.excerpt, "\n")
}

func (in *Interpreter) choose(id debugger.FrameID) (Result, error) {
	if err := in.session.Select(id); err != nil {
		return nil, err
	}
	return in.selection()
}

func (in *Interpreter) selection() (Result, error) {
	id := in.session.Selected()
	t, err := in.session.Thread(id.Thread)
	if err != nil {
		return nil, err
	}
	r := Selection{Thread: t.Name, ThreadID: t.ID}
	if f, err := in.session.Frame(id); err == nil {
		r.Frame, r.excerpt = &f, in.excerpt(f, false)
	}
	if c, inC := in.session.SelectedC(); inC {
		r.CFrame, r.excerpt = &c.Index, in.cExcerpt(c)
	}
	return r, nil
}

func selectFrame(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	id := in.session.Selected()
	c, inC := in.session.SelectedC()
	if args.more() {
		id.Depth, c.Index = args.frameNumber("the frame's number")
		inC = c.Index >= 0
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	if inC {
		return in.chooseC(debugger.CFrameID{FrameID: id, Index: c.Index})
	}
	return in.choose(id)
}

func moving(direction int) handler {
	return func(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
		by := direction * args.count()
		if err := args.end(); err != nil {
			return nil, err
		}
		if c, inC := in.session.SelectedC(); inC {
			return in.moveAmongC(c, by)
		}
		id := in.session.Selected()
		for left := by * direction; left > 0; {
			id.Depth += direction
			f, err := in.session.Frame(id)
			if err != nil { // The message is to name the frame that was asked for.
				id.Depth += direction * (left - 1)
				break
			}
			if !f.Hidden || f.Depth == 0 {
				left--
			}
		}
		return in.choose(id)
	}
}

// Threads is the result of threads.
type Threads struct {
	Threads  []debugger.Thread      `json:"threads"`
	Groups   []debugger.ThreadGroup `json:"groups"`
	Selected debugger.ThreadID      `json:"selected"`
}

// Text has a row for each thread, or for each group of them with equal stacks.
func (r Threads) Text() string {
	var c columns
	threads := map[int]debugger.Thread{}
	for _, t := range r.Threads {
		threads[int(t.ID)] = t
	}
	for _, g := range r.Groups {
		t := threads[g.ThreadID]
		var facts []string
		if g.At != nil {
			facts = append(facts, fmt.Sprint("at ", g.At))
		}
		if t.WaitsFor != "" || t.Frozen {
			facts = append(facts, g.Doing)
		}
		for _, hold := range g.Holds {
			facts = append(facts, "holds "+hold.Lock)
		}
		marker := gutter(debugger.Mark{}, g.ThreadID == int(r.Selected))[1:]
		c.add(fmt.Sprint(marker, " ", g.ThreadID), g.Thread+alike(g.Party), when(t.Daemon, "daemon"), t.State, strings.Join(facts, "; "))
	}
	for _, t := range r.Threads {
		if t.ID < 0 { // It is in no group, since Java does not know it.
			c.add(fmt.Sprint(gutter(debugger.Mark{}, t.ID == r.Selected)[1:], " ", t.ID), t.Name, "C", t.State, t.WaitsFor)
		}
	}
	return c.or("No threads.")
}

func threadState(t debugger.Thread) string {
	return t.State + when(t.WaitsFor != "", " ("+t.WaitsFor+")")
}

func listThreads(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if in.session.Status().State == debugger.Exited {
		return nil, debugger.ErrExited
	}
	return Threads{orEmpty(in.session.Threads()), orEmpty(in.session.ThreadGroups()), in.session.Selected().Thread}, args.end()
}

func selectThread(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	name := args.text
	if name == "" {
		return nil, usagef("name a thread")
	}
	id, err := threadNamed(in, name)
	if err != nil {
		return nil, err
	}
	return in.choose(debugger.FrameID{Thread: id})
}

func threadNamed(in *Interpreter, name string) (debugger.ThreadID, error) {
	if in.session.Status().State == debugger.Exited {
		return 0, debugger.ErrExited
	}
	var named []debugger.ThreadID
	for _, t := range in.session.Threads() {
		if fmt.Sprint(t.ID) == name {
			return t.ID, nil
		}
		if t.Name == name || `"`+t.Name+`"` == name {
			named = append(named, t.ID)
		}
	}
	switch len(named) {
	case 0:
		return 0, errors.New("there is no thread " + name + spelling.Hint(name, slices.Values(threadNames(in, ""))))
	case 1:
		return named[0], nil
	}
	return 0, fmt.Errorf("%d threads are named %s: give an ID, such as %d", len(named), name, named[0])
}

func threadNames(in *Interpreter, _ string) (names []string) {
	for _, t := range in.session.Threads() {
		names = append(names, t.Name)
	}
	return names
}
