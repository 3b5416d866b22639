package vm

// A recording holds every answer that the strategy gave, and its replay asks no strategy. So the
// ways of searching can change from release to release without new rules. Going back in a live run
// needs none of this, since the same strategy gives the same answers again.

import (
	"math"

	"example.com/vmdbg/vm/journal"
)

// journalledStrategy writes the answers of another strategy to the journal, or reads them from it.
type journalledStrategy struct {
	*Scheduler
	// live answers whatever the recording does not.
	live Strategy
}

// journalChoices wraps the strategy of a run that is being recorded, and replaces that of a replay.
func (m *Machine) journalChoices(scheduler *Scheduler, newStrategy NewStrategy) Strategy {
	switch {
	case !m.seeded.journalsChoices:
		return newStrategy(scheduler)
	case m.journal.Recorded():
		return &journalledStrategy{scheduler, RoundRobin{scheduler}}
	}
	return &journalledStrategy{scheduler, newStrategy(scheduler)}
}

func (s *journalledStrategy) followsRecording() bool {
	return s.machine.journal.Recorded() && s.machine.journal.Replaying()
}

func (s *journalledStrategy) Next() (t *Thread, ticks int64) {
	j := s.machine.journal
	question := journal.Question{Kind: journal.ThreadChosen, Name: "the scheduler"}
	if s.followsRecording() {
		return s.follow(j.Call(question))
	}
	s.skippedTo = 0
	t, ticks = s.live.Next()
	entry := j.Call(question)
	entry.Int(s.skippedTo)
	entry.Uint(uint64(t.number()))
	entry.Uint(uint64(ticks))
	j.Close()
	return t, ticks
}

func (s *journalledStrategy) follow(entry *journal.Coder) (*Thread, int64) {
	m := s.machine
	deadline := entry.Int(0)
	number := entry.Count(0, len(m.numbered)-1)
	ticks := entry.Count(0, math.MaxInt32)
	m.journal.Close()
	if deadline != 0 {
		s.SkipTo(deadline)
	}
	t := m.numbered[number]
	if !s.Ready.RemoveRecent(t) {
		m.journal.Diverge("the thread whose turn it was cannot run")
	}
	return t, int64(ticks)
}

// decide journals an answer that is given during a turn. Between turns none makes a difference.
func (s *journalledStrategy) decide(answer bool) bool {
	m := s.machine
	if !m.midQuantum || !m.isLogging() {
		return answer
	}
	m.journal.Call(journal.Question{Kind: journal.Decided, Name: "the scheduler"}).Value(&answer)
	m.journal.Close()
	return answer
}

func (s *journalledStrategy) Readied(t *Thread, started bool) bool {
	return s.decide(s.live.Readied(t, started))
}

func (s *journalledStrategy) Resolved() bool         { return s.decide(s.live.Resolved()) }
func (s *journalledStrategy) RuntimeWorkEnded() bool { return s.decide(s.live.RuntimeWorkEnded()) }
func (s *journalledStrategy) PassesOverWaiter() bool { return s.decide(s.live.PassesOverWaiter()) }
