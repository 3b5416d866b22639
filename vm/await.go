package vm

// A native method that would block parks only its own thread, and names how it goes on afterwards.

import (
	"example.com/vmdbg/vm/host"
)

// awaiter is a thread that waits for an answer, and the rest of its native method.
type awaiter struct {
	thread *Thread
	then   func(*Call, host.Answer) error
}

// AwaitAnswer parks the thread until a wait that the host has started is over, and goes on with then.
func (c *Call) AwaitAnswer(wait IOWait, ticket host.Ticket, then func(*Call, host.Answer) error) error {
	if c.thread.machine.awaiters == nil {
		c.thread.machine.awaiters = map[host.Ticket]awaiter{}
	}
	c.thread.machine.pendingIO++
	c.thread.machine.awaiters[ticket] = awaiter{c.thread, then}
	return c.thread.block(Wait{Kind: WaitIO, IO: wait})
}

// Await parks the thread while work runs on another goroutine, where it must not touch the machine.
// The Native that work returns is the rest of the method. No journal can hold that: see AwaitAnswer.
func (c *Call) Await(wait IOWait, work func() Native) error {
	t := c.thread
	t.machine.pendingIO++
	go func() {
		rest := work()
		t.machine.PostUnlogged(func() {
			t.machine.pendingIO--
			t.resumeWith(rest)
			t.wake()
		})
	}()
	return t.block(Wait{Kind: WaitIO, IO: wait})
}
