package boot

import (
	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/vm/launch"
)

// A Subject is what a session debugs. It underlies debugger.Program, so vmdbg's own packages can make
// one from a hung run or a recording, and the API needs no call for that. Its fields must stay unexported.
type Subject struct {
	launch *launch.Program
	hung   *Handover
	replay *recording.Recording
}

// Launched is a program that runs from its start.
func Launched(p *launch.Program) *Subject { return &Subject{launch: p} }

// HandedOver is a run that a session takes over.
func HandedOver(run *Handover) *Subject {
	return &Subject{launch: run.Runtime.Machine.Program, hung: run}
}

// Recorded is the replay of a recording that has been matched.
func Recorded(r *recording.Recording) *Subject { return &Subject{launch: r.Local, replay: r} }

// Parts returns the command line, and the hung run or the recording if there is one.
func (s *Subject) Parts() (*launch.Program, *Handover, *recording.Recording) {
	return s.launch, s.hung, s.replay
}
