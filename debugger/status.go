package debugger

import (
	"sync"

	"example.com/vmdbg/debugger/internal/core"
)

// A statusBoard holds the Status for other goroutines. Only the session's own goroutine writes it.
type statusBoard struct {
	mu      sync.Mutex
	status  Status
	running *core.Target // nil unless the program is running
}

func (b *statusBoard) setRunning(target *core.Target) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running = target
}

func (b *statusBoard) setReplayed(share float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.status.Replayed = int(100 * share)
}

// Status is safe to call at any time. While the program runs, its figures are those of the previous call.
func (s *Session) Status() Status {
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	if s.board.running != nil {
		s.board.running.Pause() // The run loop publishes fresh figures and goes on.
	}
	return s.board.status
}

// publish brings Status up to date.
func (s *Session) publish(state State, latest *Stop) {
	stats := s.machine.Heap.Stats()
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	s.board.status = Status{
		Program: s.program.Main, JDK: s.program.JDK.Version, State: state, LatestStop: latest, FramePops: s.deliverPops,
		HeapUsed: int64(stats.Used), HeapLimit: int64(stats.Size), Classes: len(s.machine.Classes()) - s.machine.UnloadedCount(), Regions: s.code.liveRegions(),
		InPast: s.history.InPast(),
	}
}

// republish is publish for a call that does not run the program.
func (s *Session) republish() { s.publish(s.state(), s.latestStop()) }

func (s *Session) state() State { return s.board.status.State }

func (s *Session) latestStop() *Stop { return s.board.status.LatestStop }
