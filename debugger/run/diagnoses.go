package run

// This file has the diagnoses that are asked for by flags, and the warning that needs none.

import (
	"fmt"
	"time"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/race"
)

// ExitRace is the exit code of a program that has had a data race, and would have exited 0.
const ExitRace = 66

// awaitStuck looks for suspicions now and then, until its result is called.
func (r *run) awaitStuck() (stop func()) {
	if r.Stuck == 0 {
		return func() {}
	}
	const looks, costShare = 10, 20
	interval := min(max(r.Stuck/looks, time.Millisecond), time.Second)
	patience := r.watcher.NewPatience(r.Stuck)
	began := time.Now()
	var timer *time.Timer
	look := func() {
		pause := interval
		if !r.over && !r.lent && r.Gate.State() == Running {
			lookBegan := time.Now()
			r.endIfStuck(patience.Look(lookBegan.Sub(began)))
			pause = max(interval, min(costShare*time.Since(lookBegan), r.Stuck/2))
		}
		timer.Reset(pause)
	}
	timer = time.AfterFunc(interval, func() { r.machine.Post(look) })
	return func() { timer.Stop() }
}

func (r *run) endIfStuck(findings []hang.Finding) {
	if findings == nil {
		return
	}
	occasion := fmt.Sprintf("the program has been stuck for %v", r.Stuck)
	r.report(occasion, command.Hang{Findings: findings})
	if r.OnHang == Attach {
		r.invite(Hung, "the program waits")
		return
	}
	r.machine.Journal().Finish(occasion)
	r.machine.Halt(ExitHung)
}

// tell prints a report while the program runs, unless a debugger's replay has only brought it about again.
func (r *run) tell(result command.Result) {
	if r.told[result.Text()] {
		return
	}
	r.told[result.Text()] = true
	if !r.JSON {
		fmt.Fprint(r.Stderr, "\nvmdbg: ")
	}
	r.printer.Print(command.Outcome{Result: result})
}

func (r *run) detectRaces() {
	r.told = map[string]bool{}
	if !r.Races {
		r.watching.OnRacyLoop = func(text string) { r.tell(command.Warning{Message: text}) }
		return
	}
	r.detector = race.Detect(r.machine, race.Options{
		Inspector: r.watching.Inspector, Source: r.watching.Source,
		OnRace:      func(found race.Race) { r.tell(command.Race{Race: found}) },
		OnLockOrder: func(order race.LockOrder) { r.tell(command.LockOrder{LockOrder: order}) },
	})
}

// concludeRaces says what the detector has found, and returns the exit code.
func (r *run) concludeRaces(code int) int {
	if r.detector == nil {
		return code
	}
	summary := r.detector.Summary()
	if summary.Races > 0 || summary.Sampled > 0 || r.JSON {
		r.printer.Print(command.Outcome{Result: command.RaceSummary{Summary: summary}})
	}
	if code == 0 && summary.Races > 0 {
		return ExitRace
	}
	return code
}
