package command

import (
	"context"
	"fmt"

	"example.com/vmdbg/debugger/race"
)

// Race is the report of a data race.
type Race struct{ race.Race }

func (Race) event() string { return "race" }

// Text has the two accesses, each with its stack.
func (r Race) Text() string {
	const mostFrames = 8
	var text rows
	earlier, later := r.Accesses[0], r.Accesses[1]
	text.say(HeadingRow, "data race on %s: %s %s it and %s %s it, and nothing orders the two.", r.Target, earlier.Thread, verbOf(earlier), later.Thread, verbOf(later))
	if r.Loop != nil {
		text.say(DetailRow, "  The loop at %v may never end under java, since its exit rests on this field.", r.Loop)
	}
	text.gap()
	for _, access := range r.Accesses {
		text.say(ThreadRow, "  %s %s", access.Thread, verbOf(access))
		shown := 0
		for _, f := range access.Frames {
			if f.Hidden || shown >= mostFrames && f.Depth > access.At.Depth {
				continue
			}
			shown++
			text.say(DetailRow, "      at %v", f.Place)
			if f.Depth == access.At.Depth && f.Place.Source != "" {
				text.say(SourceRow, "         %s", f.Place.Source)
			}
		}
	}
	return joinRows(text)
}

func verbOf(access race.Access) string {
	if access.Write {
		return "writes"
	}
	return "reads"
}

// LockOrder is the report of an order of locking that could deadlock.
type LockOrder struct{ race.LockOrder }

func (LockOrder) event() string { return "lock-order" }

// Text has each thread's two locks.
func (o LockOrder) Text() string {
	var text rows
	text.say(HeadingRow, "lock order: %s", o.Summary())
	text.gap()
	for _, n := range o.Nestings {
		text.say(ThreadRow, "  %s takes %s", n.Thread, n.Taken)
		text.say(DetailRow, "      at %v", n.TakenAt)
		text.say(DetailRow, "      holding %s%s", n.Held, takenAt(n.HeldAt))
	}
	return joinRows(text)
}

// RaceSummary ends the report of a run with --races.
type RaceSummary struct{ race.Summary }

func (RaceSummary) event() string { return "races" }

// Text says how many races were found, and what was not looked at.
func (s RaceSummary) Text() string {
	text := "vmdbg: no data race in this run"
	if s.Races > 0 {
		text = "vmdbg: " + Plural(s.Races, "data race")
	}
	return text + when(s.Sampled > 0, fmt.Sprintf("; accesses in %s were checked only part of the time", Plural(s.Sampled, "hot method")))
}

func goToOtherAccess(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	stop, err := in.session.OtherAccess(ctx)
	return in.stopped(stop, false), err
}
