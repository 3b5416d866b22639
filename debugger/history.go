package debugger

import (
	"context"
	"slices"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/vm"
)

// History says how far back the program can go.
type History struct {
	// Problem is why there is no history; the other fields are then zero.
	Problem string `json:"problem,omitempty"`
	// Begins says why history does not reach back to the start of main, if it does not.
	Begins      string `json:"begins,omitempty"`
	Checkpoints int    `json:"checkpoints"`
	Bytes       int64  `json:"bytes"`
	Budget      int64  `json:"budget"`
	// A turn is one thread's time on the processor. The program is in Turn, which is before
	// LastTurn if it has gone back.
	FirstTurn int64 `json:"firstTurn"`
	Turn      int64 `json:"turn"`
	LastTurn  int64 `json:"lastTurn"`
	// Lanes is the timeline, whose columns stand for equal numbers of turns. Turn is in Column.
	Lanes  []Lane `json:"lanes"`
	Column int    `json:"column"`
}

// A Lane is when a thread has run.
type Lane struct {
	ThreadID ThreadID `json:"threadId"`
	Thread   string   `json:"thread"`
	Ran      []bool   `json:"ran"` // in each column
}

// History describes the program's past, with a timeline of at most so many columns.
func (s *Session) History(columns int) History {
	start, origin, err := s.history.Start()
	if err != nil {
		return History{Problem: err.Error(), Lanes: []Lane{}}
	}
	h := History{
		Begins: beginsWhere(origin), Lanes: []Lane{},
		FirstTurn: int64(start.Turn), Turn: int64(s.machine.Turn()), LastTurn: int64(s.history.Present().Turn),
	}
	h.Checkpoints, h.Bytes, h.Budget = s.history.Usage()
	lanes, column := s.history.Lanes(max(columns, 1))
	for _, lane := range lanes {
		h.Lanes = append(h.Lanes, Lane{ThreadID(lane.Thread), lane.Name, lane.Ran})
	}
	h.Column = column
	return h
}

func beginsWhere(origin string) string {
	if origin == "" {
		return ""
	}
	return "History begins late, because " + origin + "."
}

// Warnings returns what the user should be told about the calls since it was last called.
func (s *Session) Warnings() (warnings []string) {
	warnings, s.warnings = s.warnings, nil
	return warnings
}

func (s *Session) warn(text string) {
	if text != "" && !slices.Contains(s.warnings, text) {
		s.warnings = append(s.warnings, text)
	}
}

// change comes just before the session changes the program in a way that again repeats.
func (s *Session) change(what string, again func()) {
	warning := s.history.Change(what, again)
	if warning == "" {
		return
	}
	s.warn(warning)
	now := s.machine.Moment()
	for _, b := range s.breakpoints {
		b.arrivals.dropAfter(now)
	}
	s.republish()
}

// steer is for the calls that change the schedule by hand.
func (s *Session) steer(t *vm.Thread, do func(*vm.Thread)) {
	id := ThreadID(t.ID)
	s.change("the schedule was changed by hand", func() {
		if t, err := s.thread(id); err == nil {
			do(t)
		}
	})
	do(t)
}

// keepingHistory calls work, which evaluates x in scope. If x calls a method, that is undone in the
// past and noted in the present. An assignment is always noted.
func (s *Session) keepingHistory(ctx context.Context, scope *frameScope, x *expr.Expr, work func()) {
	if !x.Calls() && !x.Assigns() {
		work()
		return
	}
	defer func() { scope.changing = nil }()
	if !x.Assigns() && s.history.InPast() {
		classes := len(s.machine.Classes())
		s.history.Detour(func(changing func()) {
			scope.changing = changing
			work()
			classes -= len(s.machine.Classes())
		})
		if classes != 0 {
			s.forgetNames()
		}
		return
	}
	changed := false
	scope.changing = func() {
		if !changed {
			changed = true
			s.change("an expression changed the program or called a method", s.evaluating(scope, x))
		}
	}
	if work(); changed && ctx.Err() != nil {
		s.machine.Unrepeatable("a call in an expression was interrupted")
	}
}

// evaluating makes the function that evaluates x again, in the frame that a replay has in place of scope's.
func (s *Session) evaluating(scope *frameScope, x *expr.Expr) func() {
	id, height, watchpoint := ThreadID(scope.thread.ID), scope.frame.Height, scope.watchpoint
	return func() {
		t, err := s.thread(id)
		if err != nil {
			return
		}
		again := &frameScope{session: s, thread: t, frame: vm.Frame{Height: height}}
		if again.refresh(); watchpoint != nil {
			e := newEvent(t, t.Exception())
			watchpoint.admits(e)
			again.access = e.access
		}
		_, _ = x.Eval(context.Background(), again) // it ends as it did the first time
	}
}

// restored is called when the machine has gone to another time. The checkpoint has brought back the
// probes and steps of its own time, and none of the session's classes or threads need exist any more.
func (s *Session) restored() {
	s.probes = probesOf(s.machine)
	for at, probes := range s.probes {
		for range probes {
			if at.index != unwinding {
				at.method.RemoveProbe(at.index)
			}
		}
	}
	clear(s.probes)
	s.machine.ForgetWatchers()
	for _, b := range s.breakpoints {
		b.sites, b.probes = nil, nil
	}
	clear(s.framePops)
	s.popping, s.unwinding, s.step, s.tracer, s.muted = nil, nil, nil, nil, true
	s.machineStepping, s.heat, s.shown, s.reported, s.judged = machineStepping{}, heat{}, shownDisplays{}, report{}, verdict{}
	s.forgetNames()
}

func (s *Session) forgetNames() {
	clear(s.classes)
	clear(s.listings)
	clear(s.named)
	s.indexed, s.lookups = 0, lookups{}
}

// unmute puts the breakpoints back after restored.
func (s *Session) unmute() {
	s.muted = false
	for _, b := range s.breakpoints {
		s.placeEverywhere(b)
	}
}

// arrivals lets a breakpoint count each arrival once, however often the program passes it.
type arrivals struct {
	count  int
	latest vm.Moment
	picked []vm.Moment // by its hit count
}

// pick counts an arrival if it is new and the program is going forward, and reports whether it stops.
func (a *arrivals) pick(now vm.Moment, forward bool, picks func(hit int) bool) bool {
	if forward && a.latest.Before(now) {
		if a.count, a.latest = a.count+1, now; picks != nil && picks(a.count) {
			a.picked = append(a.picked, now)
		}
	}
	_, picked := slices.BinarySearchFunc(a.picked, now, vm.Moment.Compare)
	return picked || picks == nil
}

func (a *arrivals) dropAfter(now vm.Moment) {
	if now.Before(a.latest) {
		a.latest, a.picked = now, slices.DeleteFunc(a.picked, now.Before)
	}
}
