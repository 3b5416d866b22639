package vm

import (
	"time"
)

// Nanotime is the monotonic clock as the program reads it, which a journal logs.
func (c *Call) Nanotime() int64 { return c.readNanotime() }

// Now is the wall clock as the program reads it, which a journal logs.
func (c *Call) Now() time.Time { return c.readNow() }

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
