package vm

import (
	"time"
)

// Nanotime is the monotonic clock as the program reads it, which a journal logs.
func (c *Call) Nanotime() int64 { return c.thread.machine.readNanotime() }

// Now is the wall clock as the program reads it, which a journal logs.
func (c *Call) Now() time.Time { return c.thread.machine.readNow() }

func (m *Machine) readNanotime() int64 {
	if m.seeded == nil {
		return m.host.Nanotime()
	}
	return m.Nanotime()
}

func (m *Machine) readNow() time.Time {
	if m.seeded == nil {
		return m.host.Now()
	}
	return m.Now()
}

// SinceMajorCollection is the time since the latest major collection, as a journal logs it.
func (c *Call) SinceMajorCollection() time.Duration {
	m := c.thread.machine
	return time.Duration(m.host.Measured(m.Now().Sub(m.Tally.Major.Last).Milliseconds())) * time.Millisecond
}
