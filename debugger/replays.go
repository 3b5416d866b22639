package debugger

import (
	"errors"

	"example.com/vmdbg/debugger/internal/attachapi"
	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/memory"
)

// boot makes the machine for a new process. Only the first one is recorded.
func (s *Session) boot(options boot.Options) (*boot.Runtime, error) {
	options.Replay = s.replay
	options.Warn = s.warn
	if s.tools == nil {
		s.tools = attachapi.NewCatchingSignal()
	}
	options.Tools = s.tools
	options.Explain = s.findingsAsText
	if s.process == nil {
		options.Record = s.options.Record
	} else {
		s.machine.Journal().EndRecording("the program was restarted")
	}
	runtime, err := boot.New(s.program, options)
	if err != nil || s.replay == nil {
		return runtime, err
	}
	if s.replay.Cut {
		s.warn("This recording is incomplete: " + s.replay.Ending + ". It replays up to there.")
	}
	if s.process == nil || s.machine.Space.Base != memory.PreferredBase {
		return runtime, nil
	}
	// The old machine has the addresses that the recorded one had. Now that another can be made, it may go.
	_ = s.endProcess() // What it could not free is of no use to the new one.
	again, err := boot.New(s.program, options)
	if err != nil {
		return runtime, nil
	}
	return again, runtime.Close()
}

// stopAtRecordingsEnd makes a stop of the error with which a replayed recording runs out, and passes on any other.
func (s *Session) stopAtRecordingsEnd(err error) error {
	end, ok := errors.AsType[*journal.Stop](err)
	if !ok || end.Diverged || !s.launched {
		return err
	}
	s.warn("The recording ends here, because " + end.Reason + ".")
	s.stopAtHang()
	if !s.hasStop() {
		s.stop = &Stop{Reason: ReasonEnd, ThreadID: s.threadToShow()}
	}
	return nil
}

// recordDiagnosis keeps what a stop has found in the recording, if there is one.
func (s *Session) recordDiagnosis(stop *Stop) {
	if stop.Findings != nil {
		recording.Diagnosed(s.machine.Journal(), stop.Findings, nil)
	}
}
