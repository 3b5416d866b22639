package debugger

// restored is called when the machine has gone to another time. The checkpoint has brought back the
// probes and steps of its own time, and none of the session's classes or threads need exist any more.
func (s *Session) restored() {
	s.subscription.Clear()
	if s.tracer != nil {
		s.tracer.Cancel()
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
