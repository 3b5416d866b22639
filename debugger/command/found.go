package command

import (
	"fmt"
	"strings"

	"example.com/vmdbg/debugger"
)

// Found is the failure that a hunt has found.
type Found struct {
	Seed    uint64          `json:"seed"`
	Runs    int64           `json:"runs"` // up to and including this one
	Kind    string          `json:"kind"` // that of a hang, or exception, exit or data-race
	Threads []string        `json:"threads"`
	Summary string          `json:"summary"`
	At      *debugger.Place `json:"at,omitempty"`
	Code    int             `json:"code,omitempty"`
	// Repeats says that the seed failed in the same way from a fresh boot, and Unconfirmed that the
	// hunt was interrupted before that was known.
	Repeats     bool `json:"repeats"`
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Switches are of a schedule that fails in the same way with fewer preemptions if Reduced, and
	// otherwise of the seed's own. Preemptions counts those of that schedule.
	Switches    []Switch `json:"switches"`
	Preemptions int      `json:"preemptions"`
	Reduced     bool     `json:"reduced"`
	// Command opens the run in the debugger. It is for a POSIX shell.
	Command string `json:"command"`
	// Recording is the file in which the run has been saved, if any.
	Recording string `json:"recording,omitempty"`
	// Diagnosis is the text of the hang or race event that goes before this one, if any.
	Diagnosis string `json:"-"`
}

// A Switch is one thread's taking over from another.
type Switch struct {
	Number int             `json:"number"` // in its schedule, from 1
	From   string          `json:"from"`
	To     string          `json:"to"`
	Why    SwitchReason    `json:"why"`
	At     *debugger.Place `json:"at,omitempty"`
	// Inside is where in the JDK a thread is preempted.
	Inside *debugger.Place `json:"inside,omitempty"`
	// Timeout says that To goes on because its sleep or timed wait is over.
	Timeout bool `json:"timeout,omitempty"`
}

// A SwitchReason is why a thread left off.
type SwitchReason string

// The reasons for a switch.
const (
	Preempted SwitchReason = "preempted"
	Blocked   SwitchReason = "blocked"
	Yielded   SwitchReason = "yielded"
	Ended     SwitchReason = "ended"
)

func (Found) event() string { return "found" }

// Text is the diagnosis, the switches, and how to see more.
func (f Found) Text() string {
	var r rows
	if !strings.Contains(f.Diagnosis, debugger.Escape(f.Summary)) && f.Kind != "data-race" {
		r.say(HeadingRow, "%s: %s", f.Kind, f.Summary)
		r.place("at", f.At)
		r.gap()
	}
	if f.Diagnosis != "" {
		r = append(r, Row{Text: f.Diagnosis}, Row{})
	}
	if len(f.Switches) > 0 {
		r.say(HeadingRow, "%s", f.switchesHeading())
		r.gap()
		for _, s := range f.Switches {
			r.threadSwitch(s)
		}
		r.gap()
	}
	switch {
	case f.Unconfirmed:
		r.say(DetailRow, "The hunt was interrupted before it could run the seed again. To try it in the debugger:")
	case !f.Repeats:
		r.say(DetailRow, "The seed did not fail like this again from a fresh start, so the run depends on something outside:")
		r.say(DetailRow, "files, sockets or processes. If runs get in each other's way, use --jobs 1. To try it in the debugger:")
	default:
		r.say(DetailRow, "To open this run in the debugger:")
	}
	r.gap()
	r.say(DetailRow, "  %s", f.Command)
	if f.Recording != "" {
		r.gap()
		r.say(DetailRow, "The run is recorded in %s, for vmdbg replay.", f.Recording)
	}
	return joinRows(r)
}

func (f Found) switchesHeading() string {
	switch {
	case !f.Reduced:
		return fmt.Sprintf("The last thread switches of the run, which has %s:", Plural(f.Preemptions, "preemption"))
	case f.Preemptions == 0:
		return "It fails without any preemption, when threads run in this order:"
	}
	return fmt.Sprintf("The thread switches that matter. It fails with only %s (▶):", Plural(f.Preemptions, "preemption"))
}

func (r *rows) threadSwitch(s Switch) {
	verb := map[SwitchReason]string{Preempted: "is preempted", Blocked: "waits", Yielded: "yields", Ended: "ends"}[s.Why]
	mark := map[bool]string{true: "▶", false: " "}[s.Why == Preempted]
	then := s.To + " runs" + when(s.Timeout, ", its time being up")
	if s.Timeout && s.From == s.To {
		then = "its time is up before another thread has run"
	}
	r.say(ThreadRow, "%s %d. %s %s, and %s", mark, s.Number, s.From, verb, then)
	r.place("in", s.Inside)
	r.place("at", s.At)
}

func (r *rows) place(preposition string, at *debugger.Place) {
	if at == nil {
		return
	}
	r.say(DetailRow, "      %s %v", preposition, at)
	if at.Source != "" {
		r.say(SourceRow, "         %s", strings.ReplaceAll(at.Source, "\t", " "))
	}
}

// Hunted sums up a hunt that has found nothing.
type Hunted struct {
	Runs      int64   `json:"runs"` // that came to their end
	Seconds   float64 `json:"seconds"`
	FirstSeed uint64  `json:"firstSeed"`
	// NextSeed is the first that has not been tried to its end.
	NextSeed    uint64 `json:"nextSeed"`
	Interrupted bool   `json:"interrupted,omitempty"`
}

func (Hunted) event() string { return "hunted" }

// Text is one or two sentences.
func (h Hunted) Text() string {
	start := when(h.Interrupted, "Interrupted. ")
	if h.Runs == 0 {
		return fmt.Sprintf("%sNo run came to its end in %.1f s, so nothing was tested. Give the hunt longer, or see what the program\n"+
			"is doing with: vmdbg run --seed %d --timeout 10s …", start, h.Seconds, h.NextSeed)
	}
	return fmt.Sprintf("%sNo failure in %s (%.1f s, %.0f a second). The next seed is %d.",
		start, Plural(int(h.Runs), "run"), h.Seconds, float64(h.Runs)/h.Seconds, h.NextSeed)
}
