package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/hang"
)

func hangCommands() []Command {
	return []Command{{
		Name:    "hang",
		Summary: "Explain why the program is stuck",
		Details: "It gives what is certain, and then suspicions: spins, waits for I/O, and waits that a timeout or another thread might still end.",
		run:     explainHang,
	}, {
		Name: "locks", Aliases: []string{"info locks"},
		Summary: "List the locks that are held or awaited, with their owners and waiters",
		run:     listLocks,
	}, {
		Name:    "race",
		Summary: "Go to the other access of the latest data race",
		Details: "It needs `--races`. The first time it goes back to the earlier access, and from there forward to the later one.",
		run:     goToOtherAccess, runs: true,
	}, {
		Name: "freeze", Usage: "[NAME|ID|--others]",
		Summary: "Keep a thread from running",
		Details: "Without an argument it is the selected thread; `--others` is all but that one. A frozen thread keeps its locks. " +
			"When only frozen threads could go on, the program pauses.",
		run: freeze, complete: threadOr("--others"),
	}, {
		Name: "thaw", Usage: "[NAME|ID]",
		Summary: "Let a frozen thread run again, or all of them",
		run:     thaw, complete: threadNames,
	}, {
		Name: "runnext", Usage: "[NAME|ID]",
		Summary: "Make a thread the first to run when the program goes on",
		Details: "It also thaws and selects the thread. The others follow when that blocks or has used up its turn; freeze them to keep them out for longer.",
		run:     runNext, complete: threadNames,
	}}
}

func threadOr(word string) completer {
	return func(in *Interpreter, typed string) []string { return append(threadNames(in, typed), word) }
}

// Hang is the result of hang, and the report of a run.
type Hang struct {
	Findings []debugger.Finding `json:"findings"`
	// Threads is what every thread is doing, in the report of a timeout or of SIGQUIT.
	Threads []debugger.Party `json:"threads,omitempty"`
}

func (Hang) event() string { return "hang" }

// Text is the findings, one after the other.
func (h Hang) Text() string { return joinRows(h.Rows()) }

func joinRows(rows []Row) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, row.Text)
	}
	return strings.Join(lines, "\n")
}

// A Row is one line of a report, escaped, for a screen on which it can be chosen.
type Row struct {
	Text string
	Role RowRole
	// Frame is what the row speaks of. Its thread is 0 if there is none.
	Frame debugger.FrameID
}

// A RowRole says how a row should look.
type RowRole int

// The roles of rows.
const (
	DetailRow RowRole = iota
	HeadingRow
	ThreadRow
	SourceRow
	DiagramRow
)

type rows []Row

func (r *rows) add(role RowRole, frame debugger.FrameID, format string, args ...any) {
	*r = append(*r, Row{debugger.Escape(fmt.Sprintf(format, args...)), role, frame})
}

func (r *rows) say(role RowRole, format string, args ...any) {
	r.add(role, debugger.FrameID{}, format, args...)
}

func (r *rows) gap() {
	if len(*r) > 0 {
		r.say(DetailRow, "")
	}
}

// Rows lays the report out.
func (h Hang) Rows() []Row {
	var r rows
	for _, f := range h.Findings {
		r.gap()
		r.say(HeadingRow, "%s", headline(f))
		for _, cause := range f.Causes {
			r.say(DetailRow, "  Cause: %s", cause.Summary)
		}
		r.cycle(f)
		r.gap()
		for _, p := range f.Parties {
			r.party(p)
		}
		notes := f.Notes
		if f.Bystanders != nil {
			notes = append(slices.Clone(notes), "Waiting only for the above: "+hang.List(f.Bystanders)+".")
		}
		if notes != nil {
			r.gap()
		}
		for _, note := range notes {
			r.say(DetailRow, "  %s", note)
		}
	}
	if len(h.Findings) == 0 {
		r.say(DetailRow, "Nothing looks stuck.")
	}
	if h.Threads != nil {
		r.gap()
		r.say(HeadingRow, "All threads:")
	}
	for _, p := range h.Threads {
		r.party(p)
	}
	return r
}

func headline(f debugger.Finding) string {
	return fmt.Sprintf("%s%s: %s", f.Kind, when(!f.Certain, " (suspected)"), f.Summary)
}

func frameOf(p debugger.Party, at *debugger.Place) debugger.FrameID {
	id := debugger.FrameID{Thread: debugger.ThreadID(p.ThreadID)}
	if at != nil {
		id.Depth = at.Depth
	}
	return id
}

// cycle draws the threads one under the other, with an arrow from the last back to the first.
func (r *rows) cycle(f debugger.Finding) {
	if f.Cycle == nil {
		return
	}
	r.gap()
	for i, link := range f.Cycle {
		var frame debugger.FrameID
		if j := slices.IndexFunc(f.Parties, func(p debugger.Party) bool { return p.Thread == link.Thread }); j >= 0 {
			frame = frameOf(f.Parties[j], f.Parties[j].At)
		}
		r.add(DiagramRow, frame, "  %s %s", map[bool]string{true: "╭─▶", false: "│  "}[i == 0], link.Thread)
		r.add(DiagramRow, frame, "  │    %s waits %s%s", map[bool]string{true: "│", false: "▼"}[i == len(f.Cycle)-1],
			link.WaitsFor, when(link.Relation != "", ", "+link.Relation))
	}
	r.say(DiagramRow, "  ╰────╯")
}

func (r *rows) party(p debugger.Party) {
	here := frameOf(p, p.At)
	r.add(ThreadRow, here, "  %s%s %s", p.Thread, alike(p), p.Doing)
	if p.At != nil {
		r.add(DetailRow, here, "      at %v", p.At)
		if p.At.Source != "" {
			r.add(SourceRow, here, "         %s", strings.ReplaceAll(p.At.Source, "\t", " "))
		}
	}
	for _, hold := range p.Holds {
		r.add(DetailRow, frameOf(p, hold.Taken), "      holds %s%s", hold.Lock, takenAt(hold.Taken))
	}
	for _, note := range p.Notes {
		r.add(DetailRow, here, "      %s", note)
	}
}

func alike(p debugger.Party) string {
	return when(p.Alike > 0, fmt.Sprintf(" (and %d like it)", p.Alike))
}

func takenAt(place *debugger.Place) string {
	if place == nil {
		return ""
	}
	return fmt.Sprintf(", taken at %v", place)
}

// findingsText is what a stop says of its findings: all of a hang, and a line for each suspicion.
func findingsText(stop *debugger.Stop) (text string) {
	if stop.Reason == debugger.ReasonHang && len(stop.Findings) > 0 {
		return Hang{Findings: stop.Findings}.Text() + "\n\n"
	}
	for _, f := range stop.Findings {
		text += debugger.Escape(headline(f)) + "\n"
	}
	return text + when(text != "", "The command hang says more.\n")
}

func explainHang(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	findings, err := in.session.Hangs()
	return Hang{Findings: findings}, err
}

// Locks is the result of locks.
type Locks struct {
	Locks []debugger.Lock `json:"locks"`
}

// mostLocks is how many locks the text shows.
const mostLocks = 200

// Rows has each lock with its owners and waiters below it.
func (l Locks) Rows() []Row {
	var r rows
	for _, lock := range l.Locks[:min(len(l.Locks), mostLocks)] {
		var owner debugger.FrameID
		if len(lock.Owners) > 0 {
			owner = frameOf(lock.Owners[0], lock.Owners[0].At)
		}
		r.add(HeadingRow, owner, "%s", lock.Name)
		for _, p := range lock.Owners {
			r.add(ThreadRow, frameOf(p, p.At), "  %s%s %s%s", p.Thread, alike(p), p.Doing, takenAt(p.At))
		}
		for _, p := range lock.Waiters {
			r.add(DetailRow, frameOf(p, p.At), "  %s%s %s, at %v", p.Thread, alike(p), p.Doing, p.At)
		}
	}
	if more := len(l.Locks) - mostLocks; more > 0 {
		r.say(DetailRow, "and %s more", Plural(more, "lock"))
	} else if r == nil {
		r.say(DetailRow, "No locks are held or awaited.")
	}
	return r
}

// Text is the rows.
func (l Locks) Text() string { return joinRows(l.Rows()) }

func listLocks(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	locks, err := in.session.Locks()
	return Locks{orEmpty(locks)}, err
}

// chosenThread is the thread that the arguments name, or else the selected one.
func chosenThread(in *Interpreter, args *arguments) (debugger.ThreadID, error) {
	if args.text == "" {
		return in.session.Selected().Thread, nil
	}
	return threadNamed(in, args.text)
}

func freeze(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if args.text == "--others" {
		return setFrozen(in, true, func(t debugger.Thread) bool { return t.ID != in.session.Selected().Thread })
	}
	id, err := chosenThread(in, args)
	if err != nil {
		return nil, err
	}
	return setFrozen(in, true, func(t debugger.Thread) bool { return t.ID == id })
}

func thaw(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	id, err := chosenThread(in, args)
	if err != nil {
		return nil, err
	}
	return setFrozen(in, false, func(t debugger.Thread) bool { return t.Frozen && (args.text == "" || t.ID == id) })
}

func setFrozen(in *Interpreter, frozen bool, chosen func(debugger.Thread) bool) (Result, error) {
	if in.session.Status().State == debugger.Exited {
		return nil, debugger.ErrExited
	}
	var names []string
	for _, t := range in.session.Threads() {
		if chosen(t) {
			if err := in.session.Freeze(t.ID, frozen); err != nil {
				return nil, err
			}
			names = append(names, t.Name)
		}
	}
	switch {
	case names == nil:
		return done("There is no thread to %s.", map[bool]string{true: "freeze", false: "thaw"}[frozen])
	case frozen:
		return done("Froze %s.", hang.List(names))
	}
	return done("Thawed %s.", hang.List(names))
}

func runNext(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	id, err := chosenThread(in, args)
	if err == nil {
		err = in.session.RunNext(id)
	}
	if err != nil {
		return nil, err
	}
	return done("Thread %d runs next.", id)
}
