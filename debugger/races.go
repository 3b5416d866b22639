package debugger

import (
	"context"
	"errors"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/race"
	"example.com/vmdbg/vm"
)

// A Race is two accesses to one variable, at least one of them a write, that nothing orders. Its fields
// are API, though its package is not.
type Race = race.Race

// races is a process's part of the race detection.
type races struct {
	found  []Race // since the last stop for one
	latest *Race
}

func (s *Session) detectRaces() {
	if !s.options.Races {
		return
	}
	request := &core.Request{Report: s.reportRaces}
	race.Detect(s.machine, race.Options{
		Inspector: s.inspector, Source: s.sourceLines, Moments: true,
		OnRace: func(found Race) {
			if s.backwards {
				return
			}
			s.races.found = append(s.races.found, found)
			if len(s.races.found) == 1 {
				s.target.Offer(core.NewEvent(core.Instruction, s.machine.Current()), request)
			}
		},
		OnLockOrder: func(order race.LockOrder) {
			if !s.backwards {
				s.warn(order.String())
			}
		},
	})
}

func (s *Session) reportRaces(*core.Event) {
	s.races.latest = &s.races.found[0]
	s.stopFor(ReasonRace)
}

// Races returns the races that have stopped the program since the last call.
func (s *Session) Races() []Race {
	if s.process == nil {
		return nil
	}
	found := s.races.found
	s.races.found = nil
	return found
}

// OtherAccess takes the program to the earlier access of the latest race or, from there, to the later one.
func (s *Session) OtherAccess(ctx context.Context) (*Stop, error) {
	switch {
	case !s.options.Races:
		return nil, errors.New("races are looked for only with --races")
	case s.races.latest == nil:
		return nil, errors.New("the program has not come to a race yet")
	}
	other := s.races.latest.Accesses[0].When
	if other == s.machine.Moment() {
		other = s.races.latest.Accesses[1].When
	}
	return s.goBack(ctx, func(start vm.Moment) (destination, error) {
		if other.Before(start) {
			return destination{}, errors.New("the other access is older than the history that is kept")
		}
		return destination{other, ReasonRace}, nil
	})
}

// selectCaller selects the program's own frame at a race that is inside the JDK.
func (s *Session) selectCaller(stop *Stop) {
	t, err := s.thread(stop.ThreadID)
	if err != nil {
		return
	}
	depth := 0
	for f := range t.Frames() {
		if f.Method.IsProgram() {
			s.selected.Depth = depth
			stop.Frame = new(s.describe(t, f, depth))
			return
		}
		depth++
	}
}
