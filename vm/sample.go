package vm

// A clock on another goroutine says how much time has passed, and the machine puts that time down to
// a stack at the next moment when stacks can be read: the end of the native method or collection in
// which the clock struck, and otherwise the end of the turn. Running code polls nothing.

import (
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// Activity is what a thread was doing during the time of a sample.
type Activity uint8

// The activities.
const (
	InJava      Activity = iota // in its newest frame that is not native
	InNative                    // in its top frame
	InCollector                 // it was the last to run before a collection
)

// A Sampler hears where time goes while a thread runs.
type Sampler struct {
	Period time.Duration
	// Jitter varies the length of quanta in a run without a seed, lest they keep ending at the same
	// place in a regular program.
	Jitter bool
	// Take may read the thread's frames.
	Take func(t *Thread, doing Activity, elapsed time.Duration)

	owed atomic.Int64 // time that has not been put down to anything
}

// Sample starts a sampler. Call it, and stop, on the machine's goroutine between runs.
func (m *Machine) Sample(s *Sampler) (stop func()) {
	ticker := time.NewTicker(s.Period)
	stopped := make(chan struct{})
	go func() {
		for last := time.Now(); ; {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				now := time.Now()
				s.owed.Add(int64(now.Sub(last)))
				last = now
			}
		}
	}()
	m.sampler = s
	return func() {
		ticker.Stop()
		close(stopped)
		m.sampler = nil
	}
}

// settle gives away the time that has come to be owed since a moment when before was.
func (s *Sampler) settle(t *Thread, doing Activity, before int64) {
	if elapsed := s.owed.Load() - before; elapsed > 0 {
		s.owed.Add(-elapsed)
		s.Take(t, doing, time.Duration(elapsed))
	}
}

// takeTurn is run, with a sample at its end if one is due.
func (t *Thread) takeTurn() {
	s := t.machine.sampler
	if s == nil {
		t.runToAlarm()
		return
	}
	if s.Jitter && t.machine.seeded == nil && t.context.Ticks == t.machine.granted && t.context.Ticks >= Quantum {
		t.machine.granted = Quantum/2 + rand.Int64N(Quantum)
		t.context.Ticks = t.machine.granted
	}
	s.owed.Store(0) // no thread ran meanwhile
	t.runToAlarm()
	s.settle(t, InJava, 0)
}

// callNative runs the body of the top frame's native method.
func (t *Thread) callNative(body Native) error {
	s := t.machine.sampler
	if s == nil {
		return body(&t.call)
	}
	before := s.owed.Load()
	height := t.nativeHeight
	err := body(&t.call)
	if t.top != 0 && t.height(t.top) >= height {
		s.settle(t, InNative, before)
	}
	return err
}

// sampleCollection is called before a collection, and its result afterwards.
func (m *Machine) sampleCollection() (done func()) {
	s := m.sampler
	if s == nil || m.current == nil {
		return func() {}
	}
	before := s.owed.Load()
	return func() { s.settle(m.current, InCollector, before) }
}
